"""Recognising a green or blue screen, which no part of the subject is meant to match."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..ops.inputs import over_grey
from ..ops.morphology import dilate, erode
from ..ops.resample import nearest, size_of, strips, thumbnail
from ..ops.transfers import on_host, sent

PURITY = {1: 0.35, 2: 0.5}
"""How far green or blue must exceed the other primaries, as a share of itself. Blue skies come close."""
TOLERANCE = 0.06
"""In chromaticity, which uneven light and shadows leave alone."""
SHADOW, GLARE = 0.45, 1.35


@dataclass(frozen=True)
class Screen:
    colour: Tensor
    primary: int

    @classmethod
    def behind(cls, picture: Tensor, alpha: Tensor) -> "Screen | None":
        """The screen that makes up most of the [H,W,C] picture where `alpha` is clear, if any."""
        small = thumbnail(picture)
        small, is_clear = on_host(small, nearest(alpha, size_of(small)) < 0.02)
        pixels = over_grey(small)[is_clear]
        if not len(pixels):
            return None
        colour = pixels.median(0).values
        screen = cls(colour, int(colour.argmax()))
        is_pure = screen.excess(colour) > PURITY.get(screen.primary, 1) * (colour.max() + 0.05)
        return screen if is_pure and screen.matches(pixels).float().mean() > 0.6 else None

    def excess(self, pixels: Tensor) -> Tensor:
        """How far the screen's primary exceeds the other two, for RGB in the last axis."""
        others = torch.maximum(pixels[..., self.primary - 1], pixels[..., self.primary - 2])
        return pixels[..., self.primary] - others

    def matches(self, pixels: Tensor) -> Tensor:
        colour = sent(self.colour, pixels.device)
        gain = pixels[..., self.primary] / colour[self.primary]
        off = sum((pixels[..., c] - gain * colour[c]).abs() for c in range(3) if c != self.primary)
        return (off < TOLERANCE * gain * colour.sum()) & (gain > SHADOW) & (gain < GLARE)


def without_screen(picture: Tensor, mask: Tensor, screen: Screen | None) -> Tensor:
    """The [H,W] mask less any screen that it encloses, which segmenters fill in."""
    if screen is None:
        return mask
    parts = [screen.matches(over_grey(picture[rows].to(mask.device))) for rows in strips(picture)]
    # Only patches: a lone pixel may match by noise, and the rim is left to the network.
    return mask.masked_fill(dilate(erode(torch.cat(parts), 2), 1), 0)
