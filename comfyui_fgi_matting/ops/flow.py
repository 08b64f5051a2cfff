"""Dense optical flow, by Lucas and Kanade's method on a pyramid, and reading pictures along it."""

import torch
from torch import Tensor
from torch.nn import functional as F

from .blur import box_blurred
from .resample import Size

LONGEST, SHORTEST = 480, 12
"""Sides of the finest and the coarsest level, at most and at least."""
ROUNDS = 2
RADIUS, SMOOTH = 4, 2
"""Of the window that shares one motion, and of the blur that keeps outliers from the next level."""
DAMPING = 1e-4
"""A squared slope. Where the picture is flatter than this, motion is taken from the level above."""


def find_flow(now: Tensor, before: Tensor, weight: Tensor) -> Tensor:
    """[2,H,W]: how far right and down each pixel of `now` was in `before`, both [C,H,W].

    Where two motions meet, that of the pixels with more `weight` [H,W] wins.
    """
    levels = [torch.cat([now, before, weight[None]])]
    while min(levels[-1].shape[1:]) >= 2 * SHORTEST:
        levels.append(F.avg_pool2d(levels[-1], 2, ceil_mode=True))
    flow = now.new_zeros(2, *levels[-1].shape[1:])
    for level in reversed(levels):
        if flow.shape[1:] != level.shape[1:]:
            flow = box_blurred(flow, SMOOTH)
            doubled = F.interpolate(2 * flow[None], scale_factor=2.0, mode="bilinear")[0]
            flow = doubled[:, : level.shape[1], : level.shape[2]]
        now, before, [weight] = level.split(len(now))
        for _ in range(ROUNDS if max(level.shape) <= LONGEST else 0):
            flow = improved_flow(flow, now, warped(before, flow), weight)
    return flow


def improved_flow(flow: Tensor, now: Tensor, moved: Tensor, weight: Tensor) -> Tensor:
    """Each window's one motion, with every pixel linearised about its own last estimate.

    `moved` is the earlier frame, read along `flow`. A batch may come between channels and rows.
    """
    x, y = slopes((now + moved) / 2)
    change = now - moved + x * flow[0] + y * flow[1]
    terms = torch.stack([x * x, y * y, x * y, x * change, y * change]).sum(1)
    terms[:2] += DAMPING
    terms[3:] += DAMPING * flow
    xx, yy, xy, across, down = box_blurred(terms.mul_(weight), RADIUS)
    return torch.stack([yy * across - xy * down, xx * down - xy * across]) / (xx * yy - xy * xy)


def warped(planes: Tensor, flow: Tensor) -> Tensor:
    """`planes` [C,H,W] of the earlier frame, moved to where their pixels are now."""
    size = flow.shape[1], flow.shape[2]
    return sampled(planes, flow + centres(size, flow.device), size)


def centres(size: Size, device: torch.device) -> Tensor:
    """[2,H,W]: each pixel's x and y."""
    ys, xs = (torch.arange(side, device=device) + 0.5 for side in size)
    return torch.stack(torch.meshgrid(xs, ys, indexing="xy"))


def sampled(planes: Tensor, places: Tensor, size: Size, mode: str = "bilinear") -> Tensor:
    """[C,...]: `planes` [C,h,w], stretched over a frame of `size`, at its `places` [2,...]."""
    grid = torch.stack([places[0] * (2 / size[1]), places[1] * (2 / size[0])], -1).sub_(1)
    values = F.grid_sample(planes[None], grid.view(1, 1, -1, 2), mode, "border", False)
    return values.view(len(planes), *places.shape[1:])


def slopes(planes: Tensor) -> tuple[Tensor, Tensor]:
    """How [C,H,W] or [C,B,H,W] changes with each pixel across, and with each down."""
    half = F.pad(planes / 2, (1,) * 4, "replicate")
    return half[..., 1:-1, 2:] - half[..., 1:-1, :-2], half[..., 2:, 1:-1] - half[..., :-2, 1:-1]
