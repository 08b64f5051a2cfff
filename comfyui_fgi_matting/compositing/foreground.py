"""Recovering the subject's own colour, so that the old background leaves no fringe."""

from functools import partial

import torch
from torch import Tensor

from ..ops.devices import with_help_of
from ..ops.inputs import as_images, as_masks, batch_size, frame
from ..ops.memory import empty_floats
from ..ops.progress import Progress, part_of, quiet
from ..ops.resample import resized, size_of
from ..ops.transfers import resident, sent
from .spill import remove_spill
from .unmixing import unmix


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
    results = empty_floats((count, *size, channels), images.device)
    for index, result in enumerate(results):
        picture = resident(frame(images, index), device or images.device)
        alpha = sent(frame(alphas, index), picture.device)
        if size_of(alpha) != size:
            alpha = resized(alpha.float().clamp(0, 1), size)
        is_home = picture.device == result.device
        out = result if is_home else torch.empty_like(result, device=picture.device)
        unmix(picture, alpha, out, part_of(progress, index, count))
        remove_spill(picture, alpha, out[..., :3])
        if not is_home:
            result.copy_(out)
    return results
