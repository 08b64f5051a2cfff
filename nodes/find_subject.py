from functools import partial
from typing import Any

import torch
from comfy.model_patcher import ModelPatcher
from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting.guidance.batches import check_reuse
from ..comfyui_fgi_matting.guidance.boxes import DrawnBoxes
from ..comfyui_fgi_matting.guidance.drawing import with_reopened
from ..comfyui_fgi_matting.ops.inputs import as_masks, batch_size, frame
from ..comfyui_fgi_matting.ops.progress import part_of
from ..comfyui_fgi_matting.selection.backbones import SAM
from ..comfyui_fgi_matting.selection.finder import WORKING_BYTES
from ..comfyui_fgi_matting.selection.subject import guidance_around, subject_mask
from .finder import ready_finder
from .host import (
    CATEGORY,
    GUIDANCE_TOOLTIP,
    Model,
    aliases,
    handed_on,
    inputs_named,
    make_ready,
    progress_bar,
)
from .loader import built_in

WITHOUT_SAM = "none (no download)"


class FindSubject(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="FindSubject",
            display_name="Find Subject",
            category=CATEGORY,
            description="Finds the subject, from clicks, scribbles, boxes or nothing.",
            search_aliases=aliases("segment anything", "sam2"),
            inputs=[
                io.Image.Input("image", tooltip="The picture to find the subject in."),
                io.Mask.Input(
                    "guidance", optional=True, tooltip="Clicks or scribbles. Always kept."
                ),
                io.BoundingBox.Input(
                    "bboxes",
                    optional=True,
                    socketless=False,
                    force_input=True,
                    tooltip="Boxes round the subject.",
                ),
                Model.Input(
                    "model",
                    optional=True,
                    tooltip="Decides when `sam_model` is none. Default: built in.",
                ),
                io.Combo.Input(
                    "sam_model",
                    options=[SAM.name, WITHOUT_SAM],
                    tooltip="With DINOv2, read from models/sam2 or else downloaded on first use.",
                ),
                io.Boolean.Input(
                    "layers",
                    default=False,
                    optional=True,
                    tooltip="Gives a batch with a mask for each object, largest first.",
                ),
            ],
            outputs=[
                io.Mask.Output("guidance", tooltip=f"A trimap. {GUIDANCE_TOOLTIP}"),
                io.Mask.Output(
                    "mask", tooltip="For FGI Matte's `mask`, which gives the better edge."
                ),
            ],
            hidden=[io.Hidden.extra_pnginfo],
        )

    @classmethod
    def execute(
        cls,
        image: Tensor,
        sam_model: str,
        guidance: Tensor | None = None,
        bboxes: Any = None,
        model: ModelPatcher | None = None,
        layers: bool = False,
    ) -> io.NodeOutput:
        check_reuse(image, guidance)
        model = model or built_in()
        if sam_model == WITHOUT_SAM:
            finder = None
            make_ready(model, image)
        else:
            patcher = ready_finder(cls.hidden.extra_pnginfo)
            finder = patcher.model
            make_ready(model, image, patcher, extra_bytes=WORKING_BYTES)
        find, bar = partial(subject_mask, model.model, finder=finder), progress_bar()
        with inputs_named(boxes="bboxes"):
            if isinstance(bboxes, DrawnBoxes) and not layers:
                guides = None if guidance is None else as_masks(guidance, "guidance")
                count = batch_size(image=image, guidance=guides, boxes=torch.arange(len(bboxes)))
                masks = image.new_empty((count, *image.shape[1:3]), dtype=torch.float32)
                for n, boxes in enumerate(bboxes):
                    guide = None if guides is None else frame(guides, n)
                    report = part_of(bar, n, count)
                    [masks[n]] = find(frame(image, n), guide, boxes=boxes or None, progress=report)
            else:
                masks = find(image, guidance, boxes=bboxes, layers=layers, progress=bar)
        trimaps = with_reopened(guidance_around(masks, guidance), guidance)
        return io.NodeOutput(handed_on(trimaps), handed_on(masks))
