"""The two nodes that carry the editor. They differ in their first tool and in what can be wired in."""

from typing import Any

from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting.guidance.boxes import drawn_boxes
from ..comfyui_fgi_matting.guidance.drawing import draw_guidance, marks_on
from ..comfyui_fgi_matting.guidance.marks import coordinates, parse_coordinates
from ..comfyui_fgi_matting.ops.inputs import as_unread_images
from ..comfyui_fgi_matting.ops.resample import size_of
from .held import hold
from .host import CATEGORY, GUIDANCE_TOOLTIP, aliases, progress_bar


def _editor_inputs(first_tool: str) -> list[io.Input]:
    return [
        io.Image.Input("image", tooltip="The picture to mark. The marks apply to every frame."),
        io.String.Input(
            "marks",
            default="",
            tooltip="Click or paint on the picture.",
            extra_dict={"widgetType": "FGI_MARKS", "firstTool": first_tool},
        ),
        io.Mask.Input(
            "guidance", optional=True, tooltip="Earlier guidance. Marks here win over it."
        ),
    ]


def _boxes_output() -> io.Output:
    return io.BoundingBox.Output("bboxes", tooltip="The boxes that you drew, for Find Subject.")


class ClickGuidance(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        def points(name: str, place: str) -> io.String.Input:
            tooltip = f'More clicks {place}, like [{{"x": 10, "y": 20}}], as from a points editor.'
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
        picture = as_unread_images(image)[0]
        size = size_of(picture)
        clicks = [
            *parse_coordinates(positive_coords or "", "subject", size, "`positive_coords`"),
            *parse_coordinates(negative_coords or "", "background", size, "`negative_coords`"),
            *marks_on(picture, marks),
        ]
        drawn = draw_guidance(image, clicks, guidance, progress=progress_bar())
        return io.NodeOutput(
            drawn,
            coordinates(clicks, "subject"),
            coordinates(clicks, "background"),
            drawn_boxes(clicks) or None,  # an empty list would say that there is no subject
            ui=hold(
                cls.hidden.unique_id,
                drawn,
                image,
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
        own = marks_on(as_unread_images(image)[0], marks)
        drawn = draw_guidance(image, own, **masks, progress=progress_bar())
        held = hold(cls.hidden.unique_id, drawn, image, **masks)
        return io.NodeOutput(drawn, drawn_boxes(own) or None, ui=held)
