"""Recovering the subject's own colour, so that the old background leaves no fringe.

A pixel is I = aF + (1 - a)B. F and B vary slowly, so near any place the pixels give an
overdetermined system for them. It is solved by least squares on a pyramid, coarsest first, each
level leaning on the one above wherever its own pixels say little. At full size, each mixed pixel
then takes the smallest step from the smooth F and B that explains its colour.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from .inputs import as_images, as_masks, batch_size, colours, frame
from .progress import Progress, part_of, quiet
from .resample import resized, size_of, strips

BLOCK = 4
"""Pixels on a side of the finest level."""
LEAN = 0.08
"""How strongly a level is drawn to the one above."""
SLACK = 0.01
"""How much of a pixel's colour may stay unexplained, since alpha is never exact."""


@torch.no_grad()
def estimate_foreground(image: Tensor, alpha: Tensor, *, progress: Progress = quiet) -> Tensor:
    """The subject's colour: float32 [B,H,W,3] from 0 to 1, on the image's device.

    `image` is float [B,H,W,C] and `alpha` [B,h,w] or [h,w]; a batch of one is reused. Opaque pixels
    keep their colour exactly. Clear ones get the subject's colours spread outwards, so resizing a
    cut-out brings no fringe back and the removed background is not hidden in it.
    """
    images = as_images(image)
    alphas = as_masks(alpha, "alpha", like=images)
    count, size = batch_size(image=images, alpha=alphas), size_of(images[0])
    result = torch.empty((count, *size, 3), dtype=torch.float32, device=images.device)
    for index in range(count):
        plane = resized(frame(alphas, index).to(images.device), size)
        unmix(frame(images, index), plane, result[index], part_of(progress, index, count))
    return result


def unmix(picture: Tensor, alpha: Tensor, out: Tensor, progress: Progress = quiet) -> None:
    """Write one frame's foreground colour into `out` [H,W,3]."""
    size = size_of(alpha)
    moments = torch.cat([_moments(picture[rows], alpha[rows]) for rows in strips(size, BLOCK)], 1)
    smooth = _solve(moments)
    for rows in strips(size, BLOCK):
        first = max(rows.start // BLOCK - 1, 0)
        coarse = smooth[None, :, first : -(-rows.stop // BLOCK) + 1]
        fine = F.interpolate(coarse, scale_factor=BLOCK, mode="bilinear")[0]
        front, back = fine[:, rows.start - first * BLOCK :][
            :, : rows.stop - rows.start, : size[1]
        ].split(3)
        seen, cover = _planes(picture[rows], alpha[rows])
        share = cover / (cover.square() + (1 - cover).square() + SLACK * (1 - cover))
        front = torch.addcmul(front, share, seen - torch.lerp(back, front, cover))
        out[rows] = front.clamp_(0, 1).lerp_(seen, cover.floor()).movedim(0, -1)
        progress(rows.stop / size[0])


def _planes(picture: Tensor, alpha: Tensor) -> tuple[Tensor, Tensor]:
    return colours(picture).movedim(-1, 0).contiguous(), alpha.float().clamp(0, 1)[None]


def _moments(picture: Tensor, alpha: Tensor) -> Tensor:
    """Block means of aa, ab, bb, aI and bI as 9 planes, where b = 1 - a."""
    seen, a = _planes(picture, alpha)
    mean_a, aa, mean_seen, a_seen = (
        _pooled(planes, BLOCK) for planes in (a, a * a, seen, a * seen)
    )
    return torch.cat([aa, mean_a - aa, 1 - 2 * mean_a + aa, a_seen, mean_seen - a_seen])


def _pooled(planes: Tensor, side: int) -> Tensor:
    height, width = planes.shape[1:]
    if height % side or width % side:
        planes = F.pad(planes, (0, -width % side, 0, -height % side), mode="replicate")
    rows = planes.unflatten(1, (-1, side)).mean(2)
    return torch.stack([rows[..., offset::side] for offset in range(side)]).mean(0)


def _solve(moments: Tensor) -> Tensor:
    """Smooth F and B as 6 planes of the moments' size."""
    height, width = moments.shape[1:]
    if height * width == 1:
        above = (moments[3:6] + moments[6:]).repeat(2, 1, 1)
    else:
        coarser = _solve(_pooled(moments, 2))
        above = F.interpolate(coarser[None], scale_factor=2, mode="bilinear")[0, :, :height, :width]
    aa, ab, bb, a_seen, b_seen = _blurred(moments).split([1, 1, 1, 3, 3])
    aa, bb = aa + LEAN, bb + LEAN
    a_seen, b_seen = a_seen.add(above[:3], alpha=LEAN), b_seen.add(above[3:], alpha=LEAN)
    solved = torch.cat([bb * a_seen - ab * b_seen, aa * b_seen - ab * a_seen])
    return solved.div_(aa * bb - ab * ab).clamp_(0, 1)


def _blurred(planes: Tensor) -> Tensor:
    padded = F.pad(planes, (1, 1, 1, 1), mode="replicate")
    rows = (padded[:, :-2] + padded[:, 2:]).add_(padded[:, 1:-1], alpha=2)
    return (rows[..., :-2] + rows[..., 2:]).add_(rows[..., 1:-1], alpha=2).div_(16)
