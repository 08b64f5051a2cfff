"""The two ways of turning the decoder's features into alpha.

Both see folded pixels, [B,4*n,h,w]: n pixels of RGB and guidance side by side in the channels.
`prepare` turns those, and `more` cues, into the encoder's input and the finest shortcut's, called
the texture. Both return [B,n,h,w] in fp32, since bf16 has steps of 1/256 just below 1.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .architecture import Architecture
from .cues import colour_cues
from .decoder import SLOPE
from .layers import Conv, plain_residual


class TanhHead(nn.Module):
    """The paper's head."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.out = Conv(architecture.decoder_width, architecture.fold**2)

    def prepare(self, pixels: Tensor, *more: Tensor) -> tuple[Tensor, Tensor]:
        return pixels, pixels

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
        self.refine = plain_residual(architecture.decoder_width, architecture.batch_norm, SLOPE)
        self.out = Conv(architecture.decoder_width, count + 4)
        # Fixed filters, written as convolutions because those are the fastest way to mix channels.
        blur = torch.outer(*[torch.tensor([0.25, 0.5, 0.25])] * 2)
        local_mean = torch.eye(4).repeat(1, count)[..., None, None] * blur / count
        own_value = F.pad(torch.eye(4 * count)[..., None, None], (1, 1, 1, 1))
        contrast = self.GAIN * (own_value - local_mean.repeat(count, 1, 1, 1))
        contrast[3::4] = local_mean[:count]
        self.contrast: Tensor
        self.register_buffer("contrast", contrast, persistent=False)

    def prepare(self, pixels: Tensor, *more: Tensor) -> tuple[Tensor, Tensor]:
        """In the texture, colours are less their local mean, which takes the guidance's slots."""
        cues, contrast = colour_cues(pixels), F.conv2d(pixels, self.contrast, padding=1)
        plain, texture = (
            torch.cat([first, *(cue.to(first.dtype) for cue in (cues, *more))], 1)
            for first in (pixels, contrast)
        )
        return plain, texture

    def forward(self, features: Tensor, texture: Tensor) -> Tensor:
        count = self.count
        smooth, slopes = self.out(self.refine(features)).contiguous().float().split([count, 4], 1)
        planes = texture[:, : 5 * count].contiguous()
        terms = [
            *(planes[:, channel : 4 * count : 4] for channel in range(3)),
            planes[:, 4 * count :],
        ]
        alpha = smooth + 0.5
        for slope, term in zip(slopes.split(1, dim=1), terms, strict=True):
            alpha = torch.addcmul(alpha, slope, term.float(), value=0.5)
        return alpha
