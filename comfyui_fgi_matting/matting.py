"""`matte`: from a picture and any guidance to alpha."""

import torch
from torch import Tensor

from .band import matte_band, trimap_around
from .errors import InputError
from .frames import open_frames
from .guidance import Known, is_any
from .morphology import shrunk
from .network import SFMNet
from .progress import Progress, quiet
from .resample import any_in_blocks, nearest, size_of
from .subject import subject_odds

SPARSE_SHARE = 0.6
"""With more of the picture unknown than this, guidance is marks rather than a trimap."""
EASY_REACH = 40
"""Pixels. Matting needs no help where a mark is this near."""
WIDE, NARROW = 0.12, 0.04
"""Distances from the nearest mark, as shares of the longer side."""


@torch.no_grad()
def matte(
    model: SFMNet, image: Tensor, guidance: Tensor | None = None, *, progress: Progress = quiet
) -> Tensor:
    """The subject's alpha: float32 [B,H,W] from 0 to 1, on the image's device.

    `image` is float [B,H,W,C] in 0..1 with 1, 3 or 4 channels. `guidance` is [B,h,w] or [h,w] of the
    same shape at any scale, with 1 for subject, 0 for background and 0.5 for unknown; None finds the
    main subject. Either batch may be of one frame, which is reused. Marked pixels come out exactly
    0 or 1. The inputs are not changed. Raises `InputError` on input that cannot be used.
    """
    alphas, frames = open_frames(model, image, guidance, progress)
    for frame in frames:
        _refuse_hard_mask(frame.given)
        frame.result.copy_(_matte_frame(model, frame.picture, frame.known, frame.progress))
    return alphas


def _refuse_hard_mask(known: Known) -> None:
    if not (is_any(known.subject) and is_any(known.background)):
        return
    # The grey line along a smoothed mask's edge is not a band.
    if not is_any(shrunk(known.unknown, 1 if min(known.size) > 8 else 0)):
        raise InputError(
            "`guidance` is a plain mask: it leaves nothing unknown, so there is nothing to matte. "
            "Pass it through TrimapFromMask first (--mask on the command line)."
        )


def _matte_frame(network: SFMNet, picture: Tensor, known: Known, progress: Progress) -> Tensor:
    trimap = known
    if is_any(unsettled := _for_first_pass(known)):
        guess = trimap_around(subject_odds(network, picture, known), known.size)
        unsettled = nearest(unsettled, known.size)
        trimap = known.over(Known(guess.subject & unsettled, guess.background & unsettled))
    return known.imposed_on(matte_band(network, picture, trimap, known, progress))


def _for_first_pass(known: Known) -> Tensor:
    """A small boolean map of where the guidance says too little for matting to start from."""
    block = -(-max(known.size) // 256)
    unknown = ~any_in_blocks(~known.unknown, block)
    size = size_of(unknown)
    share = unknown.float().mean()
    is_two_sided = is_any(known.subject) and is_any(known.background)
    if is_two_sided and share < 0.8 and not is_any(shrunk(unknown, EASY_REACH / block)):
        return torch.zeros_like(unknown)  # a small picture that is mostly band
    far = shrunk(unknown, NARROW * max(size))
    is_only_fenced = is_any(far) and not is_any(known.subject)
    if share > SPARSE_SHARE or is_only_fenced:
        return torch.ones_like(unknown)
    # In a trimap, the band was drawn on purpose. Only the middles of very wide parts need help.
    return far & is_any(shrunk(unknown, WIDE * max(size)))
