"""From a picture and its matte to a finished picture."""

from typing import Any

import torch
from torch import Tensor

from ..ops.devices import with_help_of
from ..ops.inputs import as_images, as_masks, batch_size, frame
from ..ops.progress import Progress, part_of, quiet
from ..ops.resample import size_of
from ..ops.transfers import resident
from .finishing import Composition, finished
from .foreground import unmixed
from .layers import rescaled, snapped
from .options import Finish, Scene


@torch.no_grad()
def compose(
    image: Tensor,
    alpha: Tensor,
    background: Tensor | None = None,
    *,
    background_transparency: Tensor | None = None,
    finish: Finish | None = None,
    device: torch.device | None = None,
    progress: Progress = quiet,
    **scene: Any,
) -> Composition:
    """Take the old background's colour out of the subject's edge, and put something behind it.

    That is the `background` picture, over a backdrop; `scene` holds the fields of `Scene`, which
    say how. `finish` adjusts the edge, crops, and adds an outline or a shadow. Pictures are float
    [B,H,W,C] and masks [B,h,w]; a batch of one is reused. `background_transparency` is 1 where the
    background is clear, as ComfyUI's Load Image gives it. A `device` does the work, if it can;
    the results are on the image's device either way.
    """
    images, options = as_images(image), Scene(**scene)
    backgrounds = None if background is None else as_images(background, "background")
    if backgrounds is not None and background_transparency is not None:
        backgrounds = _joined(backgrounds, background_transparency)
    alphas = as_masks(alpha, "alpha", like=images)
    batch_size(image=images, alpha=alphas, background=backgrounds)

    def composed(device: torch.device) -> Composition:
        pictures = resident(images, device)
        cutouts = unmixed(pictures, alphas, 4, part_of(progress, 0, 2), device)
        if size_of(alphas[0]) != size_of(images[0]):
            for cutout in cutouts:
                snapped(cutout[..., 3])
        last = part_of(progress, 1, 2)
        result = finished(
            cutouts, pictures, finish or Finish(), options, backgrounds, progress=last
        )
        return result.to(images.device)

    return with_help_of(device, images.device, composed)


def _joined(backgrounds: Tensor, transparency: Tensor) -> Tensor:
    name = "background_transparency"
    if not as_masks(transparency, name).any():  # of any size: Load Image's for an opaque file
        return backgrounds
    masks = as_masks(transparency, name, like=backgrounds)
    count, size = batch_size(background=backgrounds, **{name: masks}), size_of(backgrounds[0])
    joined = backgrounds.new_ones((count, *size, 4), dtype=torch.float32)
    joined[..., : max(backgrounds.shape[3], 3)] = backgrounds
    for index, picture in enumerate(joined):
        clear = rescaled(frame(masks, index).float().clamp(0, 1), size)
        picture[..., 3].clamp_(max=1 - clear.to(picture.device))
    return joined
