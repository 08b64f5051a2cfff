from typing import Any

from comfy.model_patcher import ModelPatcher
from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting.guidance.from_mask import (
    INNER_PERCENT,
    OUTER_PERCENT,
    UNITS,
    trimap_from_mask,
)
from ..comfyui_fgi_matting.pipeline import guidance_from_mask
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


class TrimapFromMask(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        def width(name: str, default: float, tooltip: str) -> io.Float.Input:
            return io.Float.Input(name, default=default, min=0, max=1000, step=0.1, tooltip=tooltip)

        return io.Schema(
            node_id="TrimapFromMask",
            display_name="Trimap From Mask",
            category=CATEGORY,
            description="Opens an unknown band along the edge of any rough mask.",
            search_aliases=aliases("refine mask", "mask to trimap"),
            inputs=[
                io.Mask.Input("mask", tooltip="Hard or soft, with the subject in white."),
                width(
                    "inner", INNER_PERCENT, "Reach into the subject. Raise it if background stays."
                ),
                width(
                    "outer", OUTER_PERCENT, "Reach beyond the mask. Raise it if parts are cut off."
                ),
                io.Combo.Input(
                    "unit",
                    options=list(UNITS),
                    tooltip="Percent is of the longer side, and so suits any size.",
                ),
                io.Boolean.Input(
                    "invert",
                    default=False,
                    tooltip="For masks with the subject in black, such as Load Image's of a cut-out.",
                ),
                io.Image.Input(
                    "image", optional=True, tooltip="Connect it, and the band follows flyaway hair."
                ),
                Model.Input(
                    "model", optional=True, tooltip="Looks for that hair. Default: built in."
                ),
            ],
            outputs=[io.Mask.Output("guidance", tooltip=GUIDANCE_TOOLTIP)],
        )

    @classmethod
    def execute(
        cls,
        mask: Tensor,
        image: Tensor | None = None,
        model: ModelPatcher | None = None,
        **band: Any,
    ) -> io.NodeOutput:
        if image is None:
            guidance = trimap_from_mask(mask, **band, progress=progress_bar())
        else:
            make_ready(model := model or built_in(), image)
            with inputs_named(guidance="mask"):
                guidance = guidance_from_mask(
                    model.model, image, mask, **band, progress=progress_bar()
                )
        return io.NodeOutput(handed_on(guidance))
