"""The second pass: placing the unknown band, and matting it at native resolution."""

from torch import Tensor

from .guidance import Known, is_any
from .morphology import grown, shrunk
from .network import SFMNet
from .progress import Progress, part_of
from .resample import Size, any_in_blocks, pooled_picture, size_of
from .tiled import paint_band
from .trimap import banded

SURE, FAR = 0.3, 0.03
"""Odds this close to 0 or 1 are settled. So are all that are this far from where they cross one
half, as a share of the longer side: mild doubt deep inside the subject is no hole."""
INNER, OUTER = 0.011, 0.014
"""The margin round unsettled places, as shares of the longer side."""

ROUNDS, DISSENT, REACH = 3, 0.15, 20
"""Where alpha is above `DISSENT` in guessed background just beyond the band, the band grows by
`REACH` pixels, more each round, and that part is matted again. This is how long strands are followed."""

COARSE_FROM, WIDEST = 2048, 64
"""In a picture this long, a band that reaches this far from the marks is wider than the network's
training, and is first narrowed at half the size."""
FAINT, NARROWED = 0.03, (6, 8)


def trimap_around(odds: Tensor, size: Size) -> Known:
    """A trimap of `size` whose band covers all that the odds are unsure of, and a margin."""
    longer = max(odds.shape)
    inside, outside = (shrunk(side, FAR * longer) for side in (odds > 0.5, odds <= 0.5))
    trimap = banded(
        inside | (odds > 1 - SURE),
        outside | (odds < SURE),
        max(INNER * longer, 1),
        max(OUTER * longer, 1),
    )
    return trimap.scaled(size)


def matte_band(
    network: SFMNet, picture: Tensor, trimap: Known, marks: Known, progress: Progress
) -> Tensor:
    """Alpha [H,W]. What `trimap` holds beyond the user's `marks` is a guess, and may be reopened."""
    is_large = max(trimap.size) > COARSE_FROM
    rounds = 2 * ROUNDS if is_large else ROUNDS  # its strands are more pixels long
    if is_large and _is_wide(trimap.unknown):
        trimap = _narrowed(network, picture, trimap, marks, part_of(progress, 0, 2))
        progress = part_of(progress, 1, 2)
    alpha, wanted = trimap.as_mask(), trimap.unknown
    for index in range(rounds):
        paint_band(network, picture, trimap, wanted, alpha, part_of(progress, index, rounds))
        if index == rounds - 1 or trimap is marks:
            break
        dissent = (alpha > DISSENT) & trimap.background & marks.unknown & grown(wanted, REACH)
        if not is_any(dissent):
            break
        wanted = grown(dissent, REACH * (index + 1)) & marks.unknown
        trimap = Known(trimap.subject, trimap.background & ~wanted)
    return trimap.imposed_on(alpha)


def _is_wide(unknown: Tensor) -> bool:
    return is_any(shrunk(~any_in_blocks(~unknown, 8), WIDEST / 8))


def _narrowed(
    network: SFMNet, picture: Tensor, trimap: Known, marks: Known, progress: Progress
) -> Known:
    """Settle what is plainly subject or background at half the size, where the network sees further."""
    small = pooled_picture(picture, 2)
    half = size_of(small)
    alpha = matte_band(network, small, trimap.scaled(half), marks.scaled(half), progress)
    return marks.over(banded(alpha > 1 - FAINT, alpha < FAINT, *NARROWED).scaled(trimap.size))
