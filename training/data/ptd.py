"""Progressive Trimap Deformation (section 3.1 of the paper): a trimap thins into scribbles.

The paper's lengths are pixels of its 512 px crops. Here they are multiplied by a `scale`.
"""

import math

import cv2
import numpy as np

from .arrays import Array, Random

PAPER_SIZE = 512
FIRST_THICKNESS, LAST_THICKNESS = 800, 40
CLICK_DIAMETER = 40
MOST_POINTS, POINT_SPACING = 10, 50
TRIES = 100
"""A side that has no room for its points after so many draws gets fewer."""

Sides = tuple[Array, Array]
"""Something of the subject, and the same of the background."""


def thickness_at(progress: float, decay: float) -> float:
    """Falls exponentially over the first `decay` of the run (the paper's 530/600), then holds."""
    fallen = min(progress / decay, 1) if decay else 1
    return float(FIRST_THICKNESS * (LAST_THICKNESS / FIRST_THICKNESS) ** fallen)


def scale_of(plane: Array) -> float:
    """The scale at which marks cover as much of this picture as they do of the paper's crops."""
    return max(plane.shape) / PAPER_SIZE


def scribblemap(random: Random, trimap: Sides, thickness: float, scale: float) -> Sides:
    """Equation 2's P_FG and P_BG, from the trimap's two boolean masks."""
    on, off = sample_points(random, trimap, scale)
    return _stroked(trimap[0], on, thickness * scale), _stroked(trimap[1], off, thickness * scale)


def clickmap(random: Random, trimap: Sides, scale: float) -> Sides:
    """Section 4.2's discs. Unlike scribbles they are not clipped, so they may cross the edge."""
    canvases = np.zeros((2, *trimap[0].shape), np.uint8)
    for canvas, points in zip(canvases, sample_points(random, trimap, scale), strict=True):
        for centre in points.tolist():
            cv2.circle(canvas, centre, round(CLICK_DIAMETER / 2 * scale), (1,), -1)
    subject, background = canvases > 0
    return subject, background & ~subject  # rounding can make tiny discs touch


def scribbles(random: Random, region: Array, thickness: float) -> Array:
    """Such curves on one boolean region alone, through up to ten points of its own."""
    scale = scale_of(region)
    drawn = _drawn(random, region, int(random.integers(1, MOST_POINTS + 1)))
    return _stroked(region, _spaced(drawn, MOST_POINTS, scale, drawn[:0]), thickness * scale)


def sample_points(random: Random, trimap: Sides, scale: float) -> Sides:
    """Each side's [N,2] points (x, y): ten in all where there is room, and all well apart."""
    wanted = int(random.integers(1, MOST_POINTS))
    on, off = (_drawn(random, region, TRIES) for region in trimap)
    on = _spaced(on, wanted, scale, on[:0])
    return on, _spaced(off, MOST_POINTS - wanted, scale, on)


def _drawn(random: Random, region: Array, count: int) -> Array:
    indices = np.flatnonzero(region)
    chosen = indices[random.integers(len(indices), size=count)] if len(indices) else indices
    return np.column_stack(np.divmod(chosen, region.shape[1])[::-1])


def _spaced(candidates: Array, most: int, scale: float, taken: Array) -> Array:
    """The first candidates that keep their distance from each other and from those `taken`."""
    kept = taken.tolist()
    for point in candidates.tolist():
        if len(kept) == len(taken) + most:
            break
        if all(math.dist(point, other) >= POINT_SPACING * scale for other in kept):
            kept.append(point)
    return np.array(kept[len(taken) :], int).reshape(-1, 2)


def curve_through(points: Array) -> Array:
    """A natural cubic spline through one to three points, as [N,2] samples.

    It is parametric, so unlike a fit of y to x it has no trouble with upright strokes.
    """
    if len(points) < 3:
        return points[[0, -1]]
    first, middle, last = points
    t = np.linspace(0, 1, 16)[:, None]
    bend = (first - 2 * middle + last) * (t**3 - t) / 4
    return np.vstack(
        [first + (middle - first) * t + bend, (last + (middle - last) * t + bend)[::-1]]
    )


def _stroked(region: Array, points: Array, width: float) -> Array:
    """Curves through the points, three at a time, clipped to the region."""
    canvas = np.zeros(region.shape, np.uint8)
    curves = [curve_through(points[start : start + 3]) for start in range(0, len(points), 3)]
    lines = [curve.round().astype(np.int32) for curve in curves]
    cv2.polylines(canvas, lines, False, (1,), max(1, round(width)))
    return region & (canvas > 0)
