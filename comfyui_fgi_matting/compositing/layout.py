"""The canvas's size, and where on it the subject goes. One layout serves every frame of a batch."""

import math
from dataclasses import dataclass

from ..errors import InputError
from ..ops.inputs import check_size
from ..ops.resample import Size
from .extent import Extent, Span
from .options import Finish, Framing, Scene
from .shadows import shadow_reach


@dataclass(frozen=True)
class Axis:
    """The layout along the rows, or along the columns."""

    canvas: int
    view: Span
    """What the canvas frames before the subject is scaled or moved. It may pass the picture."""
    kept: Span
    """The part of that which is in the picture."""
    origin: int
    """Where on the canvas `anchor` lands."""
    anchor: int
    scale: float

    def placed(self, span: Span) -> Span:
        """From the picture's pixels to the canvas's."""
        first, last = (self.origin + round((end - self.anchor) * self.scale) for end in span)
        return first, max(last, first + 1)


def plan_layout(
    size: Size, extent: Extent | None, finish: Finish, scene: Scene, background: Size | None
) -> tuple[Axis, Axis]:
    framing = finish.framing or Framing(crop=False, padding=0)
    pulls = [_pull(extent, finish, axis) for axis in (0, 1)]
    regions = [_region(size, extent, finish, axis, pulls[axis]) for axis in (0, 1)]
    sides = [last - first for first, last in regions]
    canvas = _canvas(sides, framing, background if scene.fit == "background's size" else None)
    check_size(canvas[1], canvas[0], "With this `padding` and `size`, the canvas")
    fit = min(room / side for room, side in zip(canvas, sides, strict=True))
    scale, axes = fit * scene.scale, []
    for axis, offset in enumerate((scene.offset_y, scene.offset_x)):
        room, side, pull, (start, _) = canvas[axis], sides[axis], pulls[axis], regions[axis]
        seen = max(round(room / fit), side)
        first = start - math.floor(pull * (seen - side))
        kept = max(first, 0), min(first + seen, size[axis])
        origin = math.floor(pull * (room - round(side * scale))) + round(room * offset / 100)
        axes.append(Axis(room, (first, first + seen), kept, origin, start, scale))
    height, width = (last - first for first, last in (axis.placed(axis.kept) for axis in axes))
    check_size(width, height, "At this `scale`, the subject")
    return axes[0], axes[1]


def _pull(extent: Extent | None, finish: Finish, axis: int) -> float:
    """0 or 1 to stay against a side that cuts the subject off, as a bust must. Otherwise 0.5.

    A sticker's outline goes all round. What touches both sides was only cropped tightly.
    """
    if extent is None or finish.framing is None or (finish.outline and finish.outline.width):
        return 0.5
    ends = [end for end in (0, 1) if (axis, end) in extent.cut]
    return ends[0] if len(ends) == 1 else 0.5


def _region(size: Size, extent: Extent | None, finish: Finish, axis: int, pull: float) -> Span:
    """What must be on the canvas: the subject or the picture, its padding, outline and shadow."""
    first, last = 0, size[axis]
    if finish.framing is None:
        return first, last
    if extent and finish.framing.crop:
        first, last = extent.spans[axis]
    percent = max(finish.framing.padding, shadow_reach(finish.shadow)[axis])
    percent += finish.outline.width if finish.outline else 0
    margin = math.ceil(percent * (extent.length if extent else max(size)) / 100)
    return first - margin * (pull != 0), last + margin * (pull != 1)


def _canvas(sides: list[int], framing: Framing, background: Size | None) -> Size:
    height, width = sides
    if background and framing.size.strip():
        raise InputError(
            '`size` and the `fit` "background\'s size" both set the canvas. Choose one of them.'
        )
    if ratio := framing.ratio:
        return max(height, round(width / ratio)), max(width, round(height * ratio))
    return background or framing.pixels or (height, width)
