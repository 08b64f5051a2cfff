"""A folder of photos with true mattes, and the guidance to test each with."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from comfyui_fgi_matting.errors import InputError
from comfyui_fgi_matting.guidance.drawing import draw_guidance
from comfyui_fgi_matting.guidance.marks import parse_marks
from comfyui_fgi_matting.io.labels import read_label
from comfyui_fgi_matting.io.names import by_stem
from comfyui_fgi_matting.io.pictures import Picture, list_pictures, read_picture
from comfyui_fgi_matting.io.text import read_text

from ..data import ptd
from ..data.arrays import Array, depth_inside
from ..data.guidance import as_map

KINDS = ("trimap", "scribbles", "clicks", "none")
FOLDERS = {"trimap": ("trimap",), "scribbles": ("scribble", "scribbles"), "clicks": ("clicks",)}
BAND = 0.012
"""Of the longer side, each way, in a trimap that has to be generated."""


@dataclass(frozen=True)
class Case:
    image: Array
    alpha: Array
    name: str
    files: dict[str, Path]
    """The guidance files that it has, by kind."""

    def trimap(self) -> Array:
        if "trimap" in self.files:
            return self._read("trimap")
        reach = BAND * max(self.alpha.shape)
        return as_map(
            (depth_inside(self.alpha == 255) > reach, depth_inside(self.alpha == 0) > reach)
        )

    def guidance(self, kind: str, seed: int | None) -> Array:
        """A uint8 map: from its file, or with a `seed` (or no file) generated at its scale."""
        if kind == "none":
            return np.full_like(self.alpha, 128)
        if kind == "trimap":
            return self.trimap()
        if seed is None and kind in self.files:
            return self._read(kind)
        random = np.random.default_rng([seed or 0, zlib.crc32(self.name.encode())])
        trimap = self.trimap()
        sides, scale = (trimap == 255, trimap == 0), ptd.scale_of(trimap)
        if kind == "clicks":
            subject, background = ptd.clickmap(random, sides, scale)
            return as_map((subject & sides[0], background & sides[1]))  # `matte` obeys every mark
        return as_map(ptd.scribblemap(random, sides, ptd.LAST_THICKNESS, scale))

    def _read(self, kind: str) -> Array:
        path, image = self.files[kind], torch.zeros(1, *self.alpha.shape, 1)
        if path.suffix.lower() == ".json":
            marks = parse_marks(read_text(path), (image.shape[1], image.shape[2]), str(path))
            guidance = draw_guidance(image, marks)
        else:
            label = read_label(
                path, "trimap" if kind == "trimap" else "scribbles", Picture(self.image)
            )
            guidance = draw_guidance(image, guidance=torch.from_numpy(label) / 255)
        return (guidance[0] * 255).round().byte().numpy()


class Cases:
    """`image/` and `alpha/`, and optionally `trimap/`, `scribble/` and `clicks/`, matched by stem."""

    def __init__(self, folder: Path) -> None:
        self.images, self.alphas = (
            by_stem(list_pictures(folder / part)) for part in ("image", "alpha")
        )
        if not self.images:
            raise InputError(f"There are no pictures in {folder / 'image'}.")
        if missing := [self.images[key].name for key in self.images.keys() - self.alphas.keys()]:
            raise InputError(f"{folder / 'alpha'} has no matte for {', '.join(sorted(missing))}.")
        self.guides = {
            kind: by_stem(
                [
                    p
                    for name in names
                    for p in (*list_pictures(folder / name), *(folder / name).glob("*.json"))
                ]
            )
            for kind, names in FOLDERS.items()
        }

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> Case:
        key = list(self.images)[index]
        image = read_picture(self.images[key]).pixels[..., :3]
        alpha = read_label(self.alphas[key], "matte")
        if alpha.shape != image.shape[:2]:
            raise InputError(f"{self.alphas[key]} is not the size of {self.images[key]}.")
        return Case(
            image,
            alpha,
            key,
            {kind: files[key] for kind, files in self.guides.items() if key in files},
        )
