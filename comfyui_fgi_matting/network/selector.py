"""The head that says what the subject is, from the fused features of the whole, reduced picture.

A click is a few pixels, and convolutions learn only slowly to carry it across a picture. So every
place is told directly how near it is to the marks, and how like the marked places it looks.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..ops.devices import without_autocast
from .architecture import Architecture
from .context import CONTEXT_WIDTH, Context
from .layers import ChannelNorm, Conv, enlarge, plain_residual

WIDTH = 40
LOOKS = 4
"""Separate notions of "looks alike", free to follow colour, texture or kind of thing."""
LOOK_WIDTH = 16
PROBES = 24
"""Marked places of each kind that everything is compared with."""
CUES = 2 * LOOKS + 4


class Overview(Context):
    """Weighs up the whole scene from the encoder's deepest levels, which know most about things."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(depth=4)
        self.deep, self.deepest = (
            nn.Sequential(ChannelNorm(width), Conv(width, CONTEXT_WIDTH, kernel))
            for width, kernel in zip(architecture.stage_widths[2:], (3, 1), strict=True)
        )
        self.mixed = Conv(WIDTH, CONTEXT_WIDTH, 1)
        self.out = Conv(CONTEXT_WIDTH, 4 * WIDTH, 1)

    def advice(self, mixed: Tensor, deep: Tensor, deepest: Tensor) -> Tensor:
        """What to add to the selector's features at stride 8."""
        features = self.deep(deep) + enlarge(self.deepest(deepest), deep)
        return F.pixel_shuffle(self.out(self(features + self.mixed(F.avg_pool2d(mixed, 2)))), 2)


class Selector(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        fused = architecture.fused_width
        self.fine_look = Conv(fused, LOOKS * LOOK_WIDTH, 1)
        self.deep_look = Conv(architecture.stage_widths[2], LOOKS * LOOK_WIDTH, 1)
        self.scene = Conv(fused, WIDTH, 1)
        self.mix = Conv(fused + 2 * CUES + 4, WIDTH, 1)
        self.spread = nn.Sequential(*(plain_residual(WIDTH, False, dilation=d) for d in (2, 4, 8)))
        self.fine = Conv(fused + 2, WIDTH, 1)
        self.refine = plain_residual(WIDTH, False)
        self.out = Conv(WIDTH, 4)
        self.overview = Overview(architecture) if architecture.overview else None

    def forward(self, fused: Tensor, pyramid: list[Tensor], image: Tensor, marks: Tensor) -> Tensor:
        """Logits [B,1,H/2,W/2] of how much of each place is subject.

        `fused` is at stride 4, and `pyramid` is the encoder's. `marks` is [B,2,H,W]: 1 where a
        pixel is marked as subject, and as background.
        """
        features = F.avg_pool2d(fused, 2)
        looks = self.fine_look(features) + enlarge(self.deep_look(pyramid[2]), features)
        marks = F.max_pool2d(marks, 4)
        cues = _cues(looks, F.avg_pool2d(image, 8), F.max_pool2d(marks, 2)).to(features.dtype)
        mixed = self.mix(torch.cat([features, cues], dim=1))
        mixed = F.relu(mixed + self.scene(features.mean((2, 3), keepdim=True)))
        if self.overview:
            mixed = mixed + self.overview.advice(mixed, *pyramid[2:])
        fine = self.fine(torch.cat([fused, marks.to(fused.dtype)], dim=1))
        fine = self.refine(F.relu(fine + enlarge(self.spread(mixed), fine)))
        return F.pixel_shuffle(self.out(fine).float(), 2)


def _cues(looks: Tensor, colours: Tensor, marks: Tensor) -> Tensor:
    batch, _, height, width = looks.shape
    with without_autocast(looks.device):
        looks = F.normalize(looks.float().reshape(batch, LOOKS, LOOK_WIDTH, -1), dim=2)
        axes = (torch.linspace(-1, 1, size, device=looks.device) for size in (height, width))
        places = torch.stack(torch.meshgrid(*axes, indexing="ij")).flatten(1)
        marks = marks.float().flatten(2)
        cues = [
            _compare(looks, colours.float().flatten(2), places, marked)
            for marked in marks.unbind(1)
        ]
        from_centre = places.square().expand(batch, -1, -1)
        return torch.cat([*cues, marks, from_centre], dim=1).unflatten(2, (height, width))


def _compare(looks: Tensor, colours: Tensor, places: Tensor, marked: Tensor) -> Tensor:
    """[B,CUES,N]: likeness and nearness to the `marked` [B,N] places, or zeros if there are none."""
    running = marked.cumsum(1)
    total = running[:, -1:]
    quantiles = (torch.arange(PROBES, device=marked.device) + 0.5) / PROBES
    probes = torch.searchsorted(running, quantiles * total)
    probed = looks.gather(3, probes[:, None, None].expand(-1, LOOKS, LOOK_WIDTH, -1))
    likeness = probed.transpose(2, 3) @ looks
    offsets = places[:, probes, None] - places[:, None, None]
    distance = offsets.square().sum(0).amin(1, keepdim=True).sqrt()
    nearness = [torch.exp(-distance / reach) for reach in (0.15, 0.6)]
    tones = colours.gather(2, probes[:, None].expand(-1, 3, -1))[..., None] - colours[:, :, None]
    mismatch = tones.square().sum(1).amin(1, keepdim=True).sqrt()
    matches = [torch.exp(-mismatch / tolerance) for tolerance in (0.05, 0.2)]
    cues = torch.cat([likeness.max(2).values, likeness.mean(2), *nearness, *matches], dim=1)
    return 2 * cues * (total > 0)[..., None]
