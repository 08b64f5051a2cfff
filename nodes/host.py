"""ComfyUI's services as the nodes use them: devices, memory, progress and interruption."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from comfy import model_management
from comfy.model_patcher import ModelPatcher
from comfy.utils import ProgressBar
from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting.alpha.tiled import CPU_CELLS, bytes_per_pixel
from ..comfyui_fgi_matting.alpha.tiling import CELL
from ..comfyui_fgi_matting.errors import InputError
from ..comfyui_fgi_matting.ops.inputs import as_unread_images
from ..comfyui_fgi_matting.ops.progress import Progress
from .placement import spare_bytes

CATEGORY = "FGI Matting"
GUIDANCE_TOOLTIP = "White is subject, black is background, and grey is for FGI Matte to work out."
PLANE_BYTES = 32
"""For each pixel of a frame: the picture, its mask, its matte and their working copies."""
Model = io.Custom("FGI_MODEL")


def aliases(*own: str) -> list[str]:
    """What people type to find a node: its own words, and those for the whole pack."""
    pack = ["FGI", "matting", "cutout", "cut out", "transparent", "rembg", "remove background"]
    return [*own, *pack]


@contextmanager
def inputs_named(**names: str) -> Iterator[None]:
    """Have errors speak of the node's inputs, and not of the library's arguments or the command's flags."""
    try:
        yield
    except InputError as error:
        message = re.sub(r" \(--[^)]* on the command line\)", "", str(error))
        for argument, name in names.items():
            message = message.replace(f"`{argument}`", f"`{name}`")
        raise InputError(message) from error


def make_ready(
    model: ModelPatcher, image: Tensor, *others: ModelPatcher, extra_bytes: int = 0
) -> None:
    """Load our model and any others, with room for a frame and for a tile of a good size."""
    planes = PLANE_BYTES * as_unread_images(image).shape[1:3].numel()
    room = planes + bytes_per_pixel(model.model) * CPU_CELLS * CELL**2 + extra_bytes
    model_management.load_models_gpu([model, *others], memory_required=room, force_full_load=True)
    model.model.allowed_bytes = spare_bytes() - planes


def progress_bar() -> Progress:
    """A callback that moves the node's bar, and stops the job when the user cancels it."""
    steps = 1000
    bar = ProgressBar(steps)

    def report(share: float) -> None:
        model_management.throw_exception_if_processing_interrupted()
        bar.update_absolute(round(share * steps))

    return report


def handed_on(result: Tensor) -> Tensor:
    return result.to(model_management.intermediate_device())
