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
from ..ops.morphology import dilate
from .finder import View

MOST_ROUNDS = 16
"""Marks that are still unheeded after this many go in together."""
CHANGED = 0.25
"""A mend covers the joined places whose probability moves this much."""
NOTHING = -12.0


def replay(view: View, marks: Trimap, boxes: list[Tensor] | None) -> Tensor:
    """The subject's logits. `boxes` holds [2,2] corners from 0 to 1; an empty list holds nothing."""
    strokes, count = _numbered(marks)
    waiting = np.arange(1, count + 1)
    logits, waiting = _opening(view, marks, boxes, strokes, waiting)
    for round_number in range(1, MOST_ROUNDS + 1):
        agreement = torch.where(marks.subject, logits, -logits).numpy()
        unheeded = waiting[ndimage.minimum(agreement, strokes, waiting) <= 0]
        if not len(unheeded):
            break
        if round_number < MOST_ROUNDS:
            unheeded = _deepest(_depth(logits) * np.where(marks.subject, -1, 1), strokes, unheeded)
        waiting = np.setdiff1d(waiting, unheeded)
        heeded = _only(marks, ~np.isin(strokes, waiting))
        answer = view.ask(heeded, previous=logits)[0]
        logits = mended(logits, answer, _only(marks, np.isin(strokes, unheeded)))
    return logits


def _opening(
    view: View, marks: Trimap, boxes: list[Tensor] | None, strokes: np.ndarray, waiting: np.ndarray
) -> tuple[Tensor, np.ndarray]:
    """The result that the marks will correct, and the marks that are still waiting."""
    unmarked, nothing = Trimap.read(None, marks.size), torch.full(marks.size, NOTHING)
    if boxes:
        return torch.stack([view.ask(unmarked, box)[0] for box in boxes]).amax(0), waiting
    on_subject = np.unique(strokes[marks.subject.numpy()])
    if not len(on_subject):
        return view.ask(unmarked)[0] if boxes is None else nothing, waiting
    if len(on_subject) > 1:
        on_subject = _deepest(_depth(view.ask(unmarked)[0]), strokes, on_subject)
    first = _only(marks, strokes == on_subject[0])
    return mended(nothing, view.ask(first)[0], first), np.setdiff1d(waiting, on_subject)


def mended(before: Tensor, after: Tensor, marks: Trimap) -> Tensor:
    """Take from `after` only what the marks ask for: a change their way that is joined to them."""
    rise = after.sigmoid() - before.sigmoid()
    for marked, change, further in (
        (marks.subject, rise, torch.maximum),
        (marks.background, -rise, torch.minimum),
    ):
        changed = (change > CHANGED) | dilate(marked, 1)
        mend = ndimage.binary_propagation(marked.numpy(), mask=changed.numpy())
        before = torch.where(torch.from_numpy(mend), further(before, after), before)
    return before


def _numbered(marks: Trimap) -> tuple[np.ndarray, int]:
    """Each click or stroke gets a number, from 1."""
    (on, first), (off, more) = (
        ndimage.label(side.numpy(), np.ones((3, 3))) for side in (marks.subject, marks.background)
    )
    return np.where(off > 0, off + first, on), first + more


def _only(marks: Trimap, where: np.ndarray) -> Trimap:
    chosen = torch.from_numpy(where)
    return Trimap(marks.subject & chosen, marks.background & chosen)


def _depth(logits: Tensor) -> np.ndarray:
    """How far inside the subject each place is, or below 0 how far outside."""
    inside = np.pad((logits > 0).numpy(), 1)
    depth = ndimage.distance_transform_cdt(inside) - ndimage.distance_transform_cdt(~inside)
    return depth[1:-1, 1:-1]


def _deepest(depth: np.ndarray, strokes: np.ndarray, among: np.ndarray) -> np.ndarray:
    return among[[np.argmax(ndimage.maximum(depth, strokes, among))]]
