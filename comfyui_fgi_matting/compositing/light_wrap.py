"""The light of a new scene, spilling over the subject's edge as it would in a lens."""

import torch
from torch import Tensor

from ..ops.resample import reduced_picture, resized, scaled_size, size_of, strips
from .layers import gaussian, working_scale

RIM, GLOW = 0.4, 2.0
"""Sigmas, in percent of the subject's longer side."""


def wrap_light(canvas: Tensor, silhouette: Tensor, amount: float, length: float) -> None:
    """Brighten a finished canvas inside the subject's edge, but never past what is round it."""
    size, unit = size_of(silhouette), length / 100
    scale = working_scale(2 * RIM * unit)
    small = scaled_size(size, scale)
    alpha = resized(silhouette, small)[..., None]
    opacity = resized(canvas[..., 3], small)[..., None] if canvas.shape[2] == 4 else 1
    around = (1 - alpha).square() * opacity
    light = torch.cat([reduced_picture(canvas[..., :3], small) * around, around], dim=2)
    light = gaussian(light, RIM * unit * scale) + gaussian(light, GLOW * unit * scale)
    light[..., :3] /= light[..., 3:].clamp(min=1e-6)
    light[..., 3].mul_(1.5).tanh_().mul_(amount)
    light = resized(light, size)
    for rows in strips(canvas):
        colour, share = canvas[rows, :, :3], light[rows, :, 3:] * silhouette[rows, :, None]
        colour.addcmul_((light[rows, :, :3] - colour).clamp_(min=0), share)
