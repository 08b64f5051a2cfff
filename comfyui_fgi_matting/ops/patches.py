"""Chosen squares of a frame as one batch, so that work on an edge costs only as much as its length."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from .flow import centres
from .resample import Size, size_of

SIDE, HALO = 32, 4
"""Pixels of a patch, and of what is seen round it."""
CORE = (..., slice(HALO, -HALO), slice(HALO, -HALO))


def padded(planes: Tensor) -> Tensor:
    """[C,H,W] grown to whole patches and their halo. The picture starts at `HALO`."""
    height, width = planes.shape[1:]
    return F.pad(planes, (HALO, HALO + -width % SIDE, HALO, HALO + -height % SIDE), "replicate")


@dataclass(frozen=True)
class Patches:
    rows: Tensor
    columns: Tensor
    """[N] each, counted in patches."""
    grid: Size
    """How many the frame has room for."""

    @classmethod
    def where(cls, is_chosen: Tensor) -> "Patches":
        rows, columns = is_chosen.nonzero().T
        return cls(rows, columns, size_of(is_chosen))

    def split(self, most: int) -> list["Patches"]:
        parts = zip(self.rows.split(most), self.columns.split(most), strict=True)
        return [Patches(rows, columns, self.grid) for rows, columns in parts]

    def laid_out(self, values: Tensor) -> Tensor:
        """Their `values` [N] on the grid, with 0 elsewhere."""
        return values.new_zeros(self.grid).index_put_((self.rows, self.columns), values)

    def places(self) -> Tensor:
        """[2,N,S,S]: the x and y of their pixels in the padded frame, halo and all."""
        corners = SIDE * torch.stack([self.columns, self.rows])
        return corners[..., None, None] + centres((SIDE + 2 * HALO,) * 2, corners.device)[:, None]

    def read(self, planes: Tensor) -> Tensor:
        """[C,N,S,S] from a padded frame, halo and all."""
        return _squares(planes)[:, self.rows, self.columns]

    def write(self, planes: Tensor, cores: Tensor) -> None:
        _squares(planes)[CORE][:, self.rows, self.columns] = cores


def _squares(planes: Tensor) -> Tensor:
    return planes.unfold(1, SIDE + 2 * HALO, SIDE).unfold(2, SIDE + 2 * HALO, SIDE)
