"""The smooth foreground F and background B that best explain a picture I = aF + bB, b = 1 - a.

F and B vary slowly, so near any place the pixels give an overdetermined system for them. It is
solved by least squares on a pyramid, coarsest first, each level leaning on the one above wherever
its own pixels say little.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..ops.resample import strips

LEAN = 0.08
"""How strongly a level is drawn to the one above."""


def smooth_colours(moments: Tensor) -> Tensor:
    """F and B as 6 planes, from 9 that hold means of aa, bb, ab, aI and bI. Those are used up."""
    height, width = moments.shape[1:]
    if height * width == 1:
        weight = (moments[0] + moments[1] + 2 * moments[2]).clamp(min=1e-6)
        above = ((moments[3:6] + moments[6:]) / weight).repeat(2, 1, 1)
    else:
        above = smooth_colours(F.avg_pool2d(moments, 2, ceil_mode=True))
    # The blur that follows turns these steps into linear interpolation.
    steps = F.interpolate(above[None], scale_factor=2)[0, :, :height, :width]
    moments[3:].add_(steps, alpha=LEAN)
    moments[:2].add_(LEAN)
    solved = steps  # for its memory
    for rows in strips(moments.movedim(0, -1)):
        aa, bb, ab, a_seen, b_seen = _blurred(moments, rows).split([1, 1, 1, 3, 3])
        torch.mul(bb, a_seen, out=solved[:3, rows]).addcmul_(ab, b_seen, value=-1)
        torch.mul(aa, b_seen, out=solved[3:, rows]).addcmul_(ab, a_seen, value=-1)
        solved[:, rows].div_(aa.mul_(bb).addcmul_(ab, ab, value=-1)).clamp_(0, 1)
    return solved


def _blurred(planes: Tensor, rows: slice) -> Tensor:
    """Some rows of the planes, summed under a 3x3 tent. Its total cancels out of the solution."""
    top = max(rows.start - 1, 0)
    part = planes[:, top : rows.stop + 1]
    for _ in range(2):
        total = part + part
        total[:, 1:].add_(part[:, :-1])
        total[:, :-1].add_(part[:, 1:])
        part = total.mT
    return part[:, rows.start - top : rows.stop - top]
