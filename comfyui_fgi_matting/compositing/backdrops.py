"""What goes behind the subject: a fitted picture, or the original out of focus."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..ops.morphology import dilate
from ..ops.resample import Size, reduced_picture, resized, resized_region, scaled_size, size_of
from .extent import Span
from .layers import gaussian, rescaled, snapped, working_scale


def has_gaps(backgrounds: Tensor, fit: str) -> bool:
    """Whether the backdrop may show through a batch of backgrounds, or round them."""
    return fit == "contain" or (backgrounds.shape[3] == 4 and bool(backgrounds[..., 3].amin() < 1))


def fitted(picture: Tensor, size: Size, fit: str) -> Tensor:
    """A user's picture as float32 RGB or RGBA that fills, or with "contain" fits inside, `size`."""
    ratios = size[0] / picture.shape[0], size[1] / picture.shape[1]
    if fit == "cover":
        height, width = scaled_size(size, 1 / max(ratios))
        top, left = (picture.shape[0] - height) // 2, (picture.shape[1] - width) // 2
        picture = picture[top : top + height, left : left + width]
    elif fit == "contain":
        size = scaled_size(size_of(picture), min(ratios))
    picture = picture.float().clamp(0, 1)
    if picture.shape[2] != 4:
        return rescaled(picture, size).expand(-1, -1, 3)
    picture[..., :3] *= picture[..., 3:]  # or the colour under clear pixels would bleed in
    picture = resized(picture, size)
    picture[..., :3] /= picture[..., 3:].clamp(min=1e-6)
    return snapped(picture)


def blurred_without_subject(
    picture: Tensor, alpha: Tensor, percent: float, view: tuple[Span, Span], canvas: Size
) -> Tensor:
    """Blur only the background's own pixels, so that the subject gets no halo of itself.

    The result is the rows and columns in `view`, at the size of `canvas`.
    """
    size = size_of(alpha)
    sigma = max(percent / 100 * max(size), 0.5)
    scale = min(working_scale(sigma), canvas[0] / (view[0][1] - view[0][0]))
    small = scaled_size(size, scale)
    clear = ~dilate(resized_region(alpha > 0.2, small), 1)
    layer = torch.cat([reduced_picture(picture, small), torch.ones_like(clear[..., None])], dim=2)
    weighted = layer * (clear[..., None] + 1e-6)
    margins: list[int] = []  # below 0 they crop, and what they add has no weight
    for (first, last), new, old in zip(view, small, size, strict=True):
        margins = [-(first * new // old), -(-last * new // old) - new, *margins]
    seen = _filled(gaussian(F.pad(weighted, (0, 0, *margins)), sigma * scale))
    return snapped(resized(seen, canvas))


def _filled(weighted: Tensor) -> Tensor:
    """RGB from colour times weight, and weight. Where there is little weight, from further away."""
    colour, weight = weighted.split(3, dim=2)
    size = size_of(weighted)
    if max(size) <= 2:
        return colour / weight
    wider = resized(_filled(resized(weighted, scaled_size(size, 0.5))), size)
    return (colour + 0.002 * wider) / (weight + 0.002)
