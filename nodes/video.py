import logging
from typing import Any

from comfy.model_patcher import ModelPatcher
from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting import Tracker, matte_clip
from ..comfyui_fgi_matting.alpha.material import Material
from ..comfyui_fgi_matting.ops.inputs import as_unread_images
from ..comfyui_fgi_matting.pipeline import empty_frames
from ..comfyui_fgi_matting.selection.finder import WORKING_BYTES
from .clips import Wishes, known_of
from .editors import marks_input
from .finder import ready_tracker
from .held import announce, hold, kept_with
from .host import CATEGORY, aliases, handed_on, inputs_named, make_ready, progress_bar
from .loader import built_in
from .matte import matting_inputs


def tracker_for(
    images: Tensor, wishes: Wishes, model: ModelPatcher, extra_pnginfo: dict[str, Any] | None
) -> Tracker | None:
    """Load what the wishes need. Masks for every frame need no download."""
    if wishes.masks is not None:
        make_ready(model, images)
        return None
    patcher = ready_tracker(extra_pnginfo)
    make_ready(model, images, patcher, extra_bytes=WORKING_BYTES)
    tracker: Tracker = patcher.model
    return tracker


def clip_inputs() -> list[io.Input]:
    return [
        io.Image.Input("image", tooltip="The clip's frames, as from Get Video Components."),
        marks_input("subjectClick"),
        io.Mask.Input(
            "mask",
            optional=True,
            tooltip="One frame's mask, to follow. Or a rough mask for every frame, to refine.",
        ),
        io.Int.Input(
            "mask_frame",
            default=0,
            min=0,
            max=2**20,
            optional=True,
            tooltip="The frame that a single mask belongs to. The first is 0.",
        ),
        *matting_inputs(),
    ]


class FGIVideoMatte(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="FGIVideoMatte",
            display_name="FGI Video Matte",
            category=CATEGORY,
            description="Mark any frame, or none, and get a steady matte for the whole clip.",
            search_aliases=aliases("video matting", "rotoscope", "track subject", "matanyone"),
            inputs=clip_inputs(),
            outputs=[io.Mask.Output("alpha", tooltip="A matte for each frame. White is subject.")],
            hidden=[io.Hidden.unique_id, io.Hidden.extra_pnginfo],
            has_intermediate_output=True,
        )

    @classmethod
    def execute(
        cls,
        image: Tensor,
        marks: str,
        mask: Tensor | None = None,
        mask_frame: int = 0,
        model: ModelPatcher | None = None,
        material: Material = "auto",
    ) -> io.NodeOutput:
        images, model = as_unread_images(image), model or built_in()
        held = hold(images, mask=mask, mask_frame=mask_frame, material=material)
        announce(held)  # so that a run can be cancelled once the frames are in the editor
        wishes = Wishes.read(images, marks, mask, mask_frame)
        tracker = tracker_for(images, wishes, model, cls.hidden.extra_pnginfo)
        with inputs_named(masks="mask"):
            alpha = matte_clip(
                model.model,
                images,
                wishes.keys,
                masks=wishes.masks,
                tracker=tracker,
                material=material,
                progress=progress_bar(),
            )
        if empty := empty_frames(alpha):
            logging.warning("FGI Video Matte: %d frames show no subject.", len(empty))
        alpha = handed_on(alpha)
        # Detached, or it would keep what is held alive, and so the clip, and so itself.
        known_of(images).last_run = wishes, (id(model), material), alpha.detach()
        return io.NodeOutput(alpha, ui=kept_with(alpha, held))
