from typing import Any

from comfy.model_patcher import ModelPatcher
from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting.guidance.drawing import with_reopened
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
        model = model or built_in()
        if sam_model == WITHOUT_SAM:
            finder = None
            make_ready(model)
        else:
            # The editor's jobs forbid it, unless the user has clicked.
            may_download = (cls.hidden.extra_pnginfo or {}).get("fgi_may_download", True)
            patcher = ready_finder(may_download)
            finder = patcher.model
            make_ready(model, patcher, extra_bytes=WORKING_BYTES)
        with inputs_named(boxes="bboxes"):
            masks = subject_mask(
                model.model,
                image,
                guidance,
                boxes=bboxes,
                finder=finder,
                layers=layers,
                progress=progress_bar(),
            )
        trimaps = with_reopened(guidance_around(masks, guidance), guidance)
        return io.NodeOutput(handed_on(trimaps), handed_on(masks))
