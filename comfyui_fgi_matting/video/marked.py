"""`keys_from_marks`: from the editor's marks to a key for each frame that has any."""

from collections.abc import Mapping, Sequence

from torch import Tensor

from ..guidance.boxes import drawn_boxes
from ..guidance.drawing import draw_guidance, marks_on
from ..guidance.marks import Mark
from .keys import Key


def keys_from_marks(
    first_frame: Tensor, marks: str | Sequence[Mark], earlier: Mapping[int, Key] | None = None
) -> dict[int, Key]:
    """The `keys` for `stream_mattes`, in the order that their frames were first marked.

    `first_frame` is the clip's, [H,W,C]. `marks` is as for `draw_guidance`. They are drawn over the
    `earlier` keys, whose masks and boxes give way to a box that was drawn on the same frame.
    """
    keys = dict(earlier or {})
    parsed = marks_on(first_frame, marks) if isinstance(marks, str) else marks
    for index in dict.fromkeys(mark.frame for mark in parsed):
        own, under = [mark for mark in parsed if mark.frame == index], keys.get(index, Key())
        drawn = draw_guidance(first_frame, own, under.guidance)
        guidance = drawn if (drawn != 0.5).any() else None
        if boxes := drawn_boxes(own):
            keys[index] = Key(guidance, boxes=boxes)
        elif guidance is not None or index in keys:  # else all of it was erased again
            keys[index] = Key(guidance, under.mask, under.boxes)
    return keys
