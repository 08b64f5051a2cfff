"""Running the network on a picture whose sides are no multiple of its stride."""

import numpy as np
import torch
from torch import Tensor

from .architecture import STRIDE
from .unet import SFMNet


def run_padded(
    network: SFMNet,
    picture: Tensor,
    guidance: Tensor,
    mask: Tensor | None = None,
    palette: Tensor | None = None,
) -> Tensor:
    """Raw alpha [...,H,W] for RGB pictures [...,H,W,3] of any size, mirrored out to the stride."""
    height, width = guidance.shape[-2:]
    inputs = [picture, guidance[..., None], *(() if mask is None else (mask[..., None],))]
    for axis, side in ((-3, height), (-2, width)):
        if extra := -side % STRIDE:
            # numpy's reflection, unlike torch's, may be longer than the picture.
            mirror = np.pad(np.arange(side), (0, extra), "reflect")[side:]
            places = torch.from_numpy(mirror).to(picture.device, non_blocking=picture.is_cuda)
            inputs = [torch.cat([part, part.index_select(axis, places)], axis) for part in inputs]
    planes = (part.reshape(-1, *part.shape[-3:]).movedim(-1, 1) for part in inputs)
    alpha = network(*planes, palette=palette)
    return alpha[:, 0, :height, :width].reshape(guidance.shape)
