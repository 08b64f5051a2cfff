"""A folder of pictures with object maps, and the cache of their frozen features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import torch
from safetensors.torch import load_file, save
from tqdm import tqdm

from comfyui_fgi_matting import InputError
from comfyui_fgi_matting.io.atomic import replacing
from comfyui_fgi_matting.network.finder import MAP_SIDE, Features
from comfyui_fgi_matting.ops.devices import choose_device, choose_dtype
from comfyui_fgi_matting.ops.resample import reduced_picture
from comfyui_fgi_matting.selection.backbones import SAM, SIDE, Backbones
from comfyui_fgi_matting.selection.finder import USUAL_FOLDER

from ..config import Source
from ..data.arrays import Array
from ..data.sources import Entry, list_entries
from ..engine.checkpoints import digest


@dataclass(frozen=True)
class Example:
    name: str
    features: Path
    objects: Array
    """At `MAP_SIDE`."""


def squared(objects: Array) -> Array:
    return cv2.resize(objects, (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_NEAREST_EXACT)


class FeatureCache:
    """Files are named by the picture's contents, so a changed picture is read afresh."""

    def __init__(self, folder: Path, device: str) -> None:
        self.folder, self.device = folder / "features", choose_device(device)

    @cached_property
    def backbones(self) -> Backbones:
        return Backbones([USUAL_FOLDER], choose_dtype(self.device)).to(self.device)

    @cached_property
    def sam(self) -> Any:
        """All of SAM, for its own decoder."""
        from transformers import Sam2Model  # takes seconds

        return SAM.load(Sam2Model, [USUAL_FOLDER], choose_dtype(self.device)).to(self.device)

    def path(self, image: Path) -> Path:
        target = self.folder / f"{digest([image])}.safetensors"
        if not target.exists():
            picture = torch.from_numpy(Entry("backgrounds", image).read()[0]) / 255
            features = self.backbones(reduced_picture(picture, (SIDE, SIDE)))._asdict()
            with replacing(target) as file:
                file.write(save({k: f[0].half().cpu().contiguous() for k, f in features.items()}))
        return target


def open_examples(folder: Path, device: str) -> list[Example]:
    """Reads every map first, and names all files that cannot be used."""
    problems: list[str] = []
    maps = {}
    for entry in list_entries(Source("instances", "image", "objects"), folder, problems):
        try:
            maps[entry.image] = squared(entry.read()[1])
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("The training data needs mending:\n" + "\n".join(sorted(problems)))
    cache = FeatureCache(folder, device)
    return [Example(p.stem, cache.path(p), m) for p, m in tqdm(maps.items(), unit="picture")]


def load_features(paths: Sequence[Path], device: torch.device) -> Features:
    files = [load_file(path) for path in paths]
    levels = (torch.stack([file[name] for file in files]) for name in Features._fields)
    return Features(
        *(level.to(device, torch.float32, memory_format=torch.channels_last) for level in levels)
    )
