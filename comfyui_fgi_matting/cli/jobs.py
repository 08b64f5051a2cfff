"""Matching the command line's pictures and clips with their guidance and outputs."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..io.clip_reading import VIDEO_SUFFIXES, is_clip, open_clip
from ..io.names import by_stem, list_files, stem_key
from ..io.pictures import SUFFIXES, list_pictures
from .guide_files import Guides, guides_of_only_clip, matched
from .outputs import Outputs, frame_files


@dataclass(frozen=True)
class Job:
    image: Path
    """A picture, a clip, or a folder of frames."""
    guides: Guides
    """One that does not exist was looked for in a folder. A folder has a file for each frame."""
    outputs: tuple[Path, ...]
    """One file or folder or, for layers, as many files as there might be."""
    is_clip: bool = False
    frame_suffix: str = ""
    """Of the files in the output, if that is a folder."""

    @property
    def has_every_mask(self) -> bool:
        mask = self.guides.get("mask")
        return mask is not None and (mask.is_dir() or is_clip(mask))

    @property
    def is_followed(self) -> bool:
        is_runnable = all(path.exists() for path in self.guides.values())
        return self.is_clip and is_runnable and not self.has_every_mask

    def targets(self) -> list[Path]:
        """The outputs, with a folder that exists replaced by the frames that belong in it."""
        if self.frame_suffix and self.outputs[0].is_dir():
            with suppress(InputError):  # running the job will say what is wrong
                return frame_files(open_clip(self.image), self.outputs[0], self.frame_suffix)
        return list(self.outputs)

    def is_done(self) -> bool:
        if self.frame_suffix:
            return all(path.is_file() for path in self.targets())
        return self.outputs[0].exists()


def plan_jobs(images: Path, outputs: Outputs, guides: Guides, *, recursive: bool) -> list[Job]:
    """Refuses any plan in which an output would replace another."""
    for path in (images, *guides.values()):
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    if outputs.sequence or not (images.is_dir() or recursive):
        return [_only_job(images, outputs, guides)]
    if outputs.is_file:
        raise InputError(
            f"-o {outputs.path} names one file, but {images} is a folder. Name a folder or, if "
            "it holds the frames of one clip, add --sequence."
        )
    jobs = []
    for place in _places(images, [outputs.path, *guides.values()]) if recursive else [Path()]:
        files = list_files(images / place, SUFFIXES | VIDEO_SUFFIXES)
        jobs += _jobs(files, place, outputs, guides)
    return jobs


def passed_over(images: Path, jobs: list[Job], apart: list[Path], recursive: bool) -> list[Path]:
    """What is in a folder of pictures, and has no part in any job. `apart` are the flags' folders."""
    if not images.is_dir():
        return []
    folders = [images / place for place in (_places(images, apart) if recursive else [Path()])]
    paths = inputs_of(jobs) | {path for job in jobs for path in job.outputs}
    used = {path.resolve() for path in (*paths, *folders, *apart)}
    visible = (path for folder in folders for path in folder.iterdir() if path.name[0] != ".")
    return sorted(path for path in visible if path.resolve() not in used)


def inputs_of(jobs: list[Job]) -> set[Path]:
    paths = {path for job in jobs for path in (job.image, *job.guides.values())}
    of_clips = {path for job in jobs if job.is_clip for path in (job.image, *job.guides.values())}
    return paths.union(*(list_pictures(path) for path in of_clips if path.is_dir()))


def _only_job(image: Path, outputs: Outputs, guides: Guides) -> Job:
    if image.is_dir():
        by_stem(list_pictures(image))  # refuses namesakes
    elif not is_clip(image):
        if outputs.sequence:
            raise InputError(f"--sequence needs a folder of frames or a clip, not {image}.")
        return _jobs([image], Path(), outputs, guides)[0]
    output, suffix = outputs.of_clip(image, Path())
    return Job(image, guides_of_only_clip(image, guides), (output,), True, suffix)


def _jobs(files: list[Path], place: Path, outputs: Outputs, guides: Guides) -> list[Job]:
    """A clip may have a picture's name, as in a phone's live photo."""
    clips = by_stem([path for path in files if is_clip(path)])
    pictures = by_stem([path for path in files if clips.get(stem_key(path)) != path])
    jobs = [
        Job(picture, own, outputs.of_picture(picture, place))
        for picture, own in matched(pictures, guides, place, are_clips=False)
    ]
    for clip, own in matched(clips, guides, place, are_clips=True):
        output, suffix = outputs.of_clip(clip, place)
        if stem_key(clip) in pictures and output.suffix == outputs.picture_suffix:
            by_stem([pictures[stem_key(clip)], clip])  # refuses them
        jobs.append(Job(clip, own, (output,), True, suffix))
    return jobs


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
