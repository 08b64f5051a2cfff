"""The live matte of FGI Video Matte: the last run's frame while that is true, and else an estimate."""

from collections.abc import Callable

import torch
from comfy.model_patcher import ModelPatcher
from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting import Key, find_shots, matte
from ..comfyui_fgi_matting.alpha.material import Material
from ..comfyui_fgi_matting.ops.inputs import as_unread_images
from ..comfyui_fgi_matting.ops.resample import resized, size_of
from ..comfyui_fgi_matting.video.estimate import Estimator
from .clips import Wishes, known_of
from .live import frame_input, hidden_schema, side_input
from .loader import built_in
from .previews import reduced
from .video import clip_inputs, tracker_for

MOST_FOLLOWED = 16


class FGILiveClipFrame(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [*clip_inputs(), frame_input(), side_input(), io.String.Input("last_run")]
        outputs = [io.Image.Output(), io.Mask.Output(), io.String.Output()]
        about = "one frame of FGI Video Matte's result, and where it comes from."
        return hidden_schema(
            "FGILiveClipFrame", about, inputs, outputs, hidden=[io.Hidden.extra_pnginfo]
        )

    @classmethod
    def execute(
        cls,
        image: Tensor,
        marks: str,
        index: int,
        side: int,
        last_run: str,
        mask: Tensor | None = None,
        mask_frame: int = 0,
        model: ModelPatcher | None = None,
        material: Material = "auto",
    ) -> io.NodeOutput:
        """`last_run` changes with each run, so that no cached estimate hides its result."""
        images, model = as_unread_images(image), model or built_in()
        wishes, known = Wishes.read(images, marks, mask, mask_frame), known_of(images)
        picture = reduced(images[index], side)
        if known.last_run:
            earlier, settings, alphas = known.last_run
            if (earlier.whole, settings) == (wishes.whole, (id(model), material)):
                return io.NodeOutput(picture, resized(alphas[index], size_of(picture[0])), "run")
        tracker = tracker_for(images, wishes, model, cls.hidden.extra_pnginfo)
        if wishes.masks is not None:
            rough = wishes.masks[index]
        else:
            known.shots = known.shots or find_shots(images)
            [shot] = [shot for shot in known.shots if index in shot]
            keys = {n: key for n, key in wishes.keys.items() if n in shot}
            if wishes.keys and not keys:
                return io.NodeOutput(picture, torch.zeros(picture.shape[:3]), "unmarked shot")
            assert tracker is not None
            rough = Estimator(model.model, tracker, images, keys, _lender(images, wishes)).mask(
                index
            )
        guidance = wishes.keys.get(index, Key()).guidance
        alpha = matte(model.model, picture, guidance, mask=rough, coarse=True, material=material)
        return io.NodeOutput(picture, alpha, "estimate")


def _lender(images: Tensor, wishes: Wishes) -> Callable[..., Tensor]:
    """What reached a frame in the last run, or in an estimate, stands while the way there does."""
    known = known_of(images)

    def followed(index: int, way: tuple[int, ...], follow: Callable[[], Tensor]) -> Tensor:
        if known.last_run:
            earlier, _, alphas = known.last_run
            passed = [
                n for n in earlier.keys if n in range(way[0], index, 1 if way[0] < index else -1)
            ]
            # Marks that have been taken off this frame would live on in its matte.
            had = {mark for mark in earlier.marks if mark.frame == index}
            is_same_way = sorted(passed) == sorted(way) and earlier.on(way) == wishes.on(way)
            if is_same_way and had <= set(wishes.marks):
                return alphas[index].cpu()
        if (key := (index, wishes.on(way))) not in known.followed:
            known.followed[key] = follow()
            if len(known.followed) > MOST_FOLLOWED:
                known.followed.popitem(last=False)
        return known.followed[key]

    return followed
