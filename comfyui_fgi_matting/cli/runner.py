"""Doing the jobs: every one is tried, and whatever was not done is named."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import av
from tqdm import tqdm

from ..errors import InputError
from ..ops.devices import is_out_of_memory
from .clip_cutter import ClipCutter
from .jobs import Job
from .overlap import overlapped

CLIP_BAR: dict[str, Any] = {
    "bar_format": "{l_bar}{bar}| {elapsed}<{remaining}",
    "leave": False,
    "miniters": 0,
    "smoothing": 0,
}


def run_jobs(jobs: list[Job], cutter: ClipCutter, images: Path) -> int:
    """How many were done. Bars show only on a terminal."""
    pictures = overlapped([job for job in jobs if not job.is_clip], cutter.cutter)
    clips = ((job, partial(_with_bar, cutter, job)) for job in jobs if job.is_clip)
    bar = tqdm(chain(pictures, clips), total=len(jobs), unit="file", disable=len(jobs) == 1 or None)
    return sum(_attempt(outcome, name_of(job.image, images)) for job, outcome in bar)


def name_of(path: Path, images: Path) -> str:
    return (path.name or str(path)) if path == images else str(path.relative_to(images))


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def _with_bar(cutter: ClipCutter, job: Job) -> str | None:
    with tqdm(desc=job.image.name, total=1, disable=None, **CLIP_BAR) as bar:

        def report(share: float) -> None:
            bar.update(min(share, 1) - bar.n)

        return cutter.run(job, report)


def _attempt(outcome: Callable[[], str | None], name: str) -> bool:
    try:
        if warning := outcome():
            say(f"warning: {name}: {warning}")
    except (InputError, OSError, av.FFmpegError) as error:
        say(f"error: {name}: {error}")
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        say(f"error: {name}: There is not enough memory for it. Reduce or crop it.")
    else:
        return True
    return False
