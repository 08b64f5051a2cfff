"""The subject's colour F in one frame, whose pixels are I = aF + bB, with b = 1 - a.

Smooth F and B are solved for in small blocks. At full size, each mixed pixel then takes the smallest
step from them that explains its colour. Most blocks are all clear or all opaque, and skip that work.

A pixel of an RGBA picture counts only as far as it is opaque, so what was erased reaches no result.
"""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional as F

from ..ops.blocks import Blocks, block_means, interpolated_rows
from ..ops.inputs import colours
from ..ops.progress import Progress
from ..ops.resample import size_of, strip_pixels, strips
from ..ops.transfers import possible_places
from .smooth_colours import smooth_colours

BLOCK = 4
"""Pixels on a side."""
SLACK = 0.01
"""How much of a pixel's colour may stay unexplained, since alpha is never exact."""


def unmix(picture: Tensor, alpha: Tensor, out: Tensor, progress: Progress) -> None:
    """Fill the contiguous [H,W,3] `out`. A fourth channel gets alpha, within the picture's own."""
    cover, opacity = _cover(picture, alpha)
    colour = out[..., :3]
    moments, share = _copy_and_measure(picture, cover, opacity, out)
    for blocks in _mixed(share, out):
        seen, a = blocks.read(colour), blocks.read(cover).clamp_(0, 1)
        on, off = a, 1 - a
        if opacity is not None:
            on, off = (part * blocks.read(opacity) for part in (on, off))
        products = on * a, off * (1 - a), off * a, on * seen, off * seen
        moments.flatten(1)[:, blocks.numbers] = torch.cat([part.mean(1) for part in products])
    progress(0.4)
    smooth = smooth_colours(moments)
    progress(0.6)
    if out.is_cpu:  # elsewhere, all blocks count as mixed
        _fill_clear_blocks(smooth[:3], share == 0, out)
    for blocks in _mixed(share, out):
        seen, a = blocks.read(colour), blocks.read(cover).clamp_(0, 1)
        front, back = blocks.interpolated(smooth).split(3)
        step = a / (a.square() + (1 - a) * (1 + SLACK - a))
        front = torch.addcmul(front, step, seen - torch.lerp(back, front, a))
        blocks.write(colour, front.clamp_(0, 1).lerp_(seen, a.floor()))
    progress(1)


def _cover(picture: Tensor, alpha: Tensor) -> tuple[Tensor, Tensor | None]:
    """The subject's share of what is visible, not yet clamped, and the picture's own opacity.

    The matte of a cut-out already holds its soft edge, so the two alphas are not multiplied: the
    lesser one counts. A picture that is see-through all over scales the matte down.
    """
    if picture.shape[2] != 4:
        return alpha.float().contiguous(), None
    opacity, cover = (plane.float().clamp(0, 1).contiguous() for plane in (picture[..., 3], alpha))
    level = (opacity.amax() / cover.amax().clamp(min=1e-30)).clamp(max=1)
    return cover.mul_(level).div_(opacity).masked_fill_(opacity == 0, 0), opacity


def _copy_and_measure(
    picture: Tensor, cover: Tensor, opacity: Tensor | None, out: Tensor
) -> tuple[Tensor, Tensor]:
    """Put the picture in `out`. Gives moments that hold in unmixed blocks, and each one's cover."""
    moments = out.new_zeros(9, *(-(-side // BLOCK) for side in size_of(out)))
    share, weight, mean = moments[0], moments[1].fill_(1), moments[6:].movedim(0, -1)
    for rows, blocks in _strips(out):
        seen, a = colours(picture[rows]), cover[rows, :, None].clamp(0, 1)
        share[blocks] = block_means(a, BLOCK)[..., 0]
        out[rows, :, :3] = seen
        if opacity is not None:
            visible = opacity[rows, :, None]
            out[rows, :, :3].masked_fill_(visible == 0, 0)
            weight[blocks] = block_means(visible, BLOCK)[..., 0]
            seen, a = seen * visible, a * visible
        mean[blocks] = block_means(seen, BLOCK)
        if out.shape[2] == 4:
            out[rows, :, 3:] = a
    share = share.clone()
    moments[0].mul_(weight)
    torch.mul(moments[6:], share, out=moments[3:6])
    moments[1].sub_(moments[0])
    moments[6:].sub_(moments[3:6])
    return moments, share


def _mixed(share: Tensor, out: Tensor) -> Iterator[Blocks]:
    """A GPU does all the blocks sooner than it can tell the CPU which of them are mixed."""
    numbers = possible_places(share.frac())
    parts = numbers.split(max(1, strip_pixels(out) // BLOCK**2))
    return (Blocks(part, BLOCK, size_of(out)) for part in parts if len(part))


def _fill_clear_blocks(front: Tensor, is_clear: Tensor, out: Tensor) -> None:
    _, width, channels = out.shape
    front = F.pad(front, (0, 0, 0, 0, 0, channels - 3))
    for rows, blocks in _strips(out):
        weight = is_clear[blocks, :, None].float().expand(-1, -1, BLOCK * channels)
        weight = weight.contiguous().view(len(weight), -1, channels)
        for offset, fill in enumerate(interpolated_rows(front, BLOCK, blocks.start, blocks.stop)):
            lines = out[rows][offset::BLOCK]
            lines.lerp_(fill[: len(lines), :width], weight[: len(lines), :width])


def _strips(pixels: Tensor) -> list[tuple[slice, slice]]:
    """In pixels and in blocks."""
    return [(r, slice(r.start // BLOCK, -(-r.stop // BLOCK))) for r in strips(pixels, BLOCK)]
