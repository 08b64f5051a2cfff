"""Where a picture has detail that it would lose at half its size."""

import torch
from torch import Tensor

from ..ops.inputs import over_grey
from ..ops.morphology import dilate
from ..ops.resample import any_in_blocks, size_of

CELL = 16
SHARP = 0.1
"""Squared curvature over one pixel, as a share of that over two: 1/16 where the picture is smooth,
1/2 at a perfect step, and 1 on a thin line."""
QUIETEST, NOISY = 0.02, 2
"""Grain is measured in this share of the cells, and must be exceeded by this factor."""
CHUNK = 2048
"""Cells at a time, to bound memory."""


def sharp_parts(region: Tensor, *pictures: Tensor) -> Tensor:
    """The parts of the boolean `region` [H,W] that are on or beside such detail in any [H,W,C]."""
    cells = any_in_blocks(region, CELL)
    places = cells.nonzero()
    cells.zero_()
    for picture in pictures if len(places) else ():
        fine, coarse = torch.cat([_curvatures(picture, part) for part in places.split(CHUNK)], 1)
        is_sharp = fine - NOISY * fine.quantile(QUIETEST) > SHARP * coarse
        cells[places[:, 0], places[:, 1]] |= is_sharp.to(cells.device)
    height, width = size_of(region)
    pixels = dilate(cells, 1).repeat_interleave(CELL, 1)[:, :width].repeat_interleave(CELL, 0)
    return pixels[:height].bitwise_and_(region)


def _curvatures(picture: Tensor, places: Tensor) -> Tensor:
    """[2,N]: each cell's mean squared second difference, over one pixel and over two."""
    steps = torch.arange(CELL + 4, device=picture.device)
    # Moved inside the frame, since repeated pixels would pass for a cell without grain.
    rows, columns = (
        ((CELL * place[:, None] - 2).clamp(0, side - len(steps)) + steps).clamp(min=0)
        for place, side in zip(places.to(picture.device).T, size_of(picture), strict=True)
    )
    patches = picture[rows[:, :, None], columns[:, None]]
    patches = over_grey(patches.flatten(0, 1)).unflatten(0, rows.shape)

    def curvature(step: int, axis: int) -> Tensor:
        before, own, after = (patches.narrow(axis, 2 + shift, CELL) for shift in (-step, 0, step))
        return (before + after).sub_(own, alpha=2).square_().flatten(1).mean(1)

    return torch.stack([curvature(step, 1) + curvature(step, 2) for step in (1, 2)])
