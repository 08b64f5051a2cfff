"""The small parts that the encoder, the fusion module and the decoder are built from."""

from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.fusion import fuse_conv_bn_eval

from ..ops.devices import without_autocast


class Conv(nn.Module):
    """A size-keeping convolution, then batch norm if `norm`. Kernel 4 doubles the size instead."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 3,
        *,
        norm: bool = False,
        stride: int = 1,
        dilation: int = 1,
        groups: int = 1,
    ) -> None:
        super().__init__()
        self.conv: nn.Conv2d | nn.ConvTranspose2d
        if kernel == 4:
            self.conv = nn.ConvTranspose2d(inputs, outputs, 4, stride=2, padding=1)
        else:
            padding = dilation * (kernel // 2)
            self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, groups)
        self.norm = batch_norm(outputs, norm)

    def forward(self, features: Tensor) -> Tensor:
        return self.norm(self.conv(features))

    def fuse(self) -> None:
        """Fold the norm's stored statistics into the convolution. Needs eval mode."""
        if isinstance(self.norm, nn.BatchNorm2d):
            transposed = isinstance(self.conv, nn.ConvTranspose2d)
            self.conv = fuse_conv_bn_eval(self.conv, self.norm, transposed)
            self.norm = nn.Identity()


class Residual(nn.Module):
    """Two convolutions beside a skip. `slope` is that of the activation's negative side."""

    def __init__(
        self, first: Conv, second: Conv, skip: nn.Module | None = None, slope: float = 0
    ) -> None:
        super().__init__()
        self.first, self.second, self.skip = first, second, skip or nn.Identity()
        self.activate = nn.LeakyReLU(slope, inplace=True) if slope else nn.ReLU(inplace=True)

    def forward(self, features: Tensor) -> Tensor:
        change = self.second(self.activate(self.first(features)))
        return self.activate(change.add_(self.skip(features)))


class ChannelNorm(nn.LayerNorm):
    """Layer norm over the channels of [B,C,H,W]."""

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(features.movedim(1, -1)).movedim(-1, 1)


def plain_residual(width: int, norm: bool, slope: float = 0, dilation: int = 1) -> Residual:
    first = Conv(width, width, norm=norm, dilation=dilation)
    return Residual(first, Conv(width, width, norm=norm), slope=slope)


def batch_norm(width: int, wanted: bool) -> nn.Module:
    return nn.BatchNorm2d(width) if wanted else nn.Identity()


def enlarge(features: Tensor, like: Tensor) -> Tensor:
    """Resize [B,C,h,w] features to the height and width of `like`."""
    # Autocast would promote the resize, and with it everything that is joined to it, to fp32.
    with without_autocast(features.device):
        return F.interpolate(features, like.shape[-2:], mode="bilinear")
