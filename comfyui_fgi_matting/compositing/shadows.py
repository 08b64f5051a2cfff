"""Shadows, as [H,W] maps of darkness. `length` is the subject's longer side in pixels."""

import math

import torch
from torch import Tensor

from ..ops.resample import resized, scaled_size, size_of
from .layers import REACH, gaussian, shifted, softened
from .options import Shadow

CONTACT_LENGTH = 384
"""Pixels. A contact shadow is drawn for a subject of at most this size, and enlarged."""
CONTACT_LAYERS = (
    # darkness, height that casts it, drop, vertical and horizontal blur; the last four in softnesses
    (1.5, 1.2, 0.12, 0.1, 0.35),
    (1.8, 2.5, 0.35, 0.35, 1.3),
)
"""A dark seam where the subject meets the floor, and a wide, faint pool round that."""


def shadow_reach(shadow: Shadow | None) -> tuple[float, float]:
    """How far it passes the subject, up or down and sideways, in percent of the subject."""
    down = across = 0.0
    if shadow and shadow.kind != "contact":
        down, across = (abs(part) + REACH * shadow.softness / 2 for part in _fall(shadow))
    if shadow and shadow.kind != "drop":
        _, _, drop, tall, wide = CONTACT_LAYERS[-1]
        softness = _contact_softness(shadow)
        down, across = (
            max(down, (drop + REACH * tall) * softness),
            max(across, REACH * wide * softness),
        )
    return down, across


def shadow_of(silhouette: Tensor, shadow: Shadow, length: float) -> Tensor:
    if shadow.kind == "contact":
        return _contact(silhouette, shadow, length)
    down, right = (round(part * length / 100) for part in _fall(shadow))
    blurred = softened(silhouette, shadow.softness / 2 * length / 100)
    dark = shifted(blurred, down, right).mul_(shadow.opacity)
    if shadow.kind == "both":
        dark.mul_(0.5).lerp_(dark.new_ones(()), _contact(silhouette, shadow, length))
    return dark


def _fall(shadow: Shadow) -> tuple[float, float]:
    angle = math.radians(shadow.angle)
    return shadow.distance * math.sin(angle), shadow.distance * math.cos(angle)


def _contact_softness(shadow: Shadow) -> float:
    return max(shadow.softness, 1)


def _contact(silhouette: Tensor, shadow: Shadow, length: float) -> Tensor:
    """Each part of the subject darkens the floor below it, less the higher it is above its feet."""
    scale, size = min(1, CONTACT_LENGTH / length), size_of(silhouette)
    small = resized(silhouette, scaled_size(size, scale))
    unit = _contact_softness(shadow) * length * scale / 100
    breadths = small.sum(1)
    solid_rows = (breadths >= 0.02 * breadths.amax()).nonzero()
    heights = (solid_rows[-1] - torch.arange(len(small), device=small.device))[:, None] / unit
    depth = torch.zeros_like(small)
    for darkness, casting, drop, tall, wide in CONTACT_LAYERS:
        near = small * torch.exp(-(heights / casting).square())
        pool = gaussian(shifted(near, round(drop * unit), 0), (tall * unit, wide * unit))
        depth.add_(pool, alpha=darkness)
    dark = 1 - torch.exp(-2 * shadow.opacity * depth)
    return resized((dark - 1 / 255).clamp_(min=0), size)  # or its long tail would turn white to 254
