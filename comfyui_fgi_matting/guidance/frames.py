"""Working through a user's pictures and their guidance, one frame at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..ops.devices import device_of
from ..ops.inputs import as_images, as_masks, batch_size, frame
from ..ops.progress import Progress, part_of
from ..ops.resample import size_of
from ..ops.transfers import resident
from .from_mask import read_mask
from .trimap import Trimap


@dataclass(frozen=True)
class Frame:
    picture: Tensor
    """[H,W,C], as the user gave it, but on the network's device unless it is very large."""
    given: Trimap
    """The guidance at its own size, on the network's device."""
    trimap: Trimap
    """The same at the picture's size."""
    mask: Tensor | None
    """[H,W] on the network's device, if one was given."""
    result: Tensor
    """[H,W], to be filled."""
    progress: Progress


def open_frames(
    network: nn.Module,
    image: Tensor,
    guidance: Tensor | None,
    progress: Progress,
    mask: Tensor | None = None,
    **other_batches: Tensor | None,
) -> tuple[Tensor, Iterator[Frame]]:
    """Check the inputs. Returns the results [B,H,W], and the frames through which to fill them."""
    images = as_images(image)
    guides = None if guidance is None else as_masks(guidance, "guidance", like=images)
    masks = None if mask is None else as_masks(mask, "mask", like=images)
    count = batch_size(image=images, guidance=guides, mask=masks, **other_batches)
    size, device = size_of(images[0]), device_of(network)
    is_layered = masks is not None and len(masks) > batch_size(image=images, guidance=guides)
    results = torch.empty((count, *size), dtype=torch.float32, device=images.device)

    def frames() -> Iterator[Frame]:
        for index, result in enumerate(results):
            guide = None if guides is None else frame(guides, index)
            given = Trimap.read(guide, size if guide is None else size_of(guide), device)
            trimap = given.scaled(size)
            plane = None if masks is None else read_mask(frame(masks, index), size, device)
            if plane is not None and is_layered:
                trimap = trimap.on_layer(plane)
            report = part_of(progress, index, count)
            picture = resident(frame(images, index), device)
            yield Frame(picture, given, trimap, plane, result, report)
            report(1)

    return results, frames()
