"""One job: from a picture's file and its guidance to the cut-out's file."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import Tensor

from ..alpha.matting import Material
from ..errors import InputError
from ..guidance.drawing import draw_guidance
from ..guidance.marks import parse_marks
from ..io.cutouts import is_cutout_of, write_cutout
from ..io.labels import read_label
from ..io.pictures import Picture, as_floats, read_picture
from ..io.text import read_text
from ..network import SFMNet
from ..ops.resample import size_of
from ..pipeline import cut_out, empty_frames
from ..selection.finder import Finder
from .finisher import Finisher
from .jobs import Job


@dataclass(frozen=True)
class Cutter:
    model: SFMNet
    finder: Finder | None
    material: Material
    invert: bool | None
    """Of the mask or, if there is none, of the guidance."""
    finisher: Finisher
    bits: int | None
    quality: int
    overwrite: bool

    def run(self, job: Job) -> bool:
        """Write the job's cut-out or layers, and say whether there is a subject."""
        picture = read_picture(job.image)
        self._refuse_to_replace(job.outputs[0], picture)
        image = as_floats(picture.samples)
        given = {kind: self._guide(job, kind, picture, image) for kind in job.guides}
        mask = given.pop("mask", None)
        cutouts = cut_out(
            self.model,
            image,
            next(iter(given.values()), None),
            mask=mask,
            finder=self.finder,
            layers=len(job.outputs) > 1,
            material=self.material,
        )
        for path in job.outputs[1 : len(cutouts)]:
            self._refuse_to_replace(path, picture)
        # The first file comes last, since --skip-existing takes it for the whole job.
        for path, cutout in reversed(list(zip(job.outputs, cutouts, strict=False))):
            pixels = self.finisher.run(cutout[None], image, picture.profile)[0]
            write_cutout(path, pixels, picture, bits=self.bits, quality=self.quality)
        for path in job.outputs[len(cutouts) :]:
            if is_cutout_of(path, picture):  # a layer that only an earlier run of this job had
                path.unlink()
        return len(empty_frames(cutouts[..., 3])) < len(cutouts)

    def _refuse_to_replace(self, path: Path, picture: Picture) -> None:
        if os.path.lexists(path) and not (self.overwrite or is_cutout_of(path, picture)):
            raise InputError(
                f"{path} would be replaced, and it is not an untouched cut-out of this "
                "picture. Move it, choose another output, or add --overwrite."
            )

    def _guide(self, job: Job, kind: Any, picture: Picture, image: Tensor) -> Tensor:
        if (path := job.guides[kind]).is_dir():
            raise InputError(f"There is no file with its name in the --{kind} folder.")
        if kind != "clicks":
            invert = self.invert if kind == "mask" or "mask" not in job.guides else False
            return as_floats(read_label(path, kind, picture, invert=invert))
        if not (text := read_text(path)).strip():
            raise InputError(f"{path} is empty. Export the clicks again.")
        return draw_guidance(image, parse_marks(text, size_of(image[0]), str(path)))
