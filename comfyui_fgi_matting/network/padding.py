"""Running the network on a picture whose sides are no multiple of its stride."""

import numpy as np
import torch
from torch import Tensor

from .unet import SFMNet


def run_padded(
    network: SFMNet, picture: Tensor, guidance: Tensor, mask: Tensor | None = None
) -> Tensor:
    """Raw alpha [H,W] for an RGB [H,W,3] picture of any size, mirrored out to the stride."""
    height, width = guidance.shape
    inputs = [picture, guidance[..., None], *(() if mask is None else (mask[..., None],))]
    for axis, side in enumerate((height, width)):
        if extra := -side % network.architecture.stride:
            # numpy's reflection, unlike torch's, may be longer than the picture.
            mirror = np.pad(np.arange(side), (0, extra), "reflect")[side:]
            places = torch.from_numpy(mirror).to(picture.device, non_blocking=picture.is_cuda)
            inputs = [torch.cat([part, part.index_select(axis, places)], axis) for part in inputs]
    return network(*(part[None].movedim(-1, 1) for part in inputs))[0, 0, :height, :width]
