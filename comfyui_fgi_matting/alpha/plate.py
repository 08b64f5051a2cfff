"""All that the network is shown of one frame."""

from dataclasses import dataclass, replace

from torch import Tensor

from ..guidance.trimap import Trimap
from ..network.palette import palette_of
from ..ops.inputs import over_grey
from ..ops.morphology import dilate
from ..ops.resample import pooled_picture, resized, size_of
from ..ops.transfers import sent

SAMPLES = 512
"""Along the longer side, at most, for a palette."""
NEAR = 48
"""Pixels."""


@dataclass(frozen=True)
class Plate:
    picture: Tensor
    """[H,W,C], as the user gave it."""
    trimap: Trimap
    mask: Tensor | None = None
    """An earlier estimate of alpha [H,W], of any quality."""
    palette: Tensor | None = None
    """Of the whole frame, also in a window on it."""

    def __getitem__(self, window: tuple[slice, slice]) -> "Plate":
        mask = None if self.mask is None else self.mask[window]
        return Plate(self.picture[window], self.trimap[window], mask, self.palette)

    def with_palette(self) -> "Plate":
        """Only marks near the band count: their colours are the ones that it can hold."""
        step = -(-max(self.trimap.size) // SAMPLES)
        some = self[slice(None, None, step), slice(None, None, step)]
        near = dilate(some.trimap.unknown, NEAR / step)
        guidance = some.trimap.as_mask().masked_fill_(~near, 0.5)
        image = over_grey(sent(some.picture, guidance.device)).movedim(-1, 0)
        return replace(self, palette=palette_of(image[None], guidance[None, None]))

    def reduced(self, factor: int) -> "Plate":
        small = pooled_picture(self.picture, factor)
        mask = None if self.mask is None else resized(self.mask, size_of(small))
        return Plate(small, self.trimap.scaled(size_of(small)), mask)
