"""Writing an animated WebP a frame at a time. Pillow's and FFmpeg's writers hold all of it."""

import io
import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from PIL import Image

from ..errors import InputError
from .clip import Clip
from .encoders import WEBP_METHOD
from .pictures import Samples

QUALITY, LONGEST_SIDE, MOST_BYTES = 92, 16383, 2**32 - 2
HAS_ALPHA, IS_ANIMATED, REPLACES_CANVAS = 0x10, 0x02, 0x02
HEADER_BYTES = 12


def write_webp(file: BinaryIO, frames: Iterable[Samples], like: Clip) -> None:
    """Colour is lossy, and alpha is exact."""
    times = [round(1000 * time * like.tick) for time in like.times]
    file.write(b"RIFF\0\0\0\0WEBP")
    for index, samples in enumerate(frames):
        height, width, channels = samples.shape
        if max(height, width) > LONGEST_SIDE:
            raise InputError(f"A WebP's sides cannot be over {LONGEST_SIDE}. Write .mov or .webm.")
        extent = _three_bytes(width - 1) + _three_bytes(height - 1)
        if index == 0:
            flags = IS_ANIMATED | HAS_ALPHA * (channels == 4)
            file.write(_chunk(b"VP8X", struct.pack("<I", flags) + extent))
            file.write(_chunk(b"ANIM", struct.pack("<IH", 0, min(like.plays, 2**16 - 1))))
        delay = _three_bytes(min(times[index + 1] - times[index], 2**24 - 1))
        header = bytes(6) + extent + delay + bytes([REPLACES_CANVAS])
        file.write(_chunk(b"ANMF", b"".join([header, *_picture_chunks(samples)])))
        if file.tell() > MOST_BYTES:
            raise InputError("A WebP cannot be over 4 GB. Write .mov or .webm.")
    length = file.tell() - 8
    file.seek(4)
    file.write(struct.pack("<I", length))


def _picture_chunks(samples: Samples) -> Iterator[bytes]:
    Image.fromarray(samples).save(
        still := io.BytesIO(), "WEBP", quality=QUALITY, method=WEBP_METHOD
    )
    still.seek(HEADER_BYTES)
    while header := still.read(8):
        kind, length = struct.unpack("<4sI", header)
        data = still.read(length + length % 2)
        if kind != b"VP8X":
            yield header + data


def _chunk(kind: bytes, data: bytes) -> bytes:
    return kind + struct.pack("<I", len(data)) + data


def _three_bytes(number: int) -> bytes:
    return number.to_bytes(3, "little")
