"""Progressive Trimap Deformation (section 3.1 of the paper): a trimap thins into scribbles.

The paper's lengths are for 512 px crops. Here they scale with the picture's longer side.
"""

import cv2
import numpy as np

from .arrays import Array, Random

PAPER_SIZE = 512
FIRST_THICKNESS, LAST_THICKNESS = 800, 40
MOST_POINTS, POINT_SPACING = 10, 50


def thickness_at(progress: float, decay: float) -> float:
    """Falls exponentially over the first `decay` of the run (the paper's 530/600), then holds."""
    fallen = min(progress / decay, 1) if decay else 1
    return float(FIRST_THICKNESS * (LAST_THICKNESS / FIRST_THICKNESS) ** fallen)


def sample_points(random: Random, region: Array) -> Array:
    """Up to ten (x, y) in a boolean region, no two closer than the paper's spacing."""
    indices = np.flatnonzero(region)
    spacing = POINT_SPACING * max(region.shape) / PAPER_SIZE
    points = np.empty((0, 2))
    if len(indices):
        tries = indices[random.integers(len(indices), size=random.integers(1, MOST_POINTS + 1))]
        for point in np.column_stack(np.divmod(tries, region.shape[1])[::-1]):
            if (np.hypot(*(points - point).T) >= spacing).all():
                points = np.vstack([points, point])
    return points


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


def scribbles(random: Random, region: Array, thickness: float) -> Array:
    """Curves through the region's points, three at a time, clipped to the region."""
    canvas = np.zeros(region.shape, np.uint8)
    points = sample_points(random, region)
    curves = [curve_through(points[start : start + 3]) for start in range(0, len(points), 3)]
    width = max(1, round(thickness * max(region.shape) / PAPER_SIZE))
    cv2.polylines(canvas, [curve.round().astype(np.int32) for curve in curves], False, (1,), width)
    return region & (canvas > 0)


def clicks(random: Random, region: Array, diameter: float = LAST_THICKNESS) -> Array:
    """The paper's clickmap: discs on the region's points, clipped to the region."""
    canvas = np.zeros(region.shape, np.uint8)
    radius = round(diameter / 2 * max(region.shape) / PAPER_SIZE)
    for x, y in sample_points(random, region):
        cv2.circle(canvas, (int(x), int(y)), radius, (1,), -1)
    return region & (canvas > 0)
