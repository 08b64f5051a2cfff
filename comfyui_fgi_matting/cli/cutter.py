"""One picture's job: from its file and its guidance to the cut-out's file."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from ..alpha.material import Material
from ..guidance.drawing import draw_guidance
from ..io.cutouts import is_cutout_of, write_cutout
from ..io.pictures import Picture, as_floats, read_picture
from ..network import SFMNet
from ..ops.resample import size_of
from ..pipeline import cut_out, empty_frames
from ..selection.finder import Finder
from .finisher import Finisher
from .guide_files import read_clicks, read_planes, refuse_missing
from .jobs import Job
from .safety import refuse_to_replace


class Given(NamedTuple):
    job: Job
    picture: Picture
    image: Tensor
    guidance: Tensor | None
    mask: Tensor | None


@dataclass(frozen=True)
class Cutter:
    """Its three steps run in turn for one picture, and may run at once for different ones."""

    model: SFMNet
    finder: Finder | None
    material: Material
    invert: bool | None
    finisher: Finisher
    bits: int | None
    quality: int
    overwrite: bool

    def read(self, job: Job) -> Given:
        picture = read_picture(job.image)
        self.refuse_to_replace(job.outputs[0], picture)
        refuse_missing(job.guides)
        image, planes = as_floats(picture.samples), read_planes(job.guides, picture, self.invert)
        if path := job.guides.get("clicks"):
            planes["clicks"] = draw_guidance(image, read_clicks(path, size_of(image[0])))
        mask = planes.pop("mask", None)
        return Given(job, picture, image, next(iter(planes.values()), None), mask)

    def cut(self, given: Given) -> Tensor:
        return cut_out(
            self.model,
            given.image,
            given.guidance,
            mask=given.mask,
            finder=self.finder,
            layers=len(given.job.outputs) > 1,
            material=self.material,
        )

    def write(self, given: Given, cutouts: Tensor) -> str | None:
        """Write the cut-out or its layers, and give a warning if there is no subject."""
        outputs, picture = given.job.outputs, given.picture
        for path in outputs[1 : len(cutouts)]:
            self.refuse_to_replace(path, picture)
        # The first file comes last, since --skip-existing takes it for the whole job.
        for path, cutout in reversed(list(zip(outputs, cutouts, strict=False))):
            pixels = self.finisher.run(cutout[None], given.image, picture.profile)[0]
            self.save(path, pixels, picture)
        for path in outputs[len(cutouts) :]:
            if is_cutout_of(path, picture):  # a layer that only an earlier run of this job had
                path.unlink()
        is_empty = len(empty_frames(cutouts[..., 3])) == len(cutouts)
        return emptiness(given.job) if is_empty else None

    def save(self, path: Path, pixels: Tensor, source: Picture) -> None:
        write_cutout(path, pixels, source, bits=self.bits, quality=self.quality)

    def refuse_to_replace(self, path: Path, picture: Picture) -> None:
        refuse_to_replace(path, "picture", lambda: self.overwrite or is_cutout_of(path, picture))


def emptiness(job: Job) -> str:
    guides = " with ".join(map(str, job.guides.values()))
    cause = f"{guides} leaves no subject" if guides else "No subject was found"
    return f"{cause}, so {job.outputs[0]} is empty."
