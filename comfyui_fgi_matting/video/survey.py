"""The first reading of a clip: its shots, and a small mask of the subject in each frame."""

from collections.abc import Iterator, Mapping
from typing import Protocol

from torch import Tensor

from ..errors import InputError
from ..io.spool import Spool, spooling
from ..network import SFMNet
from ..ops.inputs import as_images
from ..ops.progress import Progress
from ..ops.resample import reduced_picture, size_of, size_within
from ..selection.tracker import Tracker
from .following import Follower
from .keys import Key, whole_mask
from .shots import find_shots

LONGER_SIDE = 1024
READ, FOLLOWED = 0.03, 0.65
"""The shares of a clip's work that are done after the first reading, and after following."""


class Frames(Protocol):
    """A batch, a list or a `Clip`: anything with a length that can be iterated twice."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Tensor]: ...


def span_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + share * (end - start))


def checked(frames: Frames, progress: Progress) -> Iterator[Tensor]:
    size = None
    for index, frame in enumerate(frames):
        [picture] = as_images(frame, "frames")
        if size_of(picture) != (size := size or size_of(picture)):
            raise InputError(f"Frame {index} has another size than the first. A clip has one size.")
        yield picture
        progress(READ * (index + 1) / len(frames))


def survey(
    model: SFMNet,
    tracker: Tracker,
    frames: Frames,
    keys: Mapping[int, Key],
    masks: Spool,
    progress: Progress,
) -> list[range]:
    """The shots. `masks` is filled for each that has a key, or for all if none has."""

    def spooled(pictures: Spool) -> Iterator[Tensor]:
        for index, picture in enumerate(checked(frames, progress)):
            size = size_within(size_of(picture), LONGER_SIDE)
            if (key := keys.get(index)) is not None:
                key.check(picture, index)
                if key.is_whole:
                    masks[index] = whole_mask(model, tracker.finder, picture, key, size)
            pictures[index] = small = reduced_picture(picture, size)
            yield small

    done = 0

    def report(more: int) -> None:
        nonlocal done
        done += more
        span_of(progress, READ, FOLLOWED)(done / len(frames))

    with spooling() as pictures:
        shots = find_shots(spooled(pictures))
        if 0 < len(keys) < len(shots) and len(shots) > len(frames) / 2:
            raise InputError(
                f"These {len(frames)} pictures are unrelated, so marks on one say nothing of the "
                "others. Mark them one at a time, or give no marks."
            )
        follower = Follower(model, tracker, pictures, masks, report)
        for shot in shots:
            own = {index: key for index, key in keys.items() if index in shot}
            if own or not keys:
                follower.follow(shot, own)
    return shots
