"""Growing and shrinking boolean [H,W] maps, in time that hardly depends on the distance."""

import torch
from torch import Tensor
from torch.nn import functional as F


def grown(region: Tensor, distance: float) -> Tensor:
    """Everything within about `distance` pixels of the region.

    The brush is an octagon, within 5% of a disc. It is the sum of four line segments, and a
    segment takes only a few shifts, each twice as long as the last.
    """
    distance = min(distance, sum(region.shape))
    diagonal = int(0.29 * distance)
    straight = round(distance) - 2 * diagonal
    # Diagonal steps may leave the frame and come back.
    pad = min(diagonal, min(region.shape))
    result = F.pad(region, (pad,) * 4)
    for down, right, reach in (
        (0, 1, straight),
        (1, 0, straight),
        (1, 1, diagonal),
        (1, -1, diagonal),
    ):
        covered = 0
        while covered < reach:
            step = min(2 * covered + 1, reach - covered, covered + 1)
            result = _smeared(result, down * step, right * step)
            covered += step
    return result[pad : pad + region.shape[0], pad : pad + region.shape[1]]


def shrunk(region: Tensor, distance: float) -> Tensor:
    """The region less everything within `distance` of its outside. The frame is not outside."""
    return ~grown(~region, distance)


def _smeared(region: Tensor, down: int, right: int) -> Tensor:
    def overlap(shift: int) -> tuple[slice, slice]:
        ends = slice(abs(shift), None), slice(None, -abs(shift) or None)
        return ends if shift >= 0 else (ends[1], ends[0])

    ahead, behind = zip(overlap(down), overlap(right), strict=True)
    result = region.clone()
    # Bytes, because torch vectorises their OR and not that of booleans.
    source, target = region.view(torch.uint8), result.view(torch.uint8)
    target[ahead] |= source[behind]
    target[behind] |= source[ahead]
    return result
