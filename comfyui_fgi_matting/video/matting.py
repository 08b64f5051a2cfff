"""`stream_mattes` and `matte_clip`: from a clip and marks on any frames to a steady matte.

The frames are read twice. The first reading finds the cuts and spools small copies to disk, on which
the subject is followed in either direction. The second mattes and steadies each frame at full size.
"""

from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import NamedTuple

import torch
from torch import Tensor

from ..alpha.material import Material
from ..alpha.matting import matte
from ..alpha.steadying import Steadier
from ..errors import InputError
from ..io.spool import spooling
from ..network import SFMNet
from ..ops.devices import device_of
from ..ops.inputs import as_images, as_masks
from ..ops.progress import Progress, part_of, quiet
from ..ops.resample import size_of
from ..selection.tracker import Tracker
from .keys import Key
from .shots import find_shots
from .survey import FOLLOWED, READ, Frames, checked, span_of, survey


class MattedFrame(NamedTuple):
    picture: Tensor
    """[H,W,C], as it was given."""
    alpha: Tensor
    """Float32 [H,W] from 0 to 1, on the picture's device."""
    shot: range
    """The frames that lie between the same two cuts."""


@torch.no_grad()
def stream_mattes(
    model: SFMNet,
    frames: Frames,
    keys: Mapping[int, Key] | None = None,
    *,
    masks: Frames | None = None,
    tracker: Tracker | None = None,
    material: Material = "auto",
    progress: Progress = quiet,
) -> Iterator[MattedFrame]:
    """Each frame with its alpha, in order, in memory that does not grow with the clip's length.

    `keys` maps frame numbers, from 0, to the marks made there, in the order they were made: in each
    shot, the first that names a subject starts it, and the others correct it. A shot without a key
    is empty. With no keys at all, each shot's main subject is followed. Keys need a `tracker`;
    without one, each frame's main subject is found on its own and then steadied.

    `masks`, a rough one for every frame, take the place of keys and tracker. `material` is as for
    `matte`. `progress` is called for every frame, and stops the work by raising. Raises `InputError`
    on input that cannot be used, such as marks on some of a batch of unrelated pictures.
    """
    keys = keys or {}
    _check(len(frames), keys, masks, tracker)
    tracker = tracker if masks is None else None
    with spooling() as followed:
        priors: Iterator[Tensor | None] = repeat(None) if masks is None else iter(masks)
        if tracker is None:
            shots, matting = find_shots(checked(frames, progress)), span_of(progress, READ, 1)
        else:
            shots = survey(model, tracker, frames, keys, followed, progress)
            priors = map(followed.get, range(len(frames)))
            matting = span_of(progress, FOLLOWED, 1)
        shot_of = (shot for shot in shots for _ in shot)
        for index, (picture, shot, prior) in enumerate(zip(frames, shot_of, priors, strict=False)):
            key, report = keys.get(index, Key()), part_of(matting, index, len(frames))
            if _starts_afresh(index, shot, keys):
                steadier = Steadier(device_of(model))
            if tracker is not None and prior is None:
                alpha = picture.new_zeros(size_of(picture), dtype=torch.float32)
            else:
                mask = key.mask if key.mask is not None and key.guidance is None else prior
                [alpha] = matte(
                    model,
                    picture,
                    key.guidance,
                    mask=mask,
                    coarse=tracker is not None and mask is prior,
                    material=material,
                    progress=report,
                )
            alpha = steadier.steadied(picture, alpha)
            report(1)
            yield MattedFrame(picture, alpha, shot)


def matte_clip(
    model: SFMNet,
    image: Tensor,
    keys: Mapping[int, Key] | None = None,
    *,
    masks: Tensor | None = None,
    tracker: Tracker | None = None,
    material: Material = "auto",
    progress: Progress = quiet,
) -> Tensor:
    """`stream_mattes` for a [B,H,W,C] batch: float32 alpha [B,H,W] on the image's device."""
    images = as_images(image)
    masks = None if masks is None else as_masks(masks, "masks", like=images)
    alphas = images.new_empty(images.shape[:3], dtype=torch.float32)
    matted = stream_mattes(
        model, images, keys, masks=masks, tracker=tracker, material=material, progress=progress
    )
    for alpha, frame in zip(alphas, matted, strict=True):
        alpha.copy_(frame.alpha)
    return alphas


def _starts_afresh(index: int, shot: range, keys: Mapping[int, Key]) -> bool:
    """A drawn frame owes nothing to the last, and must not fade into a correction spread up to it."""
    drawn = [n for n, key in keys.items() if key.guidance is not None or key.mask is not None]
    may_be_corrected = index - 1 in drawn and any(index < n < shot.stop for n in keys)
    return index == shot.start or index in drawn or may_be_corrected


def _check(
    count: int, keys: Mapping[int, Key], masks: Frames | None, tracker: Tracker | None
) -> None:
    if masks is not None and keys:
        raise InputError("A mask for every frame already says what the subject is: drop the marks.")
    if masks is not None and len(masks) != count:
        raise InputError(
            f"The clip has {count} frames and `masks` has {len(masks)}. Give a mask for every "
            "frame, or have one frame's mask followed."
        )
    if keys and tracker is None:
        raise InputError(
            "Following marks through a clip needs SAM 2.1, which the built-in selector does without. "
            "Use the finder, or give a mask for every frame, or no marks at all."
        )
    for index in keys:
        if index not in range(count):
            raise InputError(f"Frame {index} is marked, but the clip has frames 0 to {count - 1}.")
