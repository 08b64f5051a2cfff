"""Whether the subject is solid or see-through."""

from typing import Literal, get_args

from torch import Tensor

from ..network import SFMNet
from ..ops.morphology import erode, is_any
from ..ops.resample import resized
from ..ops.spans import spans
from .first_pass import SPARSE_SHARE
from .plate import Plate
from .tiled import alphas_of

Material = Literal["auto", "solid", "see-through"]
MATERIALS: tuple[Material, ...] = get_args(Material)

PROBE_SIDE, PROBE_MARGIN = 320, 4
BOXY = 0.95
"""An unknown that fills this much of its bounds is a box round the subject, not its outline."""
OPAQUE_FROM = 0.6


def is_drawn_for_glass(network: SFMNet, plate: Plate, guess: Tensor) -> bool:
    """Whether a trimap leaves wide parts unknown because they are clear, and not to save effort.

    `guess` is the selector's mask. The picture alone cannot be trusted to tell glass, so marks and
    masks are never asked about.
    """
    factor = -(-max(guess.shape) // PROBE_SIDE)
    height, width = (-(-side // factor) for side in guess.shape)
    trimap = plate.trimap.scaled((height, width))
    unknown = trimap.unknown
    if not is_any(unknown) or unknown.float().mean() > SPARSE_SHARE:
        return False
    rows, columns = (slice(*span) for span in spans(unknown))
    if unknown[rows, columns].float().mean() > BOXY:
        return False
    inside = erode(unknown & (resized(guess, trimap.size) > 0.5), PROBE_MARGIN)
    if not is_any(inside):  # outlined, though there is little to see
        return not is_any(trimap.subject)
    alpha = alphas_of(network, [plate.reduced(factor)])[0]
    return bool(alpha[inside].clamp(0, 1).mean() < OPAQUE_FROM)
