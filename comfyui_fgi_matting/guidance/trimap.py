"""Guidance: a mask with 1 for subject, 0 for background and 0.5 for unknown."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..ops.morphology import any_set
from ..ops.resample import Size, nearest, resized_region, size_of, strips
from ..ops.transfers import may_be, on_host, sent

# Halfway to the greys that people paint unknown with, 102 to 128, to allow for JPEG and soft edges.
BACKGROUND_BELOW, SUBJECT_ABOVE = 0.22, 0.75


@dataclass(frozen=True)
class Trimap:
    """One frame's guidance, however sparse, as two boolean [H,W] maps that never overlap."""

    subject: Tensor
    background: Tensor

    @classmethod
    def read(
        cls, guidance: Tensor | None, size: Size, device: torch.device | None = None
    ) -> "Trimap":
        """From an [h,w] mask, scaled to `size`. None means that nothing is known."""
        if guidance is None:
            nothing = torch.zeros(size, dtype=torch.bool, device=device)
            return cls(nothing, nothing)
        guidance = nearest(sent(guidance, device or guidance.device), size)
        return cls(guidance > SUBJECT_ABOVE, guidance < BACKGROUND_BELOW)

    @property
    def size(self) -> Size:
        return size_of(self.subject)

    @property
    def unknown(self) -> Tensor:
        return ~(self.subject | self.background)

    def as_mask(self, out: Tensor | None = None) -> Tensor:
        if out is None:
            out = self.subject.new_empty(self.size, dtype=torch.float32)
        subject, background = self.subject.view(torch.uint8), self.background.view(torch.uint8)
        for rows in strips(out):
            out[rows].copy_((1 + subject[rows]).sub_(background[rows])).mul_(0.5)
        return out

    def __getitem__(self, window: tuple[slice, slice]) -> "Trimap":
        return Trimap(self.subject[window], self.background[window])

    def over(self, earlier: "Trimap") -> "Trimap":
        """These marks, and the earlier ones wherever these say nothing."""
        if not may_be(any_set(self.subject) | any_set(self.background)):
            return earlier
        return Trimap(
            self.subject | (earlier.subject & ~self.background),
            self.background | (earlier.background & ~self.subject),
        )

    def cpu(self) -> "Trimap":
        return Trimap(*on_host(self.subject, self.background))

    def without_subject(self) -> "Trimap":
        return Trimap(torch.zeros_like(self.subject), self.background)

    def on_layer(self, mask: Tensor) -> "Trimap":
        """These marks for one of the subject's objects: those on the others do not count."""
        return Trimap(self.subject & (mask > 0), self.background)

    def scaled(self, size: Size) -> "Trimap":
        return Trimap(nearest(self.subject, size), nearest(self.background, size))

    def keeping_marks(self, size: Size) -> "Trimap":
        """At another size, losing no mark however small."""
        subject, background = (resized_region(r, size) for r in (self.subject, self.background))
        return Trimap(subject & ~background, background & ~subject)

    def imposed_on(self, alpha: Tensor) -> Tensor:
        """Set the marked pixels of `alpha` to exactly 0 and 1, in place."""
        for region, value in (self.subject, 1), (self.background, 0):
            if may_be(any_set(region)):
                alpha.masked_fill_(region, value)
        return alpha
