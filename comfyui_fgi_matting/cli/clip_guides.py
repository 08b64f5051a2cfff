"""A clip's guidance files as the library takes them: keys, or a mask for every frame."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
from torch import Tensor

from ..errors import InputError
from ..io.clip import Clip
from ..io.clip_reading import open_clip
from ..io.labels import label_in
from ..io.names import by_stem, stem_key
from ..io.pictures import Picture, as_floats, read_picture
from ..io.spool import Spool
from ..ops.inputs import as_masks
from ..video.keys import Key
from ..video.marked import keys_from_marks
from .guide_files import Guides, read_clicks, read_planes


@dataclass(frozen=True)
class SpooledMasks:
    spool: Spool
    count: int

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Tensor]:
        return (self.spool[index] for index in range(self.count))


def pictures_of(clip: Clip) -> Iterator[Picture]:
    """A folder's frames have their profiles and DPI."""
    if clip.files:
        return map(read_picture, clip.files)
    return (Picture(np.ascontiguousarray(samples)) for samples in clip.read())


def read_keys(clip: Clip, guides: Guides, frame: int | None, invert: bool | None) -> dict[int, Key]:
    """The files belong to `frame`, or to the first. Marks that name their frames keep them."""
    if not guides:
        return {}
    for kind, path in guides.items():
        if path.is_dir():
            raise InputError(
                f"For a clip, --{kind} is one frame's file. Only --mask takes one for every frame."
            )
    if (index := frame or 0) >= len(clip):
        raise InputError(f"--frame is {index}, but the clip has frames 0 to {len(clip) - 1}.")
    picture = next(islice(pictures_of(clip), index, None))
    image, planes = as_floats(picture.samples), read_planes(guides, picture, invert)
    for kind, plane in planes.items():
        as_masks(plane, str(guides[kind]), like=image)
    mask, guidance = planes.pop("mask", None), next(iter(planes.values()), None)
    keys = {} if mask is None and guidance is None else {index: Key(guidance, mask)}
    if "clicks" not in guides:
        return keys
    marks = read_clicks(guides["clicks"], clip.size)
    if not any(mark.frame for mark in marks):
        marks = [replace(mark, frame=index) for mark in marks]
    elif frame is not None and mask is None:
        raise InputError(f"{guides['clicks']} names its own frames. Leave out --frame.")
    return keys_from_marks(image[0], marks, keys)


def read_masks(clip: Clip, path: Path, invert: bool | None, spool: Spool) -> SpooledMasks:
    """All are read now, so that a bad one is named before any work is spent."""
    masks = open_clip(path)
    if clip.files and masks.files:
        masks = replace(masks, files=_in_order(masks.files, clip.files))
    elif len(masks) != len(clip):
        raise _miscounted(path, len(masks), len(clip))
    for index, (file, photo) in enumerate(zip(pictures_of(masks), pictures_of(clip), strict=True)):
        name = str(masks.files[index]) if masks.files else f"Frame {index} of {path}"
        mask = as_floats(label_in(file, name, "mask", photo, invert=invert))
        [spool[index]] = as_masks(mask, name, like=as_floats(photo.samples))
    return SpooledMasks(spool, len(clip))


def _in_order(masks: tuple[Path, ...], frames: tuple[Path, ...]) -> tuple[Path, ...]:
    """By name or, if no name is shared, in natural order."""
    named = by_stem(list(masks))
    lacking = [frame for frame in frames if stem_key(frame) not in named]
    if not lacking:
        return tuple(named[stem_key(frame)] for frame in frames)
    if len(lacking) < len(frames):
        raise InputError(
            f"{masks[0].parent} has no mask for {lacking[0].name}. Give one for every frame, "
            "or one frame's file as --mask."
        )
    if len(masks) != len(frames):
        raise _miscounted(masks[0].parent, len(masks), len(frames))
    return masks


def _miscounted(path: Path, masks: int, frames: int) -> InputError:
    return InputError(
        f"The clip has {frames} frames, and {path} has masks for {masks}. Give one for every "
        "frame, or one frame's file as --mask."
    )
