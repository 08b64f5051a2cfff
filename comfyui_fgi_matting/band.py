"""The second pass: placing the unknown band, and matting it at native resolution."""

from torch import Tensor

from .guidance import Known, is_any
from .morphology import grown, shrunk
from .network import SFMNet
from .progress import Progress, part_of
from .resample import Size, any_in_blocks, reduced_picture, scaled_size
from .tiled import paint_band
from .trimap import banded

SURE = 0.1
INNER, OUTER = 0.012, 0.015
ROUNDS = 1
DISSENT = 0.25
DISSENT_IN = 0.25
REACH = 16
COARSE_FROM = 2048
WIDEST = 64
FAINT = 0.03
NARROWED = 6, 8


def trimap_around(odds: Tensor, size: Size) -> Known:
    """A trimap of `size` whose band covers all that the odds are unsure of, and a margin."""
    longer = max(odds.shape)
    trimap = banded(odds > 1 - SURE, odds < SURE, max(INNER * longer, 1), max(OUTER * longer, 1))
    return trimap.scaled(size)


def matte_band(
    network: SFMNet, picture: Tensor, trimap: Known, marks: Known, progress: Progress
) -> Tensor:
    """Alpha [H,W]. What `trimap` holds beyond the user's `marks` is a guess, and may be reopened."""
    if max(trimap.size) > COARSE_FROM and _is_wide(trimap.unknown):
        trimap = _narrowed(network, picture, trimap, marks, part_of(progress, 0, 2))
        progress = part_of(progress, 1, 2)
    alpha, wanted = trimap.as_mask(), trimap.unknown
    for index in range(ROUNDS):
        paint_band(network, picture, trimap, wanted, alpha, part_of(progress, index, ROUNDS))
        if index == ROUNDS - 1 or trimap is marks:
            break
        dissent = (trimap.background & (alpha > DISSENT)) | (
            trimap.subject & (alpha < 1 - DISSENT_IN)
        )
        dissent &= marks.unknown & grown(wanted, REACH)
        if not is_any(dissent):
            break
        wanted = grown(dissent, REACH) & marks.unknown
        trimap = Known(trimap.subject & ~wanted, trimap.background & ~wanted)
    return trimap.imposed_on(alpha)


def _is_wide(unknown: Tensor) -> bool:
    return is_any(shrunk(~any_in_blocks(~unknown, 8), WIDEST / 8))


def _narrowed(
    network: SFMNet, picture: Tensor, trimap: Known, marks: Known, progress: Progress
) -> Known:
    """Settle what is plainly subject or background at half the size, where the network sees further."""
    half = scaled_size(trimap.size, 0.5)
    small = reduced_picture(picture, half)
    alpha = matte_band(network, small, trimap.scaled(half), marks.scaled(half), progress)
    return marks.over(banded(alpha > 1 - FAINT, alpha < FAINT, *NARROWED).scaled(trimap.size))
