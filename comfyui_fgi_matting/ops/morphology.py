"""Dilating and eroding boolean [H,W] maps, in time that hardly depends on the distance."""

import torch
from torch import Tensor
from torch.nn import functional as F

PACK_FROM = 2**20
"""Pixels. Shifting a larger map no longer happens within a CPU's cache."""


def dilate(region: Tensor, distance: float) -> Tensor:
    """Everything within about `distance` pixels of the region.

    The structuring element is an octagon, within 5% of a disc. It is the sum of four line segments, and a
    segment takes only a few shifts, each twice as long as the last.
    """
    return _spread(region, distance, flip=0)


def erode(region: Tensor, distance: float) -> Tensor:
    """The region less everything within `distance` of its outside. The frame is not outside."""
    return _spread(region, distance, flip=1)


def any_set(region: Tensor) -> Tensor:
    """`region.any()`, by a route that torch vectorises."""
    return region.view(torch.uint8).amax().bool()


def is_any(region: Tensor) -> bool:
    """On a device, this is a wait."""
    return bool(any_set(region))


def _spread(region: Tensor, distance: float, flip: int) -> Tensor:
    """Dilate the set pixels, or with `flip` the clear ones."""
    distance, pixels = min(distance, sum(region.shape)), region.view(torch.uint8)
    slab, halo = -(-len(region) // 8), round(distance)
    if not region.is_cpu or region.numel() < PACK_FROM or halo > 2 * slab:
        return (_dilate_bits(pixels ^ flip, distance) ^ flip).view(torch.bool)
    # Eight slabs of rows, one in each bit of a byte, are dilated for the price of one.
    packed = pixels.new_zeros(slab + 2 * halo, region.shape[1])
    for bit in range(8):
        top = bit * slab - halo
        rows = pixels[max(top, 0) : top + len(packed)]
        packed[max(-top, 0) :][: len(rows)].add_(rows ^ flip, alpha=1 << bit)
    packed = _dilate_bits(packed, distance)[halo:] ^ (255 * flip)
    result = pixels.new_empty(region.shape)
    for bit, rows in enumerate(result.split(slab)):
        torch.bitwise_and(packed[: len(rows)] >> bit, 1, out=rows)
    return result.view(torch.bool)


def _dilate_bits(region: Tensor, distance: float) -> Tensor:
    """On bytes, whose OR torch vectorises, unlike that of booleans."""
    diagonal = int(0.29 * distance)
    straight = round(distance) - 2 * diagonal
    if straight >= min(region.shape):  # the corners that diagonals cut off are beyond the frame
        diagonal, straight = 0, round(distance)
    down, across = (min(straight, side) for side in region.shape)
    result = F.pad(region, (across, across, down, down))
    result = _swept(_swept(result, 1, 0, down), 0, 1, across)
    if diagonal:
        result = F.pad(result, (2 * diagonal,) * 4)
        result = _swept(_swept(result, 1, 1, diagonal), 1, -1, diagonal)
    return result


def _swept(region: Tensor, down: int, right: int, reach: int) -> Tensor:
    """The OR over a segment of `reach` steps each way, for the pixels at which all of it fits."""

    def overlap(shift: int) -> tuple[slice, slice]:
        ends = slice(abs(shift), None), slice(None, -abs(shift) or None)
        return ends if shift >= 0 else (ends[1], ends[0])

    covered = 1
    while step := min(covered, 2 * reach + 1 - covered):
        ahead, behind = zip(overlap(down * step), overlap(right * step), strict=True)
        region, covered = region[ahead] | region[behind], covered + step
    return region
