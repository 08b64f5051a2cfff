"""Writing cut-outs as files that can be recognised again. See docs/formats.md."""

import hashlib
import re
from pathlib import Path

import numpy as np
from torch import Tensor

from ..ops.resample import strips
from .atomic import replacing
from .encoders import DEEP_FORMATS, QUALITY, encoded, format_of, png_chunk, unended_png
from .pictures import Picture

BLANK = b"0" * 64
"""In the place of a digest that is not known yet."""
NOTE = b"fgi-matte 1 "


def write_cutout(
    path: Path, pixels: Tensor, source: Picture, *, bits: int | None = None, quality: int = QUALITY
) -> None:
    """Save a float matte, RGB or RGBA [H,W,C] in the format that the suffix names.

    It has the profile and DPI of the picture that it came from and, unless `bits` is given, as much
    of its depth as the format holds.
    """
    name = format_of(path.suffix) or "png"
    is_deep = name in DEEP_FORMATS and (bits or 8 * source.samples.itemsize) == 16
    samples = np.empty(pixels.shape, np.uint16 if is_deep else np.uint8)
    for rows in strips(pixels):
        samples[rows] = (pixels[rows] * np.iinfo(samples.dtype).max).round_().cpu().numpy()
    result = Picture(samples, source.profile if samples.shape[2] > 1 else None, source.dpi)
    if name == "png":
        body = unended_png(result)
        parts = [body, _png_ending(_digest(body, source))]
    else:
        body = encoded(result, name, quality, (NOTE + BLANK).decode())
        parts = [body.replace(NOTE + BLANK, NOTE + _digest(body, source), 1)]
    with replacing(path) as file:
        file.writelines(parts)


def is_cutout_of(path: Path, source: Picture) -> bool:
    """Whether `write_cutout` made the file from this very picture, and nobody changed it since."""
    if not path.is_file():
        return False
    content = path.read_bytes()
    if content.startswith(b"\x89PNG"):
        body = content[: -len(_png_ending(BLANK))]
        return content[len(body) :] == _png_ending(_digest(body, source))
    note = re.search(NOTE + rb"([0-9a-f]{64})", content)
    return bool(note and note[1] == _digest(content.replace(note[0], NOTE + BLANK, 1), source))


def _digest(body: bytes, source: Picture) -> bytes:
    """Of visible pixels only, so it tells of no name, no path and nothing that was erased."""
    digest = hashlib.sha256(body)
    digest.update(source.samples.data)
    return digest.hexdigest().encode()


def _png_ending(digest: bytes) -> bytes:
    return png_chunk(b"tEXt", b"fgi-matte\0" + digest) + png_chunk(b"IEND")
