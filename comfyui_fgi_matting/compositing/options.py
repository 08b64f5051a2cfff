"""What finishing can be asked for. The nodes' controls and the command's flags are these fields."""

import math
import re
from dataclasses import dataclass, field, fields
from typing import Any

from ..errors import InputError
from ..ops.inputs import check_size
from ..ops.resample import Size
from .colours import parse_colour

BACKDROPS = ("colour", "blurred original", "nothing")
FITS = ("cover", "contain", "stretch", "background's size")
SHADOWS = ("drop", "contact", "both")
OF_SUBJECT = "in percent of the subject's longer side"


def option(default: Any, about: str, **rules: Any) -> Any:
    """`within` is a number's limits, and `slider` a range that is only offered."""
    return field(default=default, metadata={"about": about, **rules})


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for each in fields(self):
            name, value, rules = each.name, getattr(self, each.name), each.metadata
            least, most = rules.get("within", (-math.inf, math.inf))
            if "choices" in rules and value not in rules["choices"]:
                raise InputError(f"`{name}` is {value!r}. It must be one of {rules['choices']}.")
            if each.type is float and not math.isfinite(value):
                raise InputError(f"`{name}` is {value}. It must be a finite number.")
            if each.type is float and not least <= value <= most:
                raise InputError(f"`{name}` is {value:g}. It must be from {least} to {most}.")
            if name == "colour":
                parse_colour(value)


@dataclass(frozen=True)
class Edge(Options):
    choke: float = option(0, "Pixels to take off the edge. Below 0, it spreads.", within=(-50, 50))
    feather: float = option(0, "Pixels by which the edge is softened.", within=(0, 200))
    black_point: float = option(0, "Alpha up to this becomes clear: less haze.", within=(0, 1))
    white_point: float = option(1, "Alpha from this up becomes solid.", within=(0, 1))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.black_point >= self.white_point:
            raise InputError("`black_point` must be below `white_point`.")


@dataclass(frozen=True)
class Framing(Options):
    crop: bool = option(True, "Frame the subject, not the whole picture.")
    padding: float = option(5, f"The margin on each side, {OF_SUBJECT}.", within=(0, 200))
    size: str = option("", "The canvas: pixels like 1024x768, a ratio like 4:5, or empty to fit.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if (pixels := self.pixels) is not None:
            check_size(pixels[1], pixels[0], "`size`")
        elif self.size.strip() and self.ratio is None:
            raise InputError(
                f"`size` is {self.size!r}. Write pixels like 1024x768, or a ratio like 4:5."
            )

    @property
    def pixels(self) -> Size | None:
        sides = self._sides(r"(\d{1,9})\s*[xX\u00d7*]\s*(\d{1,9})")
        return (int(sides[1]), int(sides[0])) if sides else None

    @property
    def ratio(self) -> float | None:
        """Width over height."""
        sides = self._sides(r"(\d{1,9}(?:\.\d{1,9})?)\s*[:/]\s*(\d{1,9}(?:\.\d{1,9})?)")
        return sides[0] / sides[1] if sides else None

    def _sides(self, pattern: str) -> list[float]:
        match = re.fullmatch(pattern, self.size.strip())
        sides = [float(side) for side in match.groups()] if match else []
        return sides if all(sides) else []


@dataclass(frozen=True)
class Outline(Options):
    width: float = option(3, f"The outline's width, {OF_SUBJECT}.", within=(0, 25))
    colour: str = option("#ffffff", "The outline's colour, like #00b140, white or 0, 177, 64.")


@dataclass(frozen=True)
class Shadow(Options):
    kind: str = option(
        "drop",
        "A drop shadow falls behind the subject, a contact shadow under it.",
        choices=SHADOWS,
    )
    opacity: float = option(0.5, "How dark the shadow is.", within=(0, 1))
    softness: float = option(3, f"How far the shadow fades, {OF_SUBJECT}.", within=(0, 25))
    distance: float = option(2, f"How far a drop shadow falls, {OF_SUBJECT}.", within=(0, 50))
    angle: float = option(60, "Where a drop shadow falls: 0 is right, 90 down.", within=(-360, 360))


@dataclass(frozen=True)
class Finish:
    """What is done to the subject. A part that is None is left out."""

    edge: Edge | None = None
    framing: Framing | None = None
    outline: Outline | None = None
    shadow: Shadow | None = None


@dataclass(frozen=True)
class Scene(Options):
    """What the subject is put in, and where."""

    backdrop: str = option(
        "colour",
        "What goes behind the subject. A connected background covers it, except for its gaps.",
        choices=BACKDROPS,
    )
    colour: str = option("#ffffff", "The backdrop's colour, like #00b140, white or 0, 177, 64.")
    blur: float = option(
        1.5, "For the blurred original, in percent of its longer side.", slider=(0.1, 20)
    )
    fit: str = option(
        "cover", "How the background fits the image. The last fits the image into it.", choices=FITS
    )
    scale: float = option(1, "The subject's size in the composite.", slider=(0.01, 10))
    offset_x: float = option(
        0, "Moves the subject right, in percent of the width.", slider=(-100, 100)
    )
    offset_y: float = option(
        0, "Moves the subject down, in percent of the height.", slider=(-100, 100)
    )
    light_wrap: float = option(
        0, "How much of the background's light spills over the subject's edge.", within=(0, 1)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scale <= 0:
            raise InputError(f"`scale` is {self.scale:g}. It must be above 0.")
