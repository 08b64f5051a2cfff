"""The decoder: it enlarges the fused features and lets them gate the shortcuts' fine texture."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .architecture import Architecture
from .layers import Conv, Residual, batch_norm, plain_residual

SLOPE = 0.2


def shortcut(inputs: int, outputs: int, norm: bool) -> nn.Sequential:
    return nn.Sequential(
        *(Conv(inputs, outputs), nn.ReLU(inplace=True), batch_norm(outputs, norm)),
        *(Conv(outputs, outputs), nn.ReLU(inplace=True), batch_norm(outputs, norm)),
    )


def enlarging(inputs: int, outputs: int, norm: bool) -> Residual:
    return Residual(
        Conv(inputs, inputs, 4, norm=norm),
        Conv(inputs, outputs, norm=norm),
        nn.Sequential(Conv(inputs, outputs, 1, norm=norm), nn.Upsample(scale_factor=2)),
        SLOPE,
    )


class SpatialGate(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(2, 1, 7, padding=3, bias=False)

    def forward(self, features: Tensor, texture: Tensor) -> Tensor:
        """Add `texture` to `features` where the features attend to it."""
        # Spelled channels-last, or broadcasting changes the memory layout and costs a slow copy.
        features, texture = features.movedim(1, -1), texture.movedim(1, -1)
        wide = features.float()  # a CPU finds the largest of bf16 values ten times slower
        summary = torch.stack([wide.mean(-1), wide.amax(-1)], dim=-1).to(features.dtype)
        gate = self.conv(summary.movedim(-1, 1)).sigmoid_()[:, 0, :, :, None]
        return torch.addcmul(features, texture, gate).movedim(-1, 1)


class Decoder(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        norm = architecture.batch_norm
        fused, width = architecture.fused_width, architecture.decoder_width
        self.shortcut4 = shortcut(architecture.stage_widths[0], fused, norm)
        self.shortcut2 = shortcut(architecture.stem_width, width, norm)
        self.shortcut1 = shortcut(architecture.input_width, width, norm)
        self.to_stride2 = nn.Sequential(
            enlarging(fused, width, norm), plain_residual(width, norm, SLOPE)
        )
        self.to_stride1 = Conv(width, width, 4, norm=norm)
        self.gate2, self.gate1 = SpatialGate(), SpatialGate()

    def forward(self, fused: Tensor, stage: Tensor, stem: Tensor, pixels: Tensor) -> Tensor:
        """Features at stride 1, from the inputs at strides 4, 4, 2 and 1."""
        features = self.to_stride2(fused + self.shortcut4(stage))
        features = self.gate2(features, self.shortcut2(stem))
        features = F.leaky_relu_(self.to_stride1(features), SLOPE)
        return self.gate1(features, self.shortcut1(pixels))
