"""Telling a subject's objects apart."""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ..guidance.trimap import Trimap
from ..network.finder import MAP_SIDE
from ..ops.morphology import dilate
from ..ops.resample import nearest, resized, size_of
from .finder import View
from .replay import depth_inside

MOST_LAYERS = 16
SMALLEST = 0.04
"""A piece with less than this share of the largest object's area belongs to its neighbour."""
THINNEST = 2


def split(probability: Tensor, view: View | None) -> list[Tensor]:
    """The probability of each object, largest first. Without a view, those that touch are one."""
    size = size_of(probability)
    subject = nearest(probability.cpu() > 0.5, (MAP_SIDE, MAP_SIDE)).numpy()
    numbers = ndimage.label(subject)[0]
    if view is not None:
        numbers = _clicked_apart(view, numbers)
    areas = np.bincount(numbers.ravel())[1:]
    if np.count_nonzero(areas) < 2:
        return [probability]
    kept = [n + 1 for n in np.argsort(-areas)[:MOST_LAYERS] if areas[n] >= SMALLEST * areas.max()]
    _, source = ndimage.distance_transform_edt(~np.isin(numbers, kept), return_indices=True)
    owner = nearest(torch.from_numpy(numbers[tuple(source)]), size).to(probability.device)
    return [probability * (owner == number) for number in kept]


def _clicked_apart(view: View, pieces: np.ndarray) -> np.ndarray:
    """Click in the middle of whatever no object has claimed yet, until only slivers are left."""
    subject = pieces > 0
    claims, free = [torch.zeros(subject.shape)], subject
    for _ in range(2 * MOST_LAYERS):
        depth = depth_inside(free)
        if depth.max() <= THINNEST:
            break
        click = torch.zeros(subject.shape, dtype=torch.bool)
        click.view(-1)[depth.argmax()] = True
        claim = resized(view.ask(Trimap(click, torch.zeros_like(click)))[1], size_of(click))
        claim[pieces != pieces[click.numpy()]] = -1  # not its twin across the picture
        own = (claim > 0).numpy()
        if (own & free).sum() > 0.5 * own.sum():  # or it is an earlier object again
            claims.append(claim)
        free = free & ~own & ~dilate(click, int(depth.max())).numpy()
    return torch.stack(claims).argmax(0).numpy() * subject
