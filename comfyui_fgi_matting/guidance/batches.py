"""Marks on a batch of pictures: each keeps to its own, and to those where it is still in place."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..errors import InputError
from ..ops.inputs import as_masks, as_unread_images, batch_size, colours, frame
from ..ops.progress import Progress, quiet
from ..ops.resample import Size, resized, resized_region, size_of
from .drawing import draw_guidance, rasterised
from .likeness import are_alike, likeness, sampled
from .marks import Mark
from .trimap import Trimap

CELLS = (48, 48)
MOVED = 0.12
"""A cell's colour changes more than this when something else comes under it, and less with noise."""
MOSTLY_UNMARKED = 0.7


def marks_for(images: Tensor, marks: Sequence[Mark]) -> Callable[[int], list[Mark]]:
    """Gives a frame's own marks. If it has none, those of the nearest frame that are in place on it."""
    made = {n: [mark for mark in marks if mark.frame == n] for n in {m.frame for m in marks}}
    if len(images) == 1:
        return lambda index: made.get(0, [])
    size = size_of(images[0])
    tests = {n: _in_place(images[n], _covered(own, size)) for n, own in made.items()}

    def marks_of(index: int) -> list[Mark]:
        nearest_first = sorted(made, key=lambda n: (abs(n - index), n))
        return next((made[n] for n in nearest_first if n == index or tests[n](images[index])), [])

    return marks_of


def draw_on_each(
    images: Tensor,
    marks: list[list[Mark]],
    progress: Progress = quiet,
    **masks: Any,
) -> Tensor:
    """`draw_guidance` with a list of marks for each frame. If one plane serves all, it is the result."""
    if all(own is marks[0] or not (own or marks[0]) for own in marks) and not any(
        mark.frame for mark in marks[0]
    ):
        return draw_guidance(images, marks[0], **masks, progress=progress)
    given = {name: as_masks(mask, name, images) for name, mask in masks.items() if mask is not None}
    batch_size(image=images, **given)
    planes = images.new_empty(images.shape[:3], dtype=torch.float32)
    for index, own in enumerate(marks):
        layers: dict[str, Any] = {name: frame(batch, index) for name, batch in given.items()}
        planes[index] = draw_guidance(images[index], own, **layers)[0]
        progress((index + 1) / len(marks))
    return planes


def check_reuse(image: Tensor, guidance: Tensor | None, mask: Tensor | None = None) -> None:
    """Refuse one picture's marks for others that differ there, and warn of one trimap or mask."""
    images = as_unread_images(image)
    for name, given in (("guidance", guidance), ("mask", mask)):
        if given is None or len(images) == 1 or len(planes := as_masks(given, name, images)) > 1:
            continue
        marked = ~Trimap.read(planes[0].cpu(), size_of(planes[0])).unknown
        if not marked.any():
            continue
        is_in_place = _in_place(images[0], resized_region(marked, CELLS))
        moved = next((n for n in range(1, len(images)) if not is_in_place(images[n])), None)
        if moved is None:
            continue
        cause = (
            f"`{name}` is for one picture, and frame {moved} of the batch differs from the first"
        )
        if name == "guidance" and 1 - marked.float().mean() > MOSTLY_UNMARKED:
            raise InputError(
                f"{cause} where it is marked. For a clip, use FGI Video Matte, which follows the "
                "marks. For separate pictures, give the editor the whole batch and mark each."
            )
        logging.warning("FGI Matting: %s. For a clip, FGI Video Matte follows a mask.", cause)


def _covered(marks: list[Mark], size: Size) -> Tensor:
    """The cells under the marks. A box is in place for as long as nothing crosses its sides."""
    lines = [mark for mark in marks if not mark.is_box]
    for (left, top), (right, bottom) in (mark.path for mark in marks if mark.is_box):
        sides = ((left, top), (right, top), (right, bottom), (left, bottom), (left, top))
        lines.append(Mark("subject", sides, 1))
    return resized_region(torch.from_numpy(rasterised(lines, size) > 0), CELLS)


def _in_place(marked: Tensor, cells: Tensor) -> Callable[[Tensor], bool]:
    """A test of whether a picture is the marked one's scene, with the same things in these cells."""
    scene, before = likeness(marked), _thumbnail(marked)

    def test(picture: Tensor) -> bool:
        now = _thumbnail(picture)
        exposure = ((before + 0.01) / (now + 0.01)).median()
        has_moved = (now * exposure - before).abs().amax(2) > MOVED
        if has_moved[cells].any():
            return False
        # Noise alone changes the likeness of a flat picture.
        return not has_moved.any() or are_alike(scene, likeness(picture))

    return test


def _thumbnail(picture: Tensor) -> Tensor:
    return resized(colours(sampled(picture)).cpu(), CELLS)
