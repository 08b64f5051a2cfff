"""Ending a finished clip with a note by which it can be recognised again. See docs/formats.md."""

import hashlib
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from .clip import Clip
from .cutouts import BLANK, NOTE

LENGTH = len(NOTE + BLANK)
FREE_BOX = struct.pack(">I4s", 8 + LENGTH, b"free")
HEADERS = {
    ".mov": FREE_BOX,
    ".mp4": FREE_BOX,
    ".webm": bytes([0xEC, 0x80 | LENGTH]),
    ".webp": struct.pack("<4sI", b"fgim", LENGTH),
}
"""Of what each format's readers skip: a free box, a Void element and an unknown chunk."""
SEGMENT = bytes.fromhex("18538067 01")
"""Its ID, and the sign that 7 bytes of length follow."""
BLOCK = 2**20


def seal(path: Path, source: Clip) -> None:
    """The file is a whole clip before, during and after this."""
    suffix = path.suffix.lower()
    with path.open("r+b", buffering=0) as file:
        file.seek(0, os.SEEK_END)
        file.write(HEADERS[suffix] + NOTE + BLANK)
        _enclose(file, suffix)
        file.seek(-len(BLANK), os.SEEK_END)
        file.write(_digest(path, source))


def is_sealed_for(path: Path, source: Clip) -> bool:
    """Whether the file was made from this very clip, and nobody changed it since."""
    if not path.is_file() or path.stat().st_size < LENGTH:
        return False
    with path.open("rb") as file:
        file.seek(-LENGTH, os.SEEK_END)
        ending = file.read()
    return ending.startswith(NOTE) and ending == NOTE + _digest(path, source)


def _enclose(file: BinaryIO, suffix: str) -> None:
    """Grow the part that must reach the file's end: a WebP's RIFF chunk, or a WebM's Segment."""
    end = file.tell()
    if suffix == ".webp":
        file.seek(4)
        file.write(struct.pack("<I", end - 8))
    elif suffix == ".webm":
        file.seek(0)
        place = file.seek(file.read(256).index(SEGMENT) + len(SEGMENT))
        file.write((end - place - 7).to_bytes(7, "big"))


def _digest(path: Path, source: Clip) -> bytes:
    digest = hashlib.sha256()
    for block in _blocks(path, less=len(BLANK)):
        digest.update(block)
    for file in source.files or [source.path]:
        for block in _blocks(file):
            digest.update(block)
    return digest.hexdigest().encode()


def _blocks(path: Path, less: int = 0) -> Iterator[bytes]:
    with path.open("rb") as file:
        for left in range(path.stat().st_size - less, 0, -BLOCK):
            yield file.read(min(left, BLOCK))
