"""Two frames side by side: plainly a cut, plainly one motion, or neither."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ..ops.blur import box_blurred
from ..ops.morphology import is_any
from ..ops.resample import reduced_picture, resized
from ..ops.spans import spans

SIDE, PATCH, REACH = 48, 8, 8
"""Pixels of a thumbnail, of its patches, and of how far a patch may have moved."""
SHADES = 6
FAINT, STANDS_OUT = 0.004, 0.1
"""Contrast below the first is noise, and above the second is not the backdrop."""
PLAIN_RIM = 0.6
"""A backdrop takes up this share of the frame's rim."""
CUT = 1.0
"""Neighbours in a shot mostly differ by less than 0.7, and unrelated photos by more than 1.1."""
CONTINUES = 0.6
"""Neighbours mostly differ in detail by less than 0.5, and unrelated artworks by more than 0.7."""


class Look(NamedTuple):
    whole: Tensor
    """A thumbnail [3,SIDE,SIDE]."""
    close: Tensor | None
    """Another, of what stands on a plain backdrop. None for a whole scene, or an empty one."""

    @classmethod
    def of(cls, picture: Tensor) -> "Look":
        small = reduced_picture(picture, (3 * SIDE, 3 * SIDE)).cpu()
        things = (small - _rim(small).median(0).values).abs_().amax(2) > STANDS_OUT
        if not is_any(things) or _rim(things).float().mean() > 1 - PLAIN_RIM:
            return cls(_thumbnail(small), None)
        rows, columns = (slice(max(start - 2, 0), stop + 2) for start, stop in spans(things))
        return cls(_thumbnail(small), _thumbnail(small[rows, columns]))


def is_cut(one: Look, other: Look) -> bool:
    """Each measure goes by the frame that has less to lose, so a subject may enter an empty scene."""
    pair = one.whole, other.whole
    unexplained = min(_left_over(a, b) / (_contrast(a) + FAINT) for a, b in (pair, pair[::-1]))
    return unexplained + _new_colours(*pair) > CUT


def continues(one: Look, other: Look) -> bool:
    """For frames with no plain cut between them.

    Any two outlines on one backdrop are much alike, so there the very details must be the same.
    """
    if one.close is None or other.close is None:
        return True
    pairs = (one.close, other.close), (one.whole, other.whole)
    return any(_new_details(*pair) + _new_colours(*pair) < CONTINUES for pair in pairs)


def _rim(pixels: Tensor) -> Tensor:
    return torch.cat([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def _thumbnail(picture: Tensor) -> Tensor:
    return resized(picture, (SIDE, SIDE)).movedim(-1, 0).contiguous()


def _left_over(thumbnail: Tensor, other: Tensor) -> float:
    """The mean difference once each patch has found its best match nearby."""
    shifted = F.pad(other, (REACH,) * 4, "replicate").unfold(1, SIDE, 1).unfold(2, SIDE, 1)
    errors = (shifted - thumbnail[:, None, None]).abs_().sum(0).flatten(0, 1)
    patches = errors.unflatten(1, (-1, PATCH)).sum(2).unflatten(2, (-1, PATCH)).sum(3)
    return float(patches.amin(0).sum()) / thumbnail.numel()


def _contrast(thumbnail: Tensor) -> float:
    flat = F.interpolate(F.avg_pool2d(thumbnail, PATCH)[None], SIDE)[0]
    return float((thumbnail - flat).abs().mean())


def _new_details(*thumbnails: Tensor) -> float:
    """The share of the first one's fine contrast that no motion explains."""
    one, other = (thumbnail - box_blurred(thumbnail, 2) for thumbnail in thumbnails)
    return _left_over(one, other) / (float(one.abs().mean()) + FAINT / 2)


def _new_colours(*thumbnails: Tensor) -> float:
    one, other = map(_palette, thumbnails)
    shared = (torch.minimum(one, other).sum() + FAINT) / (min(one.sum(), other.sum()) + FAINT)
    return 1 - float(shared)


def _palette(thumbnail: Tensor) -> Tensor:
    """A soft histogram of the colours that stand out, so that a plain backdrop counts for nothing."""
    colours = thumbnail.flatten(1)
    weights = (colours - colours.median(1, keepdim=True).values).abs().mean(0) / SIDE**2
    shades = (1 - (colours[..., None] * (SHADES - 1) - torch.arange(SHADES)).abs()).clamp(min=0)
    return torch.einsum("n,nr,ng,nb->rgb", weights, *shades)
