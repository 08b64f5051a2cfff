"""Finding each job's guidance files, and reading them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from torch import Tensor

from ..errors import InputError
from ..guidance.marks import Mark, parse_marks
from ..io.clip_reading import VIDEO_SUFFIXES
from ..io.labels import read_label
from ..io.names import by_stem, list_files, stem_key
from ..io.pictures import SUFFIXES, Picture, as_floats
from ..io.text import read_text
from ..ops.resample import Size

Guides = dict[str, Path]
"""Files or folders, by the flag that named them."""


def matched(
    sources: dict[str, Path], guides: Guides, place: Path, *, are_clips: bool
) -> Iterator[tuple[Path, Guides]]:
    """Each source, with its namesake from each folder. One that has none gets a missing path."""
    found = {
        kind: _namesakes(folder / place, kind, sources, are_clips)
        for kind, folder in guides.items()
        if folder.is_dir()
    }
    for key, source in sources.items():
        yield source, guides | {kind: paths[key] for kind, paths in found.items()}


def guides_of_only_clip(clip: Path, guides: Guides) -> Guides:
    """A folder in which nothing has the clip's name holds its frames, and 1.png is a frame."""
    if clip.is_dir():
        return guides
    [(_, own)] = matched({stem_key(clip): clip}, guides, Path(), are_clips=True)
    return {
        kind: path if path.is_dir() or (path.exists() and not path.stem.isdigit()) else guides[kind]
        for kind, path in own.items()
    }


def refuse_missing(guides: Guides) -> None:
    for kind, path in guides.items():
        if not path.exists():
            raise InputError(f"There is no file with its name in the --{kind} folder.")


def read_planes(guides: Guides, picture: Picture, invert: bool | None) -> dict[str, Tensor]:
    """All but clicks, each [1,h,w]. `invert` is of the mask or, if there is none, of the other."""

    def plane(kind: Any) -> Tensor:
        own = invert if kind == "mask" or "mask" not in guides else False
        return as_floats(read_label(guides[kind], kind, picture, invert=own))

    return {kind: plane(kind) for kind in guides if kind != "clicks"}


def read_clicks(path: Path, size: Size) -> list[Mark]:
    if not (text := read_text(path)).strip():
        raise InputError(f"{path} is empty. Export the clicks again.")
    return parse_marks(text, size, str(path))


def _namesakes(
    folder: Path, kind: str, sources: dict[str, Path], are_clips: bool
) -> dict[str, Path]:
    may_move = are_clips and kind == "mask"
    suffixes = {".json"} if kind == "clicks" else SUFFIXES
    files = list_files(folder, suffixes | VIDEO_SUFFIXES if may_move else suffixes)
    found = by_stem([path for path in files if stem_key(path) in sources])
    for key, source in sources.items():
        frames = folder / source.stem
        found.setdefault(key, frames if may_move and frames.is_dir() else folder / f"{key}.absent")
    return found
