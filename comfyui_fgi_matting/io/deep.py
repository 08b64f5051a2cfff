"""Colour of more than 8 bits, which Pillow would truncate, through PyAV."""

from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray


def decode(path: Path, codec: str) -> NDArray[Any]:
    """A "png" or "tiff" file as it is stored: [H,W,C] with 1, 3 or 4 channels."""
    decoder: Any = av.CodecContext.create(codec, "r")
    try:
        (frame,) = decoder.decode(av.Packet(path.read_bytes())) + decoder.decode(None)
    except av.FFmpegError as error:
        raise OSError("it is damaged, or stored in a rare way. Save it again as PNG.") from error
    if frame.format.name == "ya16be":  # grey and alpha, which PyAV has no array for
        rows = np.frombuffer(frame.planes[0], ">u2").reshape(frame.height, -1, 2)
        return rows[:, : frame.width].repeat([3, 1], axis=2).astype(np.uint16)
    return np.atleast_3d(np.array(frame.to_ndarray(), order="C"))
