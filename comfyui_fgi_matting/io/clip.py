"""What reading a clip gives, and what writing one takes after."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..errors import InputError
from .pictures import Samples


class Colour(NamedTuple):
    """A video's tags, as numbered in ITU-T H.273. The default is that of HD video."""

    matrix: int = 1
    primaries: int = 1
    transfer: int = 1
    is_full_range: bool = False


@dataclass(frozen=True)
class Clip:
    """Frames on disk. Each iteration reads them anew, upright, as float [H,W,3] or [H,W,4]."""

    path: Path
    size: tuple[int, int]
    """Height and width."""
    tick: Fraction
    """The unit of `times`, in seconds."""
    times: list[int]
    """When each frame starts, and then when the last one ends."""
    read: Callable[[], Iterator[Samples]]
    colour: Colour = Colour()  # noqa: RUF009 (a tuple cannot change)
    has_sound: bool = False
    plays: int = 0
    """How often an animation runs; 0 is for ever."""
    files: tuple[Path, ...] = ()
    """Each frame's own file, if `path` is a folder."""

    @property
    def rate(self) -> Fraction:
        """Frames in a second, on average."""
        return len(self) / ((self.times[-1] - self.times[0]) * self.tick)

    def __len__(self) -> int:
        return len(self.times) - 1

    def __iter__(self) -> Iterator[Tensor]:
        for samples in self.read():
            floats = torch.from_numpy(np.ascontiguousarray(samples, np.float32))
            yield floats.div_(np.iinfo(samples.dtype).max).expand(-1, -1, max(3, floats.shape[2]))


def damaged(path: Path, reason: object) -> InputError:
    return InputError(f"{path} is damaged or cut short ({reason}). Copy or export it again.")
