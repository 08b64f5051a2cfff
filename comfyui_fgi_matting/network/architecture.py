"""Everything that decides the network's shape. Weights files store it, so they load unaided."""

from dataclasses import dataclass, replace
from typing import Any

from .cues import SUMMARIES

STRIDE = 32
"""Inputs are padded to a multiple of this."""


@dataclass(frozen=True)
class Architecture:
    """The defaults describe the authors' released network."""

    blocks: tuple[int, ...] = (3, 4, 4, 2)
    """Residual blocks in the encoder's stages, at strides 4, 8, 16 and 32."""
    selector_blocks: tuple[int, ...] = (0, 0, 0, 0)
    """Further blocks in each stage, which only the selector's pass runs."""
    fusion_width: int = 128
    fpem: bool = True
    """Off, a plain top-down FPN stands in."""
    jpu: bool = True
    """Off, the pyramid's levels are only enlarged and joined."""
    batch_norm: bool = True
    fold: int = 1
    """Side of the square of pixels that is folded into channels and treated as one."""
    colour_model: bool = False
    """Compute `cues` from the marked colours, and end in a function of colour instead of a tanh."""
    palette: bool = False
    """Tell each pixel how common its colour is among all the marks. It needs `colour_model`."""
    selector: bool = False
    """Add a head that picks the subject in a reduced picture without running the decoder."""
    overview: bool = False
    """Give that head attention over the whole scene."""
    prior: bool = False
    """Add the layers that read an incoming mask. They need `colour_model`."""
    narrowing: int = 1
    """Divides the widths of the encoder and the decoder. It must itself divide 32."""

    def changed(self, fields: dict[str, Any]) -> "Architecture":
        """`fields` are as JSON and TOML give them, with lists for tuples."""
        changes: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in fields.items()
        }
        return replace(self, **changes)

    @property
    def input_width(self) -> int:
        """Channels of a folded pixel: RGB and guidance for each pixel in it, then any cues."""
        count = self.fold**2
        return (4 + 2 * self.palette) * count + (count + SUMMARIES) * self.colour_model

    @property
    def stem_width(self) -> int:
        return 32 // self.narrowing

    @property
    def stage_widths(self) -> tuple[int, ...]:
        return tuple(width // self.narrowing for width in (64, 128, 256, 512))

    @property
    def fused_width(self) -> int:
        return 64 // self.narrowing

    @property
    def decoder_width(self) -> int:
        return 32 // self.narrowing


PRESETS = {
    "paper": Architecture(),
    "small": Architecture(
        blocks=(2, 3, 2, 1),
        selector_blocks=(1, 1, 4, 0),
        fusion_width=48,
        batch_norm=False,
        fold=2,
        colour_model=True,
        palette=True,
        selector=True,
        overview=True,
        prior=True,
    ),
}
