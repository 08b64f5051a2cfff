"""Recovering the subject's own colour, so that the old background leaves no fringe.

A pixel is I = aF + (1 - a)B. F and B vary slowly, so near any place the pixels give an
overdetermined system for them. It is solved by least squares on a pyramid, coarsest first, each
level leaning on the one above wherever its own pixels say little. At full size, each mixed pixel
then takes the smallest step from the smooth F and B that explains its colour.

A pixel of an RGBA picture counts only as far as it is opaque, so what was erased reaches no result.
"""

from functools import partial

import torch
from torch import Tensor
from torch.nn import functional as F

from ..ops.devices import with_help_of
from ..ops.inputs import as_images, as_masks, batch_size, colours, frame
from ..ops.progress import Progress, part_of, quiet
from ..ops.resample import resized, size_of, strips
from ..ops.transfers import resident, sent
from .spill import remove_spill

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
    keep their colour exactly, but for the spill of a green or blue screen. Clear ones get the
    subject's colours spread outwards, so resizing a cut-out brings no fringe back and the removed
    background is not hidden in it.
    """
    images = as_images(image)
    return unmixed(images, as_masks(alpha, "alpha", like=images), 3, progress)


@torch.no_grad()
def rgba_cutout(
    image: Tensor, alpha: Tensor, *, device: torch.device | None = None, progress: Progress = quiet
) -> Tensor:
    """Like `estimate_foreground`, with straight alpha as a fourth channel. `device` does the work."""
    images = as_images(image)
    alphas = as_masks(alpha, "alpha", like=images)
    return with_help_of(device, images.device, partial(unmixed, images, alphas, 4, progress))


def unmixed(
    images: Tensor,
    alphas: Tensor,
    channels: int,
    progress: Progress,
    device: torch.device | None = None,
) -> Tensor:
    """From checked batches, whose frames visit `device`. A fourth channel is alpha, within their own."""
    count, size = batch_size(image=images, alpha=alphas), size_of(images[0])
    results = torch.empty((count, *size, channels), dtype=torch.float32, device=images.device)
    for index, result in enumerate(results):
        picture = resident(frame(images, index), device or images.device)
        alpha = sent(frame(alphas, index), picture.device)
        if size_of(alpha) != size:
            alpha = resized(alpha.float().clamp(0, 1), size)
        is_home = picture.device == result.device
        out = result if is_home else torch.empty_like(result, device=picture.device)
        _unmix(picture, alpha, out, part_of(progress, index, count))
        remove_spill(picture, alpha, out[..., :3])
        if not is_home:
            result.copy_(out)
    return results


def _unmix(picture: Tensor, alpha: Tensor, out: Tensor, progress: Progress) -> None:
    height, width = size_of(alpha)
    level = _opacity_level(picture, alpha)
    moments = out.new_empty(9, -(-height // BLOCK), -(-width // BLOCK))
    for rows in strips(alpha, BLOCK):
        moments[:, rows.start // BLOCK : -(-rows.stop // BLOCK)] = _moments(
            *_planes(picture[rows], alpha[rows], level)
        )
    smooth = _solve(moments)
    for rows in strips(alpha, BLOCK):
        front, back = _enlarged(smooth, BLOCK, rows, width).split(3)
        seen, cover, opacity = _planes(picture[rows], alpha[rows], level)
        share = cover / (cover.square() + (1 - cover).square() + SLACK * (1 - cover))
        front = torch.addcmul(front, share, seen - torch.lerp(back, front, cover))
        out[rows, :, :3] = front.clamp_(0, 1).lerp_(seen, cover.floor()).movedim(0, -1)
        if out.shape[2] == 4:
            out[rows, :, 3] = (cover if opacity is None else cover * opacity)[0]
        progress(rows.stop / height)


def _enlarged(planes: Tensor, factor: int, rows: slice, width: int) -> Tensor:
    """Some rows of the planes at `factor` times their size."""
    first = max(rows.start // factor - 1, 0)
    coarse = planes[None, :, first : -(-rows.stop // factor) + 1]
    fine = F.interpolate(coarse, scale_factor=factor, mode="bilinear")[0]
    return fine[:, rows.start - first * factor : rows.stop - first * factor, :width]


def _opacity_level(picture: Tensor, alpha: Tensor) -> float:
    """What scales the matte down to a picture that is see-through all over."""
    if picture.shape[2] != 4:
        return 1
    opacity, peak = (float(plane.amax().float().clamp(0, 1)) for plane in (picture[..., 3], alpha))
    return min(1, opacity / peak) if peak else 1


def _planes(picture: Tensor, alpha: Tensor, level: float) -> tuple[Tensor, Tensor, Tensor | None]:
    """The colours [3,H,W], the subject's share of what is visible [1,H,W], and any own opacity.

    The matte of a cut-out already holds its soft edge, so the two alphas are not multiplied: the
    lesser one counts.
    """
    seen, cover = colours(picture).movedim(-1, 0).contiguous(), alpha.float().clamp(0, 1)[None]
    if picture.shape[2] != 4:
        return seen, cover, None
    opacity = picture[None, ..., 3].float().clamp(0, 1)
    cover = torch.where(opacity > 0, level * cover / opacity, 0).clamp_(max=1)
    return seen.mul_(opacity > 0), cover, opacity


def _moments(seen: Tensor, a: Tensor, opacity: Tensor | None) -> Tensor:
    """Block means of aa, ab, bb, aI and bI as 9 planes, where b = 1 - a, weighted by opacity."""
    planes = [a, a * a, seen, a * seen]
    if opacity is not None:
        planes = [plane * opacity for plane in planes]
    mean_a, aa, mean_seen, a_seen = (_pooled(plane, BLOCK) for plane in planes)
    weight = 1 if opacity is None else _pooled(opacity, BLOCK)
    return torch.cat([aa, mean_a - aa, weight - 2 * mean_a + aa, a_seen, mean_seen - a_seen])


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
        weight = (moments[0] + 2 * moments[1] + moments[2]).clamp(min=1e-6)
        above = ((moments[3:6] + moments[6:]) / weight).repeat(2, 1, 1)
    else:
        above = _solve(_pooled(moments, 2))
    solved = moments.new_empty(6, height, width)
    for rows in strips(moments.movedim(0, -1)):
        aa, ab, bb, a_seen, b_seen = _blurred(moments, rows).split([1, 1, 1, 3, 3])
        front, back = _enlarged(above, 2, rows, width).split(3)
        aa, bb = aa + LEAN, bb + LEAN
        a_seen, b_seen = a_seen.add(front, alpha=LEAN), b_seen.add(back, alpha=LEAN)
        both = torch.cat([bb * a_seen - ab * b_seen, aa * b_seen - ab * a_seen])
        solved[:, rows] = both.div_(aa * bb - ab * ab).clamp_(0, 1)
    return solved


def _blurred(planes: Tensor, rows: slice) -> Tensor:
    """Some rows of the planes, blurred by a 3x3 tent."""
    at_top, at_bottom = int(rows.start == 0), int(rows.stop == planes.shape[1])
    seen = planes[:, max(rows.start - 1, 0) : rows.stop + 1]
    padded = F.pad(seen, (1, 1, at_top, at_bottom), mode="replicate")
    down = (padded[:, :-2] + padded[:, 2:]).add_(padded[:, 1:-1], alpha=2)
    return (down[..., :-2] + down[..., 2:]).add_(down[..., 1:-1], alpha=2).div_(16)
