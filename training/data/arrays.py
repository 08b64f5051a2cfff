"""The array types that the data code passes around, and the few operations it all shares."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Random = np.random.Generator
Shape = tuple[int, int]
"""Height and width."""


@dataclass(frozen=True)
class Layer:
    """A subject: uint8 `colour` [H,W,3], meaningful under clear pixels too, and `alpha` [H,W]."""

    colour: Array
    alpha: Array


@dataclass(frozen=True)
class Sample:
    """One example before compositing. Every array is uint8."""

    foreground: Array
    background: Array
    alpha: Array
    guidance: Array
    """0, 128 or 255."""
    labelled: Array
    """1 where `alpha` can be trusted."""


def chance(random: Random, probability: float) -> bool:
    return bool(random.random() < probability)


def log_uniform(random: Random, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def weighted_index(random: Random, weights: Any) -> int:
    shares = np.asarray(weights, dtype=np.float64)
    return int(random.choice(len(shares), p=shares / shares.sum()))


def weighted_key(random: Random, weights: dict[str, float]) -> str:
    return list(weights)[weighted_index(random, list(weights.values()))]


def smooth_noise(random: Random, shape: tuple[int, ...], cells: int) -> Array:
    """Float32 noise of about unit spread, with `cells` bumps across. `shape` may have channels."""
    grid = random.standard_normal((cells + 1, cells + 1, *shape[2:]), dtype=np.float32)
    return cv2.resize(grid, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def blur(pixels: Array, sigma: float) -> Array:
    if sigma < 4:
        return cv2.GaussianBlur(pixels, (0, 0), sigma)
    height, width = pixels.shape[:2]
    reduced_size = (max(1, round(2 * width / sigma)), max(1, round(2 * height / sigma)))
    reduced = cv2.resize(pixels, reduced_size, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(reduced, (0, 0), 1.8), (width, height))


def depth_inside(region: Array) -> Array:
    """Each pixel's distance to the outside of a boolean region. The frame is not outside."""
    return np.minimum(cv2.distanceTransform(region.view(np.uint8), cv2.DIST_L2, 5), 1e4)


def mix(below: Array, above: Array, share: Array) -> Array:
    """Blend two uint8 pictures by a float [H,W] share of `above`."""
    share = share.astype(np.float32, copy=False)
    return cv2.blendLinear(below, above, 1 - share, share)


def scaled(colour: Array, gain: Array) -> Array:
    """A uint8 picture times a float [H,W] gain."""
    gain = gain.astype(np.float32, copy=False)
    return cv2.multiply(colour, cv2.merge([gain] * 3), dtype=cv2.CV_8U)


def unit(alpha: Array) -> Array:
    return alpha.astype(np.float32) / 255


def to_bytes(alpha: Array) -> Array:
    return (alpha.clip(0, 1) * 255 + 0.5).astype(np.uint8)


def pick_pixel(random: Random, region: Array) -> tuple[int, int] | None:
    """The (x, y) of a random true pixel, or None if there is none."""
    indices = np.flatnonzero(region)
    if not len(indices):
        return None
    y, x = divmod(int(indices[random.integers(len(indices))]), region.shape[1])
    return x, y


def over(top: Layer, bottom: Layer) -> Layer:
    upper = unit(top.alpha)
    alpha = upper + (1 - upper) * unit(bottom.alpha)
    return Layer(mix(bottom.colour, top.colour, upper / (alpha + 1e-6)), to_bytes(alpha))


def bled(colour: Array, alpha: Array) -> Layer:
    """Replace the arbitrary colour under clear pixels by the subject's, so resampling is clean."""
    weight = unit(alpha)
    spread = np.dstack([colour * weight[..., None], weight])
    spread = blur(spread, 1.5) + 0.02 * blur(spread, 12)
    filled = cv2.convertScaleAbs(spread[..., :3] / (spread[..., 3:] + 1e-7))
    return Layer(np.where(alpha[..., None] > 8, colour, filled), alpha)
