"""One clip's job: its frames stream from its file, through the matte, to a file or a folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from torch import Tensor

from ..compositing.extent import Extent
from ..compositing.foreground import rgba_cutout
from ..errors import InputError
from ..io.clip import Clip
from ..io.clip_reading import open_clip
from ..io.clip_writing import write_clip
from ..io.seals import is_sealed_for, seal
from ..io.spool import spooling
from ..ops.progress import Progress
from ..pipeline import empty_frames
from ..selection.tracker import Tracker
from ..video.matting import stream_mattes
from .clip_extent import Matted, with_extent
from .clip_guides import pictures_of, read_keys, read_masks
from .cutter import Cutter, emptiness
from .guide_files import refuse_missing
from .jobs import Job
from .outputs import frame_files
from .safety import refuse_to_replace

MOST_RUNS = 8


@dataclass(frozen=True)
class ClipCutter:
    cutter: Cutter
    tracker: Tracker | None
    frame: int | None
    rate: float
    skip_existing: bool

    def run(self, job: Job, progress: Progress) -> str | None:
        """Write the clip, and give a warning if any frame has no subject."""
        refuse_missing(job.guides)
        if job.guides and not (self.tracker or job.has_every_mask):
            raise InputError(
                "Following one frame's guidance needs SAM 2.1. Leave out --finder fgi, or give "
                "--mask a folder with a mask for every frame."
            )
        clip, [output] = open_clip(job.image, rate=self.rate), job.outputs
        files = frame_files(clip, output, job.frame_suffix) if job.frame_suffix else []
        self._refuse_to_replace(clip, output, files)
        empty: list[int] = []

        def mattes(progress: Progress) -> Matted:
            for index, (image, alpha) in enumerate(self._matted(job, clip, progress)):
                if empty_frames(alpha[None]):
                    empty.append(index)
                yield image, alpha

        with with_extent(mattes, clip, self.cutter.finisher, progress) as (matted, extent):
            if files:
                self._write_frames(files, clip, matted, extent)
            else:
                write_clip(output, (self._finished(*each, None, extent) for each in matted), clip)
                seal(output, clip)
        if len(empty) == len(clip):
            return emptiness(job)
        return f"These frames of {output} have no subject: {_runs(empty)}." if empty else None

    def _refuse_to_replace(self, clip: Clip, output: Path, files: list[Path]) -> None:
        if not files:
            overwrite = self.cutter.overwrite
            refuse_to_replace(output, "clip", lambda: overwrite or is_sealed_for(output, clip))
        elif os.path.lexists(output) and not output.is_dir():
            raise InputError(f"{output} is a file, and the frames need a folder of that name.")
        elif not self.skip_existing and any(map(os.path.lexists, files)):
            for file, picture in zip(files, pictures_of(clip), strict=True):
                self.cutter.refuse_to_replace(file, picture)

    def _matted(self, job: Job, clip: Clip, progress: Progress) -> Matted:
        cutter, keys, masks = self.cutter, {}, None
        with spooling() as spool:
            if not job.has_every_mask:
                keys = read_keys(clip, job.guides, self.frame, cutter.invert)
            elif len(job.guides) > 1 or self.frame is not None:
                raise InputError("A mask for every frame takes no other guidance, and no --frame.")
            else:
                masks = read_masks(clip, job.guides["mask"], cutter.invert, spool)
            for frame in stream_mattes(
                cutter.model,
                clip,
                keys,
                masks=masks,
                tracker=self.tracker,
                material=cutter.material,
                progress=progress,
            ):
                yield frame.picture, frame.alpha

    def _finished(
        self, image: Tensor, alpha: Tensor, profile: bytes | None, extent: Extent | None
    ) -> Tensor:
        return self.cutter.finisher.run(rgba_cutout(image, alpha), image[None], profile, extent)[0]

    def _write_frames(
        self, files: list[Path], clip: Clip, matted: Matted, extent: Extent | None
    ) -> None:
        for file, (image, alpha), source in zip(files, matted, pictures_of(clip), strict=True):
            if not (self.skip_existing and os.path.lexists(file)):
                self.cutter.save(file, self._finished(image, alpha, source.profile, extent), source)


def _runs(numbers: list[int]) -> str:
    """Like "3, 7-12"."""

    def named(run: Iterator[tuple[int, int]]) -> str:
        first, *others = (number for _, number in run)
        return f"{first}-{others[-1]}" if others else str(first)

    runs = [named(run) for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    rest = f" and others, {len(numbers)} in all" if len(runs) > MOST_RUNS else ""
    return ", ".join(runs[:MOST_RUNS]) + rest
