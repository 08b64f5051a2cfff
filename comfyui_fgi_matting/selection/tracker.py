"""SAM 2.1's memory on the finder's encoder: what was the subject there, found again here."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ..errors import InputError
from ..network.finder.weights import SHIPPED_FINDER
from ..network.unet import IMAGENET_MEAN, IMAGENET_STD
from ..ops.devices import device_of
from ..ops.inputs import refuse_broken_output
from ..ops.resample import resized
from .backbones import SAM, SIDE, PublishedSam
from .finder import USUAL_FOLDER, Finder, load_finder

GRID = SIDE // 16
OLDEST_POINTER = 15
"""SAM was trained on pointers of up to this age, in frames."""


class Glance(NamedTuple):
    """The encoder's features of one picture, at strides 4, 8 and 16."""

    fine: Tensor
    middle: Tensor
    coarse: Tensor


class Memory(NamedTuple):
    """One picture and its subject."""

    places: Tensor
    """[GRID²,1,64]: what was where."""
    positions: Tensor
    pointer: Tensor
    """[4,1,64]: the subject as a whole."""


class Sighting(NamedTuple):
    logits: Tensor
    """[SIDE/4,SIDE/4], float32 on the CPU."""
    presence: float
    """A logit: below 0, the subject is hidden or gone."""
    quality: float
    """SAM's guess of the mask's IoU."""
    token: Tensor


class PublishedVideoSam(PublishedSam):
    def adapted(self, settings: dict[str, Any]) -> dict[str, Any]:
        settings.pop(
            "memory_attention_rope_theta", None
        )  # the default, and naming it is deprecated
        return super().adapted(settings) | {
            "model_type": "sam2_video",
            "image_size": SIDE,
            "memory_attention_rope_feat_sizes": [GRID, GRID],
        }


class Tracker(nn.Module):
    """A finder that can also follow a subject. It holds no state of any clip."""

    def __init__(self, finder: Finder, folders: list[Path]) -> None:
        """`folders` are those that the finder's files were looked for in."""
        super().__init__()
        try:
            from transformers import Sam2VideoModel  # takes seconds
        except ImportError as error:
            raise InputError(
                "Following a subject needs transformers 4.56 or later. Upgrade that package."
            ) from error
        self.finder = finder
        self.sam = PublishedVideoSam(SAM.name, SAM.revision).load(
            Sam2VideoModel, folders, finder.backbones.dtype
        )
        del self.sam.vision_encoder.backbone  # the finder has the same
        self.to(device_of(finder)).eval().requires_grad_(False)

    def glance(self, picture: Tensor) -> Glance:
        """Of RGB [H,W,3], squeezed to a square."""
        pixels = resized(picture, (SIDE, SIDE)) - torch.tensor(IMAGENET_MEAN)
        image = (pixels / torch.tensor(IMAGENET_STD)).movedim(-1, 0)[None]
        fine, middle, coarse = self.finder.backbones.sam(self._own(image))
        return Glance(fine, middle, coarse - self.sam.no_memory_embedding.view(1, -1, 1, 1))

    def remember(self, glance: Glance, mask: Tensor, sighting: Sighting | None = None) -> Memory:
        """`mask` is [h,w] from 0 to 1. Without the `sighting` that it came from, it is a user's."""
        mask = self._own(resized(mask, (SIDE, SIDE)))[None, None]
        if sighting is None:
            sighting = self._decode(glance, self.sam.mask_downsample(mask))
        config = self.sam.config
        logits = mask * config.sigmoid_scale_for_mem_enc + config.sigmoid_bias_for_mem_enc
        places, positions = map(_tokens, self.sam.memory_encoder(glance.coarse, logits))
        pointer = self.sam.object_pointer_proj(sighting.token)
        if mask.amax() == 0:
            places = places + self.sam.occlusion_spatial_embedding_parameter
            pointer = self.sam.no_object_pointer
        return Memory(places, positions.to(places.dtype), pointer.view(-1, 1, places.shape[2]))

    def seek(
        self, glance: Glance, marked: Sequence[Memory], recent: Sequence[Memory], shown: int
    ) -> Sighting:
        """`recent` is newest first. Only the first `shown` of them are looked at place by place."""
        when = self.sam.memory_temporal_positional_encoding
        seen = [(memory, when[-1]) for memory in marked]
        seen += zip(recent[:shown], when, strict=False)
        pointers = torch.cat([memory.pointer for memory in (*recent, *marked)])
        ages = torch.arange(1, len(recent) + len(marked) + 1).clamp(max=OLDEST_POINTER)
        dates = self.sam.temporal_positional_encoding_projection_layer(self._own(_waves(ages)))
        dates = dates.repeat_interleave(len(pointers) // len(ages), 0)[:, None]
        coarse = glance.coarse
        grid = self.sam.vision_encoder.neck.position_encoding(
            coarse.shape, coarse.device, coarse.dtype
        )
        informed = self.sam.memory_attention(
            _tokens(coarse),
            torch.cat([*(memory.places for memory, _ in seen), pointers]),
            _tokens(grid).to(coarse.dtype),
            torch.cat([*(memory.positions + date for memory, date in seen), dates]),
            len(pointers),
        )
        return self._decode(glance._replace(coarse=informed[0, 0].T.reshape(coarse.shape)))

    def _decode(self, glance: Glance, mask: Tensor | None = None) -> Sighting:
        no_point = self._own(torch.zeros(1, 1, 1, 2))
        sparse, dense = self.sam.prompt_encoder(
            input_points=no_point,
            input_labels=torch.full((1, 1, 1), -1, device=no_point.device),
            input_boxes=None,
            input_masks=mask,
        )
        masks, scores, tokens, presence = self.sam.mask_decoder(
            image_embeddings=glance.coarse,
            image_positional_embeddings=self.sam.get_image_wide_positional_embeddings(),
            sparse_prompt_embeddings=sparse,
            dense_prompt_embeddings=dense,
            multimask_output=mask is None,
            high_resolution_features=[glance.fine, glance.middle],
        )
        refuse_broken_output(masks)
        best = scores.argmax()
        logits = masks[0, 0, best].float().cpu()
        return Sighting(logits, float(presence), float(scores.amax()), tokens[0, 0, best])

    def _own(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.sam.no_memory_embedding)


def _tokens(planes: Tensor) -> Tensor:
    return planes.flatten(2).permute(2, 0, 1)


def _waves(ages: Tensor) -> Tensor:
    """The sinusoidal code [N,256] of ages in frames."""
    angles = ages[:, None] / OLDEST_POINTER / 10000 ** (torch.arange(128) // 2 / 64)
    return torch.cat([angles.sin(), angles.cos()], 1)


def load_tracker(
    folder: str | PathLike[str] | None = None,
    *,
    weights: str | PathLike[str] = SHIPPED_FINDER,
    device: str | torch.device = "auto",
    precision: str = "auto",
) -> Tracker:
    """A `tracker` for clips, from the arguments and files of `load_finder`. Its `finder` is one."""
    finder = load_finder(folder, weights=weights, device=device, precision=precision)
    return Tracker(finder, [USUAL_FOLDER if folder is None else Path(folder)])
