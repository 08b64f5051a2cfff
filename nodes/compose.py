from typing import Any

from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting import compose
from ..comfyui_fgi_matting.compositing.options import Scene
from .controls import FinishLink, controls
from .host import CATEGORY, progress_bar
from .placement import compute_device


class ComposeForeground(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="ComposeForeground",
            display_name="Compose Foreground",
            category=CATEGORY,
            description="Takes the old background's colour out of the edge, and adds a new one.",
            search_aliases=[
                *("FGI", "matting", "cutout", "transparent", "rembg", "replace background"),
                *("light wrap", "decontaminate colors", "defringe", "despill"),
            ],
            inputs=[
                io.Image.Input("image", tooltip="The picture that the matte was made from."),
                io.Mask.Input("alpha", tooltip="The matte, with the subject in white."),
                io.Image.Input("background", optional=True, tooltip="It covers the backdrop."),
                io.Mask.Input(
                    "background_transparency",
                    optional=True,
                    tooltip="The MASK of the background's Load Image. White is clear.",
                ),
                FinishLink.Input(
                    "finish",
                    optional=True,
                    tooltip="From Adjust Edge, Frame Subject, Add Outline or Add Shadow.",
                ),
                *controls(Scene, optional=("light_wrap",)),
            ],
            outputs=[
                io.Image.Output("composite", tooltip="The finished picture."),
                io.Image.Output(
                    "cutout", tooltip="RGBA, for Save Image to write with transparency."
                ),
                io.Image.Output("foreground", tooltip="The subject's own colours, without alpha."),
                io.Mask.Output("alpha", tooltip="The cut-out's matte, with its edge adjusted."),
            ],
        )

    @classmethod
    def execute(cls, image: Tensor, alpha: Tensor, **options: Any) -> io.NodeOutput:
        result = compose(image, alpha, **options, device=compute_device(), progress=progress_bar())
        return io.NodeOutput(*result, result.cutout[..., 3].contiguous())
