"""`find_subject`: from sparse guidance or boxes to a trimap, by SAM 2.1 and our network together.

The two fail on different pictures. SAM has the better outlines, but often offers a part of the
subject or the whole wall behind it. Our network is blurrier, but knows what a whole subject is.
So SAM proposes, and the network and the user's marks choose.
"""

import torch
from torch import Tensor

from .arbiter import arbitrate
from .band import trimap_around
from .boxes import Box
from .errors import InputError
from .guidance import Known, is_any
from .inputs import as_images, as_masks, batch_size, frame
from .network import SFMNet
from .progress import Progress, quiet
from .proposals import propose
from .resample import Size, size_of
from .sam import Sam
from .subject import obeying, subject_odds, survey_size

BOX_SLACK = 0.03
"""Detectors' boxes are tight, so background is assumed only this share of their size further out."""


@torch.no_grad()
def find_subject(
    network: SFMNet,
    sam: Sam | None,
    image: Tensor,
    guidance: Tensor | None = None,
    boxes: list[list[Box]] | None = None,
    *,
    progress: Progress = quiet,
) -> Tensor:
    """Denser guidance [B,H,W] that keeps every mark. Without `sam`, our network decides alone."""
    images = as_images(image)
    guides = None if guidance is None else as_masks(guidance, "guidance", like=images)
    frame_boxes = None if boxes is None else torch.arange(len(boxes))
    count, size = batch_size(image=images, guidance=guides, bboxes=frame_boxes), size_of(images[0])
    device = next(network.parameters()).device
    result = torch.empty((count, *size), device=images.device)
    for index in range(count):
        known = Known.read(None if guides is None else frame(guides, index), size, device)
        own_boxes = (
            None if boxes is None else [_within(box, size) for box in boxes[index % len(boxes)]]
        )
        odds = _odds(network, sam, frame(images, index), known, own_boxes)
        known.over(trimap_around(odds, size)).as_mask(out=result[index])
        progress((index + 1) / count)
    return result


def _odds(
    network: SFMNet, sam: Sam | None, picture: Tensor, known: Known, boxes: list[Box] | None
) -> Tensor:
    marks = known.keeping_marks(survey_size(known.size))
    if boxes == [] and not is_any(known.subject):  # a detector found nothing in this frame
        return marks.subject.float()
    odds = subject_odds(network, picture, known.over(_fence(boxes, known)) if boxes else known)
    if sam is not None:
        sam.look_at(picture)
        height, width = known.size
        corners = torch.tensor(boxes or []).view(-1, 2, 2) / torch.tensor([width, height])
        marks_here = Known(marks.subject.cpu(), marks.background.cpu())
        proposals = propose(sam, marks_here, odds.cpu(), corners)
        odds = arbitrate(proposals, marks_here, odds.cpu()).to(odds.device)
    return obeying(marks, odds)


def _within(box: Box, size: Size) -> Box:
    height, width = size
    inside = Box(max(box.left, 0), max(box.top, 0), min(box.right, width), min(box.bottom, height))
    if inside.left >= inside.right or inside.top >= inside.bottom:
        raise InputError(
            f"`bboxes` has a box at ({box.left:g}, {box.top:g}), outside the {width}x{height} picture."
        )
    return inside


def _fence(boxes: list[Box], like: Known) -> Known:
    outside = torch.ones_like(like.background)
    for left, top, right, bottom in boxes:
        slack = 1 + BOX_SLACK * max(right - left, bottom - top)
        outside[
            max(int(top - slack), 0) : int(bottom + slack),
            max(int(left - slack), 0) : int(right + slack),
        ] = False
    return Known(torch.zeros_like(outside), outside)
