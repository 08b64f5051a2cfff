"""Carrying the last frame and its matte to where they are now, along the matte's edge alone.

Motion is found on the whole frame at a quarter of its size, and then made exact in each patch.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ..ops.blur import box_blurred
from ..ops.flow import find_flow, improved_flow, sampled, slopes, warped
from ..ops.morphology import is_any
from ..ops.patches import CORE, HALO, SIDE, Patches
from ..ops.resample import any_in_blocks, size_of

CELL = HALO
"""Pixels on a side. So a padded frame has a rim of one cell."""
OUTLINE = 0.15
"""A matte's flicker is small beside a cell, so there the matte counts as a picture of this contrast.
It shows the way of a subject that looks like its background."""
BACKGROUND_WEIGHT = 0.03
"""At the edge, the flow should be the subject's."""
FAINT = 0.02
"""A change of alpha that does not show."""
CPU_BATCH, GPU_BATCH = 32, 2048
"""Patches at a time: those that stay in a CPU's cache, or that are worth a GPU's kernel."""


class Seen(NamedTuple):
    rgba: Tensor
    """[4,H,W], padded for patches."""
    cells: Tensor
    """[2,h,w]: each cell's mean brightness and alpha."""
    bounds: Tensor
    """[2,h,w]: the least and the most alpha in each cell and those next to it."""

    @classmethod
    def of(cls, rgba: Tensor) -> "Seen":
        rows = rgba.unflatten(1, (-1, CELL))
        sums = rows.sum(2)
        cells = F.avg_pool1d(torch.stack([sums[:3].mean(0), sums[3]]), CELL) / CELL
        extremes = F.max_pool1d(torch.stack([-rows[3].amin(1), rows[3].amax(1)]), CELL)
        least, most = F.max_pool2d(extremes, 3, 1, 1)
        return cls(rgba, cells, torch.stack([-least, most]))


class Carried(NamedTuple):
    patches: Patches
    new: Tensor
    old: Tensor
    """[4,N,S,S] each: the patches' RGBA, and what was carried there."""
    mismatch: Tensor
    """[N,S,S]: the mean squared difference of their colours round each pixel."""
    steepness: Tensor
    """Likewise, the new picture's squared slope."""


def carry(past: Seen, now: Seen) -> Carried | None:
    """Wherever the new matte is soft, has an edge or has changed. None if that is nowhere."""
    contrast, cover = now.cells.new_tensor([1, OUTLINE]).view(2, 1, 1), now.cells[1]
    flow = find_flow(now.cells * contrast, past.cells * contrast, cover + BACKGROUND_WEIGHT)
    has_changed = (warped(past.cells[1:], flow)[0] - cover).abs() > FAINT
    is_open = (has_changed | (now.bounds[0] < 1) & (now.bounds[1] > 0))[1:-1, 1:-1]
    if not is_any(is_open):
        return None
    patches = Patches.where(any_in_blocks(is_open, SIDE // CELL))
    flow, brightness = CELL * flow, past.rgba[:3].mean(0, keepdim=True)
    parts = [
        _carried(batch, now.rgba, past.rgba, brightness, flow)
        for batch in patches.split(CPU_BATCH if flow.is_cpu else GPU_BATCH)
    ]
    new, old, (mismatch, steepness) = torch.cat(parts, 1).split(4)
    return Carried(patches, new, old, mismatch, steepness)


def _carried(patches: Patches, now: Tensor, past: Tensor, before: Tensor, rough: Tensor) -> Tensor:
    """The planes of `Carried`. `before` is the past's brightness, and `rough` the cells' flow."""
    new, places, size = patches.read(now), patches.places(), size_of(now[0])
    flow, brightness = sampled(rough, places, size), new[:3].mean(0, keepdim=True)
    moved = sampled(before, places + flow, size)
    flow = improved_flow(flow, brightness, moved, new[3] + BACKGROUND_WEIGHT)
    new, old = new[CORE], sampled(past, (places + flow)[CORE], size, "bicubic").clamp_(0, 1)
    across, down = slopes(brightness[CORE])
    mismatch = (old[:3] - new[:3]).square_().mean(0, keepdim=True)
    steepness = across.square_() + down.square_()
    return torch.cat([new, old, box_blurred(torch.cat([mismatch, steepness]), 1)])
