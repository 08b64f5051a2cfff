from comfy.model_patcher import ModelPatcher
from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting import matte
from .host import CATEGORY, GUIDANCE_TOOLTIP, Model, handed_on, make_ready, progress_bar


class FGIMatte(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="FGIMatte",
            display_name="FGI Matte",
            category=CATEGORY,
            description="Makes a soft, hair-accurate matte at the picture's full size.",
            search_aliases=["alpha matting", "remove background", "cut out", "refine edge"],
            inputs=[
                Model.Input("model", tooltip="From Load FGI Model."),
                io.Image.Input("image", tooltip="A picture or a batch of frames, of any size."),
                io.Mask.Input(
                    "guidance",
                    optional=True,
                    tooltip=f"{GUIDANCE_TOOLTIP} Without it, the main subject is chosen.",
                ),
            ],
            outputs=[io.Mask.Output("alpha", tooltip="White is subject.")],
        )

    @classmethod
    def execute(
        cls, model: ModelPatcher, image: Tensor, guidance: Tensor | None = None
    ) -> io.NodeOutput:
        make_ready(model)
        return io.NodeOutput(
            handed_on(matte(model.model, image, guidance, progress=progress_bar()))
        )
