"""Networks in the style of Deep Image Matting (Xu et al., 2017), without its refinement stage.

    python -m training.train --network training.examples.dim:SmallDIM --scenes 0

Any module will do that is built with no arguments and has this `forward`.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def _unit(inputs: int, outputs: int, kernel: int = 3, depth: int = 1) -> nn.Sequential:
    unit = nn.Sequential()
    for width in [inputs] + [outputs] * (depth - 1):
        conv = nn.Conv2d(width, outputs, kernel, padding=kernel // 2)
        unit.extend([conv, nn.BatchNorm2d(outputs), nn.ReLU()])
    return unit


class DIM(nn.Module):
    """VGG-16's encoder, and a decoder that gets detail back only from where the maxima were."""

    WIDTHS = (64, 128, 256, 512, 512)
    DEPTHS = (2, 2, 3, 3, 3)
    DECODER_KERNEL = 5

    def __init__(self) -> None:
        super().__init__()
        widths, kernel = self.WIDTHS, self.DECODER_KERNEL
        levels = zip(pairwise((4, *widths)), self.DEPTHS, strict=True)
        self.down = nn.ModuleList(_unit(*pair, depth=depth) for pair, depth in levels)
        self.middle = _unit(widths[-1], widths[-1])
        self.up = nn.ModuleList(
            _unit(*pair, kernel) for pair in pairwise((*widths[::-1], widths[0]))
        )
        self.out = nn.Conv2d(widths[0], 1, kernel, padding=kernel // 2)

    def forward(self, image: Tensor, guidance: Tensor) -> Tensor:
        """Alpha [B,1,H,W] from `image` [B,3,H,W] in 0..1 and `guidance` [B,1,H,W] of 0, 0.5, 1."""
        features = torch.cat([image, guidance], dim=1).contiguous(memory_format=torch.channels_last)
        features, maxima = 2 * features - 1, []
        for unit in self.down:
            features, places = F.max_pool2d(unit(features), 2, return_indices=True)
            maxima.append(places)
        features = self.middle(features)
        for unit in self.up:
            features = unit(F.max_unpool2d(features, maxima.pop(), [2, 2]))
        return self.out(features).float().sigmoid()


class SmallDIM(DIM):
    WIDTHS = (16, 32, 64, 96, 128)
    DEPTHS = (1, 1, 1, 1, 1)
    DECODER_KERNEL = 3
