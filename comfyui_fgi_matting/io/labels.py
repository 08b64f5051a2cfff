"""The one reader of masks, mattes, trimaps and scribbles, for guidance and for training.

People save these in many ways. A file is read as it was meant or, where it could mean two things,
refused with the cause.
"""

from pathlib import Path
from typing import Literal

import numpy as np

from ..errors import InputError
from .label_colours import UNKNOWN, from_colours, from_strokes_on_photo
from .label_looks import Bytes, Look, Unclear, greys
from .pictures import Picture, Samples, in_bytes, read_picture

Kind = Literal["mask", "matte", "trimap", "scribbles"]
VISIBLE = 0.35
"""Of the layer's greatest opacity: below the darkest grey that people paint unknown with."""
STRAY = 0.02
"""Transparency on less of the picture than this is an accident, unless nothing else has a shape."""
HIGHEST_CLASS = 25
"""A plane that is nowhere brighter looks black, so its values are numbers rather than greys."""


def read_label(
    path: Path, kind: Kind, photo: Picture | None = None, *, invert: bool | None = False
) -> Bytes:
    """[H,W] with 255 for subject, 0 for background, and greys for what is mixed or unknown.

    Given the `photo` that is labelled, a copy of it is not taken for a label. `invert` swaps subject
    and background. With None, a mask that seems to need that is refused.
    """
    return label_in(read_picture(path), str(path), kind, photo, invert=invert)


def label_in(
    file: Picture, name: str, kind: Kind, photo: Picture | None, *, invert: bool | None
) -> Bytes:
    """`read_label` for what was read already, such as a frame of a video."""
    try:
        label = _full_range(_plane(file, kind, photo), kind)
        if invert is None and kind == "mask" and _seems_inverted(label):
            raise Unclear(
                "is white along the top and sides, so its subject may be the black part. "
                "Add --invert if it is, or --no-invert if the subject is white."
            )
    except Unclear as cause:
        raise InputError(f"{name} {cause}") from None
    return 255 - label if invert else label


def read_instances(path: Path) -> Bytes:
    """[H,W] with each object's number, and 0 for background."""
    picture = read_picture(path)
    if picture.indices is not None:
        return picture.indices
    numbers = picture.samples[..., :3]
    if numbers.max() > 255 or (numbers != numbers[..., :1]).any():
        raise InputError(f"{path} must number its objects from 1 to 255, as greys or in a palette.")
    return numbers[..., 0].astype(np.uint8)


def _plane(file: Picture, kind: Kind, photo: Picture | None) -> Bytes:
    """Whichever of the file's alpha, greys, colours and palette indices holds the label."""
    samples = _in_bytes(file.samples)
    colours, alpha = samples[..., :3], samples[..., 3] if samples.shape[2] == 4 else None
    visible = None if alpha is None else alpha > VISIBLE * alpha.max()
    look = Look.of(colours, visible, photo)
    is_mask = kind in ("mask", "matte")
    if alpha is not None and _is_in_alpha(alpha, look, kind):
        return np.ascontiguousarray(alpha)
    if look.is_the_photo and photo is not None:
        if is_mask:
            raise Unclear("shows the photo itself. Give a mask that is white on the subject.")
        return from_strokes_on_photo(colours, photo)
    if is_mask and file.indices is not None and _is_in_indices(file.indices, look):
        return file.indices
    if not look.is_flat and (look.is_coloured or kind != "matte"):
        raise Unclear("looks like a photo. Give a file that is white on the subject.")
    plane = from_colours(colours, visible, is_mask) if look.is_coloured else greys(colours)
    if visible is None:
        return plane
    # Transparency stands for whichever of background and unknown was not painted.
    is_background = is_mask or (kind == "trimap" and look.has_grey and not look.has_black)
    return np.where(visible, plane, np.uint8(0 if is_background else UNKNOWN))


def _in_bytes(samples: Samples) -> Bytes:
    """Arrays are often saved in 16 bits with their 8-bit values unchanged."""
    if samples.dtype == np.uint8:
        return samples
    planes = np.split(samples, [3], axis=2)[: 1 + (samples.shape[2] == 4)]
    return np.dstack([p.astype(np.uint8) if p.max() <= 255 else in_bytes(p) for p in planes])


def _is_in_alpha(alpha: Bytes, look: Look, kind: Kind) -> bool:
    clear = (alpha < 0.7 * alpha.max()).mean()
    if not clear:
        return False
    if look.is_the_photo or not look.is_flat:
        return True
    if kind in ("trimap", "scribbles"):
        # Scribbles in the alpha are mostly unknown, unlike strokes from a soft brush.
        unknown = ((alpha > 64) & (alpha < 192)).mean()
        return look.is_plain and bool(unknown > (0.5 if kind == "scribbles" else 0))
    if clear > STRAY and look.has_black and look.has_white and not look.is_coloured:
        raise Unclear(
            "has one shape in its greys and another in its transparency. "
            "Save the one that is meant as a plain grey picture."
        )
    return look.is_plain or bool(clear > STRAY)


def _is_in_indices(indices: Bytes, look: Look) -> bool:
    """Indices 0 and 1, under a palette that does not say which is the subject."""
    says_nothing = look.is_plain or (look.is_coloured and not look.has_black)
    return says_nothing and (indices.min(), indices.max()) == (0, 1)


def _full_range(plane: Bytes, kind: Kind) -> Bytes:
    """Segmentation tools save the subject as 1, or as the number of its class."""
    peak = int(plane.max())
    if peak == 1 or (kind == "mask" and 0 < peak < 255 and _is_two_level(plane, peak)):
        return plane // peak * 255
    is_numbered = 0 < peak <= HIGHEST_CLASS and kind != "matte"
    # In Pascal VOC's style, 1 is the subject and 255 its outline.
    if is_numbered or (kind == "mask" and _is_outlined_class(plane)):
        raise Unclear(
            "holds class numbers, and does not say which is the subject. "
            "Save it with 255 for the subject and 0 for the background."
        )
    return plane


def _is_two_level(plane: Bytes, peak: int) -> bool:
    return not plane.min() and not ((plane > 0) & (plane < peak)).any()


def _is_outlined_class(plane: Bytes) -> bool:
    counts = np.bincount(plane[::2, ::2].ravel(), minlength=256)
    classes = counts[1 : HIGHEST_CLASS + 1]
    return bool(classes.max() > counts[255] > 0 and not counts[HIGHEST_CLASS + 1 : 255].any())


def _seems_inverted(label: Bytes) -> bool:
    """Subjects are cut by the frame on a side or two, but seldom along the top and both sides."""
    top, left, right = (side > 191 for side in (label[0], label[:, 0], label[:, -1]))
    return bool(top.mean() > 0.8 and min(left.mean(), right.mean()) > 0.6 and label.min() < 56)
