"""The paper's test (section 4.2): the bare network, once, scored in the trimap's unknown region.

docs/paper.md sets each step beside the paper and the authors' release.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from comfyui_fgi_matting.errors import InputError
from comfyui_fgi_matting.io.names import by_stem
from comfyui_fgi_matting.io.pictures import list_pictures, read_picture
from comfyui_fgi_matting.network.architecture import STRIDE
from comfyui_fgi_matting.ops.devices import device_of

from ..data import ptd
from ..data.arrays import Array
from ..data.guidance import as_map
from .metrics import score
from .scoring import Method

FOLDERS = {
    "image": "merged",
    "alpha": "alpha_copy",
    "trimap": "trimaps",
    "scribbles": "DIM_test_scribble",
    "clicks": "DIM_test_click",
}
OPTIONAL = ("scribbles", "clicks")


@dataclass(frozen=True)
class Guidance:
    kind: str
    """One of `cases.KINDS`."""
    number: int = 1
    """Which set of scribbles or clicks. The first is the authors' own, if the folder has it."""
    thickness: float = ptd.LAST_THICKNESS


class Composition:
    """A test set laid out like Composition-1k. Generated marks have `scale` times the paper's size."""

    def __init__(self, folder: Path, scale: float = 1) -> None:
        self.scale = scale
        self.files = {
            part: by_stem(list_pictures(folder / name))
            for part, name in FOLDERS.items()
            if part not in OPTIONAL or (folder / name).is_dir()
        }
        self.names = list(self.files["image"])
        if not self.names:
            raise InputError(
                f"There are no pictures in {folder / 'merged'}. The paper's test needs "
                "Composition-1k's layout: merged, alpha_copy and trimaps."
            )
        for part, files in self.files.items():
            if missing := [name for name in self.names if name not in files]:
                raise InputError(
                    f"{folder / FOLDERS[part]} has nothing for {len(missing)} of the pictures, "
                    f"such as {self.files['image'][missing[0]].name}."
                )

    def scores(self, method: Method, tests: Sequence[Guidance]) -> Array:
        """The means over the pictures, as [test, metric]."""
        rows = []
        for name in tqdm(self.names, "scoring", leave=False, disable=None):
            planes = self.read(name)
            image, unknown = torch.from_numpy(planes["image"])[None] / 255, planes["trimap"] == 128
            for test in tests:
                guidance = torch.from_numpy(self.guidance(name, planes, test))[None] / 127.5
                # As in the release, marked pixels are not reset, and bytes are cut, not rounded.
                guess = (method(image, guidance.round() / 2)[0] * 255).byte().numpy()
                rows += score(guess, planes["alpha"], unknown)
        return np.reshape(rows, (len(self.names), len(tests), -1)).mean(0)

    def read(self, name: str) -> dict[str, Array]:
        """The RGB image, and the first channel of each other file."""
        planes = {part: read_picture(files[name]).pixels for part, files in self.files.items()}
        for part, plane in planes.items():
            if plane.shape[:2] != planes["image"].shape[:2]:
                image = self.files["image"][name]
                raise InputError(f"{self.files[part][name]} is not the size of {image}.")
            planes[part] = plane[..., :3] if part == "image" else plane[..., 0]
        if not (planes["trimap"] == 128).any():
            raise InputError(f"{self.files['trimap'][name]} has no grey of 128 to score in.")
        return planes

    def guidance(self, name: str, planes: dict[str, Array], test: Guidance) -> Array:
        """A uint8 map of 0, 128 and 255."""
        if test.kind == "none":
            return np.full_like(planes["trimap"], 128)
        if test.kind in planes and test == Guidance(test.kind):
            return as_map(_sides(planes[test.kind]))
        random = np.random.default_rng([test.number, zlib.crc32(name.encode())])
        trimap = _sides(planes["trimap"])
        if test.kind == "clicks":
            return as_map(ptd.clickmap(random, trimap, self.scale))
        return as_map(ptd.scribblemap(random, trimap, test.thickness, self.scale))


def _sides(plane: Array) -> ptd.Sides:
    return plane >= 170, plane < 85


@torch.no_grad()
def one_pass(network: nn.Module, image: Tensor, guidance: Tensor) -> Tensor:
    """A `Method` for any network: the whole picture at its own size, mirrored out to the stride."""
    _, height, width = guidance.shape
    padding = (0, 0), (0, -height % STRIDE), (0, -width % STRIDE), (0, 0)
    inputs = (
        torch.from_numpy(np.pad(part.numpy(), padding, "reflect")).to(device_of(network))
        for part in (image, guidance[..., None])
    )
    alpha = network(*(part.movedim(-1, 1) for part in inputs))
    return alpha[:, 0, :height, :width].clamp(0, 1).cpu()
