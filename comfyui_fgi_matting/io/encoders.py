"""Pictures as the bytes of a PNG, WebP, JPEG or TIFF file, with its profile and DPI."""

import io
import struct
import zlib
from typing import Any

import numpy as np
from PIL import Image

from ..errors import InputError
from . import deep, tiff
from .pictures import Picture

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
HEADER_BYTES = 33
"""A PNG's signature and its IHDR chunk."""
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
    is_deep = picture.samples.dtype == np.uint16
    png = deep.encode_png(picture.samples) if is_deep else _saved(picture, "PNG", compress_level=3)
    chunks = [png[:HEADER_BYTES]]
    if picture.profile:
        chunks.append(png_chunk(b"iCCP", b"ICC Profile\0\0" + zlib.compress(picture.profile)))
    if picture.dpi:
        per_metre = (round(dpi / 0.0254) for dpi in picture.dpi)
        chunks.append(png_chunk(b"pHYs", struct.pack(">IIB", *per_metre, 1)))
    pixels = slice(png.index(b"IDAT", HEADER_BYTES) - 4, -len(png_chunk(b"IEND")))
    return b"".join([*chunks, memoryview(png)[pixels]])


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
    return _saved(picture, "WEBP", xmp=XMP.format(note).encode(), exact=True, **options)


def _saved(picture: Picture, name: str, **options: Any) -> bytes:
    samples = picture.samples
    image = Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples)
    image.save(buffer := io.BytesIO(), name, **options)
    return buffer.getvalue()
