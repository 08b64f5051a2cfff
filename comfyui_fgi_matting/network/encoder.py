"""A ResNet-D encoder, laid out like timm's `resnet34d` so that it can start from ImageNet."""

from torch import Tensor, nn

from .architecture import Architecture
from .layers import Conv, Residual, plain_residual


class Encoder(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        norm, stem_width = architecture.batch_norm, architecture.stem_width
        first_width = architecture.stage_widths[0]
        self.stem1 = Conv(architecture.input_width, stem_width, stride=2, norm=norm)
        self.stem2 = Conv(stem_width, stem_width, norm=norm)
        self.stem3 = Conv(stem_width, first_width, stride=2, norm=norm)
        self.stages = nn.ModuleList()
        for width, count in zip(architecture.stage_widths, architecture.blocks, strict=True):
            entry = plain_residual(width, norm) if width == first_width else _halving(width, norm)
            rest = [plain_residual(width, norm) for _ in range(count - 1)]
            self.stages.append(nn.Sequential(entry, *rest))
        self.deeper = nn.ModuleList(
            nn.Sequential(*(plain_residual(width, norm) for _ in range(count)))
            for width, count in zip(
                architecture.stage_widths, architecture.selector_blocks, strict=True
            )
        )
        """Knowing things takes depth, which an edge does not repay."""

    def forward(
        self, pixels: Tensor, hint: Tensor | None = None, *, deep: bool = False
    ) -> tuple[Tensor, list[Tensor]]:
        """The stem's features at stride 2, and the stages' at strides 4, 8, 16 and 32."""
        stem = self.stem1(pixels)
        stem = self.stem2((stem if hint is None else stem.add_(hint)).relu_()).relu_()
        features = self.stem3(stem).relu_()
        pyramid = []
        for stage, deeper in zip(self.stages, self.deeper, strict=True):
            features = deeper(stage(features)) if deep else stage(features)
            pyramid.append(features)
        return stem, pyramid


def _halving(width: int, norm: bool) -> Residual:
    return Residual(
        Conv(width // 2, width, stride=2, norm=norm),
        Conv(width, width, norm=norm),
        nn.Sequential(nn.AvgPool2d(2, ceil_mode=True), Conv(width // 2, width, 1, norm=norm)),
    )
