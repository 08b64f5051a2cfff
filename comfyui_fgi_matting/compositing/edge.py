"""Adjusting a cut-out's matte by hand.

It comes after the foreground's colour is recovered, which needs the true alpha.
"""

import math

import torch
from torch import Tensor

from ..ops.resample import strips
from .layers import softened
from .options import Edge


def with_edge(cutouts: Tensor, edge: Edge | None) -> Tensor:
    """RGBA [B,H,W,4] with its alpha levelled, then choked, then feathered."""
    if edge is None or edge == Edge():
        return cutouts
    results = cutouts.clone()
    for result in results:
        alpha = result[..., 3].clamp(0, 1)
        if (edge.black_point, edge.white_point) != (0, 1):
            is_white = alpha >= edge.white_point
            alpha.sub_(edge.black_point).div_(edge.white_point - edge.black_point)
            alpha.clamp_(0, 1).masked_fill_(is_white, 1)
        if edge.choke:
            alpha = _eroded(alpha, edge.choke) if edge.choke > 0 else -_eroded(-alpha, -edge.choke)
        result[..., 3] = softened(alpha, edge.feather / 2) if edge.feather else alpha
    return results


def _eroded(plane: Tensor, distance: float) -> Tensor:
    """The least value within an octagon, which keeps a soft edge soft. The frame is no edge."""
    steps, result = math.ceil(distance), torch.empty_like(plane)
    for rows in strips(plane, 2 * steps):
        top = max(rows.start - steps, 0)
        part = plane[top : rows.stop + steps]
        for step in range(steps):
            down = _least_of_three(part, 0)
            is_square = step % 3 == 1  # the others are crosses
            across = _least_of_three(down if is_square else part, 1)
            part = part.lerp(torch.minimum(down, across), min(distance - step, 1))
        result[rows] = part[rows.start - top : rows.stop - top]
    return result


def _least_of_three(plane: Tensor, axis: int) -> Tensor:
    result, count = plane.clone(), plane.shape[axis] - 1
    for start in (0, 1):
        result.narrow(axis, start, count).clamp_(max=plane.narrow(axis, 1 - start, count))
    return result
