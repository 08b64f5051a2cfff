"""The matting weights file, whose metadata says how to build the network (docs/formats.md)."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .architecture import Architecture
from .released import LICENCE as RELEASED_LICENCE
from .released import read_released
from .storage import MODELS, opened, store
from .unet import SFMNet

FORMAT, FORMAT_VERSION = "fgi-matting", 5
SHIPPED = MODELS / "fgi-small.safetensors"
SUFFIXES = (".safetensors", ".pth")


@dataclass
class Weights:
    network: SFMNet
    licence: str
    recipe: list[dict[str, Any]] = field(default_factory=list)


def read_weights(path: Path) -> Weights:
    """Read one of our files, or one of the authors' `.pth` files, into an fp32 network."""
    if path.suffix.lower() == ".pth" and path.is_file():
        return Weights(read_released(path), RELEASED_LICENCE)
    with opened(path, FORMAT, FORMAT_VERSION) as (tensors, metadata):
        fields = json.loads(metadata["architecture"])
        network = SFMNet(Architecture().changed(fields))
        network.load_state_dict(tensors)
        return Weights(network, metadata["licence"], json.loads(metadata["recipe"]))


def write_weights(path: Path, weights: Weights, *, compact: bool = False) -> None:
    """`compact` stores the largest convolution in int8, which keeps the shipped file under 25 MB."""
    network = weights.network
    largest, _ = max(network.named_parameters(), key=lambda named: named[1].numel())
    shape, in_bytes = json.dumps(asdict(network.architecture)), (largest,) if compact else ()
    store(
        path,
        network,
        FORMAT,
        FORMAT_VERSION,
        weights.licence,
        weights.recipe,
        in_bytes,
        architecture=shape,
    )
