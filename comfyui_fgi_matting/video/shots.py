"""`find_shots`: where a clip is cut, and whether a batch is a clip at all."""

from collections import deque
from collections.abc import Iterable
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional as F

from ..ops.inputs import as_images
from ..ops.resample import reduced_picture

SIDE, PATCH, REACH = 48, 8, 8
"""Pixels of a thumbnail, of its patches, and of how far a patch may have moved."""
SHADES = 6
FAINT = 0.004
"""Contrast below this is noise."""
CUT = 1.0
"""Neighbours in a shot mostly differ by less than 0.7, and unrelated photos by more than 1.1."""
LONGEST_FLASH = 2


def find_shots(frames: Iterable[Tensor]) -> list[range]:
    """The runs of frames between cuts, from a [B,H,W,C] batch or any [H,W,C] frames.

    Unrelated pictures are each a shot of their own. A flash is no cut, and nor is a slow dissolve.
    """
    starts: list[int] = []
    recent: deque[Tensor] = deque(maxlen=LONGEST_FLASH + 1)
    index = -1
    for index, frame in enumerate(frames):
        [picture] = as_images(frame, "frames")
        thumbnail = reduced_picture(picture, (SIDE, SIDE)).cpu().movedim(-1, 0)
        if not recent or _is_cut(recent[-1], thumbnail):
            starts.append(index)
            for back in range(2, len(recent) + 1):
                was_running = index - back not in starts[-back - 1 :]
                if was_running and not _is_cut(recent[-back], thumbnail):
                    starts = [start for start in starts if start <= index - back]
                    break
        recent.append(thumbnail)
    return [range(*ends) for ends in pairwise([*starts, index + 1])]


def _is_cut(one: Tensor, other: Tensor) -> bool:
    """Each measure goes by the frame that has less to lose, so a subject may enter an empty scene."""
    unexplained = min(_unexplained(one, other), _unexplained(other, one))
    palettes = _palette(one), _palette(other)
    shared = (torch.minimum(*palettes).sum() + FAINT) / (min(map(torch.sum, palettes)) + FAINT)
    return bool(unexplained + (1 - shared) > CUT)


def _unexplained(thumbnail: Tensor, other: Tensor) -> float:
    """What is left once each patch has found its best match nearby, as a share of its contrast."""
    shifted = F.pad(other, (REACH,) * 4, "replicate").unfold(1, SIDE, 1).unfold(2, SIDE, 1)
    errors = (shifted - thumbnail[:, None, None]).abs_().mean(0).flatten(0, 1)
    flat = F.interpolate(F.avg_pool2d(thumbnail, PATCH)[None], SIDE)[0]
    contrast = (thumbnail - flat).abs().mean()
    return float(F.avg_pool2d(errors, PATCH).amin(0).mean() / (contrast + FAINT))


def _palette(thumbnail: Tensor) -> Tensor:
    """A soft histogram of the colours that stand out, so that a plain backdrop counts for nothing."""
    colours = thumbnail.flatten(1)
    weights = (colours - colours.median(1, keepdim=True).values).abs().mean(0) / SIDE**2
    shades = (1 - (colours[..., None] * (SHADES - 1) - torch.arange(SHADES)).abs()).clamp(min=0)
    return torch.einsum("n,nr,ng,nb->rgb", weights, *shades)
