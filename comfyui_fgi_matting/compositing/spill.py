"""Taking a green or blue screen's light off the subject, but not off what really has that colour."""

from torch import Tensor

from ..alpha.screens import Screen
from ..ops.inputs import over_grey
from ..ops.morphology import dilate, erode
from ..ops.resample import nearest, resized, size_of, strips, thumbnail
from ..ops.transfers import may_be

DEPTH = 0.02
"""Spill is strong only this near the outline, as a share of the longer side."""
OWN = 0.1
"""Deeper in, a cast that is this much of the primary is the subject's own colour."""
MOSTLY = 0.6
"""A subject with this much of that colour is left alone, thin parts and all."""


def remove_spill(picture: Tensor, alpha: Tensor, foreground: Tensor) -> None:
    """Correct the [H,W,3] `foreground` in place, if the picture was shot on a screen."""
    if (screen := Screen.behind(picture, alpha)) is None:
        return
    small = over_grey(thumbnail(picture))
    opaque, depth = nearest(alpha, size_of(small)) > 0.95, DEPTH * max(size_of(small))
    tinted = screen.excess(small) > OWN * (small[..., screen.primary] + 0.1)
    if not may_be(has_spill := (tinted & opaque).sum() <= MOSTLY * opaque.sum()):
        return
    own = tinted & erode(opaque, depth)
    # Kept from there out to the outline, if it is more than a speck.
    kept = dilate(own, 1) | dilate(erode(own, 1), 2 * depth)
    taken = resized((~kept & has_spill).float(), size_of(alpha))
    for rows in strips(alpha):
        spill = screen.excess(foreground[rows]).clamp_(min=0)
        foreground[rows, :, screen.primary] -= spill.mul_(taken[rows])
