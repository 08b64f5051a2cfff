"""Incoming masks of every quality, simulated from a true matte: exact, blurred, hard or astray."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from comfyui_fgi_matting.guidance.from_mask import HALF_CLEAR, SURELY_OFF, SURELY_ON

from .arrays import (
    Array,
    Random,
    Sample,
    blur,
    chance,
    log_uniform,
    mix,
    smooth_noise,
    to_bytes,
    unit,
    weighted_key,
)
from .guidance import as_map, band, is_see_through, rough_mask
from .procedural.paint import wash

WASHED_OUT = 0.04


def with_mask(random: Random, sample: Sample) -> tuple[Sample, Array]:
    """The sample as it is to be learnt from a mask, and the mask."""
    mask, guidance = incoming_mask(random, sample.alpha)
    if chance(random, WASHED_OUT) and not is_see_through(sample.alpha):
        sample = _washed_out(random, sample, mask)
    return replace(sample, guidance=guidance), mask


def _washed_out(random: Random, sample: Sample, mask: Array) -> Sample:
    """Lose the edge in glare, shadow or one plain colour. Where nothing shows, the mask is right."""
    colour = random.choice([255, 12, random.uniform(0, 255)]) + random.normal(0, 25, 3) * chance(
        random, 0.5
    )
    plain = wash(random, (len(mask), mask.shape[1]), colour.clip(0, 255), random.uniform(0, 0.08))
    depth = 2 * smooth_noise(random, mask.shape, 2) + random.uniform(0.5, 4)
    lost, trusted = depth.clip(0, 1), (3 * (depth - 1)).clip(0, 1)
    return replace(
        sample,
        foreground=mix(sample.foreground, plain, lost),
        background=mix(sample.background, plain, lost),
        alpha=mix(sample.alpha, mask, trusted),
    )


def incoming_mask(random: Random, matte: Array) -> tuple[Array, Array]:
    """A uint8 mask, and as guidance the band that the library would open along it."""
    alpha = unit(matte)
    is_clear = is_see_through(matte)
    is_opened = is_clear and chance(random, 0.75)
    if is_clear and not is_opened:
        mask = (_exact if chance(random, 0.4) else _reduced)(random, alpha)
    else:
        # Segmenters give glass a solid outline.
        shape = blur((alpha > 0.015).astype(np.float32), 0.7) if is_clear else alpha
        mask = _any_mask(random, shape)
        if chance(random, 0.2):  # good in one place and poor in the next
            share = (3 * smooth_noise(random, alpha.shape, 3) - 1).clip(0, 1)
            mask += share * (_any_mask(random, shape) - mask)
    subject, background = band(random, mask > SURELY_ON, mask < SURELY_OFF, narrowest=4)
    return to_bytes(mask * (HALF_CLEAR if is_opened else 1)), as_map(
        (subject & (not is_opened), background)
    )


def _any_mask(random: Random, alpha: Array) -> Array:
    return KINDS[weighted_key(random, SHARES)](random, alpha).astype(np.float32).clip(0, 1)


def _exact(random: Random, alpha: Array) -> Array:
    return alpha


def _reduced(random: Random, alpha: Array) -> Array:
    """Right everywhere, but made at a smaller size and enlarged."""
    factor = log_uniform(random, 1.5, 6)
    small = cv2.resize(alpha, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    smooth = cv2.INTER_LINEAR if chance(random, 0.7) else cv2.INTER_CUBIC
    return cv2.resize(small, alpha.shape[::-1], interpolation=smooth)


def _modern(random: Random, alpha: Array) -> Array:
    """A salient-object network's: within a pixel or so, firmer than the truth, with few strands."""
    soft = blur(_astray(random, alpha, log_uniform(random, 0.15, 1)), log_uniform(random, 0.6, 2))
    firm = 0.5 + (soft - random.normal(0.48, 0.06)) * log_uniform(random, 1.3, 5)
    return blur(firm.clip(0, 1), log_uniform(random, 0.4, 1.5))


def _hard(random: Random, alpha: Array) -> Array:
    return _modern(random, alpha) > 0.5


def _guessed(random: Random, alpha: Array) -> Array:
    """The finder's: the sigmoid of logits from a map several times smaller, with patches of doubt."""
    cell = log_uniform(random, 1.5, 12)
    soft = blur(_astray(random, _filled(random, alpha), cell * random.uniform(0.15, 0.7)), cell)
    logits = (soft - random.normal(0.46, 0.06)) * log_uniform(random, 5, 25)
    if chance(random, 0.65):
        wide = blur(alpha, log_uniform(random, 6, 20))
        patches = smooth_noise(random, alpha.shape, len(alpha) // 40) - random.uniform(0, 1)
        doubt = (4 * patches).clip(0, 1) * (10 * wide * (1 - wide)).clip(0, 1)
        grain = smooth_noise(random, alpha.shape, round(len(alpha) / (2 * cell))) * random.uniform(
            0, 0.5
        )
        logits += doubt * (0.7 * smooth_noise(random, alpha.shape, 10) + grain - logits)
    return 0.5 + 0.5 * np.tanh(logits)


def _filled(random: Random, alpha: Array) -> Array:
    """Segmenters bridge narrow gaps."""
    if chance(random, 0.5):
        return alpha
    reach = round(log_uniform(random, 1, 10))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
    return cv2.morphologyEx(alpha, cv2.MORPH_CLOSE, disc)


def _rough(random: Random, alpha: Array) -> Array:
    """Coarse, displaced, too fat or too thin, as when painted or tracked."""
    mask = rough_mask(
        random, to_bytes(_astray(random, _filled(random, alpha), log_uniform(random, 0.5, 8)))
    )[0]
    soft = blur(mask.astype(np.float32), log_uniform(random, 1, 5))
    return soft if chance(random, 0.2) else soft > random.uniform(0.2, 0.8)


def _astray(random: Random, alpha: Array, pixels: float) -> Array:
    rows, columns = np.indices(alpha.shape, np.float32)
    shift = pixels * smooth_noise(random, (*alpha.shape, 2), int(random.integers(1, 9)))
    places = columns + shift[..., 0], rows + shift[..., 1]
    return cv2.remap(alpha, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


KINDS: dict[str, Callable[[Random, Array], Array]] = {
    "exact": _exact,
    "reduced": _reduced,
    "modern": _modern,
    "hard": _hard,
    "guessed": _guessed,
    "rough": _rough,
}
SHARES = {"exact": 6.0, "reduced": 17, "modern": 11, "hard": 7, "guessed": 33, "rough": 26}
