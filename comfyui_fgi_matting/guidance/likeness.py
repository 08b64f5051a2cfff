"""Telling whether marks were made on this picture, at whatever size or exposure."""

import torch
from torch import Tensor

from ..ops.inputs import colours
from ..ops.resample import resized

CELLS, SAMPLES = 10, 40
"""A picture is seen as this many cells each way, and a cell as this many pixels each way."""
LEVEL = 0.15
"""Of the mean step between cells: a smaller step counts as none."""
MOST_DIFFERENT = 0.22
"""The editor compares likewise: see marks.js."""


def likeness(picture: Tensor) -> str:
    """Where an [H,W,C] picture gets darker (0) or brighter (2) from cell to cell, or neither (1)."""
    grey = colours(sampled(picture)).mean(2).cpu()
    cells = resized(grey, (CELLS, CELLS))
    steps = torch.cat([cells.diff(dim=axis).flatten() for axis in (0, 1)])
    signs = steps.sign() * (steps.abs() > LEVEL * steps.abs().mean() + 1e-3)
    return "".join(map(str, (signs + 1).nan_to_num(1).int().tolist()))


def sampled(picture: Tensor) -> Tensor:
    """A view of enough of its pixels to know it by."""
    step = max(1, min(picture.shape[:2]) // (CELLS * SAMPLES))
    return picture[step // 2 :: step, step // 2 :: step]


def are_alike(first: str, second: str) -> bool:
    if len(first) != len(second):
        return False
    apart = sum(abs(ord(a) - ord(b)) for a, b in zip(first, second, strict=True))
    return apart <= MOST_DIFFERENT * sum(digit != "1" for digit in first + second)
