"""Hidden nodes by which an editor sees one frame of a batch."""

import json
from typing import Any

import torch
from comfy import model_management
from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting import InputError
from ..comfyui_fgi_matting.guidance.batches import marks_for
from ..comfyui_fgi_matting.guidance.boxes import parse_boxes
from ..comfyui_fgi_matting.guidance.drawing import marks_in
from ..comfyui_fgi_matting.ops.inputs import as_unread_images, frame
from .editors import wired_clicks
from .live import frame_input, hidden_schema


class FGILiveFrames(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        about = "a video's frames, if they fit in memory with ease."
        return hidden_schema("FGILiveFrames", about, [io.Video.Input("video")], [io.Image.Output()])

    @classmethod
    def execute(cls, video: Any) -> io.NodeOutput:
        width, height = video.get_dimensions()
        # Not get_frame_count, which says 1 of a whole WebM.
        needed = video.get_duration() * video.get_frame_rate() * height * width * 12
        # Decoding holds them twice, and nobody has pressed Run.
        if needed > model_management.get_free_memory(torch.device("cpu")) / 3:
            raise InputError(
                f"This clip's frames take {needed / 1e9:.1f} GB. Shorten it with Trim Video, or "
                "press Run if that fits in memory twice."
            )
        return io.NodeOutput(video.get_components().images)


class FGILiveFrame(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [io.AnyType.Input("batch"), frame_input()]
        about = "one frame's picture, mask or boxes."
        return hidden_schema("FGILiveFrame", about, inputs, [io.AnyType.Output()])

    @classmethod
    def execute(cls, batch: Any, index: int) -> io.NodeOutput:
        if isinstance(batch, Tensor):
            return io.NodeOutput(frame(batch, index)[None] if batch.ndim > 2 else batch)
        boxes = parse_boxes(batch)
        return io.NodeOutput(boxes and boxes[index % len(boxes)])


class FGILiveMarks(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        texts = ("marks", "positive_coords", "negative_coords")
        inputs = [io.Image.Input("image"), frame_input()]
        inputs += [io.String.Input(name, optional=True) for name in texts]
        about = "the marks that count on one frame, as if it were the only one."
        return hidden_schema(
            "FGILiveMarks", about, inputs, [io.String.Output(name) for name in texts]
        )

    @classmethod
    def execute(
        cls,
        image: Tensor,
        index: int,
        marks: str,
        positive_coords: str = "",
        negative_coords: str = "",
    ) -> io.NodeOutput:
        images = as_unread_images(image)
        drawn, wired = (
            marks_in(images, marks),
            wired_clicks(images, positive_coords, negative_coords),
        )
        if not (own := marks_for(images, [*wired, *drawn])(index)):
            return io.NodeOutput("", "", "")
        source = own[0].frame
        if "version" in (stored := json.loads(marks) if drawn else {}):
            entries = [e | {"frame": 0} for e in stored["marks"] if e.get("frame", 0) == source]
            marks = json.dumps(stored | {"picture": "", "marks": entries})
        return io.NodeOutput(
            marks if drawn else "", *(("", "") if source else (positive_coords, negative_coords))
        )
