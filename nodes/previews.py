"""Pictures for the editor, as data URLs, so that nothing is written to disk."""

import base64
import io
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from ..comfyui_fgi_matting.compositing.foreground import rgba_cutout
from ..comfyui_fgi_matting.guidance.likeness import likeness
from ..comfyui_fgi_matting.guidance.trimap import Trimap
from ..comfyui_fgi_matting.ops.inputs import as_images, as_masks, as_unread_images
from ..comfyui_fgi_matting.ops.resample import Size, reduced_picture, resized, scaled_size, size_of
from .placement import compute_device


def previews(
    image: Tensor,
    side: int,
    index: int = 0,
    guidance: Tensor | None = None,
    alpha: Tensor | None = None,
    rough: Tensor | None = None,
) -> dict[str, Any]:
    """Pictures of one frame, of at most `side` pixels each way.

    With `alpha`: `colour` and `alpha`, which together are the cut-out. With `guidance`: where it says
    `subject` and `background`. With `rough`: that mask. Else the `picture`, its full `width` and
    `height`, which `frame` it is of how many `frames`, and the first one's `likeness`.
    """
    batch = as_unread_images(image)
    index = min(index, len(batch) - 1)
    images = as_images(batch[index])
    height, width = size_of(images[0])
    size = _fitting(images[0], side)
    if alpha is not None:
        [cutout] = rgba_cutout(images, as_masks(alpha, "alpha")[:1], device=compute_device())
        cutout = resized(cutout, size)
        return {"colour": _photo(cutout[..., :3]), "alpha": _stencil(cutout[..., 3])}
    if rough is not None:
        return {"rough": _stencil(resized(as_masks(rough, "rough")[0].clamp(0, 1), size))}
    if guidance is not None:
        trimap = Trimap.read(as_masks(guidance, "guidance", images)[0], size)
        return {"subject": _stencil(trimap.subject), "background": _stencil(trimap.background)}
    picture = _photo(reduced_picture(images[0], size))
    place = {"frame": index, "frames": len(batch), "likeness": likeness(batch[0])}
    return {"picture": picture, "width": width, "height": height, **place}


def reduced(image: Tensor, side: int) -> Tensor:
    """The first frame, of at most `side` pixels each way and with its transparency."""
    picture = as_images(image)[0]
    size = _fitting(picture, side)
    if size == size_of(picture):
        return picture[None]
    over_grey = reduced_picture(picture, size)
    if picture.shape[2] != 4 or picture[..., 3].amin() >= 1:
        return over_grey[None]
    alpha = resized(picture[..., 3:].clamp(0, 1), size)
    seen = (over_grey - 0.5) / alpha.clamp(min=1e-3) + 0.5
    # The hidden colours are part of the likeness that the marks are checked against.
    colours = torch.where(alpha > 1e-3, seen, reduced_picture(picture[..., :3], size))
    return torch.cat([colours, alpha], 2).clamp(0, 1)[None]


def _fitting(picture: Tensor, side: int) -> Size:
    return scaled_size(size_of(picture), min(1, side / max(size_of(picture))))


def _photo(pixels: Tensor) -> str:
    return _data_url(_in_bytes(pixels), "jpeg", quality=95, subsampling=0)


def _stencil(plane: Tensor) -> str:
    """White, with the plane as its opacity."""
    image = _in_bytes(plane)
    image.putpalette(b"\xff" * 768)
    return _data_url(image, "png", transparency=bytes(range(256)), compress_level=1)


def _in_bytes(pixels: Tensor) -> Image.Image:
    return Image.fromarray((pixels * 255.0).round_().to("cpu", torch.uint8).numpy())


def _data_url(image: Image.Image, kind: str, **options: Any) -> str:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
