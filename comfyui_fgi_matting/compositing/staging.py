"""Laying one frame's subject on its canvas, with its shadow, outline and light wrap."""

import torch
from torch import Tensor

from ..ops.resample import size_of
from .colours import parse_colour
from .extent import Extent
from .layers import REACH, Window, lay, overlap, rescaled
from .layout import Axis
from .light_wrap import GLOW, wrap_light
from .options import Finish, Scene
from .outline import outline_of
from .shadows import shadow_of, shadow_reach


def stage(
    canvas: Tensor,
    cutout: Tensor,
    axes: tuple[Axis, Axis],
    extent: Extent | None,
    finish: Finish,
    scene: Scene,
) -> None:
    """Without an `extent`, there are no effects."""
    (top, bottom), (left, right) = (axis.placed(axis.kept) for axis in axes)
    size = bottom - top, right - left
    inside, spot = overlap(size, (top, left), size_of(canvas))
    subject = rescaled(cutout[slice(*axes[0].kept), slice(*axes[1].kept)], size)[inside]
    if extent is None or not canvas[near := _near(extent, axes, finish)].numel():
        lay(canvas[spot], subject[..., :3], subject[..., 3])
        return
    length, outline = max(extent.length * axes[0].scale, 1), finish.outline
    silhouette = canvas.new_zeros(size_of(canvas))
    silhouette[spot] = subject[..., 3]
    shape = silhouette = silhouette[near]
    if outline and outline.width:
        shape = outline_of(silhouette, outline.width, length)
    if finish.shadow:
        lay(canvas[near], torch.zeros(3), shadow_of(shape, finish.shadow, length))
    if outline and outline.width:
        lay(canvas[near], parse_colour(outline.colour), shape)
    lay(canvas[spot], subject[..., :3], subject[..., 3])
    if scene.light_wrap:
        wrap_light(canvas[near], silhouette, scene.light_wrap, length)


def _near(extent: Extent, axes: tuple[Axis, Axis], finish: Finish) -> Window:
    """The part of the canvas that the effects can reach."""
    percent = max(*shadow_reach(finish.shadow), REACH * GLOW) + 1
    percent += finish.outline.width if finish.outline else 0
    reach = int(percent / 100 * extent.length * axes[0].scale) + 2
    spans = (axis.placed(span) for axis, span in zip(axes, extent.spans, strict=True))
    rows, columns = (slice(max(first - reach, 0), max(last + reach, 0)) for first, last in spans)
    return rows, columns
