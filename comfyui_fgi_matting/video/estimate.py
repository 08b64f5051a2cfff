"""One frame's mask at once, for an editor that cannot wait for the whole clip to be followed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from ..network import SFMNet
from ..ops.resample import reduced_picture, resized, size_of, size_within
from ..selection.pursuit import Pursuit, memory_of
from ..selection.tracker import Tracker
from .keys import Key, corrected, starting_frame, whole_mask
from .survey import LONGER_SIDE

MOST_HOPS, SHORTEST_HOP = 3, 6
"""The subject is followed in a few leaps, of at least this many frames."""


@dataclass(frozen=True)
class Estimator:
    model: SFMNet
    tracker: Tracker
    images: Tensor
    keys: Mapping[int, Key]
    """Those of one shot."""
    followed: Callable[[int, tuple[int, ...], Callable[[], Tensor]], Tensor]
    """Gives what reaches a frame by way of these keys: from memory, or by calling the last argument."""

    @torch.no_grad()
    def mask(self, index: int) -> Tensor:
        """What `stream_mattes` should find, but for what later corrections spread backwards."""
        picture, key = self._picture(index), self.keys.get(index)
        way = self._way_to(index)
        if not way or (key is not None and key.is_whole):
            finder, size = self.tracker.finder, size_of(picture)
            return whole_mask(self.model, finder, self.images[index], key or Key(), size)
        mask = self.followed(index, way, lambda: self._hopped(way[-1], index))
        mask = resized(mask, size_of(picture))
        return mask if key is None else corrected(self.tracker.finder, picture, mask, key)

    def _way_to(self, index: int) -> tuple[int, ...]:
        """The keys that are passed, from the one that starts the shot."""
        start = starting_frame(self.keys) if self.keys else index
        return tuple(n for n in range(start, index, 1 if start < index else -1) if n in self.keys)

    def _hopped(self, start: int, end: int) -> Tensor:
        mask = self.mask(start)
        pursuit = Pursuit(self.tracker, [memory_of(self.tracker, self._picture(start), mask)], mask)
        hops = min(max(abs(end - start) // SHORTEST_HOP, 1), MOST_HOPS)
        for hop in range(1, hops + 1):
            mask = pursuit.step(self._picture(start + (end - start) * hop // hops))
        return mask

    def _picture(self, index: int) -> Tensor:
        small = size_within(size_of(self.images[index]), LONGER_SIDE)
        return reduced_picture(self.images[index], small).cpu()
