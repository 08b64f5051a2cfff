"""Pictures as the bytes of a PNG, WebP, JPEG or TIFF file, with its profile and DPI."""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image

from ..errors import InputError
from . import tiff
from .pictures import Picture, Samples

FORMATS = {
    "png": (".png",),
    "webp": (".webp",),
    "jpg": (".jpg", ".jpeg"),
    "tiff": (".tiff", ".tif"),
}
"""With their suffixes, the usual one first."""
DEEP_FORMATS = ("png", "tiff")
LONGEST_SIDES = {"webp": 16383, "jpg": 65500}
QUALITY = 95
WEBP_METHOD = 2
"""The usual 4 takes half as long again, for a file that is hardly smaller."""
PNG_SIGNATURE, PNG_COLOUR_TYPES, UP_FILTER = b"\x89PNG\r\n\x1a\n", {1: 0, 3: 2, 4: 6}, 2
XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreatorTool="{}"/>'
    "</rdf:RDF></x:xmpmeta>"
)


def format_of(suffix: str) -> str | None:
    return next((name for name, known in FORMATS.items() if suffix.lower() in known), None)


def unended_png(picture: Picture) -> bytes:
    """All but the IEND chunk, so that more can follow."""
    height, width, channels = picture.samples.shape
    layout = 8 * picture.samples.itemsize, PNG_COLOUR_TYPES[channels]
    chunks = [PNG_SIGNATURE, png_chunk(b"IHDR", struct.pack(">IIBB3x", width, height, *layout))]
    if picture.profile:
        chunks.append(png_chunk(b"iCCP", b"ICC Profile\0\0" + zlib.compress(picture.profile)))
    if picture.dpi:
        per_metre = (round(dpi / 0.0254) for dpi in picture.dpi)
        chunks.append(png_chunk(b"pHYs", struct.pack(">IIB", *per_metre, 1)))
    chunks += (png_chunk(b"IDAT", data) for data in _deflated(picture.samples) if data)
    return b"".join(chunks)


def _deflated(samples: Samples) -> Iterator[bytes]:
    """Each row less the one above. Pillow tries every filter, which takes over twice as long."""
    compressor, step = zlib.compressobj(1), 1 + 2**20 // samples[0].nbytes
    above = np.zeros(samples[0].nbytes, np.uint8)
    for top in range(0, len(samples), step):
        strip = np.ascontiguousarray(samples[top : top + step], samples.dtype.newbyteorder(">"))
        rows = strip.reshape(len(strip), -1).view(np.uint8)
        steps = np.diff(rows, axis=0, prepend=above[None])
        yield compressor.compress(np.pad(steps, [(0, 0), (1, 0)], constant_values=UP_FILTER).data)
        above = rows[-1]
    yield compressor.flush()


def png_chunk(kind: bytes, data: bytes = b"") -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def encoded(picture: Picture, name: str, quality: int, note: str) -> bytes:
    """In any format but PNG. A WebP of quality 100 is lossless."""
    if name == "tiff":
        return tiff.encode(picture.samples, picture.profile, picture.dpi, note)
    if max(picture.samples.shape) > LONGEST_SIDES[name]:
        raise InputError(
            f"A {name} file holds at most {LONGEST_SIDES[name]} pixels a side. Choose png or tiff."
        )
    options: dict[str, Any] = {"quality": quality, "icc_profile": picture.profile or b""}
    if name == "jpg":
        options |= {"dpi": picture.dpi or (0, 0), "subsampling": 0}
        return _saved(picture, "JPEG", comment=note, **options)
    if quality == 100:
        options |= {"lossless": True, "quality": 25}  # which then means effort
    else:
        options |= {"method": WEBP_METHOD}
    return _saved(picture, "WEBP", xmp=XMP.format(note).encode(), exact=True, **options)


def _saved(picture: Picture, name: str, **options: Any) -> bytes:
    samples = picture.samples
    image = Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples)
    image.save(buffer := io.BytesIO(), name, **options)
    return buffer.getvalue()
