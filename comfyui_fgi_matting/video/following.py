"""From the keys of a shot to a mask for each of its frames.

One key starts it, and the subject is followed from there to both ends. Each other key is met on the
way. If it changes the result, the run goes on from it, and also back from it, until that agrees with
what was found before or reaches the last key.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from torch import Tensor

from ..io.spool import Spool
from ..network import SFMNet
from ..ops.morphology import erode, is_any
from ..ops.resample import size_of
from ..selection.pursuit import Pursuit, memory_of
from ..selection.tracker import Memory, Tracker
from .keys import Key, corrected, starting_frame, whole_mask

JITTER = 0.003
"""Masks agree if they differ by less than twice this share of the longer side in thickness."""
TRIALS = 3
"""Frames of an unmarked shot that are searched for its main subject."""


@dataclass(frozen=True)
class Follower:
    model: SFMNet
    tracker: Tracker
    pictures: Spool
    masks: Spool
    """To be filled. It holds those of the whole keys already."""
    report: Callable[[int], None]
    """Called for every frame, with how many more are now done."""

    def follow(self, shot: range, keys: Mapping[int, Key]) -> None:
        """Of the `keys`, the first that names a subject starts; with none, the main subject does."""
        start = self._start(shot, keys)
        self.report(1)
        if len(shot) == 1:
            return
        origin = memory_of(self.tracker, self.pictures[start], self.masks[start])
        self._run(origin, range(start + 1, shot.stop), keys)
        self._run(origin, range(start - 1, shot.start - 1, -1), keys)

    def _start(self, shot: range, keys: Mapping[int, Key]) -> int:
        if not keys:  # the first frame may be black, or the subject may not have come yet
            trials = sorted({shot[part * len(shot) // TRIALS] for part in range(TRIALS)})
            found = {index: self._asked(index, Key()) for index in trials}
            start = max(found, key=lambda index: _clearness(found[index]))
            self.masks[start] = found[start]
            return start
        start = starting_frame(keys)
        if not keys[start].is_whole:
            self.masks[start] = self._asked(start, keys[start])
        return start

    def _asked(self, index: int, key: Key) -> Tensor:
        self.report(0)
        picture = self.pictures[index]
        return whole_mask(self.model, self.tracker.finder, picture, key, size_of(picture))

    def _run(self, origin: Memory, frames: range, keys: Mapping[int, Key]) -> None:
        last_key = frames.start - frames.step
        pursuit = Pursuit(self.tracker, [origin], self.masks[last_key])
        for index in frames:
            picture = self.pictures[index]
            mask = followed = pursuit.step(picture)
            if (key := keys.get(index)) is not None:
                finder = self.tracker.finder
                mask = self.masks[index] if key.is_whole else corrected(finder, picture, mask, key)
                if not _agree(mask, followed):
                    marked = [origin, memory_of(self.tracker, picture, mask)]
                    behind = range(index - frames.step, last_key, -frames.step)
                    self._redo(Pursuit(self.tracker, marked, mask), behind)
                    pursuit = Pursuit(self.tracker, marked, mask)
                last_key = index
            self.masks[index] = mask
            self.report(1)

    def _redo(self, pursuit: Pursuit, frames: range) -> None:
        for index in frames:
            mask = pursuit.step(self.pictures[index])
            if _agree(mask, self.masks[index]):
                break
            self.masks[index] = mask
            self.report(0)


def _agree(one: Tensor, other: Tensor) -> bool:
    return not is_any(erode((one > 0.5) ^ (other > 0.5), max(1, JITTER * max(one.shape))))


def _clearness(mask: Tensor) -> float:
    """How much of a mask is beyond doubt."""
    return float((mask > 0.9).sum() / ((mask > 0.1).sum() + 1))
