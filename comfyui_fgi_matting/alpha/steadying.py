"""Keeping a matte still wherever its picture is still.

The past of both picture and matte is carried along the optical flow. Wherever the carried picture
matches the new frame to within its noise, the carried matte is as good as the new one, and the two
are averaged. Wherever it does not, as on moving hair or in motion blur, the new matte stands alone.
Carrying blurs the picture just as it blurs the matte, so that blur too ends the averaging.

Where the flow is wrong, some pixels still match by chance, and would leave specks of the subject
behind it and holes in it. So the past may only bring values that the new matte has nearby, unless
the whole neighbourhood matches.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..ops.flow import sampled
from ..ops.inputs import over_grey
from ..ops.morphology import is_any
from ..ops.patches import CORE, HALO, padded
from ..ops.resample import size_of
from .carrying import FAINT, Carried, Seen, carry

KEEP = 0.83
"""The past's share where the pictures match."""
TOLERANCE, LEAST_NOISE, MOST_NOISE = 6.0, 0.006**2, 0.04**2
"""A mismatch of this many times the noise's variance halves that share. Variances are of 0..1."""
SLIP = 0.25
"""Pixels. So does the mismatch that an edge makes when the flow is this far out."""
CALM = 5.0
"""A neighbourhood matches while none of its patches is out by this many times that variance."""


class Steadier:
    """For the frames of one shot, in their order. It holds one frame."""

    def __init__(self, device: torch.device) -> None:
        self.device = device if device.type == "cuda" else torch.device("cpu")  # others cannot warp
        self.past: Seen | None = None

    def steadied(self, picture: Tensor, alpha: Tensor) -> Tensor:
        """From a user's picture [H,W,C] and its own alpha [H,W].

        An empty matte stays empty, and a subject that returns does not fade in.
        """
        if not is_any(alpha > 0):
            self.past = None
            return alpha
        colours = over_grey(picture.to(self.device)).movedim(-1, 0)
        now = Seen.of(padded(torch.cat([colours, alpha.to(self.device)[None]])))
        if self.past is not None and (carried := carry(self.past, now)) is not None:
            carried.patches.write(now.rgba, _blended(now, carried))
        self.past = now
        height, width = size_of(alpha)
        return now.rgba[3, HALO:, HALO:][:height, :width].to(alpha.device, copy=True)


def _blended(now: Seen, carried: Carried) -> Tensor:
    patches, new, old, mismatch, steepness = carried
    noise = _noise(carried)
    unrest = F.max_pool2d(patches.laid_out(mismatch.mean((1, 2)))[None], 3, 1, 1)
    places, size = patches.places()[CORE], size_of(now.rgba[3])
    [calm] = sampled(1 / (1 + (unrest / (CALM * noise)) ** 8), places, size)
    old[3] = old[3].clamp(*sampled(now.bounds, places, size)).lerp_(old[3], calm)
    is_settled = ((new[3] == 0) | (new[3] == 1)) & ((old[3] - new[3]).abs_() < FAINT)
    old[3] = torch.where(is_settled, new[3], old[3])  # or a haze would never quite fade
    keep = KEEP / (1 + (mismatch / (SLIP**2 * steepness + TOLERANCE * noise)).square_())
    return new.lerp_(old, keep)


def _noise(carried: Carried) -> Tensor:
    """Its variance, from the calmest places, since what the flow has missed is not noise.

    The flow may have missed everywhere, so the new frame's own grain sets a limit.
    """
    change, grain = (planes[:, ::4, ::4] for planes in (carried.mismatch, carried.steepness))
    least = torch.minimum(change.quantile(0.25), 4 * grain.quantile(0.1))
    return least.clamp(LEAST_NOISE, MOST_NOISE)
