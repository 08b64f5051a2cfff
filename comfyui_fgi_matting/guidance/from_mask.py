"""Opening an unknown band along the edge of a rough mask."""

import torch
from torch import Tensor

from ..errors import InputError
from ..ops.inputs import as_masks
from ..ops.morphology import any_set, dilate, erode, is_any
from ..ops.progress import Progress, quiet
from ..ops.resample import Size, resized, thumbnail
from ..ops.transfers import may_be, sent
from .trimap import Trimap

INNER_PERCENT, OUTER_PERCENT = 0.9, 1.1
REFINED_INNER, REFINED_OUTER = 1.1, 1.4
"""With the mask itself to go by, a wider band costs nothing where it is right."""
UNITS = ("percent", "pixels")
SURELY_ON, SURELY_OFF = 0.85, 0.08
"""A mask's values between these are soft, and become unknown."""
HALF_CLEAR = 0.5
"""A mask scaled by this tells the network that the subject is see-through."""
NARROWEST = 2
"""Pixels. A percentage of a small picture would otherwise round to no band at all."""
ROUNDING = 0.01
"""Loaders scale 8 bits to 0..1 in slightly different ways."""


def trimap_from_mask(
    mask: Tensor,
    inner: float = INNER_PERCENT,
    outer: float = OUTER_PERCENT,
    *,
    unit: str = "percent",
    invert: bool = False,
    progress: Progress = quiet,
) -> Tensor:
    """Guidance [B,H,W] from a mask [B,H,W] or [H,W] in which 1 is the subject.

    The band reaches `inner` into the subject and `outer` beyond it, in percent of the longer side
    or in pixels. Soft parts of the mask become unknown too. Parts thinner than the band keep a core.
    """
    masks = as_masks(mask, "mask")
    if unit not in UNITS or not (inner >= 0 and outer >= 0):
        raise InputError("Band widths must be 0 or more, and their unit percent or pixels.")
    if unit == "percent":
        inner, outer = (_in_pixels(width, masks[0]) for width in (inner, outer))
    guidance = torch.empty(masks.shape, dtype=torch.float32, device=masks.device)
    for index, plane in enumerate(masks):
        plane = _at_full_range(plane.float())
        plane = 1 - plane if invert else plane
        peak = plane.amax().clamp(0.5, 1)
        banded(plane > 0.8 * peak, plane < 0.1 * peak, inner, outer).as_mask(out=guidance[index])
        progress((index + 1) / len(masks))
    return guidance


def _in_pixels(percent: float, plane: Tensor) -> float:
    return percent and max(NARROWEST, percent * max(plane.shape) / 100)


def read_mask(plane: Tensor, size: Size, device: torch.device) -> Tensor:
    """A user's [h,w] mask as float32 of `size`."""
    return resized(_at_full_range(sent(plane, device).float().clamp(0, 1)), size)


def _at_full_range(plane: Tensor) -> Tensor:
    """A mask that rises to a level top is opaque there, however dark: 0 and 1 load as 0 and 1/255."""
    if not may_be((peak := plane.amax()) < 1):
        return plane
    top, seen = (torch.count_nonzero(plane > share * peak) for share in (0.98, 0.1))
    return plane / torch.where((4 * top > seen) & (plane.amin() < 0.5 * peak), peak, 1)


def band_along(mask: Tensor, inner: float = REFINED_INNER) -> Trimap:
    """The band round the soft parts and the edges of an [H,W] mask. `inner` is in percent."""
    widths = _in_pixels(inner, mask), _in_pixels(REFINED_OUTER, mask)
    return banded(mask > SURELY_ON, mask < SURELY_OFF, *widths)


def shape_within(trimap: Trimap) -> Tensor:
    """The hard mask that the trimap's background would have been drawn round."""
    return erode(~trimap.background, _in_pixels(OUTER_PERCENT, trimap.background)).float()


def soft_parts(mask: Tensor) -> Tensor:
    return (mask > SURELY_OFF) & (mask < SURELY_ON)


def has_flat_grey(mask: Tensor) -> bool:
    """Whether a wide part is one grey. That is a label or a trimap's unknown, not an opacity."""
    small = thumbnail(mask).cpu()
    grey = soft_parts(small)
    if not is_any(grey):
        return False
    return is_any(erode((small - small[grey].median()).abs() < 1e-3, 0.04 * max(small.shape)))


def is_own_soft_alpha(mask: Tensor, picture: Tensor, invert: bool = False) -> bool:
    """Whether the [h,w] mask only repeats the soft transparency of the [H,W,C] picture."""
    if picture.shape != (*mask.shape, 4):
        return False
    own, mask = picture[..., 3].float().clamp(0, 1), mask.to(picture.device, torch.float32)
    difference = (1 - mask if invert else mask).sub(own).abs_()
    return bool(difference.amax() < ROUNDING) and is_any((own > 0.1) & (own < 0.9))


def banded(subject: Tensor, background: Tensor, inner: float, outer: float) -> Trimap:
    """Draw both regions back from their edges, leaving a core in parts that would vanish."""
    core, reach = erode(subject, inner), 4 * inner
    lost = dilate(core, reach).bitwise_not_().bitwise_and_(subject)
    while inner >= 0.5 and may_be(any_set(lost)):
        inner = inner // 2
        core |= (rescued := erode(subject, inner).bitwise_and_(lost))
        if inner and may_be(any_set(rescued)):
            lost &= dilate(rescued, reach).bitwise_not_()
    return Trimap(core, erode(background, outer))
