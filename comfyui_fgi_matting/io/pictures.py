"""Reading picture files as a viewer shows them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms

from ..errors import InputError
from ..ops.inputs import check_size
from . import deep, icc, tiff
from .names import list_files

SUFFIXES = frozenset(
    ".png .apng .jpg .jpeg .jpe .jfif .mpo .jp2 .webp .avif .tif .tiff .bmp .gif .tga .ppm .pgm .pbm".split()  # noqa: SIM905
)
STILLS = ("MPO", "PSD")
"""Formats whose further frames are previews, depth maps or layers of the first."""

Samples = NDArray[Any]
"""[H,W,C] of uint8 or uint16, with 1, 3 or 4 channels."""


@dataclass(frozen=True)
class Picture:
    samples: Samples
    """Upright, at the file's depth. Colours that alpha 0 hid in the file are black."""
    profile: bytes | None = None
    """The ICC profile of RGB `samples`, or None for sRGB."""
    dpi: tuple[float, float] | None = None
    indices: NDArray[np.uint8] | None = None
    """[H,W], if the file has a palette."""

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """[H,W,3] in 8 bits, or [H,W,4] if the file has transparency."""
        pixels = in_bytes(self.samples)
        return pixels.repeat(3, axis=2) if pixels.shape[2] == 1 else pixels


def in_bytes(samples: Samples) -> NDArray[np.uint8]:
    if samples.dtype == np.uint8:
        return samples
    return ((samples.astype(np.uint32) + 128) // 257).astype(np.uint8)


def as_floats(samples: Samples) -> torch.Tensor:
    """A batch of one, from 0 to 1."""
    return torch.from_numpy(samples)[None].float().div_(np.iinfo(samples.dtype).max)


def list_pictures(folder: Path, pattern: str = "*") -> list[Path]:
    return list_files(folder, SUFFIXES, pattern)


def read_picture(path: Path) -> Picture:
    """Raises `InputError` on a file that is damaged, too large, or more than one picture."""
    try:
        return _read(path)
    except InputError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(f"{path} is too large. Reduce it. {error}") from error
    except (OSError, SyntaxError, ValueError, EOFError, IndexError, ImageCms.PyCMSError) as error:
        raise InputError(f"{path} cannot be read as a picture: {error}") from error


def _read(path: Path) -> Picture:
    pages = tiff.pages(path)
    _refuse_several(path, len(pages))
    orientation = pages[0].get(ExifTags.Base.Orientation) if pages else None
    if pages and tiff.is_deep_colour(pages[0]):
        check_size(*tiff.size(pages[0]), str(path))
        samples = tiff.straightened(_integers(deep.decode(path, "tiff"), path), pages[0])
        return _as_shown(_upright(samples, orientation), tiff.info(pages[0]), orientation)
    with Image.open(path) as image:
        if not pages and image.format not in STILLS:
            _refuse_several(path, getattr(image, "n_frames", 1))
        is_deep = image.format == "PNG" and ";16" in str(image.tile[0][3])
        samples = _integers(deep.decode(path, "png") if is_deep else _decoded(image), path)
        # Pillow turns a TIFF as it loads, and any other file not at all.
        turn = None if pages else image.getexif().get(ExifTags.Base.Orientation)
        indices = _upright(np.array(image), turn) if image.mode == "P" else None
        return _as_shown(_upright(samples, turn), image.info, orientation or turn, indices)


def _refuse_several(path: Path, count: int) -> None:
    if count > 1:
        raise InputError(
            f"{path} is an animation or a stack of {count} frames. "
            "Save them as single pictures in a folder."
        )


def _decoded(image: Image.Image) -> Samples:
    profile = image.info.get("icc_profile")
    if image.mode == "CMYK" and icc.space(profile) == b"CMYK":
        return np.array(icc.in_srgb(image, profile))
    if image.has_transparency_data:
        image = image.convert("RGBA")
    elif image.mode == "1":
        image = image.convert("L")
    elif image.mode[0] not in "FI" and image.mode not in ("L", "RGB"):
        image = image.convert("RGB")
    return np.atleast_3d(_array(image))


def _array(image: Image.Image) -> Samples:
    """`np.array(image)` makes three copies of the whole, and this makes one."""
    image.load()
    width, height = image.size
    pixel = np.asarray(image.crop((0, 0, 1, 1)))
    samples, step = np.empty((height, width, *pixel.shape[2:]), pixel.dtype), 1 + 2**18 // width
    for top in range(0, height, step):
        samples[top : top + step] = image.crop((0, top, width, min(top + step, height)))
    return samples


def _integers(samples: Samples, path: Path) -> Samples:
    """Floats and wide integers become 16 bits."""
    if samples.dtype in (np.uint8, np.uint16):
        return samples
    white = 1 if samples.dtype.kind == "f" else 65535
    low, high = samples.min(), samples.max()
    # Filters overshoot a little. Far beyond that, the file means another scale.
    if not (low >= -white / 2 and high <= 2 * white):
        raise InputError(
            f"{path} holds values from {low:g} to {high:g}. Scale them to between 0 and {white}."
        )
    return (samples.clip(0, white) * np.float32(65535 / white)).round().astype(np.uint16)


def _as_shown(
    samples: Samples,
    info: Mapping[Any, Any],
    orientation: int | None,
    indices: NDArray[np.uint8] | None = None,
) -> Picture:
    profile = info.get("icc_profile")
    if icc.space(profile) == b"GRAY":
        samples[..., :3] = icc.grey_curve(profile, samples.dtype)[samples[..., :3]]
    if samples.shape[2] == 4:
        samples[..., :3] *= samples[..., 3:] > 0
    across, down = map(float, info.get("dpi", (0, 0)))
    if orientation in (5, 6, 7, 8):
        across, down = down, across
    return Picture(
        samples,
        profile if icc.space(profile) == b"RGB " else None,
        (across, down) if 1 < across < 1e6 and 1 < down < 1e6 else None,  # 1 means "not given"
        indices,
    )


def _upright(array: Samples, orientation: int | None) -> Samples:
    """Undo an EXIF orientation."""
    if orientation in (5, 6, 7, 8):
        array = array.swapaxes(0, 1)
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return array[::down, ::across].copy() if orientation in range(2, 9) else array
