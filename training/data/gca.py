"""The augmentation that the paper inherits from GCA-Matting (Li and Lu, 2020)."""

import cv2
import numpy as np

from .arrays import Layer, Random, Sample, chance, over
from .guidance import simulate
from .procedural.mattes import KINDS as DRAWN_KINDS
from .procedural.paint import paint
from .ptd import PAPER_SIZE
from .sources import Library
from .subjects import PHOTO_KINDS, choose_subject
from .warp import Window, on_edge, random_window


def make_gca_crop(
    random: Random, library: Library, shape: tuple[int, int], guidance: str, thickness: float
) -> Sample:
    layer = _foreground(random, library)
    if chance(random, 0.5):
        both = over(layer, _resized(_foreground(random, library), layer.alpha.shape))
        layer = both if both.alpha.min() < 255 else layer
    if chance(random, 0.25):
        layer = _resized(layer, (640 * shape[0] // PAPER_SIZE, 640 * shape[1] // PAPER_SIZE))
    window = Window(
        shape,
        on_edge(random, layer.alpha),
        scale=random.uniform(0.8, 1.25),
        degrees=random.uniform(-30, 30) + 180 * chance(random, 0.5),  # with `mirror`, both flips
        mirror=chance(random, 0.5),
        shear_degrees=random.uniform(-10, 10),
    )
    layer = window.cut_layer(layer)
    hsv = cv2.cvtColor(layer.colour.astype(np.float32) / 255, cv2.COLOR_RGB2HSV)
    hsv[..., 0] = (hsv[..., 0] + random.uniform(-40, 40)) % 360
    hsv[..., 1:] = (hsv[..., 1:] + random.uniform(-0.1, 0.1, 2)).clip(0, 1)
    colour = cv2.convertScaleAbs(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB), alpha=255)
    photo = library.background(random)
    background = random_window(random, photo, shape, 1).cut(photo)
    marks = simulate(random, guidance, layer.alpha, thickness)
    return Sample(colour, background, layer.alpha, marks, np.ones_like(marks))


def _foreground(random: Random, library: Library) -> Layer:
    kind, colour, label = library.choose(random, "crops")
    if kind in DRAWN_KINDS:
        return paint(random, kind, label, cv2.resize(colour, label.shape[1::-1]))
    if kind in PHOTO_KINDS:
        return choose_subject(random, kind, colour, label, main=False).lifted()
    return Layer(colour, label)


def _resized(layer: Layer, shape: tuple[int, ...]) -> Layer:
    size = (shape[1], shape[0])
    return Layer(
        *(cv2.resize(a, size, interpolation=cv2.INTER_AREA) for a in (layer.colour, layer.alpha))
    )
