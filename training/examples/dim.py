"""A small network in the style of Deep Image Matting (Xu et al., 2017).

    python -m training.train --network training.examples.dim:SmallDIM --scenes 0

Any module will do that is built with no arguments and has this `forward`.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

WIDTHS = (16, 32, 64, 96, 128)


def _unit(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class SmallDIM(nn.Module):
    """A VGG-like encoder, and a decoder that gets detail back only from where the maxima were."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(_unit(*pair) for pair in pairwise((4, *WIDTHS)))
        self.middle = _unit(WIDTHS[-1], WIDTHS[-1])
        self.up = nn.ModuleList(_unit(*pair) for pair in pairwise((*WIDTHS[::-1], WIDTHS[0])))
        self.out = nn.Conv2d(WIDTHS[0], 1, 3, padding=1)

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
