"""From how likely each place is to be subject, to a mask, and to a band wherever that is in doubt."""

from torch import Tensor

from ..ops.inputs import refuse_broken_output
from ..ops.morphology import erode
from ..ops.resample import resized
from ..ops.transfers import sent
from .from_mask import band_along
from .trimap import Trimap

FIRMNESS = 2.1
"""Makes a probability within about 0.3 of 0 or 1 a sure part of the mask."""
FAR = 0.03
"""So is any that is this far from where it crosses one half, as a share of the longer side: mild
doubt deep inside the subject is no hole."""


def mask_from(probability: Tensor, marks: Trimap) -> Tensor:
    """A soft mask of the size of the marks, and on their device."""
    refuse_broken_output(probability)
    reach = FAR * max(probability.shape)
    settled = Trimap(erode(probability > 0.5, reach), erode(probability <= 0.5, reach))
    firm = FIRMNESS * (settled.imposed_on(probability.clone()) - 0.5) + 0.5
    return resized(sent(firm, marks.subject.device), marks.size).clamp_(0, 1)


def trimap_around(mask: Tensor, marks: Trimap) -> Trimap:
    """A band along such a mask, with the marks that it was found from."""
    return marks.on_layer(mask).over(band_along(mask))
