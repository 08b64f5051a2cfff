"""Crops at native resolution, which teach the edge: the samples of the second pass."""

import cv2
import numpy as np

from .arrays import (
    Array,
    Layer,
    Random,
    Sample,
    Shape,
    blur,
    chance,
    depth_inside,
    log_uniform,
    mix,
    over,
    scaled,
    smooth_noise,
    unit,
)
from .guidance import simulate
from .procedural.mattes import KINDS as DRAWN_KINDS
from .procedural.paint import any_colour, edge_lit, illustrated, paint, rimmed, wash
from .sources import Library
from .subjects import PHOTO_KINDS, Photo, choose_subject
from .warp import Window, kept_inside, on_edge, random_window


def make_crop(
    random: Random, library: Library, shape: Shape, guidance: str, thickness: float
) -> Sample:
    kind, colour, label = library.choose(random, "crops")
    if kind in PHOTO_KINDS and (kind == "mattes" or chance(random, 0.45)):
        photo = choose_subject(random, kind, colour, label, main=False)
        picture, alpha, labelled = _in_place(random, photo, shape)
        marks = simulate(random, guidance, alpha, thickness)
        marks[labelled == 0] = 128
        return Sample(picture, picture, alpha, marks, labelled)
    layer = _layer(random, kind, colour, label, shape)
    if chance(random, 0.2):
        below = _layer(random, *library.choose(random, "crops"), shape)
        both = over(layer, Layer(_shadowed(random, below.colour, layer.alpha), below.alpha))
        layer = both if both.alpha.mean() < 215 else layer
    if chance(random, 0.05):
        return _on_screen(random, layer.alpha, guidance, thickness)
    is_drawing = chance(random, 0.05)
    if is_drawing:
        layer = Layer(illustrated(random, layer.colour, layer.alpha), layer.alpha)
    else:
        layer = _defocused(random, layer)
    marks = simulate(random, guidance, layer.alpha, thickness)
    background = _background(random, library, layer)
    if is_drawing:
        background = illustrated(random, background, np.zeros_like(marks))
    return Sample(layer.colour, background, layer.alpha, marks, np.ones_like(marks))


def _on_screen(random: Random, alpha: Array, guidance: str, thickness: float) -> Sample:
    """One plain colour over another, at any softness, where colour alone must be believed."""
    if chance(random, 0.7):
        alpha = blur(alpha, log_uniform(random, 0.6, 9))
    shape = (len(alpha), alpha.shape[1])
    front, back = (
        wash(random, shape, random.uniform(0, 255, 3), random.uniform(0, 0.06)) for _ in range(2)
    )
    return Sample(
        front, back, alpha, simulate(random, guidance, alpha, thickness), np.ones_like(alpha)
    )


def _in_place(random: Random, photo: Photo, shape: Shape) -> tuple[Array, Array, Array]:
    scale = log_uniform(random, 0.85, 2.2) if photo.is_hard else log_uniform(random, 0.6, 1.3)
    centre = kept_inside(on_edge(random, photo.alpha), photo.alpha.shape, shape, scale)
    window = Window(shape, centre, scale, random.normal(0, 12), chance(random, 0.5))
    alpha, labelled = window.cut(photo.alpha), window.cut(photo.unlabelled) < 64
    if photo.is_hard:
        solid = alpha > 127
        labelled &= depth_inside(solid) + depth_inside(~solid) > 1 + 2.5 * scale
        alpha = solid.view(np.uint8) * np.uint8(255)
    return window.cut(photo.colour), alpha, labelled.view(np.uint8)


def _layer(random: Random, kind: str, colour: Array, label: Array, shape: Shape) -> Layer:
    mirror = chance(random, 0.5)
    if kind in DRAWN_KINDS:
        # Mostly quarter turns at full size, which keep strands as sharp as they were drawn.
        scale = 1 if chance(random, 0.7) else log_uniform(random, 0.55, 1.7)
        centre = kept_inside(on_edge(random, label[..., 0]), label.shape, shape, scale)
        matte = Window(shape, centre, scale, 90 * int(random.integers(4)), mirror).cut(label)
        texture = random_window(random, colour, shape, log_uniform(random, 0.8, 3)).cut(colour)
        return paint(random, kind, matte, texture)
    if kind in PHOTO_KINDS:
        layer = choose_subject(random, kind, colour, label, main=False).lifted()
    else:
        layer = Layer(colour, label)
    scale = log_uniform(random, 0.55, 1.5) * max(1, 300 / max(label.shape))
    degrees = random.normal(0, 15) if chance(random, 0.6) else random.uniform(0, 360)
    window = Window(shape, on_edge(random, layer.alpha), scale, degrees, mirror)
    layer = window.cut_layer(layer, reflect=chance(random, 0.5))
    colour = (
        rimmed(random, layer.colour, layer.alpha)
        if kind in PHOTO_KINDS and chance(random, 0.1)
        else layer.colour
    )
    return Layer(edge_lit(random, colour, layer.alpha), layer.alpha)


def _defocused(random: Random, layer: Layer) -> Layer:
    """Blur colour and alpha alike, sometimes in part only, as a shallow depth of field does."""
    if chance(random, 0.55):
        return layer
    sigma = log_uniform(random, 0.4, 1.1) if chance(random, 0.7) else log_uniform(random, 1, 6)
    colour, alpha = blur(layer.colour, sigma), blur(layer.alpha, sigma)
    if sigma > 1 and chance(random, 0.5):
        share = (0.5 + smooth_noise(random, alpha.shape, 2)).clip(0, 1)
        colour, alpha = mix(layer.colour, colour, share), mix(layer.alpha, alpha, share)
    return Layer(colour, alpha)


def _background(random: Random, library: Library, subject: Layer) -> Array:
    shape = (len(subject.alpha), subject.alpha.shape[1])
    if chance(random, 0.1):
        background = wash(random, shape, any_colour(random), random.uniform(0, 0.2))
    else:
        photo = library.background(random)
        scale = 1 if chance(random, 0.4) else log_uniform(random, 0.8, 3)
        background = random_window(random, photo, shape, scale).cut(photo)
        if chance(random, 0.4):
            background = blur(background, log_uniform(random, 0.7, 8))
    if chance(random, 0.25) and subject.alpha.any():  # camouflage: the hard case
        shift = np.subtract(cv2.mean(subject.colour, subject.alpha), cv2.mean(background))
        background = cv2.add(background, tuple(shift * random.uniform(0.4, 1)))
    return _shadowed(random, background, subject.alpha) if chance(random, 0.25) else background


def _shadowed(random: Random, colour: Array, caster: Array) -> Array:
    shadow = np.roll(unit(caster), random.integers(-10, 11, 2), (0, 1))
    return scaled(colour, 1 - blur(shadow, log_uniform(random, 2, 14)) * random.uniform(0.3, 0.9))
