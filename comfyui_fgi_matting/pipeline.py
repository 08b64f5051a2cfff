"""The one route through the rooms: guidance, selection, alpha, compositing.

The command and programs take all of it with `cut_out`. Each node is one of its stages.
"""

from typing import Any

from torch import Tensor

from .alpha.flyaways import find_flyaways
from .alpha.material import Material
from .alpha.matting import matte
from .compositing.foreground import rgba_cutout
from .errors import InputError
from .guidance.from_mask import is_own_soft_alpha, trimap_from_mask
from .network import SFMNet
from .ops.devices import device_of
from .ops.inputs import as_masks, as_unread_images, frame
from .ops.progress import Progress, part_of, quiet
from .selection.finder import Finder
from .selection.subject import subject_mask

FAINTEST = 0.1
"""A matte that nowhere reaches this is haze, not a subject."""


def cut_out(
    model: SFMNet,
    image: Tensor,
    guidance: Tensor | None = None,
    *,
    mask: Tensor | None = None,
    boxes: Any = None,
    finder: Finder | None = None,
    layers: bool = False,
    material: Material = "auto",
    progress: Progress = quiet,
) -> Tensor:
    """The subject as float32 RGBA [B,H,W,4] with straight alpha, on the image's device.

    `image`, `guidance`, `mask` and `material` are as for `matte`. Without a `mask`, `boxes`, a
    `finder` or `layers` take the guidance for sparse marks, from which `subject_mask` makes one.
    With `layers`, one picture gives a cut-out for each of the subject's objects.
    """
    is_found = mask is None
    if mask is not None:
        if boxes is not None or layers:
            raise InputError("A `mask` already says what the subject is: drop `boxes` or `layers`.")
    elif finder is not None or boxes is not None or layers:
        first = part_of(progress, 0, 3)
        mask = subject_mask(
            model, image, guidance, boxes=boxes, finder=finder, layers=layers, progress=first
        )
    second = part_of(progress, 1, 3)
    alpha = matte(
        model, image, guidance, mask=mask, coarse=is_found, material=material, progress=second
    )
    return rgba_cutout(image, alpha, device=device_of(model), progress=part_of(progress, 2, 3))


def guidance_from_mask(
    model: SFMNet, image: Tensor, mask: Tensor, *, progress: Progress = quiet, **band: Any
) -> Tensor:
    """A trimap from a rough mask, opened along the strands that it missed.

    `band` holds options of `trimap_from_mask`.
    """
    trimap = trimap_from_mask(mask, **band, progress=part_of(progress, 0, 2))
    guidance = find_flyaways(model, image, trimap, progress=part_of(progress, 1, 2))
    images, masks = as_unread_images(image), as_masks(mask, "mask")
    for index, plane in enumerate(guidance):
        if is_own_soft_alpha(frame(masks, index), frame(images, index), band.get("invert", False)):
            plane.fill_(1)  # all that is visible is subject, and its edge is matted already
    return guidance


def empty_frames(alpha: Tensor) -> list[int]:
    """The frames of a [B,H,W] matte that show nothing, which the user should be told of."""
    peaks = alpha[:, ::16].amax((1, 2)).cpu()  # a few rows nearly always tell
    doubtful = (index for index, peak in enumerate(peaks) if peak < FAINTEST)
    return [index for index in doubtful if alpha[index].amax() < FAINTEST]
