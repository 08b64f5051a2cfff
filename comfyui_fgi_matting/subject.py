"""The first pass: what the subject is, judged from the whole picture at a small size."""

import math

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from .guidance import Known, is_any
from .morphology import grown
from .network import SFMNet
from .resample import Size, reduced_picture, resized, scaled_size
from .tiled import run_padded

SELECTOR_SIDE = 256
PLAIN_SIDE = 512
"""For networks without a selector: the size of the paper's training crops."""
SURVEY_SIDE = 512
"""The longer side of the maps that the first pass works with."""
ZOOM_MARGIN, ZOOM_BELOW, ZOOM_TRUST = 0.3, 0.6, 0.6
"""A subject that with its margin fills less of the picture gets a closer look, of this weight."""
JOINED = 0.4
"""The least odds that join one place to another."""


def survey_size(size: Size) -> Size:
    return scaled_size(size, min(1, SURVEY_SIDE / max(size)))


def subject_odds(network: SFMNet, picture: Tensor, known: Known) -> Tensor:
    """How much of each place is subject, from 0 to 1, at `survey_size`."""
    size = survey_size(known.size)
    odds = resized(_look(network, picture, known), size)
    marks = known.keeping_marks(size)
    window = _around((odds > 0.4) | marks.subject)
    if window and odds[window].numel() < ZOOM_BELOW * odds.numel():
        rows, columns = (
            slice(part.start * full // small, -(-part.stop * full // small))
            for part, full, small in zip(window, known.size, size, strict=True)
        )
        closer = _look(network, picture[rows, columns], known[rows, columns])
        odds[window] = odds[window].lerp(resized(closer, marks[window].size), ZOOM_TRUST)
    return obeying(marks, odds)


def _marked_parts(marks: Known, odds: Tensor) -> Tensor:
    """If the subject is marked, drop whatever is not joined to a mark."""
    if not is_any(marks.subject):
        return odds
    parts, _ = ndimage.label(((odds > JOINED) | marks.subject).cpu().numpy())
    chosen = np.isin(parts, np.unique(parts[marks.subject.cpu().numpy()]))
    return torch.where(grown(torch.from_numpy(chosen).to(odds.device), 6), odds, 0)


def obeying(marks: Known, odds: Tensor) -> Tensor:
    """Make the odds agree with the marks, on them and just around them."""
    odds = _marked_parts(marks, odds)
    near = Known(grown(marks.subject, 2), grown(marks.background, 2))
    odds = torch.where(near.subject, odds.clamp(min=0.5), odds)
    return marks.imposed_on(torch.where(near.background, odds.clamp(max=0.5), odds))


def _look(network: SFMNet, picture: Tensor, known: Known) -> Tensor:
    side = SELECTOR_SIDE if network.selector else PLAIN_SIDE
    scale = min(side / math.sqrt(math.prod(known.size)), 3 * side / max(known.size))
    size = scaled_size(known.size, scale, multiple=32)
    guidance = known.keeping_marks(size).as_mask()
    image = reduced_picture(picture, size).to(guidance.device)
    if not network.selector:
        return run_padded(network, image, guidance).clamp(0, 1)
    images = torch.stack([image, image.flip(1)]).movedim(-1, 1)
    plain, mirrored = network.select(images, torch.stack([guidance, guidance.flip(1)])[:, None])
    return ((plain + mirrored.flip(-1))[0] / 2).sigmoid()


def _around(region: Tensor) -> tuple[slice, slice] | None:
    spans = [region.any(axis).nonzero().flatten().tolist() for axis in (1, 0)]
    if not spans[0]:
        return None
    margin = round(ZOOM_MARGIN * max(span[-1] - span[0] for span in spans)) + 8
    rows, columns = (
        slice(max(span[0] - margin, 0), min(span[-1] + 1 + margin, side))
        for span, side in zip(spans, region.shape, strict=True)
    )
    return rows, columns
