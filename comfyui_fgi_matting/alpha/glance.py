"""What decides a frame's route, in small copies on the host that cost one wait for the device."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..guidance.frames import Frame
from ..guidance.from_mask import soft_parts
from ..guidance.trimap import Trimap
from ..ops.morphology import any_set, erode
from ..ops.resample import any_in_blocks, thumbnail
from ..ops.transfers import may_be, on_host

BLOCKS = 256
"""Along the longer side, at most."""


@dataclass(frozen=True)
class Glance:
    block: int
    """Pixels on a side."""
    subject: Tensor
    """The blocks that hold any such mark. They may hold background too."""
    background: Tensor
    is_plain_mask: bool
    """The guidance has both sides, and no band between them."""
    has_soft_mask: bool
    picture: Tensor
    """A thumbnail."""
    mask: Tensor
    """Another. With no mask, it is one pixel of 0."""

    @classmethod
    def at(cls, frame: Frame) -> "Glance":
        marks, block = frame.trimap, -(-max(frame.trimap.size) // BLOCKS)
        mask = torch.zeros(1, 1) if frame.mask is None else frame.mask
        subject, background, is_plain, is_soft, *thumbnails = on_host(
            any_in_blocks(marks.subject, block),
            any_in_blocks(marks.background, block),
            _is_plain_mask(frame.given),
            any_set(soft_parts(mask)),
            *map(thumbnail, (frame.picture, mask)),
        )
        return cls(block, subject, background, bool(is_plain), bool(is_soft), *thumbnails)

    @property
    def unknown(self) -> Tensor:
        return ~(self.subject | self.background)

    @property
    def unknown_share(self) -> Tensor:
        return self.unknown.float().mean()


def _is_plain_mask(trimap: Trimap) -> Tensor:
    if not may_be(is_two_sided := any_set(trimap.subject) & any_set(trimap.background)):
        return is_two_sided
    # The grey line along a smoothed mask's edge is not a band.
    return is_two_sided & ~any_set(erode(trimap.unknown, 1 if min(trimap.size) > 8 else 0))
