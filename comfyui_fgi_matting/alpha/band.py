"""The second pass: matting the unknown band at native resolution, and following strands beyond it."""

from dataclasses import replace

from torch import Tensor
from torch.nn import functional as F

from ..guidance.from_mask import banded
from ..guidance.trimap import Trimap
from ..network import SFMNet
from ..ops.inputs import refuse_broken_output
from ..ops.morphology import any_set, dilate, erode, is_any
from ..ops.progress import Progress, part_of
from ..ops.resample import any_in_blocks
from ..ops.transfers import on_host
from .plate import Plate
from .sharpness import sharp_parts
from .tiled import cells_of, paint_band

ROUNDS, OVERFLOW, REACH = 3, 0.25, 20
"""Where alpha is above `OVERFLOW` in guessed background just beyond the band, the band grows by
`REACH` pixels, more each round, and that part is matted again. This is how long strands are followed."""

LARGE, SMALL = 2048, 512
"""Pixels along the longer side."""
WIDE, WIDE_SHARE, WIDEST = 24, 0.3, 64
"""A band is wider than the network's training if much of it lies `WIDE` pixels from the marks, or any
of it `WIDEST`. It is first matted at half the size, which settles what is plainly subject or
background, and all that is soft in the picture."""
BLOCK = 4
FAINT, NARROWED = 0.03, (6, 8)


def matte_band(network: SFMNet, plate: Plate, marks: Trimap, progress: Progress) -> Tensor:
    """Alpha [H,W]. What the trimap holds beyond the user's `marks` is a guess, and may be reopened."""
    trimap, wanted = plate.trimap, plate.trimap.unknown
    is_large = max(trimap.size) > LARGE
    rounds = 2 * ROUNDS if is_large else ROUNDS  # its strands are more pixels long
    survey, unmarked = on_host(cells_of(wanted, trimap), ~any_in_blocks(~wanted, BLOCK))
    # As far as they can, the authors' weights are run as the authors ran them.
    may_halve = is_large or (network.architecture.colour_model and max(trimap.size) > SMALL)
    if may_halve and _is_wide(unmarked):
        alpha, trimap = _at_half_size(network, plate, marks, part_of(progress, 0, 2))
        # A mask can hold an edge that the picture does not show.
        seen = plate.picture, *(() if plate.mask is None else (plate.mask[..., None],))
        wanted, progress = sharp_parts(trimap.unknown, *seen), part_of(progress, 1, 2)
        survey = cells_of(wanted, trimap)
    else:
        alpha = trimap.as_mask()
    plate = replace(plate, trimap=trimap).with_palette()
    for index in range(rounds):
        peak = paint_band(network, plate, survey, alpha, part_of(progress, index, rounds))
        if index == rounds - 1 or trimap is marks:
            refuse_broken_output(peak)
            break
        overflow = (alpha > OVERFLOW) & trimap.background & marks.unknown & dilate(wanted, REACH)
        peak, overflows = on_host(peak, any_set(overflow))
        refuse_broken_output(peak)
        if not overflows:
            break
        wanted = dilate(overflow, REACH * (index + 1)) & marks.unknown
        trimap = Trimap(trimap.subject, trimap.background & ~wanted)
        plate, survey = replace(plate, trimap=trimap), cells_of(wanted, trimap)
    return trimap.imposed_on(alpha)


def _is_wide(blocks: Tensor) -> bool:
    deep = erode(blocks, WIDE / BLOCK)
    return bool(deep.sum() > WIDE_SHARE * blocks.sum()) or is_any(erode(blocks, WIDEST / BLOCK))


def _at_half_size(
    network: SFMNet, plate: Plate, marks: Trimap, progress: Progress
) -> tuple[Tensor, Trimap]:
    """Alpha, enlarged again, and the narrower band that it leaves."""
    small, (height, width) = plate.reduced(2), marks.size
    alpha = matte_band(network, small, marks.scaled(small.trimap.size), progress)
    subject, background = alpha > 1 - FAINT, alpha < FAINT
    if small.mask is not None:  # the mask may yet be right
        subject, background = subject & (small.mask > 0.5), background & (small.mask < 0.5)
    trimap = marks.over(banded(subject, background, *NARROWED).scaled(marks.size))
    enlarged = F.interpolate(alpha[None, None], scale_factor=2, mode="bilinear")
    return trimap.imposed_on(enlarged[0, 0, :height, :width]), trimap
