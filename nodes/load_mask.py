"""The user's mask, wherever it is: painted on the photo, in a file, or the photo's transparency."""

from pathlib import Path
from typing import Any

import folder_paths
import numpy as np
import torch
from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting.errors import InputError
from ..comfyui_fgi_matting.io.label_looks import Bytes, Look, greys
from ..comfyui_fgi_matting.io.labels import Kind, read_label
from ..comfyui_fgi_matting.io.pictures import read_picture
from ..comfyui_fgi_matting.ops.inputs import as_masks, as_unread_images
from .host import CATEGORY, aliases
from .mask_editor import Layers, is_painted, layers_of

SAMPLE_PHOTO, SAMPLE_MASK = "fgi_astronaut.jpg", "fgi_astronaut_mask.png"


class FGILoadMask(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        folder = Path(folder_paths.get_input_directory())
        names = sorted(path.name for path in folder.iterdir() if path.is_file())
        return io.Schema(
            node_id="FGILoadMask",
            display_name="Load Mask or Trimap",
            category=CATEGORY,
            description="Loads a mask as it was meant, from its greys, colours or transparency.",
            search_aliases=aliases("load trimap", "load scribbles", "painted mask"),
            inputs=[
                io.Combo.Input(
                    "image",
                    options=folder_paths.filter_files_content_types(names, ["image"]),
                    upload=io.UploadType.image,
                    tooltip="The mask's file.",
                ),
                io.Combo.Input(
                    "kind",
                    options=["mask", "trimap", "scribbles"],
                    tooltip="Transparency is background in a mask, and unmarked among scribbles.",
                ),
                io.Boolean.Input(
                    "invert", default=False, tooltip="For masks with the subject in black."
                ),
                io.Image.Input("photo", optional=True, tooltip="Load Image's IMAGE."),
                io.Mask.Input(
                    "painted",
                    optional=True,
                    tooltip="Load Image's MASK. What you paint there takes the file's place.",
                ),
            ],
            outputs=[
                io.Mask.Output("mask", tooltip="White is subject."),
                io.Image.Output(
                    "photo", tooltip="With its own transparency, but not your painting."
                ),
            ],
            hidden=[io.Hidden.prompt, io.Hidden.unique_id],
        )

    @classmethod
    def validate_inputs(cls, image: str) -> bool | str:
        return folder_paths.exists_annotated_filepath(image) or f"There is no file {image}."

    @classmethod
    def fingerprint_inputs(cls, image: str, **_: Any) -> tuple[int, int]:
        status = _path(image).stat()
        return status.st_size, status.st_mtime_ns

    @classmethod
    def execute(
        cls,
        image: str,
        kind: Kind,
        invert: bool,
        photo: Tensor | None = None,
        painted: Tensor | None = None,
    ) -> io.NodeOutput:
        source = _file_behind(cls.hidden.prompt, cls.hidden.unique_id)
        paint, opacity = _paint_and_opacity(painted, source)
        if photo is not None and opacity is not None:
            photo = torch.cat([as_unread_images(photo, "photo")[..., :3], opacity[..., None]], 3)
        if paint is not None and paint.any():
            return io.NodeOutput(1 - paint if invert else paint, photo)
        # The template's mask is of the template's photo, and of no other.
        if image == SAMPLE_MASK and source not in (None, SAMPLE_PHOTO):
            if opacity is None:
                raise InputError(
                    "This photo has no mask yet. Paint its subject in the mask editor (right-click "
                    "Load Image), or choose its mask's file in Load Mask or Trimap."
                )
            return io.NodeOutput(opacity, photo)
        mask = torch.tensor(_read(image, kind))[None] / 255
        return io.NodeOutput(1 - mask if invert else mask, photo)


def _file_behind(prompt: dict[str, Any], node_id: str) -> str | None:
    """The name of the file that `painted` comes straight from."""
    link = prompt.get(node_id, {}).get("inputs", {}).get("painted")
    name = prompt[link[0]]["inputs"].get("image") if link else None
    return name if isinstance(name, str) else None


def _paint_and_opacity(
    painted: Tensor | None, source: str | None
) -> tuple[Tensor | None, Tensor | None]:
    """Load Image's MASK holds either, or both in one."""
    if painted is None or source is None:
        return painted, None
    if not is_painted(source):
        return None, 1 - as_masks(painted, "painted") if painted.any() else None
    if layers := _layers(source):
        return torch.from_numpy(layers.paint)[None], torch.from_numpy(layers.opacity)[None]
    return painted, None


def _path(name: str) -> Path:
    return Path(folder_paths.get_annotated_filepath(name))


def _layers(name: str) -> Layers | None:
    return layers_of(_path(name), Path(folder_paths.get_input_directory()))


def _read(name: str, kind: Kind) -> Bytes:
    path = _path(name)
    if not is_painted(name) or (samples := read_picture(path).samples).shape[2] < 4:
        return read_label(path, kind)
    colours, paint = samples[..., :3].astype(np.uint8), 255 - samples[..., 3].astype(np.uint8)
    is_flat = Look.of(colours, None, None).is_flat
    if layers := _layers(name):
        # A mask that is held in transparency is edited as it is. On a photo, the paint is the mask.
        paint = (255 * layers.paint).round().astype(np.uint8)
        return read_label(path, kind) if is_flat or not paint.any() else paint
    return np.maximum(paint, greys(colours)) if is_flat else paint
