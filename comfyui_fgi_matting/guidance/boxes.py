"""Bounding boxes as ComfyUI's detectors and as programs give them."""

import math
from numbers import Real
from typing import Any, NamedTuple

from ..errors import InputError
from .marks import Mark

MAX_BOXES = 64


class Box(NamedTuple):
    """In pixels of the picture."""

    left: float
    top: float
    right: float
    bottom: float


class DrawnBoxes(list[list[dict[str, int]]]):
    """Each frame's. Unlike a detector's, an empty list here does not say that there is no subject."""


def parse_boxes(value: Any) -> list[list[Box]] | None:
    """Each frame's boxes, from one box, a list of them, or a list for each frame.

    A box is `{x, y, width, height}`, or the four numbers left, top, right and bottom.
    """
    if value is None:
        return None
    value = value.tolist() if hasattr(value, "tolist") else value  # a tensor or an array
    entries = value if _is_list_of_boxes(value) else [value]
    frames = entries if entries and all(map(_is_list_of_boxes, entries)) else [entries]
    if max(map(len, frames)) > MAX_BOXES:
        raise InputError(f"A frame has more than {MAX_BOXES} boxes. Keep the best ones.")
    return [[_box(entry) for entry in boxes] for boxes in frames]


def drawn_boxes(marks: list[Mark]) -> list[dict[str, int]]:
    """The boxes among the marks, in whole pixels, as ComfyUI's detectors give them."""
    boxes = []
    for (left, top), (right, bottom) in (mark.path for mark in marks if mark.is_box):
        x, y = math.floor(left), math.floor(top)
        boxes.append(
            {"x": x, "y": y, "width": math.ceil(right) - x, "height": math.ceil(bottom) - y}
        )
    return boxes


def _is_list_of_boxes(value: Any) -> bool:
    return isinstance(value, list | tuple) and not any(isinstance(item, Real) for item in value)


def _box(entry: Any) -> Box:
    try:
        if isinstance(entry, dict):
            x, y, width, height = (float(entry[key]) for key in ("x", "y", "width", "height"))
            box = Box(x, y, x + width, y + height)
        else:
            box = Box(*map(float, entry))
        if all(map(math.isfinite, box)) and box.left < box.right and box.top < box.bottom:
            return box
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError(
        f"{entry!r} is not a box. It needs x, y, and a width and height above 0, "
        "or to be (left, top, right, bottom)."
    )
