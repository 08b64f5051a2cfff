"""Dense optical flow, by Lucas and Kanade's method on a pyramid, and warping along it."""

import torch
from torch import Tensor
from torch.nn import functional as F

from .blur import box_blurred

LONGEST, SHORTEST = 480, 12
"""Sides of the finest and the coarsest level, at most and at least."""
ROUNDS = 2
RADIUS, SMOOTH = 6, 2
"""Of the window that shares one motion, and of the blur that keeps outliers from the next level."""
DAMPING = 2e-5
"""A squared slope. Where the picture is flatter than this, motion is taken from the level above."""


def find_flow(now: Tensor, before: Tensor, weight: Tensor) -> Tensor:
    """[2,H,W]: how far right and down each pixel of `now` was in `before`, both [C,H,W].

    Where two motions meet, that of the pixels with more `weight` [H,W] wins.
    """
    levels = [torch.cat([now.mean(0)[None], before.mean(0)[None], weight[None]])]
    while min(levels[-1].shape[1:]) >= 2 * SHORTEST:
        levels.append(F.avg_pool2d(levels[-1], 2, ceil_mode=True))
    flow = now.new_zeros(2, *levels[-1].shape[1:])
    for level in reversed(levels):
        if flow.shape[1:] != level.shape[1:]:
            flow = box_blurred(flow, SMOOTH)
            doubled = F.interpolate(2 * flow[None], scale_factor=2.0, mode="bilinear")[0]
            flow = doubled[:, : level.shape[1], : level.shape[2]]
        if max(level.shape) <= LONGEST:
            for _ in range(ROUNDS):
                flow = _improved(flow, *level)
    return flow


def warped(planes: Tensor, flow: Tensor, mode: str = "bilinear") -> Tensor:
    """`planes` [C,H,W] of the earlier frame, moved to where their pixels are now."""
    height, width = flow.shape[1:]
    xs, ys = (torch.arange(side, device=flow.device) + 0.5 for side in (width, height))
    grid = torch.stack([(flow[0] + xs) * (2 / width), (flow[1] + ys[:, None]) * (2 / height)], 2)
    return F.grid_sample(planes[None], grid[None].sub_(1), mode, "border", align_corners=False)[0]


def slopes(plane: Tensor) -> tuple[Tensor, Tensor]:
    """How [H,W] changes with each pixel across, and with each down."""
    half = F.pad(plane[None] / 2, (1,) * 4, "replicate")[0]
    return half[1:-1, 2:] - half[1:-1, :-2], half[2:, 1:-1] - half[:-2, 1:-1]


def _improved(flow: Tensor, now: Tensor, before: Tensor, weight: Tensor) -> Tensor:
    """Each window's one motion, with every pixel linearised about its own last estimate."""
    moved = warped(before[None], flow)[0]
    x, y = slopes((now + moved) / 2)
    change = now - moved + x * flow[0] + y * flow[1]
    terms = [x * x + DAMPING, y * y + DAMPING, x * y]
    terms += [x * change + DAMPING * flow[0], y * change + DAMPING * flow[1]]
    xx, yy, xy, across, down = box_blurred(torch.stack(terms) * weight, RADIUS)
    return torch.stack([yy * across - xy * down, xx * down - xy * across]) / (xx * yy - xy * xy)
