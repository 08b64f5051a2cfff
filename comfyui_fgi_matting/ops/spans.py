"""The bounding box of a region."""

import torch
from torch import Tensor


def spans(region: Tensor) -> list[tuple[int, int]]:
    """Where the rows, and then the columns, of a boolean [H,W] map that is not empty start and stop."""
    places = (region.view(torch.uint8).amax(axis).nonzero() for axis in (1, 0))
    return [(int(along[0]), int(along[-1]) + 1) for along in places]
