"""`find_shots`: where a clip is cut, and whether a batch is a clip at all.

Two frames alone cannot tell violent motion from another thing on the same backdrop. So the frames
between two plain cuts are a shot only if they plainly continue one another somewhere.
"""

from collections import deque
from collections.abc import Iterable
from itertools import pairwise

from torch import Tensor

from ..ops.inputs import as_images
from .resemblance import Look, continues, is_cut

LONGEST_FLASH = 2
PROOF = 3
"""So many frames in a row that continue the last prove a shot. So do most of its frames."""


def find_shots(frames: Iterable[Tensor]) -> list[range]:
    """The runs of frames between cuts, from a [B,H,W,C] batch or any [H,W,C] frames.

    Unrelated pictures are each a shot of their own. A flash is no cut, and nor is a slow dissolve.
    """
    starts: list[int] = []
    streaks: list[int] = []  # of frames that continue the last, up to each frame
    recent: deque[Look] = deque(maxlen=LONGEST_FLASH + 1)
    for index, frame in enumerate(frames):
        [picture] = as_images(frame, "frames")
        look = Look.of(picture)
        if recent and not is_cut(recent[-1], look):
            streaks.append(_extended(streaks[-1], recent[-1], look))
        else:
            starts.append(index)
            streaks.append(0)
            for back in range(2, len(recent) + 1):
                was_running = index - back not in starts[-back - 1 :]
                if was_running and not is_cut(recent[-back], look):
                    starts = [start for start in starts if start <= index - back]
                    streaks[-back:] = back * [_extended(streaks[-back - 1], recent[-back], look)]
                    break
        recent.append(look)
    runs = _between(starts, len(streaks))
    return [shot for run in runs for shot in _proven(run, streaks)]


def _extended(streak: int, last: Look, look: Look) -> int:
    return streak + 1 if streak >= PROOF or continues(last, look) else 0


def _between(starts: list[int], stop: int) -> list[range]:
    return [range(*ends) for ends in pairwise([*starts, stop])]


def _proven(run: range, streaks: list[int]) -> list[range]:
    """The run if it is a shot, and else its pieces."""
    breaks = [index for index in run[1:] if not streaks[index]]
    is_shot = max(streaks[run.start : run.stop]) >= PROOF or 2 * len(breaks) < len(run) - 1
    return [run] if is_shot else _between([run.start, *breaks], run.stop)
