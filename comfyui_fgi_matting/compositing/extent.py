"""Where the subject is in a picture, or in all the frames of a clip."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..ops.transfers import on_host

VISIBLE = 0.1
"""Fainter alpha is haze, which would put a crop off centre."""
CUT_SHARE = 0.1
"""A subject runs off a side of the picture if this much of its breadth lies along it."""
SIDES = (0, 0), (0, 1), (1, 0), (1, 1)

Span = tuple[int, int]
"""The first pixel, and the one after the last."""


@dataclass(frozen=True)
class Extent:
    spans: tuple[Span, Span]
    """Rows and columns."""
    length: int
    """The subject's longer side, in the frame where that is greatest."""
    cut: frozenset[tuple[int, int]]
    """The sides that it runs off, each as an axis and 0 or 1 for that axis's start or end."""


def extent_of(alphas: Tensor, earlier: Extent | None = None) -> Extent | None:
    """Of mattes [B,H,W] and of the frames before them. None if nothing is visible."""
    for alpha in (plane.contiguous() for plane in alphas):  # a cut-out's channel is slow to search
        borders = torch.stack([alpha.select(axis, -end).sum() for axis, end in SIDES])
        *peaks, borders = on_host(alpha.amax(1), alpha.amax(0), borders)
        rows, columns = map(_span, peaks)
        if rows is None or columns is None:
            continue
        sides = rows[1] - rows[0], columns[1] - columns[0]
        cut = frozenset(
            (axis, end)
            for (axis, end), border in zip(SIDES, borders, strict=True)
            if border >= CUT_SHARE * sides[1 - axis]
        )
        earlier = earlier or Extent((rows, columns), 0, cut)
        spans = _joined(rows, earlier.spans[0]), _joined(columns, earlier.spans[1])
        earlier = Extent(spans, max(*sides, earlier.length), cut | earlier.cut)
    return earlier


def _span(peaks: Tensor) -> Span | None:
    seen = (peaks >= VISIBLE).nonzero()
    return (int(seen[0]), int(seen[-1]) + 1) if len(seen) else None


def _joined(one: Span, other: Span) -> Span:
    return min(one[0], other[0]), max(one[1], other[1])
