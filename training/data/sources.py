"""The folders that a run reads: finding, pairing and checking their files, and loading them."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from comfyui_fgi_matting.errors import InputError
from comfyui_fgi_matting.io.labels import read_instances, read_label
from comfyui_fgi_matting.io.pictures import list_pictures, read_picture

from ..config import Config, Source
from .arrays import Array, Random, bled, weighted_index
from .cache import Cache
from .objects import has_clear_subject, is_held_out
from .procedural.mattes import draw_matte
from .procedural.paint import backdrop

HELD_OUT_ONE_IN = 50


@dataclass(frozen=True)
class Entry:
    """One picture, with the file that labels it if there is one."""

    kind: str
    image: Path
    label: Path | None = None

    def read(self) -> tuple[Array, ...]:
        """The colours, and the label plane unless this is a background."""
        pixels = read_picture(self.image).pixels
        colour = np.ascontiguousarray(pixels[..., :3])
        if self.kind == "backgrounds":
            return (colour,)
        if self.label is None:
            if pixels.shape[2] != 4:
                raise InputError(f"{self.image} has no transparency, so it is not a cut-out.")
            layer = bled(colour, np.ascontiguousarray(pixels[..., 3]))
            return layer.colour, layer.alpha
        if self.kind in ("instances", "objects"):
            label = read_instances(self.label)
        else:
            label = read_label(self.label, "mask" if self.kind == "masks" else "matte")
        if label.shape != colour.shape[:2]:
            sizes = [f"{array.shape[1]}x{array.shape[0]}" for array in (label, colour)]
            raise InputError(f"{self.label} is {sizes[0]}, but {self.image} is {sizes[1]}.")
        return colour, label


@dataclass(frozen=True)
class Library:
    """Everything that one split of a run may draw from."""

    sources: list[tuple[Source, list[Entry]]]
    backgrounds: list[Entry]
    seeds: range
    """Of the procedural mattes and backdrops."""
    drawn_size: int
    cache: Cache

    def choose(self, random: Random, use: str) -> tuple[str, Array, Array]:
        """A source's kind, colours and labels, weighted for `use`: "crops" or "scenes".

        For the procedural source: the matte's kind, a texture for it, and the matte.
        """
        weights = [getattr(source, use) for source, _ in self.sources]
        source, entries = self.sources[weighted_index(random, weights)]
        if source.kind == "procedural":
            seed = self.seeds[random.integers(len(self.seeds))]
            kind, matte = self.cache.get(seed, lambda: self._draw(seed))
            return str(kind), self.background(random), matte
        entry = entries[random.integers(len(entries))]
        colour, label = self.cache.get(entry, entry.read)
        return source.kind, colour, label

    def background(self, random: Random) -> Array:
        if self.backgrounds:
            entry = self.backgrounds[random.integers(len(self.backgrounds))]
            return self.cache.get(entry, entry.read)[0]
        seed = self.seeds[random.integers(len(self.seeds))] // 4
        return self.cache.get(("backdrop", seed), lambda: (backdrop(seed, self.drawn_size),))[0]

    def _draw(self, seed: int) -> tuple[Array, Array]:
        kind, matte = draw_matte(seed, self.drawn_size)
        return np.array(kind), matte


def open_libraries(config: Config) -> tuple[Library, Library]:
    """The training and validation splits. Reads every file, and names all that cannot be used."""
    problems: list[str] = []
    cache = Cache(config.cache_mb)
    sources = [(source, list_entries(source, config.data, problems)) for source in config.sources]

    def check(entry: Entry) -> bool:
        try:
            arrays = cache.get(entry, entry.read)
        except InputError as error:
            problems.append(str(error))
            return False
        if entry.kind == "objects":
            return has_clear_subject(arrays[1])
        return entry.kind != "instances" or bool(arrays[1].any())

    with ThreadPoolExecutor() as pool:
        for source, entries in sources:
            usable = list(pool.map(check, entries))
            entries[:] = [entry for entry, keep in zip(entries, usable, strict=True) if keep]
            if usable and not entries:
                problems.append(f"Nothing in {config.data / source.images} can be used.")
    if problems:
        raise InputError("The training data needs mending:\n" + "\n".join(sorted(problems)))

    def library(held_out: bool, seeds: range) -> Library:
        parts = [(source, _split(entries, held_out)) for source, entries in sources]
        return Library(
            [part for part in parts if part[0].kind != "backgrounds"],
            [
                entry
                for source, entries in parts
                if source.kind == "backgrounds"
                for entry in entries
            ],
            seeds,
            max(config.crop_sizes) + 64,
            cache,
        )

    first = 1000 + config.seed * config.procedural_count
    return library(False, range(first, first + config.procedural_count)), library(True, range(1000))


def _split(entries: list[Entry], held_out: bool) -> list[Entry]:
    """Split by name, so a picture stays on its side in every run. Tiny folders serve both sides."""
    chosen = [
        entry for entry in entries if is_held_out(entry.image.stem, HELD_OUT_ONE_IN) == held_out
    ]
    return chosen or entries


def list_entries(source: Source, root: Path, problems: list[str]) -> list[Entry]:
    if source.kind == "procedural":
        return []
    images = _by_stem(root / source.images, source.pattern, problems)
    if not source.labels:
        return [Entry(source.kind, image) for image in images.values()]
    labels = _by_stem(root / source.labels, source.pattern, problems)
    for have, lack, folder in ((images, labels, source.labels), (labels, images, source.images)):
        lonely = have.keys() - lack.keys() if lack else ()
        problems += [f"{have[stem]} has no partner in {root / folder}." for stem in lonely]
    return [
        Entry(source.kind, image, labels[stem]) for stem, image in images.items() if stem in labels
    ]


def _by_stem(folder: Path, pattern: str, problems: list[str]) -> dict[Path, Path]:
    found = defaultdict(list)
    for path in list_pictures(folder, f"**/{pattern}"):
        found[path.relative_to(folder).with_suffix("")].append(path)
    if not found:
        problems.append(f"There are no pictures in {folder}.")
    problems += [
        f"{paths[0]} and {paths[1]} share a name." for paths in found.values() if paths[1:]
    ]
    return {stem: paths[0] for stem, paths in found.items()}
