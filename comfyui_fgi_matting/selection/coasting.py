"""Moving a mask along the optical flow, which costs a small part of looking for the subject anew."""

import torch
from torch import Tensor

from ..ops.blur import box_blurred
from ..ops.flow import find_flow, slopes, warped
from ..ops.morphology import dilate, erode, is_any
from ..ops.resample import resized, size_of, size_within

SIDE = 224
"""Twice the side of the tracker's masks."""
RIM = 5
"""Pixels at that size, each way from the outline. Whatever changes the subject's shape crosses it."""
BACKGROUND_WEIGHT = 0.1
NOISE, SLIP = 0.015, 1.25
"""The pictures may differ by this much, and by what a flow that is so many pixels out would cause."""


def coasted(before: Tensor, mask: Tensor, now: Tensor) -> Tensor | None:
    """The `mask` [H,W] of `before`, moved onto `now`, both RGB [H,W,3].

    None unless that motion explains the new picture all along the outline.
    """
    size = size_within(size_of(mask), SIDE)
    old, new = (resized(picture, size).movedim(-1, 0).contiguous() for picture in (before, now))
    cover = resized(mask, size)
    flow = find_flow(new, old, cover + BACKGROUND_WEIGHT)
    moved = warped(torch.cat([old, cover[None]]), flow)
    was, subject = cover > 0.5, moved[3] > 0.5
    rim = dilate(subject | was, RIM) & ~erode(subject & was, RIM)
    across, down = slopes(new)
    squares = torch.stack([(moved[:3] - new).square(), across.square() + down.square()])
    mismatch, steepness = box_blurred(squares.mean(1), 2)
    if not is_any(rim) or is_any(rim & (mismatch > NOISE**2 + SLIP**2 * steepness)):
        return None
    stretch = torch.tensor([mask.shape[1] / size[1], mask.shape[0] / size[0]])
    flow = resized(flow.movedim(0, -1) * stretch, size_of(mask)).movedim(-1, 0)
    return warped(mask[None], flow)[0]
