"""Replaying the marks one at a time, so that each mends its own place and leaves the rest alone.

Guidance is a mask, and does not say in what order the marks were made. So they are replayed as a
user makes them: first the one in the heart of the subject, and then always the one on the worst
mistake. The same marks therefore always give the same result.
"""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ..guidance.trimap import Trimap
from ..ops.morphology import is_any
from .finder import View

MOST_ROUNDS = 16
"""Marks that are still unheeded after this many go in together."""
CHANGED = 0.25
"""A mend covers the joined places whose probability moves this much."""
SAME_SUBJECT = 0.8
"""Answers with at least this IoU differ in their outline, and not in what they took."""
NOTHING = -12.0


def replay(view: View, marks: Trimap, boxes: list[Tensor] | None) -> Tensor:
    """The subject's logits. `boxes` holds [2,2] corners from 0 to 1; an empty list holds nothing."""
    strokes, heeded = _numbered(marks), np.zeros(marks.size, bool)
    unmarked, logits = _only(marks, heeded), torch.full(marks.size, NOTHING)
    if boxes:
        logits = torch.stack([view.ask(unmarked, box)[0] for box in boxes]).amax(0)
    elif is_any(marks.subject):
        logits, heeded = _opening(view, marks, strokes)
    elif boxes is None:
        logits = view.ask(unmarked)[0]
    for rounds_left in reversed(range(MOST_ROUNDS)):
        mistakes = _mistakes(logits, marks) * ~heeded
        if not mistakes.any():
            break
        worst = strokes.flat[mistakes.argmax()] if rounds_left else strokes[mistakes > 0]
        due = np.isin(strokes, worst)
        heeded = heeded | due
        answer = view.ask(_only(marks, heeded), previous=logits)[0]
        logits = mended(logits, answer, _only(marks, due))
    return logits


def _opening(view: View, marks: Trimap, strokes: np.ndarray) -> tuple[Tensor, np.ndarray]:
    """What the mark in the heart of the subject selects, and where that mark is."""
    first = strokes == 1
    if (first != marks.subject.numpy()).any():
        depth = depth_inside((view.ask(marks)[0] > 0).numpy())
        first = strokes == strokes.flat[np.where(marks.subject, depth, -1).argmax()]
    alone = _selected(view, _only(marks, first))
    # One mark cannot say whether what touches its object is meant. The others may.
    agreeing = first | ~np.isin(strokes, strokes[_mistakes(alone, marks) > 0])
    together = _selected(view, _only(marks, agreeing))
    shared, either = ((pick(alone, together) > 0).sum() for pick in (torch.minimum, torch.maximum))
    return alone if shared >= SAME_SUBJECT * either else together, first


def _selected(view: View, marks: Trimap) -> Tensor:
    return mended(torch.full(marks.size, NOTHING), view.ask(marks)[0], marks)


def mended(before: Tensor, after: Tensor, marks: Trimap) -> Tensor:
    """Take from `after` only what the marks ask for: a change their way that is joined to them."""
    rise = after.sigmoid() - before.sigmoid()
    for marked, change, further in (
        (marks.subject, rise, torch.maximum),
        (marks.background, -rise, torch.minimum),
    ):
        mend = ndimage.binary_propagation(marked.numpy(), mask=change.numpy() > CHANGED)
        before = torch.where(torch.from_numpy(mend), further(before, after), before)
    return before


def depth_inside(region: np.ndarray) -> np.ndarray:
    """How many steps each place is from the region's outside or the frame."""
    return ndimage.distance_transform_cdt(np.pad(region, 1))[1:-1, 1:-1]


def _mistakes(logits: Tensor, marks: Trimap) -> np.ndarray:
    """How far each marked place lies on the wrong side. All others are 0."""
    inside, on, off = (region.numpy() for region in (logits > 0, marks.subject, marks.background))
    return depth_inside(~inside) * on + depth_inside(inside) * off


def _numbered(marks: Trimap) -> np.ndarray:
    """Each click or stroke gets a number, from 1 and those on the subject first."""
    (on, count), (off, _) = (
        ndimage.label(side.numpy(), np.ones((3, 3))) for side in (marks.subject, marks.background)
    )
    return np.where(off > 0, off + count, on)


def _only(marks: Trimap, where: np.ndarray) -> Trimap:
    chosen = torch.from_numpy(where)
    return Trimap(marks.subject & chosen, marks.background & chosen)
