"""Bringing colours from one RGB profile into another."""

import io

import numpy as np
from PIL import Image, ImageCms

from ..errors import InputError
from .pictures import Picture, Samples


def in_profile(picture: Picture, profile: bytes | None) -> Samples:
    """Samples that look the same under `profile`, which is None for sRGB. Converted ones have 8 bits."""
    if picture.profile == profile:
        return picture.samples
    image = Image.fromarray(picture.pixels)
    old, new = (
        io.BytesIO(each) if each else ImageCms.createProfile("sRGB")
        for each in (picture.profile, profile)
    )
    try:
        return np.array(ImageCms.profileToProfile(image, old, new))
    except ImageCms.PyCMSError as error:
        raise InputError(
            f"Its colour profile, or the background's, cannot be used: {error}. Save it as sRGB."
        ) from error
