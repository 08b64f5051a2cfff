"""The one place where tensors from users are checked and brought to a common form."""

import torch
from torch import Tensor

from ..errors import InputError

MAX_PIXELS = 2**28
"""Of one frame: 268 megapixels, such as 16384x16384."""


def as_images(image: Tensor, name: str = "image") -> Tensor:
    """A [B,H,W,C] view with 1, 3 or 4 channels."""
    images = as_unread_images(image, name)
    _refuse_nan(images, name)
    return images


def as_unread_images(image: Tensor, name: str = "image") -> Tensor:
    """Like `as_images`, for work that needs only their shape."""
    if not isinstance(image, Tensor) or not image.is_floating_point():
        raise InputError(f"`{name}` must be a float tensor with values from 0 to 1.")
    images = image[None] if image.ndim == 3 else image
    if images.ndim != 4 or images.shape[3] not in (1, 3, 4):
        raise InputError(
            f"`{name}` has shape {list(image.shape)}. It must be [batch, height, width, channels], "
            "with 1, 3 or 4 channels."
        )
    _check_shape(images, name)
    return images


def as_masks(mask: Tensor, name: str, like: Tensor | None = None) -> Tensor:
    """A [B,h,w] view. With images in `like`, its shape must be theirs at some scale."""
    if not isinstance(mask, Tensor) or not (mask.is_floating_point() or mask.dtype == torch.bool):
        raise InputError(f"`{name}` must be a float tensor with values from 0 to 1.")
    masks = mask[None] if mask.ndim == 2 else mask.squeeze(1) if mask.ndim == 4 else mask
    if masks.ndim != 3:
        raise InputError(
            f"`{name}` has shape {list(mask.shape)}. It must be [batch, height, width]."
        )
    _check_shape(masks, name)
    _refuse_nan(masks, name)
    if like is not None and masks.shape[1:] != like.shape[1:3]:
        _check_fit(masks, name, like)
    return masks


def _check_shape(batch: Tensor, name: str) -> None:
    height, width = batch.shape[1:3]
    if not batch.numel():
        raise InputError(
            f"`{name}` is empty: its shape is {list(batch.shape)}. Check what made it."
        )
    check_size(width, height, f"`{name}`")


def _refuse_nan(batch: Tensor, name: str) -> None:
    if torch.stack([frame.amax() for frame in batch]).isnan().any():
        raise InputError(f"`{name}` holds NaN values. Check what made it.")


def refuse_broken_output(output: Tensor) -> None:
    """Thresholds and clamps would turn a network's NaN or infinity into a plausible result."""
    if not output.abs().amax().isfinite():
        raise InputError(
            "The model gave NaN or infinite values. Its weights are damaged or come from a run "
            "that diverged, or they overflow in half precision: try fp32, or other weights."
        )


def check_size(width: int, height: int, what: str) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{what} is {width}x{height}, over the limit of {MAX_PIXELS // 10**6} megapixels. "
            "Reduce or crop it."
        )


def _check_fit(masks: Tensor, name: str, images: Tensor) -> None:
    (height, width), (full_height, full_width) = masks.shape[1:], images.shape[1:3]
    if (height, width) == (64, 64) and (not masks.any() or (masks == 1).all()):  # also inverted
        raise InputError(
            f"`{name}` is the empty 64x64 mask that Load Image gives when the file has no alpha "
            "or painted mask. Paint one, or load the mask as a picture of its own."
        )
    # Resizing rounds each side to a pixel, and diffusion models round further, to 8.
    rounding = (max(height, width) + max(full_height, full_width)) / 2
    if abs(width * full_height - height * full_width) > rounding + 0.01 * width * full_height:
        raise InputError(
            f"`{name}` is {width}x{height} and the image is {full_width}x{full_height}, which is "
            "another shape. Crop or pad them alike."
        )


def batch_size(**batches: Tensor | None) -> int:
    """The number of frames that the batches make together; a batch of one is reused."""
    counts = {name: len(batch) for name, batch in batches.items() if batch is not None}
    if len(set(counts.values()) - {1}) > 1:
        listed = " and ".join(f"`{name}` has {count}" for name, count in counts.items())
        raise InputError(
            f"The batches differ: {listed} frames. Give equal numbers, or one to reuse."
        )
    return max(counts.values())


def frame(batch: Tensor, index: int) -> Tensor:
    return batch[index % len(batch)]


def colours(pixels: Tensor) -> Tensor:
    """A new float32 [H,W,3] in 0..1 from [H,W,C], without any alpha channel."""
    return pixels[..., :3].float().clamp(0, 1).expand(-1, -1, 3)


def over_grey(pixels: Tensor) -> Tensor:
    """Like `colours`, but laid over grey, so what transparency hides cannot mislead a network."""
    if pixels.shape[2] != 4:
        return colours(pixels)
    return (colours(pixels) - 0.5).mul_(pixels[..., 3:].clamp(0, 1)).add_(0.5)
