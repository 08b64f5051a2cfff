"""Matching the command line's pictures with their guidance and outputs, before any is touched."""

import os
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..io.encoders import FORMATS, format_of
from ..io.names import by_stem, stem_key
from ..io.pictures import SUFFIXES, list_pictures
from ..selection.layers import MOST_LAYERS

Guides = dict[str, Path]
"""Files or folders, by the flag that named them."""


@dataclass(frozen=True)
class Job:
    image: Path
    guides: Guides
    """A folder here has no file for this picture."""
    outputs: tuple[Path, ...]
    """One file or, for layers, as many as there might be."""


def output_format(images: Path, output: Path, chosen: str | None) -> str:
    """As `--format` or the output's suffix says."""
    if not _names_a_file(output):
        return chosen or "png"
    if images.is_dir():
        raise InputError(f"-o {output} names one file, but {images} is a folder. Name a folder.")
    if not (name := format_of(output.suffix)):
        raise InputError(f"-o {output} must end in one of {', '.join(FORMATS)}.")
    if chosen not in (None, name):
        raise InputError(f"-o {output} is not a {chosen} file, which --format asks for.")
    return name


def plan_jobs(
    images: Path, output: Path, guides: Guides, *, suffix: str, layers: bool, recursive: bool
) -> list[Job]:
    """Refuses any plan in which an output would replace another."""
    for path in (images, *guides.values()):
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    jobs = []
    for place in _places(images, [output, *guides.values()]) if recursive else [Path()]:
        pictures = by_stem(list_pictures(images / place) if images.is_dir() else [images])
        matches = {kind: _matches(path, place, kind, pictures) for kind, path in guides.items()}
        for key, path in pictures.items():
            file = output if _names_a_file(output) else output / place / f"{path.stem}{suffix}"
            own = {kind: matches[kind].get(key, guides[kind]) for kind in guides}
            jobs.append(Job(path, own, _outputs(file, layers)))
    return jobs


def refuse_to_replace_inputs(jobs: list[Job], background: Path | None) -> None:
    paths = {background, *(path for job in jobs for path in (job.image, *job.guides.values()))}
    inputs = {_identity(path) for path in paths if path}
    for target in (target for job in jobs for target in job.outputs):
        if target.exists() and _identity(target) in inputs:
            raise InputError(f"{target} is one of the inputs. Choose another output.")


def passed_over(images: Path, jobs: list[Job], apart: list[Path], recursive: bool) -> list[Path]:
    """What is in a folder of pictures, and has no part in any job. `apart` are the flags' folders."""
    if not images.is_dir():
        return []
    folders = [images / place for place in (_places(images, apart) if recursive else [Path()])]
    paths = {path for job in jobs for path in (job.image, *job.guides.values(), *job.outputs)}
    used = {path.resolve() for path in (*paths, *folders, *apart)}
    visible = (path for folder in folders for path in folder.iterdir() if path.name[0] != ".")
    return sorted(path for path in visible if path.resolve() not in used)


def _places(images: Path, apart: list[Path]) -> Iterator[Path]:
    """A folder and its subfolders, relative to it, less hidden ones, links and those `apart`."""
    if not images.is_dir():
        raise InputError(f"--recursive needs a folder, and {images} is a file.")
    left_out = {path.resolve() for path in apart}
    for folder, names, _ in os.walk(images):
        names[:] = sorted(
            name
            for name in names
            if name[0] != "." and Path(folder, name).resolve() not in left_out
        )
        yield Path(folder).relative_to(images)


def _matches(guide: Path, place: Path, kind: str, keys: Container[str]) -> dict[str, Path]:
    if not guide.is_dir():
        return {}
    folder = guide / place
    files = folder.glob("*.[jJ][sS][oO][nN]") if kind == "clicks" else list_pictures(folder)
    return by_stem([path for path in files if stem_key(path) in keys])


def _outputs(file: Path, layers: bool) -> tuple[Path, ...]:
    if not layers:
        return (file,)
    return tuple(file.with_stem(f"{file.stem}-{n + 1}") for n in range(MOST_LAYERS))


def _names_a_file(output: Path) -> bool:
    return not output.is_dir() and output.suffix.lower() in SUFFIXES


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
