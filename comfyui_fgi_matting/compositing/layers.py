"""Filtering layers, and laying them on an RGB or straight-alpha RGBA canvas."""

import torch
from scipy.ndimage import gaussian_filter
from torch import Tensor

from ..ops.resample import Size, picked_columns, resized, scaled_size, size_of, strips

REACH = 3
"""In sigmas. Beyond it a blur adds exactly nothing, so a white page stays white."""

Window = tuple[slice, slice]


def rescaled(pixels: Tensor, size: Size) -> Tensor:
    """Like `resized`, but flat areas keep their value: Save Image would write 0.999999 as 254."""
    return pixels if size_of(pixels) == size else snapped(resized(pixels, size))


def snapped(pixels: Tensor) -> Tensor:
    """In place, to 16 bits."""
    for rows in strips(pixels):
        pixels[rows].mul_(65535).round_().div_(65535)
    return pixels


def gaussian(pixels: Tensor, sigma: float | tuple[float, float]) -> Tensor:
    """A blur of [H,W] or [H,W,C], past whose frame the outermost pixels go on."""
    result = gaussian_filter(
        pixels.cpu().numpy(), sigma, mode="nearest", truncate=REACH, axes=(0, 1)
    )
    return torch.from_numpy(result).to(pixels.device)


def working_scale(sigma: float) -> float:
    """How far a picture may be reduced before such a blur, with no visible loss."""
    return 4 / max(sigma, 4)


def softened(plane: Tensor, sigma: float) -> Tensor:
    """Like `gaussian`, in time that does not grow with sigma."""
    scale, size = working_scale(sigma), size_of(plane)
    return snapped(resized(gaussian(resized(plane, scaled_size(size, scale)), sigma * scale), size))


def shifted(plane: Tensor, down: int, right: int) -> Tensor:
    """Moved, with the outermost pixels drawn out to fill the gap."""
    height, width = size_of(plane)
    rows = (torch.arange(height, device=plane.device) - down).clamp_(0, height - 1)
    columns = (torch.arange(width, device=plane.device) - right).clamp_(0, width - 1)
    return picked_columns(plane.index_select(0, rows), columns)


def overlap(size: Size, corner: tuple[int, int], room: Size) -> tuple[Window, Window]:
    """What is shared by a layer at `corner` and a canvas, as a window on each. It may be empty."""
    inside, window = [], []
    for side, start, limit in zip(size, corner, room, strict=True):
        first, last = (min(max(end, 0), limit) for end in (start, start + side))
        window.append(slice(first, last))
        inside.append(slice(first - start, last - start))
    return (inside[0], inside[1]), (window[0], window[1])


def lay(canvas: Tensor, colour: Tensor, cover: Tensor) -> None:
    """Lay a picture [H,W,3] or one colour [3] on a canvas, as far as `cover` [H,W] says."""
    if not cover.numel():
        return
    colour = colour.to(canvas.device).expand(*cover.shape, 3)
    for rows in strips(canvas):
        share = cover[rows, :, None]
        if canvas.shape[2] == 4:
            alpha = canvas[rows, :, 3:]
            alpha.lerp_(alpha.new_ones(()), share)
            # Clear pixels take the colour too, so that resizing the result brings no dark fringe.
            share = torch.where(alpha > 0, share / alpha, 1).clamp_(max=1)
        canvas[rows, :, :3].lerp_(colour[rows], share)
