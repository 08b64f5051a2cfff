"""Which format each result has, and what its files are called."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..io.clip import Clip
from ..io.clip_reading import VIDEO_SUFFIXES
from ..io.encoders import FORMATS, format_of
from ..io.pictures import SUFFIXES
from ..selection.layers import MOST_LAYERS

VIDEO_FORMATS = ("mov", "webm", "mp4")
CLIP_FORMATS = (*VIDEO_FORMATS, "webp")
ALL_FORMATS = (*FORMATS, *VIDEO_FORMATS)
OPAQUE_FORMATS = ("jpg", "mp4")
DIGITS = 5


def output_format(output: Path, chosen: str | None) -> str | None:
    """As `--format` or the output's suffix says, if either does."""
    if not _names_a_file(output):
        return chosen
    if (name := format_of(output.suffix) or output.suffix.lower()[1:]) not in ALL_FORMATS:
        raise InputError(f"-o {output} must end in one of {', '.join(ALL_FORMATS)}.")
    if chosen not in (None, name):
        raise InputError(f"-o {output} is not a {chosen} file, which --format asks for.")
    return name


@dataclass(frozen=True)
class Outputs:
    path: Path
    format: str | None
    layers: bool
    sequence: bool
    is_opaque: bool
    """Whether a background fills every result."""

    @property
    def is_file(self) -> bool:
        return _names_a_file(self.path)

    @property
    def picture_suffix(self) -> str:
        return FORMATS[self.format if self.format in FORMATS else "png"][0]

    def of_picture(self, image: Path, place: Path) -> tuple[Path, ...]:
        """One file or, for layers, as many as there might be."""
        file = self.path if self.is_file else self.path / place / (image.stem + self.picture_suffix)
        if not self.layers:
            return (file,)
        return tuple(file.with_stem(f"{file.stem}-{n + 1}") for n in range(MOST_LAYERS))

    def of_clip(self, clip: Path, place: Path) -> tuple[Path, str]:
        """A file and nothing, or a folder and the suffix of the frames in it."""
        if self.is_file:
            if self.format not in CLIP_FORMATS:
                raise InputError(
                    f"-o {self.path} cannot hold a clip. End it in one of "
                    f"{', '.join(CLIP_FORMATS)}, or name a folder and add --sequence."
                )
            return self.path, ""
        if self.sequence and self.format not in VIDEO_FORMATS:
            return self.path, self.picture_suffix
        stem = clip.resolve().name if clip.is_dir() else clip.stem
        if (name := self.format or self._usual_format(clip.suffix.lower())) in CLIP_FORMATS:
            return self.path / place / f"{stem}.{name}", ""
        return self.path / place / stem, self.picture_suffix

    def _usual_format(self, suffix: str) -> str:
        if suffix not in VIDEO_SUFFIXES:
            return "webp"
        return "webm" if suffix == ".webm" else "mp4" if self.is_opaque else "mov"


def frame_files(clip: Clip, folder: Path, suffix: str) -> list[Path]:
    """Named as the clip's own frames are, or else numbered from 0."""
    digits = max(DIGITS, len(str(len(clip) - 1)))
    stems = [file.stem for file in clip.files] or [f"{n:0{digits}}" for n in range(len(clip))]
    return [folder / (stem + suffix) for stem in stems]


def _names_a_file(output: Path) -> bool:
    return not output.is_dir() and output.suffix.lower() in SUFFIXES | VIDEO_SUFFIXES
