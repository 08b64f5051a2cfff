"""The second pass: matting the unknown band at native resolution, and following strands beyond it."""

from dataclasses import replace

from torch import Tensor

from ..guidance.from_mask import banded
from ..guidance.trimap import Trimap
from ..network import SFMNet
from ..ops.morphology import dilate, erode, is_any
from ..ops.progress import Progress, part_of
from ..ops.resample import any_in_blocks
from .plate import Plate
from .tiled import paint_band

ROUNDS, OVERFLOW, REACH = 3, 0.25, 20
"""Where alpha is above `OVERFLOW` in guessed background just beyond the band, the band grows by
`REACH` pixels, more each round, and that part is matted again. This is how long strands are followed."""

COARSE_FROM, WIDEST = 2048, 64
"""In a picture this long, a band that reaches this far from the marks is wider than the network's
training, and is first narrowed at half the size."""
FAINT, NARROWED = 0.03, (6, 8)


def matte_band(network: SFMNet, plate: Plate, marks: Trimap, progress: Progress) -> Tensor:
    """Alpha [H,W]. What the trimap holds beyond the user's `marks` is a guess, and may be reopened."""
    trimap = plate.trimap
    is_large = max(trimap.size) > COARSE_FROM
    rounds = 2 * ROUNDS if is_large else ROUNDS  # its strands are more pixels long
    if is_large and _is_wide(trimap.unknown):
        trimap = _narrowed(network, plate, marks, part_of(progress, 0, 2))
        progress = part_of(progress, 1, 2)
    alpha, wanted = trimap.as_mask(), trimap.unknown
    for index in range(rounds):
        paint_band(
            network, replace(plate, trimap=trimap), wanted, alpha, part_of(progress, index, rounds)
        )
        if index == rounds - 1 or trimap is marks:
            break
        overflow = (alpha > OVERFLOW) & trimap.background & marks.unknown & dilate(wanted, REACH)
        if not is_any(overflow):
            break
        wanted = dilate(overflow, REACH * (index + 1)) & marks.unknown
        trimap = Trimap(trimap.subject, trimap.background & ~wanted)
    return trimap.imposed_on(alpha)


def _is_wide(unknown: Tensor) -> bool:
    return is_any(erode(~any_in_blocks(~unknown, 8), WIDEST / 8))


def _narrowed(network: SFMNet, plate: Plate, marks: Trimap, progress: Progress) -> Trimap:
    """Settle what is plainly subject or background at half the size, where the network sees further."""
    small = plate.reduced(2)
    alpha = matte_band(network, small, marks.scaled(small.trimap.size), progress)
    return marks.over(banded(alpha > 1 - FAINT, alpha < FAINT, *NARROWED).scaled(marks.size))
