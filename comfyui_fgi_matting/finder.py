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
from .frames import open_frames
from .guidance import Known, is_any
from .network import SFMNet
from .progress import Progress, quiet
from .proposals import propose
from .resample import Size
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
    frame_boxes = None if boxes is None else torch.arange(len(boxes))
    results, frames = open_frames(network, image, guidance, progress, bboxes=frame_boxes)
    for index, frame in enumerate(frames):
        known, size = frame.known, frame.known.size
        own = None if boxes is None else [_within(box, size) for box in boxes[index % len(boxes)]]
        odds = _odds(network, sam, frame.picture, known, own)
        known.over(trimap_around(odds, size)).as_mask(out=frame.result)
    return results


def _odds(
    network: SFMNet, sam: Sam | None, picture: Tensor, known: Known, boxes: list[Box] | None
) -> Tensor:
    marks = known.keeping_marks(survey_size(known.size))
    if boxes == [] and not is_any(known.subject):  # a detector found nothing in this frame
        return marks.subject.float()
    odds = subject_odds(network, picture, known.over(_fence(boxes, known)) if boxes else known)
    if sam is None:
        return odds
    sam.look_at(picture)
    height, width = known.size
    corners = torch.tensor(boxes or []).view(-1, 2, 2) / torch.tensor([width, height])
    marks_here = Known(marks.subject.cpu(), marks.background.cpu())
    proposals = propose(sam, marks_here, odds.cpu(), corners)
    return obeying(marks, arbitrate(proposals, marks_here, odds.cpu()).to(odds.device))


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
