"""The second pass: placing the unknown band, and matting it at native resolution."""

import torch
from torch import Tensor

from .guidance import Known, is_any
from .morphology import grown, shrunk
from .network import SFMNet
from .progress import Progress, part_of
from .resample import Size, nearest, reduced_picture, resized, scaled_size
from .tiled import paint_band
from .trimap import banded

SURE = 0.1
INNER, OUTER = 0.012, 0.015
ROUNDS = 1
DISSENT = 0.25
REACH = 16
COARSE_FROM = 2048


def trimap_around(odds: Tensor, size: Size) -> Known:
    """A trimap of `size` whose band covers all that the odds are unsure of, and a margin."""
    longer = max(odds.shape)
    trimap = banded(odds > 1 - SURE, odds < SURE, max(INNER * longer, 1), max(OUTER * longer, 1))
    return Known(nearest(trimap.subject, size), nearest(trimap.background, size))


def matte_band(
    network: SFMNet, picture: Tensor, trimap: Known, known: Known, progress: Progress
) -> Tensor:
    alpha = trimap.as_mask()
    wanted = trimap.unknown
    for index in range(ROUNDS):
        paint_band(network, picture, trimap, wanted, alpha, part_of(progress, index, ROUNDS))
        if index == ROUNDS - 1 or trimap is known:
            break
        dissent = (trimap.background & (alpha > DISSENT)) | (trimap.subject & (alpha < 1 - DISSENT))
        dissent &= known.unknown & grown(trimap.unknown, REACH)
        if not is_any(dissent):
            break
        wanted = grown(dissent, REACH) & known.unknown
        trimap = Known(trimap.subject & ~wanted, trimap.background & ~wanted)
    return trimap.imposed_on(alpha)
