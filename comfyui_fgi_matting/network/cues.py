"""What the marked colours nearby say about each pixel.

Matting divides by the difference between the subject's and the background's colours, and
convolutions take very long to learn a division. So the classical estimate is worked out here and
given to the network, which only has to learn where to trust it.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..ops.devices import without_autocast
from .layers import enlarge

SUMMARIES = 4
"""Cues for each folded pixel as a whole, after one for each pixel in it."""
LEVELS = 4
FALLOFF = 0.15
"""The weight of each coarser level: the nearest marked pixels count the most."""
NOISE = 0.003
"""The least variance that a colour is assumed to have, in normalised units."""


@torch.no_grad()
def colour_cues(pixels: Tensor) -> Tensor:
    """[B,n+SUMMARIES,h,w] from folded pixels [B,4n,h,w], with guidance from -1 to 1.

    The first n are each pixel's place between background (-) and subject (+) along Fisher's
    discriminant. Then come how well that separates them, the distance in colour from each, and
    which of them is nearer in the picture.
    """
    with without_autocast(pixels.device):
        planes = pixels.contiguous().float().unflatten(1, (-1, 4))
        near, mean, variance, covariance = _local_colours(planes[:, 0, :, ::2, ::2])
        gap = mean[:, 0] - mean[:, 1]
        axis = _solved(variance.sum(1), covariance.sum(1), gap)
        separation = (axis * gap).sum(1, keepdim=True)
        axis /= separation + 1e-3
        offset = (axis * mean.sum(1)).sum(1, keepdim=True).mul_(-0.5)
        some = near + 1e-7
        trust = (near / some).prod(1, keepdim=True) * separation / (separation + 2)
        nearer = (some[:, :1] / some[:, 1:]).log_().div_(8)
        fields = [axis, offset, trust, nearer, mean.flatten(1, 2), variance.sum(2).reciprocal_()]
        enlarged = F.interpolate(torch.cat(fields, 1), scale_factor=4, mode="bilinear")
        axis, place, trust, nearer, mean, sharpness = enlarged.split([3, 1, 1, 1, 6, 2], 1)
        for channel in range(3):
            place = torch.addcmul(place, planes[:, :, channel], axis[:, channel, None])
        away = planes[:, :, :3].mean(1, keepdim=True) - mean.unflatten(1, (2, 3))
        distances = away.square_().sum(2).mul_(sharpness).add_(1).log_().mul_(0.3)
        cues = torch.cat([place.clamp_(-0.7, 0.7).mul_(2 * trust), trust, distances, nearer], 1)
    return cues.to(pixels.dtype).contiguous(memory_format=torch.channels_last)


def _local_colours(samples: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The weight [B,2,h,w] of subject and background marks nearby, and their colours' statistics.

    Those are [B,2,3,h,w]: each channel's mean, variance, and covariance with the channel before it.
    """
    colour, guidance = samples.contiguous().split(3, dim=1)
    moments = torch.cat(
        [torch.ones_like(guidance), colour, colour * colour, colour * colour.roll(1, 1)], 1
    )
    both = torch.cat([moments * (guidance > 0.5), moments * (guidance < -0.5)], 1)
    levels = [both.contiguous(memory_format=torch.channels_last)]
    for _ in range(LEVELS):
        levels.append(F.avg_pool2d(levels[-1], 2, ceil_mode=True))
    total = _blurred(_blurred(levels.pop()))
    for level in reversed(levels[1:]):
        total = _blurred(level) + FALLOFF * enlarge(total, level)
    weight, sums = total.contiguous().unflatten(1, (2, -1)).split([1, 9], dim=2)
    mean, squares, products = (sums / (weight + 1e-12)).split(3, dim=2)
    variance = (squares - mean * mean).add_(NOISE)
    return weight[:, :, 0], mean, variance, products - mean * mean.roll(1, 2)


def _blurred(planes: Tensor) -> Tensor:
    return F.avg_pool2d(planes, 3, stride=1, padding=1)


def _solved(variance: Tensor, covariance: Tensor, vector: Tensor) -> Tensor:
    """Solve the symmetric 3x3 system at every place, by cofactors. All are [B,3,h,w]."""
    with_next, of_others = covariance.roll(-1, 1), covariance.roll(1, 1)
    variance_next = variance.roll(-1, 1)
    # The cofactors of each channel with itself, with the one before it, and with the next.
    own = variance_next * variance.roll(1, 1) - of_others * of_others
    before = with_next * of_others - variance_next * covariance
    after = before.roll(-1, 1)
    determinant = variance * own + covariance * before + with_next * after
    return (own * vector + before * vector.roll(1, 1) + after * vector.roll(-1, 1)) / determinant
