"""The frozen foundation models: finding their files, and reading a picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from ..errors import InputError
from ..network.finder import Features
from ..network.finder.dino import Dino
from ..network.finder.hiera import Hiera
from ..network.unet import IMAGENET_MEAN, IMAGENET_STD
from ..ops.devices import device_of

WEIGHTS = "model.safetensors"
FILES = ("config.json", WEIGHTS)
SIDE, SEMANTIC_SIDE = 448, 336
"""SAM's windows fit 448 px without padding, at a sixth of the cost of its usual 1024."""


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

    @contextmanager
    def opened(self, folders: list[Path]) -> Iterator[Path]:
        """The files' folder: one of its name, or else the hub's. The block's errors are theirs."""
        by_hand = self.placed_in(folders)
        try:
            yield by_hand or self._from_hub()
        except Exception as error:  # the hub's client and the file readers share no base class
            problem = f"in {by_hand} are damaged" if by_hand else "could not be downloaded"
            advice = self.advice(by_hand.parent if by_hand else folders[0])
            raise InputError(f"The files of {self.name} {problem}. {advice}") from error

    def _from_hub(self) -> Path:
        from huggingface_hub import hf_hub_download  # slow, and seldom needed

        paths = [hf_hub_download(self.repository, name, revision=self.revision) for name in FILES]
        return Path(paths[0]).parent


class PublishedSam(Published):
    def load(self, kind: Any, folders: list[Path], dtype: torch.dtype) -> Any:
        """All of SAM, as a model of a transformers class."""
        with self.opened(folders) as folder:
            settings = self.adapted(kind.config_class.get_config_dict(folder)[0])
            config = kind.config_class.from_dict(settings)
            return kind.from_pretrained(folder, config=config, dtype=dtype, use_safetensors=True)

    def adapted(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The files describe the video model at 1024 px, whose image part this is."""
        settings["prompt_encoder_config"]["image_size"] = SIDE
        settings["vision_config"]["backbone_feature_sizes"] = [[SIDE // s] * 2 for s in (4, 8, 16)]
        return settings | {"model_type": "sam2"}


SAM = PublishedSam("sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5")
DINO = Published("dinov2-with-registers-small", "0d9846e56b43a21fa46d7f3f5070f0506a5795a9")


class Backbones(nn.Module):
    """Our own encoders: importing transformers' takes longer than finding several subjects."""

    def __init__(self, folders: list[Path], dtype: torch.dtype) -> None:
        super().__init__()
        with SAM.opened(folders) as folder:
            self.sam = Hiera(load_file(folder / WEIGHTS), SIDE)
        with DINO.opened(folders) as folder:
            self.dino = Dino(load_file(folder / WEIGHTS), SEMANTIC_SIDE)
        self.to(dtype)

    @property
    def dtype(self) -> torch.dtype:
        return self.sam.positions.dtype

    @torch.no_grad()
    def forward(self, pixels: Tensor) -> Features:
        """Float32 features of one RGB picture [SIDE,SIDE,3] on the CPU."""
        image = (pixels - torch.tensor(IMAGENET_MEAN)) / torch.tensor(IMAGENET_STD)
        image = image[None].movedim(-1, 1)
        smaller = F.interpolate(image, SEMANTIC_SIDE, mode="bilinear", antialias=True)
        image, smaller = (planes.to(device_of(self)) for planes in (image, smaller))
        fine, middle, coarse = self.sam(image.to(self.dtype))
        levels = self.dino(smaller.to(self.dtype)), coarse, middle, fine, F.avg_pool2d(image, 2)
        return Features(*(level.float() for level in levels))
