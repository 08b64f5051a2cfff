"""A small drawn stand-in for Composition-1k: tufted, speckled things before patchy backgrounds.

Both average to grey and their colours overlap. A subject tends to be finer and more saturated.
"""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from training.data.arrays import Array, Layer, Random, blur, log_uniform, mix, smooth_noise, unit
from training.data.guidance import as_map, paper_trimap
from training.data.procedural.shapes import OVERSAMPLE, body, directions, on_canvas, shrink
from training.data.warp import Window, on_edge
from training.evaluation.protocol import FOLDERS

SIDE, TEST_SIDE = 144, 96
TRAINING_COUNT, TEST_COUNT = 431, 100


def draw_set(folder: Path) -> None:
    """Write `train` and `test`, which share no subject and no background."""
    for index in range(TRAINING_COUNT):
        random = np.random.default_rng([0, index])
        subject = _subject(random)
        planes = {"fg": subject.colour, "alpha": subject.alpha, "bg": _background(random, SIDE)}
        _write(folder / "train", index, planes)
    for index in range(TEST_COUNT):
        random = np.random.default_rng([1, index])
        subject = _subject(random)
        centre, degrees = on_edge(random, subject.alpha), random.uniform(0, 360)
        subject = Window((TEST_SIDE, TEST_SIDE), centre, 1, degrees).cut_layer(subject)
        planes = {
            "image": mix(_background(random, TEST_SIDE), subject.colour, unit(subject.alpha)),
            "alpha": subject.alpha,
            "trimap": as_map(paper_trimap(random, subject.alpha)),
        }
        _write(folder / "test", index, {FOLDERS[part]: plane for part, plane in planes.items()})


def _write(folder: Path, index: int, planes: dict[str, Array]) -> None:
    for name, plane in planes.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(plane).save(folder / name / f"{index:03}.png", compress_level=1)


def _subject(random: Random) -> Layer:
    canvas = body(random, SIDE, angular=0.2, holes=0.2)
    solid = unit(canvas[::OVERSAMPLE, ::OVERSAMPLE])
    for tuft in _tufts(random, solid):
        cv2.polylines(canvas, [on_canvas(tuft)], False, (255,), int(random.integers(12, 27)))
    sharp = blur(shrink(canvas), 0.8)
    defocused = (0.5 + 0.7 * smooth_noise(random, sharp.shape, 3)).clip(0, 1)
    alpha = mix(sharp, blur(sharp, log_uniform(random, 0.7, 2)), defocused)
    # No tuft is quite opaque and no gap quite clear, so a trimap's band takes in the whole fringe.
    fringe = cv2.morphologyEx(sharp, cv2.MORPH_CLOSE, np.ones((21, 21), np.uint8)) > 127
    alpha = np.where(fringe & (blur(solid, 2) < 0.9), alpha.clip(8, 243), alpha)
    colour = _pattern(random, SIDE, log_uniform(random, 1.8, 3.5), random.uniform(0.6, 1.2))
    return Layer(colour, alpha)


def _tufts(random: Random, solid: Array) -> Array:
    """[tuft, point, (x, y)] of curves that grow outwards from the edge of a float mask."""
    inward_y, inward_x = np.gradient(blur(solid, 3))
    edge = np.argwhere(abs(blur(solid, 1) - 0.5) < 0.3)
    count, lean = int(random.integers(8, 21)), random.normal(0, 0.4)
    ys, xs = random.choice(edge, count).T
    angles = np.arctan2(-inward_y[ys, xs], -inward_x[ys, xs]) + random.normal(lean, 0.25, count)
    turns = random.normal(lean, 0.5, (count, 1)) * np.linspace(0, 1, 6)
    steps = directions(angles[:, None] + turns) * random.uniform(2, 6, (count, 1, 1))
    return np.stack([xs, ys], 1)[:, None] + steps.cumsum(1) - steps


def _background(random: Random, side: int) -> Array:
    patches = _pattern(random, side, log_uniform(random, 4, 16), random.uniform(0.1, 0.6))
    return cv2.convertScaleAbs(patches + random.normal(0, 10, patches.shape))


def _pattern(random: Random, side: int, grain: float, saturation: float) -> Array:
    """Six colours, which average to about grey, in patches some `grain` pixels across."""
    greys = random.uniform(110, 145) + random.normal(0, 35, (6, 1))
    tints = random.normal(0, 70 * saturation, (6, 3))
    palette = greys + tints - tints.mean(0)
    shares = np.exp(3 * smooth_noise(random, (side, side, 6), round(side / grain)))
    return (shares / shares.sum(2, keepdims=True) @ palette).clip(0, 255).astype(np.uint8)
