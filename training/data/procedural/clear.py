"""Drawn see-through things: glass vessels, and sheets of film or veil."""

import cv2
import numpy as np
from scipy import ndimage

from ..arrays import (
    Array,
    Layer,
    Random,
    blur,
    chance,
    log_uniform,
    over,
    smooth_noise,
    to_bytes,
    unit,
)
from .paint import any_colour, wash
from .shapes import blob, polygon

PROFILES = (
    (0.3, 0.28, 0.28, 0.35, 0.8, 1, 1, 1, 1, 1, 1, 0.97),  # bottle
    (1, 0.98, 0.95, 0.92, 0.88, 0.85, 0.8, 0.77),  # tumbler
    (0.7, 0.85, 1, 1, 0.8, 0.3, 0.08, 0.07, 0.07, 0.08, 0.15, 0.8),  # goblet
    (0.35, 0.8, 0.97, 1, 0.9, 0.65, 0.45, 0.4, 0.4, 0.3),  # bulb
    (0.75, 0.72, 0.95, 1, 1, 1, 1, 0.9),  # jar
    (0.2, 0.7, 0.92, 1, 1, 0.92, 0.7, 0.2),  # ball
)
"""Radii from top to bottom."""


def vessel(random: Random, room: Array, behind: Array) -> tuple[Layer, Array]:
    """A turned glass that mirrors the `room`, and the background as it looks through it."""
    shape = room.shape[:2]
    radius = log_uniform(random, 28, 150)
    length, angle = radius * random.uniform(2, 7), random.normal(0, 0.1 + chance(random, 0.3))
    rows, columns = np.indices(shape, np.float32) - np.float32(shape[0] / 2)
    cosine, sine = float(np.cos(angle)), float(np.sin(angle))
    across = columns * cosine + rows * sine + radius * random.uniform(-0.8, 0.8)
    down = rows * cosine - columns * sine + length * random.uniform(0.05, 0.95)

    profile = np.array(PROFILES[random.integers(len(PROFILES))])
    profile = profile * np.exp(random.normal(0, 0.06, len(profile)))
    radii = np.interp(np.linspace(0, len(profile) - 1, 128), np.arange(len(profile)), profile)
    radii = radius * ndimage.gaussian_filter1d(radii, 3)
    width = np.interp(down / length, np.linspace(0, 1, 128), radii).astype(np.float32)
    side = (across / width).clip(-1, 1)
    facing = np.sqrt(1 - side**2)
    bow = random.uniform(0.03, 0.35) * width * facing  # how a level ring curves on screen
    slope = np.hypot(1, np.hypot(*np.gradient(width)))
    inside = np.minimum((width - abs(across)) / slope, np.minimum(down, length - down) + bow)

    def between(start: float, end: float, curve: float = 1) -> Array:
        level = down - curve * bow
        return (np.minimum(level - start, end - level) + 0.5).clip(0, 1)

    ripple = random.uniform(0, 0.12) * smooth_noise(random, shape, int(random.integers(2, 9)))
    stretched = down * random.uniform(0.05, 0.4) + 2 * (width + bow)
    mirrored = _looked_up(room, (np.arcsin(side) / 3.2 + ripple + 0.5) * shape[1], stretched)
    brightness = unit(cv2.cvtColor(mirrored, cv2.COLOR_RGB2GRAY))
    brightness = (brightness - brightness.mean()) / (brightness.std() + 0.02)
    tint = any_colour(random) if chance(random, 0.4) else np.full(3, random.uniform(90, 245))
    body = log_uniform(random, 0.025, 0.25) if chance(random, 0.75) else random.uniform(0.25, 0.85)
    grazing = np.exp(-inside.clip(0) / (radius * log_uniform(random, 0.02, 0.25)))
    glass = Layer(
        wash(random, shape, tint, 0.2), to_bytes(1 - (1 - body) ** (1 / (0.3 + 0.7 * facing)))
    )

    def coat(colour: Array | float, cover: Array) -> None:
        nonlocal glass
        glass = over(
            Layer(np.broadcast_to(colour, room.shape).astype(np.uint8), to_bytes(cover)), glass
        )

    if chance(random, 0.25):  # a drink
        drink = between(length * random.uniform(0.2, 0.8), length * 0.95, -1) * (inside - 3).clip(
            0, 1
        )
        coat(wash(random, shape, any_colour(random), 0.3), drink * random.uniform(0.2, 1))
    coat(mirrored, grazing * random.uniform(0.3, 1))
    coat(random.uniform(0, 90), (-brightness - 0.3).clip(0, 1) * (0.15 + grazing) * random.random())
    wall = log_uniform(random, 1, 7)
    coat(
        random.choice([25, 120, 240]),
        (wall - inside).clip(0, 1) * (0.5 + 0.3 * brightness).clip(0, 0.9),
    )
    for level in (0, length, *length * random.beta(0.3, 0.3, random.integers(0, 7))):
        for curve in (-1, 1):
            ring = between(level - wall, level + wall * random.random(), curve)
            coat(
                random.choice([40, 235]),
                ring * (random.random() * (0.6 + 0.4 * brightness)).clip(0, 1),
            )
    gleam = (brightness - random.uniform(0.2, 1.8)).clip(0) * log_uniform(random, 0.15, 3)
    coat(random.uniform(215, 255), gleam.clip(0, random.uniform(0.4, 1)))
    if chance(random, 0.45):  # a label, or its print alone
        start = length * random.uniform(0.2, 0.7)
        label = between(start, start + length * random.uniform(0.1, 0.5))
        label *= (random.uniform(0.5, 1.3) * width - abs(across)).clip(0, 1)
        print_alone = blur(unit(cv2.Canny(room, 60, 160)), 0.7) * 2.5
        coat(room[::-1], label * (print_alone.clip(0, 1) if chance(random, 0.3) else 1))
    if chance(random, 0.45):  # a cap or a cork
        cap = cv2.addWeighted(wash(random, shape, any_colour(random), 0.3), 0.75, mirrored, 0.25, 0)
        coat(cap, between(-length, length * random.uniform(0.05, 0.3)))

    outline = (inside + 0.5).clip(0, 1)
    bend = outline * side**3 * width * random.uniform(-0.35, 0.35) * chance(random, 0.5)
    middle = shape[0] / 2
    behind = _looked_up(behind, columns + middle + bend * cosine, rows + middle + bend * sine)
    return Layer(glass.colour, to_bytes(unit(glass.alpha) * outline)), behind


def sheet(random: Random, room: Array) -> Layer:
    """Folds of film or veil, which thicken where they overlap or turn away."""
    shape = room.shape[:2]
    density, thickness = log_uniform(random, 0.04, 0.6), np.zeros(shape, np.float32)
    shade = np.zeros_like(thickness)
    for _ in range(random.integers(1, 5)):
        fold = np.zeros(shape, np.uint8)
        outline = (blob if chance(random, 0.6) else polygon)(
            random, shape[0] * random.uniform(0.1, 0.9, 2), shape[0] * random.uniform(0.25, 0.6)
        )
        cv2.fillPoly(fold, [outline.astype(np.int32)], (255,), cv2.LINE_AA)
        cells = random.integers(2, 5), random.integers(3, 14)
        grid = random.standard_normal(random.permutation(cells), np.float32)
        waves = cv2.resize(grid, shape[::-1], interpolation=cv2.INTER_CUBIC)
        creases = np.exp(-abs(waves) * log_uniform(random, 3, 40)) * random.uniform(0, 4)
        hem = (1 - blur(unit(fold), log_uniform(random, 0.8, 4))) * random.uniform(0, 10)
        thickness += unit(fold) * (np.exp(0.35 * waves) + creases + hem)
        shade += unit(fold) * creases * random.normal(0.03, 0.1)
    alpha = 1 - (1 - density) ** thickness
    if chance(random, 0.3):  # embroidery, or a print
        pattern = smooth_noise(random, shape, int(log_uniform(random, 6, 40))) - random.uniform(
            0.6, 1.5
        )
        alpha = np.maximum(alpha, (8 * pattern).clip(0, 1) * (2 * thickness).clip(0, 1))
    tint = any_colour(random) if chance(random, 0.5) else np.full(3, random.uniform(190, 250))
    colour = wash(random, shape, tint, random.uniform(0, 0.2)) * np.exp(shade)[..., None]
    return Layer(cv2.convertScaleAbs(colour), to_bytes(alpha))


def _looked_up(picture: Array, columns: Array, rows: Array) -> Array:
    places = columns.astype(np.float32), rows.astype(np.float32)
    return cv2.remap(picture, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT_101)
