"""From cut-outs to finished pictures: the one route for the nodes, the command and programs."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..ops.inputs import batch_size, frame
from ..ops.progress import Progress, quiet
from ..ops.resample import size_of
from .backdrops import blurred_without_subject, fitted, has_gaps
from .colours import parse_colour
from .edge import with_edge
from .extent import Extent, extent_of
from .layers import lay
from .layout import Axis, plan_layout
from .options import Finish, Scene
from .staging import stage


class Composition(NamedTuple):
    composite: Tensor
    """[B,H,W,3], or [B,H,W,4] where the backdrop is nothing and no background covers it."""
    cutout: Tensor
    """[B,H,W,4], straight alpha, with its edge adjusted but not moved or scaled."""
    foreground: Tensor
    """[B,H,W,3], a view of the cut-out."""

    def to(self, device: torch.device) -> "Composition":
        cutout = self.cutout.to(device)
        composite = cutout if self.composite is self.cutout else self.composite.to(device)
        return Composition(composite, cutout, cutout[..., :3])


@torch.no_grad()
def finished(
    cutouts: Tensor,
    images: Tensor,
    finish: Finish,
    scene: Scene,
    backgrounds: Tensor | None = None,
    *,
    extent: Extent | None = None,
    progress: Progress = quiet,
) -> Composition:
    """Finish the RGBA `cutouts` that `cut_out` made of `images`. The batches are checked already.

    All frames share one crop and one size of shadow and outline. To keep that across the parts of
    a clip, pass the `extent_of` all its mattes.
    """
    cutouts, size = with_edge(cutouts, finish.edge), size_of(cutouts[0])
    has_effects = bool(finish.outline or finish.shadow or scene.light_wrap)
    if extent is None and (finish.framing or has_effects):
        extent = extent_of(cutouts[..., 3])
    background_size = None if backgrounds is None else size_of(backgrounds[0])
    rows, columns = axes = plan_layout(size, extent, finish, scene, background_size)
    is_open = backgrounds is None or has_gaps(backgrounds, scene.fit)
    channels = 4 if scene.backdrop == "nothing" and is_open else 3
    is_moved = finish.framing or (scene.scale, scene.offset_x, scene.offset_y) != (1, 0, 0)
    if channels == 4 and backgrounds is None and not (is_moved or has_effects):
        return Composition(cutouts, cutouts, cutouts[..., :3])  # a copy of a long clip is gigabytes
    count = batch_size(image=cutouts, background=backgrounds)
    composites = cutouts.new_empty((count, rows.canvas, columns.canvas, channels))
    for index, canvas in enumerate(composites):
        cutout = frame(cutouts, index)
        if is_open:
            _fill(canvas, scene, frame(images, index), cutout[..., 3], axes)
        if backgrounds is not None:
            _hang(canvas, frame(backgrounds, index).to(canvas.device), scene.fit)
        stage(canvas, cutout, axes, extent if has_effects else None, finish, scene)
        progress((index + 1) / count)
    return Composition(composites, cutouts, cutouts[..., :3])


def _fill(
    canvas: Tensor, scene: Scene, image: Tensor, alpha: Tensor, axes: tuple[Axis, Axis]
) -> None:
    if scene.backdrop == "blurred original":
        view = axes[0].view, axes[1].view
        canvas.copy_(blurred_without_subject(image, alpha, scene.blur, view, size_of(canvas)))
    elif scene.backdrop == "colour":
        # A whole row of it copies several times faster than one pixel does.
        canvas.copy_(parse_colour(scene.colour).to(canvas.device).repeat(canvas.shape[1], 1))
    else:
        canvas.zero_()


def _hang(canvas: Tensor, background: Tensor, fit: str) -> None:
    picture = fitted(background, size_of(canvas), fit)
    top, left = ((canvas.shape[axis] - picture.shape[axis]) // 2 for axis in (0, 1))
    canvas = canvas[top : top + picture.shape[0], left : left + picture.shape[1]]
    if picture.shape[2] == 4 and has_gaps(background[None], fit):
        lay(canvas, picture[..., :3], picture[..., 3])
    else:
        canvas[..., :3], canvas[..., 3:] = picture[..., :3], 1
