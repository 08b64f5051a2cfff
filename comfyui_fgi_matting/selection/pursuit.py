"""Following a subject from frame to frame, through a window that moves with it.

The tracker sees 448 px. Spent on the subject's surroundings alone, those give nearly the detail of
SAM's usual 1024 px on the whole frame, for a tenth of the work. While the subject only glides, it is
not looked for in every frame.
"""

from collections import deque
from collections.abc import Sequence

import torch
from torch import Tensor

from ..ops.morphology import is_any
from ..ops.resample import Size, resized, size_of
from ..ops.spans import spans
from .coasting import coasted
from .tracker import OLDEST_POINTER, Glance, Memory, Sighting, Tracker

Window = tuple[slice, slice]

SHOWN = 3
"""Recent frames that the tracker compares place by place."""
ROOM, LEAST = 1.5, 0.44
"""A window's side is this many times the subject's, and at least this share of the frame's."""
SHRINK = 0.95
"""For each frame, so that a subject which is partly hidden stays inside."""
SLACK = 0.06
"""A window stays put until an edge should move by this share of its side: moving it adds flicker."""
CONVINCING = 0.7
"""A lost subject is found again only at this share of its usual quality, or else it would be the
next best thing in the frame."""
LONGEST_COAST = 2
"""Frames in a row that may go without a look."""


def memory_of(tracker: Tracker, picture: Tensor, mask: Tensor) -> Memory:
    """Of a marked frame: RGB [H,W,3], and its mask [H,W], which is empty if the subject is absent."""
    window = _window_round(mask > 0.5)
    return tracker.remember(tracker.glance(picture[window]), (mask[window] > 0.5).float())


class Pursuit:
    """One run away from a marked frame, forwards or backwards. Its memory is bounded."""

    def __init__(self, tracker: Tracker, marked: Sequence[Memory], mask: Tensor) -> None:
        """The run starts from the last of the `marked` frames, whose `mask` this is."""
        self.tracker, self.marked = tracker, marked
        self.recent: deque[Memory] = deque(marked[1:], OLDEST_POINTER)
        self.window = _window_round(mask > 0.5)
        self.is_lost, self.usual_quality = not is_any(mask > 0.5), 0.8
        self.last_look: tuple[Tensor, Tensor] | None = None
        self.coasts_left = 0

    def step(self, picture: Tensor) -> Tensor:
        """The next frame's soft mask [H,W], which is all 0 while the subject is absent."""
        if (mask := self._coast(picture)) is not None:
            return mask
        size, window = size_of(picture), self.window
        glance, sighting, mask = self._look(picture, window)
        if window != _whole(size) and _may_have_left(mask > 0.5, window):
            window = _whole(size)
            glance, sighting, mask = self._look(picture, window)
        # Frames without the subject would crowd out those that show what to look for.
        if not self.is_lost:
            self.usual_quality += (sighting.quality - self.usual_quality) / 4
            self.recent.appendleft(self.tracker.remember(glance, mask[window], sighting))
        self.window = _window_round(mask > 0.5, window)
        self.last_look = None if self.is_lost else (picture[self.window], mask[self.window])
        self.coasts_left = LONGEST_COAST
        return mask

    def _coast(self, picture: Tensor) -> Tensor | None:
        if self.last_look is None or not self.coasts_left:
            return None
        if (moved := coasted(*self.last_look, picture[self.window])) is None:
            return None
        mask = torch.zeros(size_of(picture))
        mask[self.window] = moved
        self.coasts_left -= 1
        return None if _may_have_left(mask > 0.5, self.window) else mask

    def _look(self, picture: Tensor, window: Window) -> tuple[Glance, Sighting, Tensor]:
        glance = self.tracker.glance(picture[window])
        sighting = self.tracker.seek(glance, self.marked, list(self.recent), SHOWN)
        mask = torch.zeros(size_of(picture))
        is_doubted = self.is_lost and sighting.quality < CONVINCING * self.usual_quality
        self.is_lost = is_doubted or sighting.presence <= 0 or bool(sighting.logits.amax() <= 0)
        if not self.is_lost:
            mask[window] = resized(sighting.logits, size_of(mask[window])).sigmoid()
        return glance, sighting, mask


def _whole(size: Size) -> Window:
    return slice(0, size[0]), slice(0, size[1])


def _may_have_left(subject: Tensor, window: Window) -> bool:
    return not is_any(subject) or any(
        start == part.start > 0 or stop == part.stop < side
        for (start, stop), part, side in zip(spans(subject), window, subject.shape, strict=True)
    )


def _window_round(subject: Tensor, last: Window | None = None) -> Window:
    if not is_any(subject):
        return _whole(size_of(subject))
    extents = spans(subject)
    longest = max(stop - start for start, stop in extents)
    parts = []
    for axis, ((start, stop), side) in enumerate(zip(extents, subject.shape, strict=True)):
        old = last[axis] if last else slice(0, 0)
        wanted = ROOM * (stop - start), longest * ROOM / 2, LEAST * side
        length = min(side, max(1, round(max(*wanted, SHRINK * (old.stop - old.start)))))
        first = min(max((start + stop - length) // 2, 0), side - length)
        moved = max(abs(first - old.start), abs(first + length - old.stop))
        is_roomy = old.stop - old.start > (1 + 2 * SLACK) * max(wanted)
        stays = moved < SLACK * length and not is_roomy
        parts.append(old if stays else slice(first, first + length))
    return parts[0], parts[1]
