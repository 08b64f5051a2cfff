"""Colours as people write them."""

import torch
from PIL import ImageColor
from torch import Tensor

from ..errors import InputError


def parse_colour(text: str, source: str = "`colour`") -> Tensor:
    """RGB from 0 to 1. An error names the `source` of the text."""
    name = text.strip()
    if name.isdigit() and len(name) < 6 and name != "000":
        raise InputError(
            f"{source} is {text!r}, which could be a grey level or a hex code. "
            "Write it like 255, 255, 255 or #ffffff."
        )
    for spelling in (name, f"#{name}", f"rgb({name})"):
        try:
            return torch.tensor(ImageColor.getrgb(spelling)[:3]).clamp(max=255) / 255
        except ValueError:
            continue
    raise InputError(f"{text!r} is not a colour. Write {source} like #00b140, white or 0, 177, 64.")
