"""The server's side of the editor's live matte: hidden nodes that it puts in its own prompts."""

from comfy_api.latest import io
from torch import Tensor

from .host import CATEGORY
from .previews import previews, reduced


def _side() -> io.Int.Input:
    return io.Int.Input("side", min=1, max=4096)


class FGILiveReduce(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="FGILiveReduce",
            category=f"{CATEGORY}/internal",
            description="Used by the editor: the picture at the size that the screen shows.",
            inputs=[io.Image.Input("image"), _side()],
            outputs=[io.Image.Output()],
            is_dev_only=True,
        )

    @classmethod
    def execute(cls, image: Tensor, side: int) -> io.NodeOutput:
        return io.NodeOutput(reduced(image, side))


class FGILivePreview(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="FGILivePreview",
            category=f"{CATEGORY}/internal",
            description="Used by the editor: sends it pictures, and writes no file.",
            inputs=[
                io.Image.Input("image"),
                _side(),
                io.Mask.Input("guidance", optional=True),
                io.Mask.Input("alpha", optional=True),
                io.Mask.Input("rough", optional=True),
            ],
            is_output_node=True,
            is_dev_only=True,
        )

    @classmethod
    def execute(cls, image: Tensor, side: int, **masks: Tensor) -> io.NodeOutput:
        return io.NodeOutput(ui={"fgi_preview": [previews(image, side, **masks)]})
