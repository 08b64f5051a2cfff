"""ICC profiles that are not RGB, whose pictures become sRGB as they are read."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms


def space(profile: Any) -> bytes | None:
    return profile[16:20] if isinstance(profile, bytes) else None


def in_srgb(image: Image.Image, profile: Any) -> Image.Image:
    srgb = ImageCms.createProfile("sRGB")
    return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image


def grey_curve(profile: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The sRGB grey for each value. An RGBA cut-out cannot carry a grey profile."""
    ramp = in_srgb(Image.frombytes("L", (256, 1), bytes(range(256))), profile)
    white = np.iinfo(dtype).max
    curve = np.interp(np.linspace(0, 255, white + 1), range(256), np.array(ramp)[0, :, 1])
    return (curve * (white / 255)).round().astype(dtype)
