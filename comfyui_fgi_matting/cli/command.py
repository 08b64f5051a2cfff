"""The command from its flags to its exit status."""

import argparse
import gc
import os
import signal
import warnings
from pathlib import Path

from PIL import Image

from ..errors import InputError
from ..io.clip_reading import VIDEO_SUFFIXES
from ..io.encoders import QUALITY
from ..io.pictures import SUFFIXES
from ..network.loading import load_model
from ..ops.inputs import MAX_PIXELS
from ..selection.finder import load_finder
from ..selection.tracker import load_tracker
from .clip_cutter import ClipCutter
from .conflicts import refuse_conflicts, refuse_idle_flags
from .cutter import Cutter
from .finisher import Finisher, background_file, finisher_of
from .flags import GUIDANCE_FLAGS, RATE, parser
from .jobs import Job, passed_over, plan_jobs
from .outputs import OPAQUE_FORMATS, Outputs, output_format
from .runner import name_of, run_jobs, say
from .safety import refuse_to_replace_inputs

UNREADABLE = frozenset(
    ".heic .heif .hif .jxl .exr .hdr .svg .psd .xcf .ico .qoi .dds .raw .dng .cr2 .cr3 .nef .arw "  # noqa: SIM905
    ".raf .orf .rw2 .mpg .mpeg .mts .m2ts .wmv .flv .ogv .3gp .mxf".split()
)
"""Pictures and clips that a folder's owner expects to be cut out, unlike its other stray files."""
STOPPED = 130


def main(arguments: list[str] | None = None) -> int:
    """Exit status 0 if everything was cut out, 1 if some failed, 2 if nothing was started."""
    options = parser().parse_args(arguments)
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow warns above this, and refuses above twice it
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    if arguments is None:
        _take_over_process()
    try:
        return _run(options)
    except KeyboardInterrupt:
        say("Stopped. The files that were written are whole, and --skip-existing does the rest.")
        return STOPPED


def _take_over_process() -> None:
    """Settings that a program which calls `main` would not expect."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # `kill` tidies up as Ctrl+C does
    # Huge pages for tensors, on Linux. torch reads this when it makes its first one.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    gc.freeze()  # or all that torch's import made is searched for garbage again, and at the exit


def _run(options: argparse.Namespace) -> int:
    try:
        name = output_format(options.output, options.format)
        refuse_conflicts(options, name or "png")
        finisher = finisher_of(options, holds_alpha=name not in OPAQUE_FORMATS)
        outputs = Outputs(
            options.output, name, options.layers, options.sequence, finisher.is_opaque
        )
        jobs, unread = _planned(options, outputs)
        if options.skip_existing:
            count, jobs = len(jobs), [job for job in jobs if not job.is_done()]
            print(f"Skipped {count - len(jobs)} whose output exists.")
            if not jobs:
                return int(unread > 0)
        cutter = _cutter(options, finisher, jobs)
        jobs[0].outputs[0].parent.mkdir(parents=True, exist_ok=True)
    except (InputError, OSError) as error:
        say(f"error: {error}")
        return 2
    done = run_jobs(jobs, cutter, options.images)
    print(f"Wrote {done} of {len(jobs) + unread} cut-outs to {options.output}.")
    return int(done < len(jobs) + unread)


def _planned(options: argparse.Namespace, outputs: Outputs) -> tuple[list[Job], int]:
    """The jobs, and the number of files that cannot be one."""
    images, recursive = options.images, options.recursive
    guides = {kind: path for kind in GUIDANCE_FLAGS if (path := getattr(options, kind))}
    jobs = plan_jobs(images, outputs, guides, recursive=recursive)
    refuse_to_replace_inputs(jobs, background_file(options))
    others = passed_over(images, jobs, [outputs.path, *guides.values()], recursive)
    unread = sum(_report_passed_over(path, name_of(path, images)) for path in others)
    if not jobs:
        raise InputError(f"There are no pictures or clips to read in {images}.")
    refuse_idle_flags(options, outputs.format or "png", jobs)
    return jobs, unread


def _cutter(options: argparse.Namespace, finisher: Finisher, jobs: list[Job]) -> ClipCutter:
    place = {"device": options.device, "precision": options.precision}
    model, finder, tracker = load_model(options.model, **place), None, None
    if options.finder == "sam2":
        place["weights"] = options.finder_model
        if any(job.is_followed for job in jobs):
            tracker = load_tracker(options.sam_folder, **place)
        if not (options.mask or options.trimap):
            finder = tracker.finder if tracker else load_finder(options.sam_folder, **place)
    files = options.bits, options.quality or QUALITY, options.overwrite
    cutter = Cutter(model, finder, options.material, options.invert, finisher, *files)
    rate = RATE if options.fps is None else options.fps
    return ClipCutter(cutter, tracker, options.frame, rate, options.skip_existing)


def _report_passed_over(path: Path, name: str) -> bool:
    """Name the file, and say whether it counts as a failure."""
    is_media = path.suffix.lower() in UNREADABLE | SUFFIXES
    is_broken_clip = path.suffix.lower() in VIDEO_SUFFIXES and not path.exists()
    is_failure = (is_media or is_broken_clip) and not path.is_dir()
    if is_failure:
        say(f"error: {name}: This file cannot be read. Save it as PNG, JPEG, TIFF or MP4.")
    elif path.is_dir():
        say(f"skipped: {name} is a folder. --recursive does those that are not links.")
    else:
        say(f"skipped: {name} is not a picture.")
    return is_failure
