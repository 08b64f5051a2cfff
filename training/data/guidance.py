"""Every kind of guidance, simulated from a true matte. Maps are uint8: 0, 128 or 255."""

import cv2
import numpy as np

from . import ptd
from .arrays import (
    Array,
    Random,
    blur,
    chance,
    depth_inside,
    log_uniform,
    pick_pixel,
    smooth_noise,
    unit,
)

Marks = tuple[Array, Array]
"""Boolean maps of what is marked as subject, and as background."""


def simulate(
    random: Random, kind: str, alpha: Array, thickness: float, rivals: Array | None = None
) -> Array:
    """Guidance of a kind in `config.GUIDANCE_KINDS`. `thickness` is PTD's at this step."""
    if kind == "none":
        return np.full_like(alpha, 128)
    if kind == "outline" or (kind == "trimap" and is_see_through(alpha) and chance(random, 0.7)):
        return as_map(_outline(random, alpha))
    if kind == "trimap":
        return as_map(_loose_trimap(random, alpha))
    if kind == "mask":
        return as_map(band(random, *rough_mask(random, alpha), narrowest=5))
    if kind == "clicks":
        return as_map(_user_clicks(random, alpha, rivals))
    if kind == "box":
        return as_map(_box(random, alpha))
    if kind == "strokes":
        return as_map(_user_strokes(random, alpha))
    trimap = paper_trimap(random, alpha)
    if kind == "ptd":
        return as_map(ptd.scribblemap(random, trimap, thickness, ptd.scale_of(alpha)))
    return as_map(trimap)


def as_map(marks: Marks) -> Array:
    subject, background = marks
    return 128 + 127 * subject.view(np.uint8) - 128 * background.view(np.uint8)


def paper_trimap(random: Random, alpha: Array) -> Marks:
    """Erode the opaque and the clear area with kernels of 1 to 29 px at the paper's size."""
    radii = random.integers(1, 30, 2) / 2 * ptd.scale_of(alpha)
    return depth_inside(alpha == 255) > radii[0], depth_inside(alpha == 0) > radii[1]


def _loose_trimap(random: Random, alpha: Array) -> Marks:
    tolerance = int(random.choice([1, 5, 12, 30]))
    subject, background = alpha >= 255 - tolerance, alpha <= tolerance
    if chance(random, 0.25):  # a hand-drawn band takes in whole patches
        unmarked = smooth_noise(random, alpha.shape, 5) > random.uniform(0.3, 1.2)
        subject = subject & ~unmarked
    return band(random, subject, background, narrowest=2.5)


def is_see_through(alpha: Array) -> bool:
    """Whether much of the subject lies well inside an area that is neither opaque nor clear."""
    partial = cv2.erode(cv2.inRange(alpha, np.array(3), np.array(240)), np.ones((9, 9), np.uint8))
    return bool(np.count_nonzero(partial) > 0.3 * np.count_nonzero(alpha > 2) > 0)


def _outline(random: Random, alpha: Array) -> Marks:
    """A trimap as drawn for glass: all of the subject is unknown, but for a few opaque cores."""
    subject, background = band(random, alpha > 250, alpha < 3, narrowest=5)
    cores = smooth_noise(random, alpha.shape, 4) > random.uniform(-1, 2)
    return subject & cores & chance(random, 0.6), background


def band(random: Random, subject: Array, background: Array, narrowest: float) -> Marks:
    """Open a band that is even, lopsided or as unsteady as a hand."""
    inner: float | Array = log_uniform(random, narrowest, 30)
    outer = inner if chance(random, 0.55) else log_uniform(random, narrowest, 50)
    if chance(random, 0.3):
        inner = inner * np.exp(0.45 * smooth_noise(random, subject.shape, 5))
        outer = outer * np.exp(0.45 * smooth_noise(random, subject.shape, 5))
    return depth_inside(subject) > inner, depth_inside(background) > outer


def rough_mask(random: Random, alpha: Array) -> Marks:
    """A segmenter's mask: smooth, a little astray, and blind to strands and small holes."""
    soft = blur(unit(alpha), log_uniform(random, 1.5, 8))
    mask = soft + random.uniform(0.03, 0.2) * smooth_noise(random, alpha.shape, 8).clip(-2, 2) > 0.5
    return mask, ~mask


def _sure_areas(alpha: Array) -> tuple[Array, Array, Array]:
    """Where a user would mark subject, background, and background close to the subject."""
    inside, outside = depth_inside(alpha > 200), depth_inside(alpha < 30)
    subject = inside > min(0.02 * max(alpha.shape), 0.5 * inside.max())
    return subject, outside > 3, (outside > 3) & (outside < 0.12 * max(alpha.shape))


def _user_clicks(random: Random, alpha: Array, rivals: Array | None) -> Marks:
    subject, background, beside = _sure_areas(alpha)
    places = [background, beside] if rivals is None else [background, beside, background & rivals]
    radius = int(random.integers(1, 3))
    marks = np.zeros((2, *alpha.shape), np.uint8)
    wanted = [(0, subject)] * int(random.choice([0, 1, 1, 1, 1, 2, 2, 3, 3, 3, 3, 4, 5, 7]))
    for _ in range(random.choice([0, 0, 0, 1, 2, 3, 3, 3, 5])):
        wanted.append((1, places[random.integers(len(places))]))
    for plane, region in wanted:
        if point := pick_pixel(random, region):
            cv2.circle(marks[plane], point, radius, (1,), -1)
    return (marks[0] > 0) & (alpha > 127), (marks[1] > 0) & (alpha <= 127)


def _user_strokes(random: Random, alpha: Array) -> Marks:
    subject, background, beside = _sure_areas(alpha)
    thickness = log_uniform(random, 3, 16)
    off = ptd.scribbles(random, beside if chance(random, 0.5) else background, thickness)
    if chance(random, 0.5):  # short dashes rather than long curves
        off &= smooth_noise(random, alpha.shape, 4) > 0
    return ptd.scribbles(random, subject, thickness), off & chance(random, 0.85)


def _box(random: Random, alpha: Array) -> Marks:
    """Background outside a loose box or lasso round the subject, and nothing else."""
    solid = alpha > 60
    if chance(random, 0.4):
        slack = max(alpha.shape) * 0.06 * np.exp(0.6 * smooth_noise(random, alpha.shape, 4))
        return np.zeros_like(solid), depth_inside(~solid) > slack
    x, y, width, height = cv2.boundingRect(solid.view(np.uint8))
    left, top, right, bottom = random.integers(0, 3 + max(width, height) // 12, 4)
    outside = np.ones_like(solid)
    outside[max(y - top, 0) : y + height + bottom, max(x - left, 0) : x + width + right] = False
    return np.zeros_like(solid), outside
