"""Methods that need no training, which a trained variant must beat for its score to mean anything."""

from functools import partial

import torch
from torch import Tensor

from comfyui_fgi_matting.network.cues import colour_cues
from comfyui_fgi_matting.network.unet import IMAGENET_MEAN, IMAGENET_STD
from training.data.arrays import depth_inside
from training.evaluation.scoring import Method

from ..peers import closed_form


def nearest_mark(image: Tensor, guidance: Tensor) -> Tensor:
    to_subject, to_background = (depth_inside((guidance[0] != side).numpy()) for side in (1, 0))
    return torch.from_numpy(to_subject < to_background)[None].float()


def colour_cue(image: Tensor, guidance: Tensor) -> Tensor:
    """The estimate that the shipped network is given."""
    colours = (image - torch.tensor(IMAGENET_MEAN)) / torch.tensor(IMAGENET_STD)
    pixels = torch.cat([colours, 2 * guidance[..., None] - 1], 3).movedim(-1, 1)
    height, width = guidance.shape[1:]
    padded = torch.nn.functional.pad(pixels, (0, -width % 32, 0, -height % 32))
    return 0.5 + colour_cues(padded)[:, 0, :height, :width] / 2


def _between_marks(method: Method, image: Tensor, guidance: Tensor) -> Tensor:
    """These methods have no answer unless both sides are marked."""
    if guidance.min() > 0 or guidance.max() < 1:
        return guidance
    return torch.where(guidance == 0.5, method(image, guidance).clamp(0, 1), guidance)


BASELINES: dict[str, Method] = {
    "guidance as it is": lambda _, guidance: guidance,
    "nearest mark": partial(_between_marks, nearest_mark),
    "colour cue": partial(_between_marks, colour_cue),
    "closed-form": partial(_between_marks, closed_form),
}
