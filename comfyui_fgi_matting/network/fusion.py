"""The Semantic Fusion Module: feature pyramid enhancement, then joint pyramid upsampling."""

import torch
from torch import Tensor, nn

from .architecture import Architecture
from .layers import Conv, enlarge


def _unit(*convolutions: Conv) -> nn.Sequential:
    return nn.Sequential(*convolutions, nn.ReLU(inplace=True))


class FPN(nn.Module):
    """The paper's baseline: one top-down pass."""

    def __init__(self, width: int, norm: bool) -> None:
        super().__init__()
        self.smooth = nn.ModuleList(_unit(Conv(width, width, norm=norm)) for _ in range(3))

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        return _top_down(levels, self.smooth)


class FPEM(nn.Module):
    """A top-down and then a bottom-up pass of separable convolutions."""

    def __init__(self, width: int, norm: bool) -> None:
        super().__init__()

        def separable(stride: int) -> nn.Sequential:
            depthwise = Conv(width, width, stride=stride, groups=width)
            return _unit(depthwise, Conv(width, width, 1, norm=norm))

        self.up = nn.ModuleList(separable(1) for _ in range(3))
        self.down = nn.ModuleList(separable(2) for _ in range(3))

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        levels = _top_down(levels, self.up)
        for finer, unit in enumerate(self.down):
            levels[finer + 1] = unit(levels[finer] + enlarge(levels[finer + 1], levels[finer]))
        return levels


def _top_down(levels: list[Tensor], units: nn.ModuleList) -> list[Tensor]:
    levels = list(levels)
    for finer, unit in zip((2, 1, 0), units, strict=True):
        levels[finer] = unit(levels[finer] + enlarge(levels[finer + 1], levels[finer]))
    return levels


class JPU(nn.Module):
    """Joins three levels at the finest one's size and reads them at four dilations."""

    def __init__(self, width: int, norm: bool) -> None:
        super().__init__()
        joined = 3 * width
        self.inputs = nn.ModuleList(_unit(Conv(width, width, norm=norm)) for _ in range(3))
        self.branches = nn.ModuleList(
            _unit(
                Conv(joined, joined, dilation=dilation, groups=joined, norm=norm),
                Conv(joined, width, 1, norm=norm),
            )
            for dilation in (1, 2, 4, 8)
        )

    def forward(self, levels: list[Tensor]) -> Tensor:
        joined = _join([unit(level) for unit, level in zip(self.inputs, levels, strict=True)])
        return torch.cat([branch(joined) for branch in self.branches], dim=1)


def _join(levels: list[Tensor]) -> Tensor:
    return torch.cat([levels[0], *(enlarge(level, levels[0]) for level in levels[1:])], dim=1)


class SemanticFusion(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width, norm = architecture.fusion_width, architecture.batch_norm
        self.reduce = nn.ModuleList(
            _unit(Conv(w, width, 1, norm=norm)) for w in architecture.stage_widths
        )
        self.pyramid = FPEM(width, norm) if architecture.fpem else FPN(width, norm)
        self.jpu = JPU(width, norm) if architecture.jpu else None
        # The paper's last 1x1 convolution reads both levels joined at stride 4. It is linear, so
        # its coarse part runs before the enlargement, on a quarter of the pixels.
        self.fine_out = Conv(width, architecture.fused_width, 1)
        self.coarse_out = Conv((4 if self.jpu else 3) * width, architecture.fused_width, 1)

    def forward(self, pyramid: list[Tensor]) -> Tensor:
        """The encoder's four levels fused into [B,fused_width,h,w] features at stride 4."""
        reduced = [unit(level) for unit, level in zip(self.reduce, pyramid, strict=True)]
        fine, *coarse = self.pyramid(reduced)
        context = self.jpu(coarse) if self.jpu else _join(coarse)
        return self.fine_out(fine).add_(enlarge(self.coarse_out(context), fine))
