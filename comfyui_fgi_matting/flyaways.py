"""`find_flyaways`: opening a rough mask's band wherever strands run on beyond it."""

import torch
from torch import Tensor

from .band import matte_band
from .guidance import Known
from .inputs import as_images, as_masks, batch_size, frame
from .morphology import grown, shrunk
from .network import SFMNet
from .progress import Progress, part_of, quiet
from .resample import size_of

VISIBLE = 0.25
THICKEST = 0.005
"""Half the width of a strand, at most, as a share of the longer side."""
CORRIDOR = 3
"""Pixels of unknown on each side of a strand."""


@torch.no_grad()
def find_flyaways(
    model: SFMNet, image: Tensor, guidance: Tensor, *, progress: Progress = quiet
) -> Tensor:
    """`guidance` at the image's size, with background made unknown along strands that cross it.

    For trimaps from `trimap_from_mask`. Segmenters miss strands but seldom solid parts, so anything
    thick stays background. The shapes are as for `matte`.
    """
    images = as_images(image)
    guides = as_masks(guidance, "guidance", like=images)
    count, size = batch_size(image=images, guidance=guides), size_of(images[0])
    device = next(model.parameters()).device
    result = torch.empty((count, *size), device=images.device)
    for index in range(count):
        trimap, report = (
            Known.read(frame(guides, index), size, device),
            part_of(progress, index, count),
        )
        only_subject = Known(trimap.subject, torch.zeros_like(trimap.background))
        alpha = matte_band(model, frame(images, index), trimap, only_subject, report)
        opened = grown(_strands(alpha) & trimap.background, CORRIDOR)
        Known(trimap.subject, trimap.background & ~opened).as_mask(out=result[index])
        report(1)
    return result


def _strands(alpha: Tensor) -> Tensor:
    """What is thin: on a clear ground, or standing out from a haze of finer hair."""
    reach = max(2, THICKEST * max(alpha.shape))
    faint, dense = (
        part & ~grown(shrunk(part, reach), reach + 2) for part in (alpha > VISIBLE, alpha > 0.5)
    )
    return faint | dense
