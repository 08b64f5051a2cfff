"""Letting an incoming mask steer the matte, and keeping it wherever the picture knows no better.

Both parts run only when there is a mask, so a trimap costs what it did without them.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..ops.blur import box_blurred
from .architecture import Architecture
from .cues import SUMMARIES, colour_cues
from .layers import Conv, enlarge

TERMS, MEASURES, HIDDEN = 5, 9, 16
CELL, WINDOWS = 8, (3, 11)
"""The mask's quality is judged in cells of this many folded pixels, over so many cells each way."""
LEAK = 0.1
"""Of an overshoot past 0 or 1, so that training can still pull it back."""


class MaskReader(nn.Module):
    """Turns the mask into what is added to the encoder's first features and the decoder's last."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.fold = architecture.fold
        planes = 3 * self.fold**2 + SUMMARIES
        self.early = Conv(planes, architecture.stem_width, stride=2)
        self.late = Conv(planes, architecture.decoder_width, 1)

    def forward(self, mask: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """`pixels` are folded, as the heads see them."""
        sides, detail = (
            F.pixel_unshuffle(plane, self.fold).to(pixels.dtype)
            for plane in (2 * mask - 1, 4 * (mask - box_blurred(mask, 1)))
        )
        # The mask's two sides give colours from far nearer to the edge than the band's do.
        marked = pixels.clone()
        marked[:, 3::4] = sides
        planes = torch.cat([sides, detail, colour_cues(marked)], 1)
        planes = planes.contiguous(memory_format=torch.channels_last)
        return self.early(planes), self.late(planes)


class Reconciler(nn.Module):
    """Settles between the network's own alpha and the mask.

    How the two differ where the picture is plain tells how good the mask is. An exact one is then
    kept, a blurred one lends its coarse shape to the network's detail, and a rough one is dropped.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.fold = architecture.fold
        self.quality = nn.Sequential(
            Conv(MEASURES * len(WINDOWS), 2 * HIDDEN), nn.ReLU(), Conv(2 * HIDDEN, HIDDEN, 1)
        )
        self.measured = Conv(MEASURES, HIDDEN)
        self.seen = Conv(architecture.decoder_width, HIDDEN, 1)
        self.out = Conv(HIDDEN, TERMS + 1)

    def forward(self, own: Tensor, mask: Tensor, features: Tensor) -> Tensor:
        """Alpha [B,1,H,W] in fp32, from the same of `own` and `mask`."""
        own = own.clamp(0, 1).lerp(own, LEAK)
        near = box_blurred(torch.cat([own, mask], 1), 1)
        near_own, near_mask = near.split(1, 1)
        far_own, far_mask = box_blurred(box_blurred(near, 1), 1).split(1, 1)
        terms = [mask - near_own, mask - far_own, far_mask - far_own]
        terms += [mask - near_mask, mask - far_mask]
        measures = [*terms, mask - own, own - near_own, own * (1 - own), mask * (1 - mask)]
        *weights, kept = self._weights(torch.cat(measures, 1).detach().abs_(), features).split(1, 1)
        for weight, term in zip(weights, terms, strict=True):
            own = torch.addcmul(own, weight, term)
        return own.lerp(mask, (4 * kept).sigmoid())

    def _weights(self, measures: Tensor, features: Tensor) -> Tensor:
        # Changing the layout is the slow part, so the rows are pooled before it.
        rows = measures.unflatten(2, (-1, self.fold)).mean(3)
        measures = F.avg_pool2d(rows.contiguous(memory_format=torch.channels_last), (1, self.fold))
        cells = F.avg_pool2d(measures, CELL)
        pooled = [F.avg_pool2d(cells, side, 1, side // 2) + 1e-4 for side in WINDOWS]
        # As ratios they do not depend on how much edge a window happens to hold.
        ratios = torch.cat([(part / part.mean(1, keepdim=True)).log() for part in pooled], 1)
        hidden = self.measured((6 * measures).to(features.dtype)) + self.seen(features)
        hidden = (hidden + enlarge(self.quality(ratios.to(features.dtype)), hidden)).relu_()
        return F.interpolate(self.out(hidden).contiguous().float(), scale_factor=self.fold)


class Prior(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.reader, self.reconciler = MaskReader(architecture), Reconciler(architecture)
        # It starts with next to no effect, so it can be added to a trained network.
        with torch.no_grad():
            for layer in (self.reader.early, self.reader.late, self.reconciler.out):
                for parameter in layer.parameters():
                    parameter.mul_(0.05)
