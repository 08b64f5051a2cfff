"""Running the command: every job is tried, and whatever was not done is named."""

import argparse
import sys
import warnings
from pathlib import Path

from PIL import Image
from tqdm import tqdm

from ..errors import InputError
from ..io.encoders import DEEP_FORMATS, FORMATS, QUALITY
from ..io.pictures import SUFFIXES
from ..network.loading import load_model
from ..ops.devices import is_out_of_memory
from ..ops.inputs import MAX_PIXELS
from ..selection.finder import load_finder
from .cutter import Cutter
from .finisher import Finisher, background_file, finisher_of
from .flags import GUIDANCE_FLAGS, parser
from .jobs import Job, output_format, passed_over, plan_jobs, refuse_to_replace_inputs

UNREADABLE = frozenset(
    ".heic .heif .hif .jxl .exr .hdr .svg .psd .xcf .ico .qoi .dds .raw .dng .cr2 .cr3 .nef .arw "  # noqa: SIM905
    ".raf .orf .rw2 .mp4 .m4v .mov .mkv .webm .avi".split()
)
"""Pictures and clips that a folder's owner expects to be cut out, unlike its other stray files."""


def main(arguments: list[str] | None = None) -> int:
    """Exit status 0 if every picture was cut out, 1 if some failed, 2 if nothing was started."""
    options = parser().parse_args(arguments)
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    warnings.simplefilter("error", Image.DecompressionBombWarning)
    try:
        name = output_format(options.images, options.output, options.format)
        _refuse_conflicts(options, name)
        finisher = finisher_of(options, holds_alpha=name != "jpg")
        jobs, unread = _planned(options, FORMATS[name][0])
        if options.skip_existing:
            count, jobs = len(jobs), [job for job in jobs if not job.outputs[0].exists()]
            print(f"Skipped {count - len(jobs)} whose output exists.")
            if not jobs:
                return int(unread > 0)
        cutter = _cutter(options, finisher)
        jobs[0].outputs[0].parent.mkdir(parents=True, exist_ok=True)
    except (InputError, OSError) as error:
        _say(f"error: {error}")
        return 2
    bar = tqdm(jobs, unit="picture", disable=len(jobs) == 1)
    done = sum(_attempt(cutter, job, _name(job.image, options.images)) for job in bar)
    print(f"Wrote {done} of {len(jobs) + unread} cut-outs to {options.output}.")
    return int(done < len(jobs) + unread)


def _refuse_conflicts(options: argparse.Namespace, name: str) -> None:
    if options.invert and not (options.mask or options.trimap or options.scribbles):
        raise InputError("--invert needs --mask, --trimap or --scribbles.")
    if options.layers and (options.mask or options.trimap):
        raise InputError("--layers needs --clicks, --scribbles or no guidance, and no --mask.")
    if options.sam_folder and not options.sam_folder.is_dir():
        raise InputError(f"--sam-folder {options.sam_folder} does not exist.")
    if options.bits == 16 and name not in DEEP_FORMATS:
        raise InputError(f"A {name} file has only 8 bits. For --bits 16, choose png or tiff.")
    if options.quality is not None and (name in DEEP_FORMATS or not 1 <= options.quality <= 100):
        raise InputError("--quality is for jpg and webp, and goes from 1 to 100.")


def _planned(options: argparse.Namespace, suffix: str) -> tuple[list[Job], int]:
    """The jobs, and the number of pictures that cannot be one."""
    images, output, recursive = options.images, options.output, options.recursive
    guides = {kind: path for kind in GUIDANCE_FLAGS if (path := getattr(options, kind))}
    jobs = plan_jobs(
        images, output, guides, suffix=suffix, layers=options.layers, recursive=recursive
    )
    refuse_to_replace_inputs(jobs, background_file(options))
    others = passed_over(images, jobs, [output, *guides.values()], recursive)
    unread = sum(_report_passed_over(path, _name(path, images)) for path in others)
    if not jobs:
        raise InputError(f"There are no pictures to read in {images}.")
    return jobs, unread


def _cutter(options: argparse.Namespace, finisher: Finisher) -> Cutter:
    place = {"device": options.device, "precision": options.precision}
    model, finder = load_model(options.model, **place), None
    if options.finder == "sam2" and not (options.mask or options.trimap):
        finder = load_finder(options.sam_folder, weights=options.finder_model, **place)
    files = options.bits, options.quality or QUALITY, options.overwrite
    return Cutter(model, finder, options.material, options.invert, finisher, *files)


def _name(path: Path, images: Path) -> str:
    return path.name if path == images else str(path.relative_to(images))


def _report_passed_over(path: Path, name: str) -> bool:
    """Name the file, and say whether it counts as a failure."""
    is_failure = path.suffix.lower() in UNREADABLE | SUFFIXES and not path.is_dir()
    if is_failure:
        _say(f"error: {name}: This file cannot be read. Save it as PNG, JPEG or TIFF.")
    elif path.is_dir():
        _say(f"skipped: {name} is a folder. --recursive does those that are not links.")
    else:
        _say(f"skipped: {name} is not a picture.")
    return is_failure


def _attempt(cutter: Cutter, job: Job, name: str) -> bool:
    try:
        if not cutter.run(job):
            guides = " with ".join(map(str, job.guides.values()))
            cause = f"{guides} leaves no subject" if guides else "No subject was found"
            _say(f"warning: {name}: {cause}, so {job.outputs[0]} is empty.")
    except (InputError, OSError) as error:
        _say(f"error: {name}: {error}")
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        _say(f"error: {name}: There is not enough memory for it. Reduce or crop it.")
    else:
        return True
    return False


def _say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
