"""Flags that cannot go together, or that would do nothing."""

import argparse

from ..errors import InputError
from ..io.encoders import DEEP_FORMATS
from .flags import GUIDANCE_FLAGS
from .jobs import Job
from .outputs import VIDEO_FORMATS


def refuse_conflicts(options: argparse.Namespace, name: str) -> None:
    """`name` is the format that was asked for, or png."""
    if options.invert and not (options.mask or options.trimap or options.scribbles):
        raise InputError("--invert needs --mask, --trimap or --scribbles.")
    if options.layers and (options.mask or options.trimap):
        raise InputError("--layers needs --clicks, --scribbles or no guidance, and no --mask.")
    if options.sam_folder and not options.sam_folder.is_dir():
        raise InputError(f"--sam-folder {options.sam_folder} does not exist.")
    if options.bits == 16 and name not in (*DEEP_FORMATS, *VIDEO_FORMATS):
        raise InputError(f"A {name} file has only 8 bits. For --bits 16, choose png or tiff.")
    is_lossy = name in ("jpg", "webp")
    if options.quality is not None and not (is_lossy and 1 <= options.quality <= 100):
        raise InputError("--quality is for jpg and webp, and goes from 1 to 100.")
    if options.sequence and options.recursive:
        raise InputError("--sequence takes one folder for one clip. Leave out --recursive.")
    if options.fps is not None and not (options.sequence and options.images.is_dir()):
        raise InputError("--fps is for a folder with --sequence. A clip keeps its own timing.")
    is_guided = any(getattr(options, kind) for kind in GUIDANCE_FLAGS)
    if options.frame is not None and not (is_guided and options.frame >= 0):
        raise InputError("--frame says which frame the guidance file belongs to, from 0.")


def refuse_idle_flags(options: argparse.Namespace, name: str, jobs: list[Job]) -> None:
    if not any(job.is_clip for job in jobs) and (
        name in VIDEO_FORMATS or options.frame is not None
    ):
        flag = f"The format {name}" if name in VIDEO_FORMATS else "--frame"
        raise InputError(
            f"{flag} is for clips, and there is none. For a folder of frames, add --sequence."
        )
    if all(job.is_clip for job in jobs) and options.layers:
        raise InputError("--layers is for pictures. Mark one object of a clip at a time.")
    if all(job.is_clip and not job.frame_suffix for job in jobs) and (
        options.bits or options.quality
    ):
        raise InputError("--bits and --quality are for pictures and single frames, not for clips.")
