"""A sticker's outline, smooth as a die would cut it."""

import torch
from scipy.ndimage import distance_transform_edt
from torch import Tensor

from ..ops.resample import resized, resized_region, scaled_size, size_of
from .layers import gaussian

WORKING_LENGTH = 768
"""Pixels of the subject's longer side. Distances enlarge well, so the edge is sharp at any size."""
ROUNDING = 1
"""The radius that inner corners are rounded to, in widths."""
SOLID = 0.3
"""Fainter hair lies on the outline, and does not push it out."""


def outline_of(silhouette: Tensor, percent: float, length: float) -> Tensor:
    """The [H,W] cover of the subject and a band round it, `percent` of `length` wide."""
    size, scale = size_of(silhouette), min(2, WORKING_LENGTH / length)
    small, width = scaled_size(size, scale), percent / 100 * length * scale
    # Enlarging comes before the threshold, for smoothness, and reducing after it, for thin parts.
    solid = resized_region((resized(silhouette, small) if scale > 1 else silhouette) > SOLID, small)
    if not solid.any():
        return torch.zeros_like(silhouette)
    # Growing too far and shrinking back fills the narrow gaps.
    rounding = ROUNDING * width + 2
    margin = int(width + rounding) + 2
    clear = torch.nn.functional.pad(~solid.cpu(), (margin,) * 4, value=True)
    grown = distance_transform_edt(clear.numpy()) <= width + rounding
    depth = torch.from_numpy(distance_transform_edt(grown)).float() - rounding
    depth = gaussian(depth, 1 + width / 10)[margin:-margin, margin:-margin]
    return resized(depth.to(silhouette.device), size).div(scale).add_(0.5).clamp_(0, 1)
