"""`open_clip`: a video, an animation or a folder of frames, checked from end to end."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from ..errors import InputError
from ..ops.inputs import check_size
from .clip import Clip, damaged
from .clip_video import open_video
from .pictures import Samples, list_pictures, read_picture

VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi"})
ANIMATION_SUFFIXES = frozenset({".gif", ".webp", ".png", ".apng"})
UNREADABLE = (OSError, SyntaxError, ValueError, EOFError, IndexError, Image.DecompressionBombError)
SHORTEST_DELAY, USUAL_DELAY = 10, 100
"""Milliseconds. Browsers show a frame of the first or less for the second."""
MOST_PADDING = 2**16


def is_clip(path: Path) -> bool:
    """Whether the file is a video, or a picture file with several frames."""
    if path.suffix.lower() not in ANIMATION_SUFFIXES:
        return path.suffix.lower() in VIDEO_SUFFIXES
    try:
        with Image.open(path) as image:
            return getattr(image, "is_animated", False)
    except UNREADABLE:
        return False  # reading it as a picture will say what is wrong


def open_clip(path: str | PathLike[str], *, rate: float | Fraction = 24) -> Clip:
    """The frames of a video, of an animated GIF, WebP or PNG, or of a folder, in natural order.

    `rate` is a folder's frames in a second. A file is decoded once here, so that one which is
    damaged or cut short raises `InputError` before any work is spent on it.
    """
    path = Path(path)
    if path.is_dir():
        return _open_folder(path, rate)
    if not path.is_file():
        raise InputError(f"{path} does not exist.")
    return _open_animation(path) if path.suffix.lower() in ANIMATION_SUFFIXES else open_video(path)


def _open_folder(folder: Path, rate: float | Fraction) -> Clip:
    files = tuple(sorted(list_pictures(folder), key=_naturally))
    if not files:
        raise InputError(f"{folder} holds no pictures.")
    if not 0.001 <= rate <= 1000:
        raise InputError(f"The frame rate must be from 0.001 to 1000, not {rate}.")
    height, width = read_picture(files[0]).samples.shape[:2]

    def read() -> Iterator[Samples]:
        for file in files:
            samples = read_picture(file).samples
            if samples.shape[:2] != (height, width):
                raise InputError(
                    f"{file} is {samples.shape[1]}x{samples.shape[0]} and {files[0].name} is "
                    f"{width}x{height}. The frames of a clip must have one size."
                )
            yield samples

    tick = 1 / Fraction(rate).limit_denominator(1001)
    return Clip(folder, (height, width), tick, list(range(len(files) + 1)), read, files=files)


def _naturally(path: Path) -> list[str | int]:
    """Puts frame2 before frame10."""
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _open_animation(path: Path) -> Clip:
    delays, is_opaque = [], True
    for image in _pages(path):
        delay = round(image.info.get("duration", 0))
        delays.append(delay if delay > SHORTEST_DELAY else USUAL_DELAY)
        is_opaque &= np.array(image.getchannel("A")).min() == 255
    if path.suffix.lower() == ".gif" and _lacks_trailer(path):
        raise damaged(path, "its end is missing")
    repeats = image.info.get("loop")
    # A GIF counts the runs after the first, and the others count them all.
    plays = 1 if repeats is None else repeats and repeats + (path.suffix.lower() == ".gif")

    def read() -> Iterator[Samples]:
        for samples in map(np.array, _pages(path)):
            yield samples[..., :3] if is_opaque else samples * (samples[..., 3:] > 0)

    times = [0, *accumulate(delays)]
    return Clip(path, (image.height, image.width), Fraction(1, 1000), times, read, plays=plays)


def _lacks_trailer(gif: Path) -> bool:
    """Pillow takes a GIF that was cut between two frames, on a zero, for a shorter one."""
    with gif.open("rb") as file:
        file.seek(max(0, gif.stat().st_size - MOST_PADDING))
        ending = file.read()
    return ending.endswith(b"\0") and not ending.rstrip(b"\0").endswith(b";")


def _pages(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            check_size(*image.size, str(path))
            # A PNG may begin with a stand-in for viewers that do not animate.
            first = int(image.info.get("default_image", False))
            for index in range(first, getattr(image, "n_frames", 1)):
                image.seek(index)
                yield image.convert("RGBA")
    except InputError:
        raise
    except UNREADABLE as error:
        raise damaged(path, error) from error
