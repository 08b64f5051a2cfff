"""Clicks and strokes as vector data, and the JSON forms that they arrive in. See docs/formats.md."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ..errors import InputError
from ..ops.resample import Size

FORMAT_VERSION = 2
LABELS = ("subject", "background", "unknown", "erase")
CLICK_LISTS = {"positive": "subject", "negative": "background"}
CLICK_RADIUS = 0.0025
"""As a share of the longer side: small, since the pixels under a click come out exactly 0 or 1."""
MAX_POINTS = 50_000
MAX_CHARACTERS = 2_000_000

Point = tuple[float, float]


@dataclass(frozen=True)
class Mark:
    """In pixels of the picture, where the middle of the top left pixel is (0.5, 0.5)."""

    label: str
    path: tuple[Point, ...]
    radius: float
    is_click: bool = False
    is_box: bool = False
    """Then `path` holds its top left and bottom right corners."""
    frame: int = 0
    """Of a clip: the one that the mark was made on."""
    picture: str = ""
    """The `likeness` of the picture, or of the clip's first frame. Without it, any will do."""


def parse_marks(text: str, size: Size, name: str = "`marks`") -> list[Mark]:
    """The editor's state, or `{"positive": [...], "negative": [...]}`, for a picture of `size`."""
    data = _decoded(text, name)
    if data is None:
        return []
    if isinstance(data, dict) and "version" in data:
        marks = _editor_marks(data, size, name)
    elif isinstance(data, dict) and data.keys() <= CLICK_LISTS.keys():
        marks = [
            m for key, points in data.items() for m in _clicks(points, CLICK_LISTS[key], size, name)
        ]
    else:
        found = f"has the keys {', '.join(data)}" if isinstance(data, dict) else "is not an object"
        raise InputError(
            f'{name} {found}. Write it like {{"positive": [{{"x": 10, "y": 20}}], "negative": []}}.'
        )
    return _within_limit(marks, name)


def parse_coordinates(text: str, label: str, size: Size, name: str) -> list[Mark]:
    """A `[{"x": 1, "y": 2}]` string, as KJNodes' point editor and core's SAM 3 node use."""
    return _within_limit(_clicks(_decoded(text, name), label, size, name), name)


def clicks_at(points: Iterable[Point], label: str, size: Size, name: str) -> list[Mark]:
    """From (x, y) pairs, in pixels."""
    try:
        places = [(float(x), float(y)) for x, y in points]
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must list (x, y) pairs, like [(10, 20)].") from error
    return _within_limit([_click(label, x, y, size, name) for x, y in places], name)


def coordinates(marks: list[Mark], label: str) -> str:
    """The clicks with this label, in the form that `parse_coordinates` reads."""
    points = [mark.path[0] for mark in marks if mark.is_click and mark.label == label]
    return json.dumps([{"x": int(x), "y": int(y)} for x, y in points])


def _decoded(text: str, name: str) -> Any:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters.")
    try:
        return (
            json.loads(text, parse_int=float, object_pairs_hook=_once_each)
            if text.strip()
            else None
        )
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from error


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(result := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return result


def _within_limit(marks: list[Mark], name: str) -> list[Mark]:
    if sum(len(mark.path) for mark in marks) > MAX_POINTS:
        raise InputError(f"{name} has more than {MAX_POINTS:,} points. Use a mask instead.")
    return marks


def _are_numbers(*values: Any) -> bool:
    return all(isinstance(value, float) and abs(value) < 1e9 for value in values)


def _click(label: str, x: float, y: float, size: Size, name: str) -> Mark:
    height, width = size
    if not (0 <= x <= width and 0 <= y <= height):
        raise InputError(
            f"{name} has a click at ({x:g}, {y:g}), outside the {width}x{height} picture. "
            "Give pixels of this picture, from its top left corner."
        )
    middle = (min(int(x), width - 1) + 0.5, min(int(y), height - 1) + 0.5)
    return Mark(label, (middle,), CLICK_RADIUS * max(size), is_click=True)


def _clicks(points: Any, label: str, size: Size, name: str) -> list[Mark]:
    points = [] if points is None else points
    if not isinstance(points, list) or not all(
        isinstance(point, dict) and _are_numbers(point.get("x"), point.get("y")) for point in points
    ):
        raise InputError(
            f'{name} must list clicks like [{{"x": 10, "y": 20}}], with plain numbers.'
        )
    values = [point[axis] for point in points for axis in "xy"]
    # KJNodes' `normalize` gives shares of the width and height.
    are_shares = all(0 <= value <= 1 for value in values) and any(value % 1 for value in values)
    down, across = size if are_shares else (1, 1)
    return [_click(label, point["x"] * across, point["y"] * down, size, name) for point in points]


def _editor_marks(data: dict[str, Any], size: Size, name: str) -> list[Mark]:
    if data["version"] not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{name} is newer than format version {FORMAT_VERSION}. Update FGI Matting."
        )
    try:
        drawn_on, picture = (data["height"], data["width"]), data.get("picture", "")
        if not _are_numbers(*drawn_on) or min(drawn_on) < 1 or not isinstance(picture, str):
            raise ValueError
        return [
            replace(_editor_mark(entry, drawn_on, size, name), picture=picture, frame=_frame(entry))
            for entry in data["marks"]
        ]
    except InputError:
        raise
    except (KeyError, TypeError, IndexError, ValueError) as error:
        raise InputError(
            f"{name} is damaged. Clear the editor and mark the picture again."
        ) from error


def _editor_mark(entry: dict[str, Any], drawn_on: Point, size: Size, name: str) -> Mark:
    [shape] = [key for key in ("click", "path", "box") if key in entry]
    label, numbers, radius = (
        entry["label"],
        entry[shape],
        entry["radius"] if shape == "path" else 1.0,
    )
    if label not in LABELS or not _are_numbers(radius, *numbers) or radius <= 0 or not numbers:
        raise ValueError
    down, across = size[0] / drawn_on[0], size[1] / drawn_on[1]
    path = tuple((x * across, y * down) for x, y in zip(numbers[::2], numbers[1::2], strict=True))
    if shape == "click":
        return _click(label, *path[0], size, name)
    if shape == "box" and (len(path) != 2 or label != "subject"):
        raise ValueError
    return Mark(label, path, radius * math.sqrt(down * across), is_box=shape == "box")


def _frame(entry: dict[str, Any]) -> int:
    number = entry.get("frame", 0.0)
    if not _are_numbers(number) or number < 0 or number % 1:
        raise ValueError
    return int(number)
