from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting.trimap import INNER_PERCENT, OUTER_PERCENT, UNITS, trimap_from_mask
from .host import CATEGORY, GUIDANCE_TOOLTIP, progress_bar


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
            search_aliases=["refine mask", "mask to trimap"],
            inputs=[
                io.Mask.Input("mask", tooltip="Hard or soft, with the subject in white."),
                width(
                    "inner", INNER_PERCENT, "Reach into the subject. Raise it if background stays."
                ),
                width("outer", OUTER_PERCENT, "Reach beyond the mask. Raise it for flyaway hair."),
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
            ],
            outputs=[io.Mask.Output("guidance", tooltip=GUIDANCE_TOOLTIP)],
        )

    @classmethod
    def execute(
        cls, mask: Tensor, inner: float, outer: float, unit: str, invert: bool
    ) -> io.NodeOutput:
        return io.NodeOutput(
            trimap_from_mask(mask, inner, outer, unit=unit, invert=invert, progress=progress_bar())
        )
