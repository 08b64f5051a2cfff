"""Networks in the style of GCA-Matting (Li and Lu, 2020): a U-Net with guided contextual attention.

Train one with `--network training.examples.gca:SmallGCA --scenes 0`.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from comfyui_fgi_matting.network import Architecture
from comfyui_fgi_matting.network.decoder import SLOPE, enlarging, shortcut
from comfyui_fgi_matting.network.encoder import Encoder
from comfyui_fgi_matting.network.heads import TanhHead
from comfyui_fgi_matting.network.layers import Conv, plain_residual
from comfyui_fgi_matting.network.unet import IMAGENET_MEAN, IMAGENET_STD

DECODER_BLOCKS = (2, 3, 3, 2)


class GuidedAttention(nn.Module):
    """Each place borrows the features of the places whose picture looks like its own."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.look, self.out = Conv(width, width // 2, 1), Conv(width, width, 1, norm=True)
        nn.init.constant_(self.out.norm.get_parameter("weight"), 1e-3)

    def forward(self, features: Tensor, looks: Tensor, unknown: Tensor) -> Tensor:
        """All are at stride 8. Patches of 3x3 are compared at stride 16."""
        queries = _patches(self.look(looks[..., ::2, ::2]), 3, 1)
        unknown = _patches(unknown[..., ::2, ::2], 3, 1)
        is_unknown, share = unknown.amax(2, keepdim=True) > 0, unknown.mean((1, 2), keepdim=True)
        # The larger of the two areas, known and unknown, is given the more weight.
        odds = (share / (1 - share)).sqrt().clamp(0.1, 10)
        keys = F.normalize(queries, dim=2, eps=1e-4) * torch.where(is_unknown, odds, 1 / odds)
        itself = torch.eye(keys.shape[1], dtype=torch.bool, device=keys.device)
        weights = (queries @ keys.mT).masked_fill(itself & is_unknown, -1e4).softmax(2)
        borrowed = (weights @ _patches(features, 4, 2)).mT
        return features + self.out(F.fold(borrowed, features.shape[-2:], 4, 1, 1, 2) / 4)


def _patches(planes: Tensor, side: int, stride: int) -> Tensor:
    """[B,places,values]."""
    return F.unfold(F.pad(planes, (1, 1, 1, 1), "reflect"), side, stride=stride).mT


class GCA(nn.Module):
    """It has the SFM U-Net's encoder and head, and the trainer starts those in the same way."""

    architecture = Architecture()

    def __init__(self) -> None:
        super().__init__()
        shape = self.architecture
        widths, last = (shape.stem_width, *shape.stage_widths), shape.decoder_width
        self.encoder, self.head = Encoder(shape), TanhHead(shape)
        self.shortcuts = nn.ModuleList(shortcut(width, width, True) for width in widths[:-1])
        self.finest_shortcut = shortcut(shape.input_width, last, True)
        self.looks = nn.Sequential()
        for pair in pairwise((3, widths[0] // 2, widths[0], widths[2])):
            self.looks.extend([Conv(*pair, stride=2), nn.ReLU(), nn.BatchNorm2d(pair[1])])
        self.going_down, self.going_up = GuidedAttention(widths[2]), GuidedAttention(widths[2])
        self.up = nn.ModuleList(
            nn.Sequential(
                enlarging(inputs, outputs, True),
                *(plain_residual(outputs, True, SLOPE) for _ in range(count - 1)),
            )
            for (inputs, outputs), count in zip(pairwise(widths[::-1]), DECODER_BLOCKS, strict=True)
        )
        self.to_stride1 = Conv(widths[0], last, 4, norm=True)

    def forward(self, image: Tensor, guidance: Tensor) -> Tensor:
        mean, std = image.new_tensor([IMAGENET_MEAN, IMAGENET_STD])[..., None, None]
        pixels = torch.cat([(image - mean) / std, 2 * guidance], dim=1)
        pixels = pixels.contiguous(memory_format=torch.channels_last)
        guides = self.looks(pixels[:, :3]), (guidance[..., ::8, ::8] == 0.5).float()
        encoder = self.encoder
        levels = [encoder.stem2(encoder.stem1(pixels).relu()).relu()]
        features = encoder.stem3(levels[0]).relu()
        for stride, stage in zip((4, 8, 16, 32), encoder.stages, strict=True):
            features = stage(features)
            features = self.going_down(features, *guides) if stride == 8 else features
            levels.append(features)
        for level, stage in zip((3, 2, 1, 0), self.up, strict=True):
            features = stage(features) + self.shortcuts[level](levels[level])
            features = self.going_up(features, *guides) if level == 2 else features
        features = F.leaky_relu(self.to_stride1(features), SLOPE) + self.finest_shortcut(pixels)
        return self.head(features, pixels)


class SmallGCA(GCA):
    architecture = Architecture(narrowing=4)
