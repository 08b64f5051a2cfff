"""All that the network is shown of one frame."""

from dataclasses import dataclass

from torch import Tensor

from ..guidance.trimap import Trimap
from ..ops.resample import pooled_picture, resized, size_of


@dataclass(frozen=True)
class Plate:
    picture: Tensor
    """[H,W,C], as the user gave it."""
    trimap: Trimap
    mask: Tensor | None = None
    """An earlier estimate of alpha [H,W], of any quality."""

    def __getitem__(self, window: tuple[slice, slice]) -> "Plate":
        mask = None if self.mask is None else self.mask[window]
        return Plate(self.picture[window], self.trimap[window], mask)

    def reduced(self, factor: int) -> "Plate":
        small = pooled_picture(self.picture, factor)
        mask = None if self.mask is None else resized(self.mask, size_of(small))
        return Plate(small, self.trimap.scaled(size_of(small)), mask)
