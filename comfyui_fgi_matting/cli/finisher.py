"""What the flags ask to be made of each cut-out."""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from torch import Tensor

from ..compositing.backdrops import has_gaps
from ..compositing.colours import parse_colour
from ..compositing.extent import Extent
from ..compositing.finishing import finished
from ..compositing.options import Finish, Scene
from ..errors import InputError
from ..io.pictures import Picture, as_floats, read_picture
from ..io.profiles import in_profile
from .finish_flags import finish_of, record_of


@dataclass(frozen=True)
class Finisher:
    finish: Finish
    scene: Scene
    background: Picture | None
    is_matte: bool

    @property
    def is_opaque(self) -> bool:
        """Whether a background fills the result."""
        if self.scene.backdrop != "nothing" or self.background is None:
            return self.scene.backdrop != "nothing"
        return not has_gaps(as_floats(self.background.samples), self.scene.fit)

    @property
    def needs_extent(self) -> bool:
        finish = self.finish
        return bool(finish.framing or finish.outline or finish.shadow or self.scene.light_wrap)

    def run(
        self, cutouts: Tensor, images: Tensor, profile: bytes | None, extent: Extent | None = None
    ) -> Tensor:
        """[B,H,W,C] with 1, 3 or 4 channels. What is added is brought into the images' `profile`."""
        finish, scene = self.finish, self.scene
        if scene.backdrop == "colour":
            scene = replace(scene, colour=_shown(scene.colour, profile))
        if outline := finish.outline:
            finish = replace(
                finish, outline=replace(outline, colour=_shown(outline.colour, profile))
            )
        behind = as_floats(in_profile(self.background, profile)) if self.background else None
        composites = finished(cutouts, images, finish, scene, behind, extent=extent).composite
        return composites[..., 3:] if self.is_matte else composites


def background_file(options: argparse.Namespace) -> Path | None:
    """No colour has a dot or a slash, except between brackets."""
    text = options.background or ""
    is_path = bool(set(text) & set("./\\")) and not text.rstrip().endswith(")")
    return Path(text) if is_path else None


def finisher_of(options: argparse.Namespace, *, holds_alpha: bool) -> Finisher:
    finish, file, text = finish_of(options), background_file(options), options.background
    for is_wrong, message in [
        (options.matte and (text or finish.shadow), "--matte has no --background or --shadow."),
        (options.blur is not None and text != "blur", "--blur needs --background blur."),
        (options.fit and not file, "--fit needs a file as --background."),
        (options.light_wrap and not text, "--light-wrap needs a --background."),
        (file and not file.is_file(), f"--background {file} is not a file."),
        (
            not (holds_alpha or text or options.matte),
            "This format has no transparency. Add --background white, or choose png, webp or tiff "
            "for a picture, and mov, webm or webp for a clip.",
        ),
    ]:
        if is_wrong:
            raise InputError(message)
    scene = record_of(Scene, options)
    if text == "blur":
        scene = replace(scene, backdrop="blurred original")
    elif text is not None and not file:
        parse_colour(text, "--background")
        scene = replace(scene, colour=text)
    elif holds_alpha or options.matte:
        scene = replace(scene, backdrop="nothing")
    return Finisher(finish, scene, read_picture(file) if file else None, options.matte)


def _shown(colour: str, profile: bytes | None) -> str:
    """An sRGB colour's numbers under the profile."""
    swatch = (parse_colour(colour) * 255).round().numpy().astype(np.uint8)[None, None]
    return "#" + in_profile(Picture(swatch), profile).tobytes().hex()
