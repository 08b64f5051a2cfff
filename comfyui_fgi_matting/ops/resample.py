"""Changing the size of pictures and maps without large temporary copies."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional as F

from .blocks import block_means
from .devices import has_every_operation
from .inputs import over_grey

Size = tuple[int, int]
"""Height and width."""

CPU_STRIP_PIXELS, GPU_STRIP_PIXELS = 2**18, 2**22
WIDEST_FILTER = 64
"""CUDA refuses to reduce by much more than this at once."""


def size_of(pixels: Tensor) -> Size:
    return pixels.shape[0], pixels.shape[1]


def scaled_size(size: Size, scale: float, multiple: int = 1) -> Size:
    height, width = (max(1, round(side * scale / multiple)) * multiple for side in size)
    return height, width


def size_within(size: Size, longest: int) -> Size:
    """Reduced, if need be, so that no side is over `longest`."""
    return scaled_size(size, min(1, longest / max(size)))


def strip_pixels(pixels: Tensor) -> int:
    """As many as stay in a CPU's cache, or as are worth a GPU's launching a kernel for."""
    return CPU_STRIP_PIXELS if pixels.is_cpu else GPU_STRIP_PIXELS


def strips(pixels: Tensor, multiple: int = 1) -> Iterator[slice]:
    """Runs of rows of about that many pixels."""
    height, width = size_of(pixels)
    rows = max(1, strip_pixels(pixels) // width // multiple) * multiple
    return (slice(top, min(top + rows, height)) for top in range(0, height, rows))


def resized(pixels: Tensor, size: Size) -> Tensor:
    """A float [H,W] or [H,W,C] tensor at another size, filtered so as not to alias."""
    if size_of(pixels) == size:
        return pixels
    planes = pixels[None, None] if pixels.ndim == 2 else pixels[None].movedim(-1, 1)
    factor = max(pixels.shape[0] / size[0], pixels.shape[1] / size[1])
    if factor > (WIDEST_FILTER if has_every_operation(pixels.device) else 1):
        planes = planes.cpu()
    planes = F.interpolate(planes.float(), size, mode="bilinear", antialias=factor > 1)
    return (planes[0, 0] if pixels.ndim == 2 else planes[0].movedim(0, -1)).to(pixels.device)


def reduced_picture(picture: Tensor, size: Size) -> Tensor:
    """A user's [H,W,C] picture as float32 RGB of another, usually smaller, size."""
    factor = max(1, min(picture.shape[0] // size[0], picture.shape[1] // size[1]) // 2)
    return resized(pooled_picture(picture, factor), size)


def pooled_picture(picture: Tensor, factor: int) -> Tensor:
    """Like `reduced_picture`, by the means of square blocks, with no copy at the full size."""
    parts = (over_grey(picture[rows]) for rows in strips(picture, factor))
    return torch.cat([block_means(part, factor) if factor > 1 else part for part in parts])


def any_in_blocks(region: Tensor, side: int) -> Tensor:
    """For each square block of a boolean [H,W] map, whether any of its pixels is set."""
    blocks = F.pad(
        region.view(torch.uint8), (0, -region.shape[1] % side, 0, -region.shape[0] % side)
    )
    rows = blocks.unflatten(0, (-1, side)).amax(1)
    return rows.unflatten(1, (-1, side)).amax(2).bool()


def resized_region(region: Tensor, size: Size) -> Tensor:
    """A boolean map at another size. Reduced, a pixel is set if any that it covers was."""
    if size_of(region) == size:
        return region
    factor = max(1, min(region.shape[0] // size[0], region.shape[1] // size[1]) // 4)
    if size[0] >= region.shape[0] and size[1] >= region.shape[1]:
        return nearest(region, size)
    blocks = any_in_blocks(region, factor) if factor > 1 else region
    blocks = (blocks if has_every_operation(region.device) else blocks.cpu()).float()
    return (F.adaptive_max_pool2d(blocks[None], size)[0] > 0).to(region.device)


def nearest(plane: Tensor, size: Size) -> Tensor:
    """An [H,W] or [H,W,C] tensor of any dtype at another size, with no new values."""
    if size_of(plane) == size:
        return plane
    rows, columns = (
        (2 * torch.arange(new, device=plane.device) + 1) * old // (2 * new)
        for old, new in zip(size_of(plane), size, strict=True)
    )
    # Rows are quick to copy, so the columns are chosen from as few of them as can be.
    if size[0] < len(plane):
        return picked_columns(plane.index_select(0, rows), columns)
    return picked_columns(plane, columns).index_select(0, rows)


def picked_columns(plane: Tensor, columns: Tensor) -> Tensor:
    """`plane[:, columns]`, by the route that is fastest on a CPU."""
    if plane.ndim == 2:
        return plane.gather(1, columns.expand(len(plane), -1))
    return plane.index_select(1, columns)


def thumbnail(pixels: Tensor) -> Tensor:
    """Some of the pixels, at most 256 on a side, from which to judge the whole cheaply."""
    return nearest(pixels, size_within(size_of(pixels), 256))
