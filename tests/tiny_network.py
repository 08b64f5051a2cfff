"""A network small enough for a checkpoint of it to be kept in the repository."""

import torch
from torch import nn


class Tiny(nn.Sequential):
    def __init__(self):
        super().__init__(nn.Conv2d(4, 16, 1), nn.ReLU(), nn.Conv2d(16, 16, 1), nn.Conv2d(16, 1, 1))

    def forward(self, image, guidance):
        return super().forward(torch.cat([image, guidance], dim=1))
