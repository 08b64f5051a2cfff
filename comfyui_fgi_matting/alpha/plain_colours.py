"""Exact alpha where one plain colour meets another, as in graphics and on a green screen.

There the compositing equation has one unknown, so it is solved rather than guessed. A network
trained on photos tends to read such a soft edge as shading, and to leave a fringe.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..guidance.trimap import Trimap
from ..ops.blocks import Blocks
from ..ops.morphology import dilate
from ..ops.resample import any_in_blocks
from ..ops.transfers import possible_places

CELL, WINDOW = 16, 9
"""Marked colours are gathered in cells of this many pixels, over this many cells each way in all."""
ROUGHEST = 0.001
"""Squared spread of the colours, over their squared difference, at which trust has faded to none."""
LEAST_GAP = 0.02


def solve_plain_colours(picture: Tensor, trimap: Trimap, alpha: Tensor) -> None:
    """Correct a contiguous `alpha` [H,W] of an RGB picture [H,W,3], in place."""
    unknown = trimap.unknown
    sums = _gathered(picture, trimap, dilate(unknown, 3) & ~unknown)
    if not len(numbers := possible_places((_line(sums)[2] > 0) & any_in_blocks(unknown, CELL))):
        return
    blocks = Blocks(numbers, CELL, trimap.size)
    back, gap, trust = _line(blocks.interpolated(sums))
    offset, length = blocks.read(picture) - back, gap.square().sum(0) + LEAST_GAP**4
    share = ((offset * gap).sum(0) / length).clamp(0, 1)
    # A pixel off the line between the two colours is something else, and is left to the network.
    trust *= _fading((offset - share * gap).square().sum(0) / length)
    blocks.write(alpha[..., None], blocks.read(alpha).lerp_(share, trust * blocks.read(unknown)))


def _gathered(picture: Tensor, trimap: Trimap, rim: Tensor) -> Tensor:
    """[10,h,w]: for each side, the count, colour and squared length of the rim's pixels round a cell."""
    cells = any_in_blocks(rim, CELL)
    sums = picture.new_zeros(10, *cells.shape)
    if len(numbers := possible_places(cells)):
        blocks = Blocks(numbers, CELL, trimap.size)
        colours, counted = blocks.read(picture), blocks.read(rim) & blocks.distinct()
        values = torch.cat([counted, colours, colours.square().sum(0, keepdim=True)]).mul_(counted)
        on_subject = values * blocks.read(trimap.subject)
        sums.flatten(1)[:, numbers] = torch.cat([on_subject.sum(1), values.sub_(on_subject).sum(1)])
    return F.avg_pool2d(sums, WINDOW, 1, WINDOW // 2)


def _line(sums: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """From both sides' sums: the background's colour, the step to the subject's, and the trust."""
    front, back = (side[1:] / side[:1].clamp(min=1e-9) for side in sums.chunk(2))
    spread = sum(side[3] - side[:3].square().sum(0) for side in (front, back))
    gap = front[:3] - back[:3]
    length = gap.square().sum(0)
    is_defined = (sums[0] > 1e-6) & (sums[5] > 1e-6) & (length > LEAST_GAP)
    return back[:3], gap, _fading(spread / length.clamp(min=LEAST_GAP)) * is_defined


def _fading(roughness: Tensor) -> Tensor:
    return (2 - 2 * roughness / ROUGHEST).clamp(0, 1)
