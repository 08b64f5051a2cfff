"""Telling what was painted in ComfyUI's mask editor from the picture's own transparency.

The editor saves both as one alpha channel, and does not say which file it opened. But it keeps every
colour, also under transparency, and by those the file is found among the uploads.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..comfyui_fgi_matting.io.pictures import list_pictures

NOISE = 2
"""Some browsers change a canvas's lowest bits, against fingerprinting."""

Pixels = NDArray[np.int16]


@dataclass(frozen=True)
class Layers:
    """Each is [H,W], from 0 to 1."""

    paint: NDArray[np.float32]
    opacity: NDArray[np.float32]


def is_painted(name: str) -> bool:
    """Only the name tells the editor's file from a cut-out."""
    return "clipspace" in name


def layers_of(saved: Path, uploads: Path) -> Layers | None:
    """None if no transparent picture among the uploads is the one that was opened."""
    # This twin lacks what was drawn with the colour pen.
    twin = saved.with_name(saved.name.replace("painted-masked", "mask"))
    with Image.open(twin if twin.is_file() else saved) as image:
        edited = _pixels(image)
    alpha = edited[..., 3]
    found = list(_alphas_like(edited, uploads, is_rgba=True))
    # Paint only takes opacity away. If some has come back, that was the eraser, or another file.
    painted_over = [own for own in found if (alpha <= own + NOISE).all()]
    if not found or (not painted_over and list(_alphas_like(edited, uploads, is_rgba=False))):
        return None
    own = min(painted_over or found, key=lambda own: np.abs(own - alpha).sum())
    if own.min() == 255:
        return None
    taken = own - alpha
    paint = np.where(taken > NOISE, taken / own.clip(1), 0)
    return Layers(paint.astype(np.float32), (own / 255).astype(np.float32))


def _alphas_like(edited: Pixels, uploads: Path, is_rgba: bool) -> Iterator[Pixels]:
    """Of the uploads that have these colours, however the editor has turned or mirrored them."""
    for path in [*list_pictures(uploads), *uploads.glob("pasted/*")]:
        with (
            suppress(OSError, SyntaxError, Image.DecompressionBombError),
            Image.open(path) as image,
        ):
            # The editor is given the transparency of no other mode.
            if is_painted(path.name) or (image.mode == "RGBA") != is_rgba:
                continue
            if sorted(image.size) != sorted(edited.shape[:2]):
                continue
            pixels = _pixels(image)
            turns = (np.rot90(side, n) for side in (pixels, pixels[::-1]) for n in range(4))
            yield from (turn[..., 3] for turn in turns if _have_same_colours(turn, edited))


def _pixels(image: Image.Image) -> Pixels:
    return np.asarray(image.convert("RGBA"), dtype=np.int16)


def _have_same_colours(first: Pixels, second: Pixels) -> bool:
    return first.shape == second.shape and all(
        np.abs(first[::step, ::step, :3] - second[::step, ::step, :3]).max() <= NOISE
        for step in (16, 1)  # a glance rules out most
    )
