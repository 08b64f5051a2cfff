"""Everything that decides the network's shape. Weights files store it, so they load unaided."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    """The defaults describe the authors' released network."""

    blocks: tuple[int, ...] = (3, 4, 4, 2)
    """Residual blocks in the encoder's stages, at strides 4, 8, 16 and 32."""
    fusion_width: int = 128
    fpem: bool = True
    """Off, a plain top-down FPN stands in."""
    jpu: bool = True
    """Off, the pyramid's levels are only enlarged and joined."""
    batch_norm: bool = True
    fold: int = 1
    """Side of the square of pixels that is folded into channels and treated as one."""
    colour_head: bool = False
    """End in a local linear function of colour instead of the paper's tanh."""
    selector: bool = False
    """Add a head that picks the subject in a reduced picture without running the decoder."""

    @property
    def stride(self) -> int:
        """Inputs are padded to a multiple of this."""
        return 32 * self.fold


PRESETS = {
    "paper": Architecture(),
    "small": Architecture(
        blocks=(3, 4, 6, 1),
        fusion_width=48,
        batch_norm=False,
        fold=2,
        colour_head=True,
        selector=True,
    ),
}
