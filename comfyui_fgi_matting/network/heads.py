"""The two ways of turning the decoder's features into alpha.

Both see folded pixels, [B,4*n,h,w]: n pixels of RGB and guidance side by side in the channels.
Both return [B,n,h,w] in fp32, since bf16 has steps of 1/256 just below 1.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .architecture import Architecture
from .decoder import SLOPE, WIDTH
from .layers import Conv, plain_residual


class TanhHead(nn.Module):
    """The paper's head."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.out = Conv(WIDTH, architecture.fold**2)

    def texture(self, pixels: Tensor) -> Tensor:
        return pixels

    def forward(self, features: Tensor, texture: Tensor) -> Tensor:
        return (self.out(features).float().tanh() + 1) / 2


class ColourHead(nn.Module):
    """Predicts a smooth alpha, and how alpha changes with colour around each place.

    Where the subject and the background are each locally of one colour, alpha is a linear function
    of the pixel's colour (Levin et al., "A Closed-Form Solution to Natural Image Matting"). So the
    picture's own fine detail draws the strands, and they are as sharp as the picture is.
    The output is not clamped, so that training can pull an overshoot back.
    """

    GAIN = 4
    """Brings local colour differences to about the size of the other features."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.count = count = architecture.fold**2
        self.refine = plain_residual(WIDTH, architecture.batch_norm, SLOPE)
        self.out = Conv(WIDTH, count + 3)
        # Fixed filters, written as convolutions because those are the fastest way to mix channels.
        blur = torch.outer(*[torch.tensor([0.25, 0.5, 0.25])] * 2)
        local_mean = torch.eye(4).repeat(1, count)[..., None, None] * blur / count
        own_value = F.pad(torch.eye(4 * count)[..., None, None], (1, 1, 1, 1))
        contrast = self.GAIN * (own_value - local_mean.repeat(count, 1, 1, 1))
        contrast[3::4] = local_mean[:count]
        self.contrast: Tensor
        self.register_buffer("contrast", contrast, persistent=False)

    def texture(self, pixels: Tensor) -> Tensor:
        """Each pixel's colour less the local mean; the guidance's slots carry that mean."""
        return F.conv2d(pixels, self.contrast, padding=1)

    def forward(self, features: Tensor, texture: Tensor) -> Tensor:
        smooth, slope = self.out(self.refine(features)).split([self.count, 3], dim=1)
        alpha = smooth.float() + 0.5
        for channel in range(3):
            alpha = torch.addcmul(alpha, slope[:, channel, None], texture[:, channel::4], value=0.5)
        return alpha
