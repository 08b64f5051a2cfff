"""Numbered pictures in a temporary file, so that a long clip can be walked in any order."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import torch
from PIL import Image
from torch import Tensor


class Spool:
    """Holds floats from 0 to 1 in 8 bits: masks [H,W] exactly, and RGB [H,W,3] as a fine JPEG."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.places: dict[int, tuple[int, int]] = {}

    def get(self, index: int) -> Tensor | None:
        return self[index] if index in self.places else None

    def __setitem__(self, index: int, pixels: Tensor) -> None:
        image = Image.fromarray((255 * pixels).round_().byte().cpu().numpy())
        if pixels.ndim == 2:
            image.save(packed := io.BytesIO(), "PNG", compress_level=1)
        else:
            image.save(packed := io.BytesIO(), "JPEG", quality=95, subsampling=0)
        self.places[index] = self.file.seek(0, os.SEEK_END), self.file.write(packed.getvalue())

    def __getitem__(self, index: int) -> Tensor:
        start, length = self.places[index]
        self.file.seek(start)
        return torch.from_numpy(np.array(Image.open(io.BytesIO(self.file.read(length))))) / 255


@contextmanager
def spooling() -> Iterator[Spool]:
    """The file has no name, so nothing of the clip stays behind, even if the process is killed."""
    with TemporaryFile() as file:
        yield Spool(file)
