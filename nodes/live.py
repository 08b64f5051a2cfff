"""The server's side of the editor's live matte: hidden nodes that it puts in its own prompts."""

from typing import Any

from comfy_api.latest import io
from torch import Tensor

from .host import CATEGORY
from .previews import previews, reduced


def hidden_schema(
    node_id: str, about: str, inputs: list[io.Input], outputs: list[io.Output], **options: Any
) -> io.Schema:
    return io.Schema(
        node_id=node_id,
        category=f"{CATEGORY}/internal",
        description=f"Used by the editor: {about}",
        inputs=inputs,
        outputs=outputs,
        is_dev_only=True,
        **options,
    )


def side_input() -> io.Int.Input:
    return io.Int.Input("side", min=1, max=4096)


def frame_input() -> io.Int.Input:
    return io.Int.Input("index", min=0, max=2**20, optional=True)


class FGILiveReduce(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        about = "the picture at the size that the screen shows."
        inputs = [io.Image.Input("image"), side_input()]
        return hidden_schema("FGILiveReduce", about, inputs, [io.Image.Output()])

    @classmethod
    def execute(cls, image: Tensor, side: int) -> io.NodeOutput:
        return io.NodeOutput(reduced(image, side))


class FGILivePreview(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [io.Image.Input("image"), side_input(), frame_input()]
        inputs += [io.Mask.Input(name, optional=True) for name in ("guidance", "alpha", "rough")]
        inputs += [io.String.Input("origin", optional=True)]
        about = "sends it pictures, and writes no file."
        return hidden_schema("FGILivePreview", about, inputs, [], is_output_node=True)

    @classmethod
    def execute(cls, image: Tensor, side: int, origin: str = "", **others: Any) -> io.NodeOutput:
        parts = previews(image, side, **others) | {"origin": origin}
        return io.NodeOutput(ui={"fgi_preview": [parts]})
