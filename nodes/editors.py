"""The two nodes that carry the editor. They differ in their first tool and in what can be wired in."""

import logging
from typing import Any

from comfy_api.latest import io
from server import PromptServer
from torch import Tensor

from ..comfyui_fgi_matting.guidance.batches import check_reuse, draw_on_each, marks_for
from ..comfyui_fgi_matting.guidance.boxes import DrawnBoxes, drawn_boxes
from ..comfyui_fgi_matting.guidance.drawing import marks_in
from ..comfyui_fgi_matting.guidance.marks import Mark, coordinates, parse_coordinates
from ..comfyui_fgi_matting.ops.inputs import as_unread_images
from ..comfyui_fgi_matting.ops.resample import size_of
from .held import LIVE_PREFIX, hold, kept_with
from .host import CATEGORY, GUIDANCE_TOOLTIP, aliases, progress_bar


def marks_input(first_tool: str) -> io.Input:
    return io.String.Input(
        "marks",
        default="",
        tooltip="Click or paint on the picture.",
        extra_dict={"widgetType": "FGI_MARKS", "firstTool": first_tool},
    )


def wired_clicks(images: Tensor, positive: str | None, negative: str | None) -> list[Mark]:
    """They belong to the first frame, which is the one that a points editor shows."""
    size = size_of(images[0])
    return [
        *parse_coordinates(positive or "", "subject", size, "`positive_coords`"),
        *parse_coordinates(negative or "", "background", size, "`negative_coords`"),
    ]


def _editor_inputs(first_tool: str) -> list[io.Input]:
    return [
        io.Image.Input("image", tooltip="The picture to mark, or a batch to mark one by one."),
        marks_input(first_tool),
        io.Mask.Input(
            "guidance", optional=True, tooltip="Earlier guidance. Marks here win over it."
        ),
    ]


def _drawn(
    node_id: str, images: Tensor, marks: list[Mark], **masks: Tensor | None
) -> tuple[Tensor, Any, list[Mark]]:
    """The guidance, the boxes, and the marks that are on the first frame."""
    check_reuse(images, masks.get("guidance"))
    each = list(map(marks_for(images, marks), range(len(images))))
    if marks and (unmarked := each.count([])):
        text = (
            f"{unmarked} of {len(each)} frames differ from the marked ones, and get no marks. "
            "To follow marks through a clip, use FGI Video Matte."
        )
        logging.warning("FGI Matting: %s", text)
        PromptServer.instance.send_progress_text(text, node_id, PromptServer.instance.client_id)
    boxes = DrawnBoxes(map(drawn_boxes, each))
    shared = all(own == boxes[0] for own in boxes)
    drawn = draw_on_each(images, each, progress_bar(), **masks)
    # An empty list would say that there is no subject.
    return drawn, (boxes[0] or None) if shared else boxes, each[0]


def _held(node_id: str, result: Tensor, image: Tensor, **others: Any) -> dict[str, Any] | None:
    return None if node_id.startswith(LIVE_PREFIX) else kept_with(result, hold(image, **others))


def _boxes_output() -> io.Output:
    return io.BoundingBox.Output("bboxes", tooltip="The boxes that you drew, for Find Subject.")


class ClickGuidance(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        def points(name: str, place: str) -> io.String.Input:
            tooltip = f"More clicks {place}, from a points editor or another Click Guidance."
            return io.String.Input(name, optional=True, force_input=True, tooltip=tooltip)

        return io.Schema(
            node_id="ClickGuidance",
            display_name="Click Guidance",
            category=CATEGORY,
            description="Click the subject, right-click the background, and watch the matte appear.",
            search_aliases=aliases("points editor", "select subject", "click"),
            inputs=[
                *_editor_inputs("subjectClick"),
                points("positive_coords", "on the subject"),
                points("negative_coords", "on the background"),
            ],
            outputs=[
                io.Mask.Output("guidance", tooltip=GUIDANCE_TOOLTIP),
                io.String.Output("positive_coords", tooltip="All subject clicks, for SAM nodes."),
                io.String.Output(
                    "negative_coords", tooltip="All background clicks, for SAM nodes."
                ),
                _boxes_output(),
            ],
            hidden=[io.Hidden.unique_id],
            has_intermediate_output=True,
        )

    @classmethod
    def execute(
        cls,
        image: Tensor,
        marks: str,
        guidance: Tensor | None = None,
        positive_coords: str | None = None,
        negative_coords: str | None = None,
    ) -> io.NodeOutput:
        images, node_id = as_unread_images(image), cls.hidden.unique_id
        made = [*wired_clicks(images, positive_coords, negative_coords), *marks_in(images, marks)]
        drawn, boxes, first = _drawn(node_id, images, made, guidance=guidance)
        return io.NodeOutput(
            drawn,
            coordinates(first, "subject"),
            coordinates(first, "background"),
            boxes,
            ui=_held(
                node_id,
                drawn,
                images,
                guidance=guidance,
                positive_coords=positive_coords,
                negative_coords=negative_coords,
            ),
        )


class ScribbleGuidance(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="ScribbleGuidance",
            display_name="Scribble Guidance",
            category=CATEGORY,
            description="Paint subject, background or unknown, from nothing or over other guidance.",
            search_aliases=aliases("paint trimap", "correct mask", "select and mask"),
            inputs=[
                *_editor_inputs("subjectBrush"),
                io.Mask.Input("foreground_mask", optional=True, tooltip="White marks subject."),
                io.Mask.Input("background_mask", optional=True, tooltip="White marks background."),
            ],
            outputs=[io.Mask.Output("guidance", tooltip=GUIDANCE_TOOLTIP), _boxes_output()],
            hidden=[io.Hidden.unique_id],
            has_intermediate_output=True,
        )

    @classmethod
    def execute(cls, image: Tensor, marks: str, **masks: Any) -> io.NodeOutput:
        images, node_id = as_unread_images(image), cls.hidden.unique_id
        drawn, boxes, _ = _drawn(node_id, images, marks_in(images, marks), **masks)
        return io.NodeOutput(drawn, boxes, ui=_held(node_id, drawn, images, **masks))
