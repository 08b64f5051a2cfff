"""Error against the marks' thickness, in a panel for each network."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from training.data.arrays import Array

WIDTH, HEIGHT = 1200, 1050
"""Of a panel, which is then reduced to a third to smooth the lines."""
LEFT, RIGHT, TOP, BOTTOM = 150, 1130, 110, 870
COLOURS = ((0, 114, 178), (213, 94, 0), (130, 130, 130))
GRID = 200

Curves = dict[str, Array]
"""By label: errors as [seed, tick]."""


def plot(path: Path, panels: dict[str, Curves], ticks: Sequence[str]) -> None:
    highest = max(errors.max() for curves in panels.values() for errors in curves.values())
    top = GRID * int(highest // GRID + 1)
    parts = [_panel(title, curves, ticks, top) for title, curves in panels.items()]
    Image.fromarray(np.hstack(parts)).reduce(3).save(path, optimize=True)


def _panel(title: str, curves: Curves, ticks: Sequence[str], top: int) -> Array:
    picture = Image.new("RGB", (WIDTH, HEIGHT), "white")
    draw, xs = ImageDraw.Draw(picture, "RGBA"), np.linspace(LEFT + 30, RIGHT, len(ticks))

    def write(x: float, y: float, text: str, anchor: str, size: int = 38) -> None:
        draw.text((x, y), text, "black", ImageFont.load_default(size), anchor)

    def points(errors: Array) -> list[tuple[float, float]]:
        return list(zip(xs, np.interp(errors, (0, top), (BOTTOM, TOP)), strict=True))

    for error in range(0, top + 1, GRID):
        y = float(np.interp(error, (0, top), (BOTTOM, TOP)))
        draw.line((LEFT, y, RIGHT + 30, y), (225, 225, 225), 3)
        write(LEFT - 15, y, str(error), "rm")
    for x, tick in zip(xs, ticks, strict=True):
        write(x, BOTTOM + 40, tick, "mm", 36)
    write(LEFT, TOP - 60, f"{title}: SAD in the unknown region", "lm", 44)
    write((LEFT + RIGHT) / 2, BOTTOM + 115, "scribble thickness, in the paper's pixels", "mm")
    for row, ((label, errors), colour) in enumerate(zip(curves.items(), COLOURS, strict=True)):
        draw.polygon(points(errors.min(0)) + points(errors.max(0))[::-1], (*colour, 60))
        draw.line(points(errors.mean(0)), colour, 7, "curve")
        y = BOTTOM - 130 + 48 * row
        draw.line((LEFT + 30, y, LEFT + 100, y), colour, 7)
        write(LEFT + 120, y, label, "lm")
    return np.asarray(picture)
