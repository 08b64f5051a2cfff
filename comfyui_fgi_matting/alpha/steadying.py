"""Keeping a matte still wherever its picture is still.

The past of both picture and matte is carried along the optical flow. Wherever the carried picture
matches the new frame to within its noise, the carried matte is as good as the new one, and the two
are averaged. Wherever it does not, as on moving hair or in motion blur, the new matte stands alone.
Carrying blurs the picture just as it blurs the matte, so that blur too ends the averaging.
"""

import torch
from torch import Tensor

from ..ops.blur import box_blurred
from ..ops.flow import find_flow, slopes, warped
from ..ops.inputs import over_grey
from ..ops.morphology import is_any
from ..ops.spans import spans

KEEP = 0.8
"""The past's share where the pictures match."""
TOLERANCE, LEAST_NOISE, MOST_NOISE = 6.0, 0.006**2, 0.04**2
"""A mismatch of this many times the noise's variance halves that share. Variances are of 0..1."""
SLIP = 0.25
"""Pixels. So does the mismatch that an edge makes when the flow is this far out."""
BACKGROUND_WEIGHT = 0.1
"""At the edge, the flow should be the subject's."""
MARGIN = 32


class Steadier:
    """For the frames of one shot, in their order. It holds one frame."""

    def __init__(self, device: torch.device) -> None:
        self.device = device if device.type == "cuda" else torch.device("cpu")  # others cannot warp
        self.past: Tensor | None = None

    def steadied(self, picture: Tensor, alpha: Tensor) -> Tensor:
        """From a user's picture [H,W,C] and its own alpha [H,W].

        An empty matte stays empty, and a subject that returns does not fade in.
        """
        colours = over_grey(picture.to(self.device)).movedim(-1, 0)
        now = torch.cat([colours, alpha.to(self.device)[None]])
        if self.past is not None and all(is_any(rgba[3] > 0) for rgba in (now, self.past)):
            rows, columns = (
                slice(max(start - MARGIN, 0), stop + MARGIN)
                for start, stop in spans((now[3] > 0) | (self.past[3] > 0))
            )
            _blend(now[:, rows, columns], self.past[:, rows, columns])
        self.past = now
        return now[3].to(alpha.device, copy=True)


def _blend(now: Tensor, past: Tensor) -> None:
    """Mix the past into `now`. Both are RGBA [4,H,W]."""
    flow = find_flow(now[:3], past[:3], now[3] + BACKGROUND_WEIGHT)
    carried = warped(past, flow, "bicubic").clamp_(0, 1)
    mismatch = box_blurred((carried[:3] - now[:3]).square_().mean(0, keepdim=True), 1)[0]
    noise = mismatch[::4, ::4].median().clamp(LEAST_NOISE, MOST_NOISE)
    across, down = slopes(now[:3].mean(0))
    slip = box_blurred((across.square_() + down.square_())[None], 1)[0].mul_(SLIP**2)
    keep = KEEP / (1 + mismatch.div_(slip.add_(TOLERANCE * noise)).square_())
    is_settled = ((now[3] == 0) | (now[3] == 1)) & ((carried[3] - now[3]).abs_() < 0.02)
    carried[3] = torch.where(is_settled, now[3], carried[3])  # or a haze would never quite fade
    now.lerp_(carried, keep)
