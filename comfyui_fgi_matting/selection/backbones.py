"""The frozen foundation models, through transformers: finding their files, and reading a picture."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..errors import InputError
from ..network.finder import Features
from ..network.unet import IMAGENET_MEAN, IMAGENET_STD

FILES = ("config.json", "model.safetensors")
SIDE, SEMANTIC_SIDE = 448, 336
"""SAM's windows fit 448 px without padding, at a sixth of the cost of its usual 1024."""
SEMANTIC_LAYERS = (8, 12)


@dataclass(frozen=True)
class Published:
    name: str
    revision: str
    """The finder was trained on the features of exactly these weights."""

    @property
    def repository(self) -> str:
        return f"facebook/{self.name}"

    def cached(self) -> Path | None:
        """The files' folder in the hub's cache."""
        from huggingface_hub import try_to_load_from_cache  # slow, and seldom needed

        found = [try_to_load_from_cache(self.repository, f, revision=self.revision) for f in FILES]
        return Path(str(found[0])).parent if all(isinstance(f, str) for f in found) else None

    def advice(self, folder: Path) -> str:
        return (
            f"Put {' and '.join(FILES)} from https://huggingface.co/{self.repository} in "
            f"{folder / self.name}, or choose the finder that needs no download."
        )

    def placed_in(self, folders: list[Path]) -> Path | None:
        places = (folder / self.name for folder in folders)
        return next((p for p in places if all((p / file).is_file() for file in FILES)), None)

    def load(self, kind: Any, folders: list[Path], dtype: torch.dtype, **options: Any) -> Any:
        """A model of a transformers class, from a subfolder of its name or else from the hub."""
        by_hand = self.placed_in(folders)
        source = by_hand or self.cached() or self.repository
        try:
            settings = kind.config_class.get_config_dict(source, revision=self.revision)[0]
            return kind.from_pretrained(
                source,
                revision=self.revision,
                config=kind.config_class.from_dict(self.adapted(settings)),
                dtype=dtype,
                use_safetensors=True,
                **options,
            )
        except Exception as error:  # the hub's client and the file readers share no base class
            problem = f"in {by_hand} are damaged" if by_hand else "could not be downloaded"
            advice = self.advice(by_hand.parent if by_hand else folders[0])
            raise InputError(f"The files of {self.name} {problem}. {advice}") from error

    def adapted(self, settings: dict[str, Any]) -> dict[str, Any]:
        return settings


class PublishedSam(Published):
    def adapted(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The files describe the video model at 1024 px, whose image part this is."""
        settings["prompt_encoder_config"]["image_size"] = SIDE
        settings["vision_config"]["backbone_feature_sizes"] = [[SIDE // s] * 2 for s in (4, 8, 16)]
        return settings | {"model_type": "sam2"}


SAM = PublishedSam("sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5")
DINO = Published("dinov2-with-registers-small", "0d9846e56b43a21fa46d7f3f5070f0506a5795a9")


class Backbones(nn.Module):
    def __init__(self, folders: list[Path], dtype: torch.dtype) -> None:
        super().__init__()
        try:
            from transformers import Dinov2WithRegistersModel, Sam2Model  # takes seconds
        except ImportError as error:
            raise InputError(
                "Finding the subject needs transformers 4.56 or later. Upgrade that package."
            ) from error
        self.sam = SAM.load(Sam2Model, folders, dtype)
        # Only eager attention tells where the class token looks.
        self.dino = DINO.load(Dinov2WithRegistersModel, folders, dtype, attn_implementation="eager")

    @torch.no_grad()
    def forward(self, pixels: Tensor) -> Features:
        """Float32 features of one RGB picture [SIDE,SIDE,3] on the CPU."""
        image = (pixels - torch.tensor(IMAGENET_MEAN)) / torch.tensor(IMAGENET_STD)
        image = image.movedim(-1, 0)[None]
        smaller = F.interpolate(image, SEMANTIC_SIDE, mode="bilinear", antialias=True)
        image, smaller = (planes.to(self.sam.device) for planes in (image, smaller))
        fine, middle, coarse = self.sam.get_image_embeddings(image.to(self.sam.dtype))
        levels = self._semantic(smaller), coarse, middle, fine, F.avg_pool2d(image, 2)
        return Features(*(level.float() for level in levels))

    def _semantic(self, image: Tensor) -> Tensor:
        seen = self.dino(
            image.to(self.dino.dtype), output_hidden_states=True, output_attentions=True
        )
        side = SEMANTIC_SIDE // self.dino.config.patch_size
        count = side * side
        patches = [seen.hidden_states[layer][:, -count:].float() for layer in SEMANTIC_LAYERS]
        planes = [F.layer_norm(layer, layer.shape[2:]).mT for layer in patches]
        planes += [(a[:, :, 0, -count:].float() * count + 0.01).log() for a in seen.attentions[-2:]]
        return torch.cat(planes, 1).unflatten(2, (side, side))
