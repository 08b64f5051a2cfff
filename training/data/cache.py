"""Decoded pictures, held once however many workers draw from them."""

import ctypes
import multiprocessing
from collections.abc import Callable, Hashable
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array

BLOCK_BYTES = 2**28
"""Shared memory is taken in few pieces, as each is an open file, yet not in one, as a move holds
its piece twice."""


class Place(NamedTuple):
    """Where an array is in shared memory. Pickled for a new process, it is a handle and no copy."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    block: Any
    offset: int

    def array(self) -> Array:
        return np.ndarray(*self)


class Cache:
    """Keeps what is loaded until it is full. Draws are uniform, so evicting would gain nothing."""

    def __init__(self, megabytes: int) -> None:
        self.room = megabytes * 2**20
        self.kept: dict[Hashable, tuple[Array, ...]] = {}
        self.shared: dict[Hashable, list[Place]] = {}

    def get(self, key: Hashable, load: Callable[[], tuple[Array, ...]]) -> tuple[Array, ...]:
        if key in self.shared:
            return tuple(place.array() for place in self.shared[key])
        if key in self.kept:
            return self.kept[key]
        arrays = load()
        if self.room > 0:
            self.room -= _bytes_in(arrays)
            self.kept[key] = arrays
        return arrays

    def for_workers(self, count: int, start_method: str) -> "Cache":
        """What each of `count` workers gets: all that is loaded, and its share of the room left."""
        while self.kept and start_method != "fork":  # a fork shares the arrays as they are
            self._share_some()
        each = copy(self)
        each.room, each.kept = self.room // count, dict(self.kept)
        return each

    def _share_some(self) -> None:
        moved, size = [], 0
        while self.kept and size < BLOCK_BYTES:
            moved.append(self.kept.popitem())
            size += _bytes_in(moved[-1][1])
        block, offset = multiprocessing.RawArray(ctypes.c_uint8, size), 0
        for key, arrays in moved:
            self.shared[key] = []
            for array in arrays:
                self.shared[key].append(place := Place(array.shape, array.dtype, block, offset))
                place.array()[...] = array
                offset += array.nbytes


def _bytes_in(arrays: tuple[Array, ...]) -> int:
    return sum(array.nbytes for array in arrays)
