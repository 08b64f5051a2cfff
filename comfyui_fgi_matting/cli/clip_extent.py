"""One crop, and one size of outline and shadow, for all frames of a clip that streams."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from ..compositing.edge import with_edge
from ..compositing.extent import Extent, extent_of
from ..io.clip import Clip
from ..io.spool import spooling
from ..ops.progress import Progress
from ..video.survey import span_of
from .finisher import Finisher

Matted = Iterator[tuple[Tensor, Tensor]]
"""Each frame [H,W,C] with its alpha [H,W]."""
MATTED = 0.85
"""The share of the work that is done once all the mattes are."""


@contextmanager
def with_extent(
    mattes: Callable[[Progress], Matted], clip: Clip, finisher: Finisher, progress: Progress
) -> Iterator[tuple[Matted, Extent | None]]:
    """If the finish needs the extent of all the mattes, they wait on disk until the last is made."""
    if not finisher.needs_extent:
        yield mattes(progress), None
        return
    extent = None
    with spooling() as levels, spooling() as remainders:  # each holds 8 of a matte's 16 bits
        for index, (image, alpha) in enumerate(mattes(span_of(progress, 0, MATTED))):
            levels[index], remainders[index] = (255 * alpha).floor_() / 255, (255 * alpha).frac_()
            shown = torch.minimum(alpha, image[..., 3]) if image.shape[2] == 4 else alpha
            cutouts = with_edge(shown[None, ..., None].expand(-1, -1, -1, 4), finisher.finish.edge)
            extent = extent_of(cutouts[..., 3], extent)

        def again() -> Matted:
            for index, image in enumerate(clip):
                yield image, levels[index] + remainders[index] / 255
                span_of(progress, MATTED, 1)((index + 1) / len(clip))

        yield again(), extent
