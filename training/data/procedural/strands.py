"""Curves that grow from a body along a combed flow: locks of hair, tufts of fur, stems, wires."""

import cv2
import numpy as np

from ..arrays import Array, Random, blur, depth_inside, smooth_noise
from .shapes import directions, on_canvas

SEGMENTS = 24


class Scalp:
    """Where strands take root on a body, and which way they lie."""

    def __init__(self, random: Random, solid: Array, lean: float) -> None:
        """`lean` is the angle from the outline's normal: 0 stands up, a quarter turn lies flat."""
        self.random = random
        self.depth = depth_inside(solid)
        height = blur(depth_inside(~solid) - self.depth, 10)
        rise_y, rise_x = np.gradient(height)
        swirl = smooth_noise(random, solid.shape, int(random.integers(3, 9)))
        self.flow = np.arctan2(rise_y, rise_x) + lean + swirl * random.uniform(0.05, 0.4)
        self.patches = smooth_noise(random, solid.shape, 3) > random.uniform(-3, 0)

    def roots(self, count: int, deepest: float) -> Array:
        """[count,2] points at most `deepest` inside the outline, leaving some patches bald."""
        near = (self.depth > 0) & (self.depth <= max(deepest, 1.5))
        wanted = near & self.patches
        places = np.argwhere(wanted if wanted.any() else self.depth >= 0)[:, ::-1]
        return places[self.random.integers(len(places), size=count)] + self.random.random(
            (count, 2)
        )

    def grow(self, roots: Array, length: float, stray: float, curl: float = 0) -> Array:
        """[N,SEGMENTS+1,2] curves. `stray` and `curl`, in radians, turn them away from the flow."""
        random, count = self.random, len(roots)
        along = np.linspace(0, 1, SEGMENTS)[:, None]
        turns = random.normal(0, stray, count) + 2 * stray * along * random.normal(0, 1, count)
        turns += random.normal(0, stray / 5, (SEGMENTS, count)).cumsum(0)
        turns += curl * np.sin(along * random.uniform(3, 14, count) + random.uniform(0, 7, count))
        steps = length / SEGMENTS * random.uniform(0.35, 1.25, (count, 1))
        points = [roots]
        for turn in turns:
            x, y = points[-1].clip(0, len(self.flow) - 1).astype(int).T
            points.append(points[-1] + steps * directions(self.flow[y, x] + turn))
        return np.stack(points, axis=1)


def clump(random: Random, guides: Array, count: int, width: float, fan: float) -> Array:
    """`count` strands round each guide: `width` apart at the root and `fan` times that at the tip."""
    strands = np.repeat(guides, count, axis=0)
    along = np.linspace(0, 1, SEGMENTS + 1)[:, None]
    root, tip, bow = random.normal(0, width, (3, len(strands), 1, 2))
    return strands + root * (1 - along) + tip * fan * along + bow * along * (1 - along)


def draw(random: Random, canvas: Array, strands: Array, thickness: int, sheen: float) -> None:
    """Draw tapering strands of uneven length on an oversampled (alpha, shade, cover) canvas."""
    for bundle in np.array_split(on_canvas(strands), min(len(strands), 60)):
        colour = (255, float(np.clip(100 * np.exp(random.normal(0, sheen)), 15, 255)), 255)
        end = int(random.integers(SEGMENTS * 2 // 3, SEGMENTS + 2))
        for width in range(1, thickness + 1, 1 + thickness // 4):
            reach = max(2, round(end * (1 - (width - 1) / thickness)))
            cv2.polylines(
                canvas, list(np.ascontiguousarray(bundle[:, :reach])), False, colour, width
            )
