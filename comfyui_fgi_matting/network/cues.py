"""What the marked colours nearby say about each pixel.

Matting divides by the difference between the subject's and the background's colours, and
convolutions take very long to learn a division. So the classical estimate is worked out here and
given to the network, which only has to learn where to trust it.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

SUMMARIES = 4
"""Cues for each folded pixel as a whole, after one for each pixel in it."""
LEVELS = 4
FALLOFF = 0.15
"""The weight of each coarser level: the nearest marked pixels count the most."""
NOISE = 0.003
"""The least variance that a colour is assumed to have, in normalised units."""
ROWS, COLUMNS = (0, 0, 0, 1, 1, 2), (0, 1, 2, 1, 2, 2)
"""The six distinct entries of a symmetric 3x3 matrix."""


@torch.no_grad()
def colour_cues(pixels: Tensor) -> Tensor:
    """[B,n+SUMMARIES,h,w] from folded pixels [B,4n,h,w], with guidance from -1 to 1.

    The first n are each pixel's place between background (-) and subject (+) along Fisher's
    discriminant. Then come how well that separates them, the distance in colour from each, and
    which of them is nearer in the picture.
    """
    with torch.autocast(pixels.device.type, enabled=False):
        planes = pixels.contiguous().float().unflatten(1, (-1, 4))
        (near_f, mean_f, spread_f), (near_b, mean_b, spread_b) = _local_colours(
            planes[:, 0, :, ::2, ::2]
        )
        gap = mean_f - mean_b
        axis = _solved(spread_f + spread_b, gap)
        separation = (axis * gap).sum(1, keepdim=True)
        present = near_f / (near_f + 1e-7) * near_b / (near_b + 1e-7)
        trust = present * separation / (separation + 2)
        axis = axis / (separation + 1e-3)
        offset = -(axis * (mean_f + mean_b)).sum(1, keepdim=True) / 2
        nearer = ((near_f + 1e-7) / (near_b + 1e-7)).log() / 8
        sharpness = [
            1 / spread[:, (0, 3, 5)].sum(1, keepdim=True) for spread in (spread_f, spread_b)
        ]
        fields = [axis, offset, trust, nearer, mean_f, mean_b, *sharpness]
        enlarged = F.interpolate(torch.cat(fields, 1), scale_factor=4, mode="bilinear")
        axis, place, trust, nearer, mean_f, mean_b, sharp_f, sharp_b = enlarged.split(
            [field.shape[1] for field in fields], 1
        )
        for channel in range(3):
            place = torch.addcmul(place, planes[:, :, channel], axis[:, channel, None])
        colour = planes[:, :, :3].mean(1)
        distances = [
            (colour - mean).square_().sum(1, keepdim=True).mul_(sharp).add_(1).log_().mul_(0.3)
            for mean, sharp in ((mean_f, sharp_f), (mean_b, sharp_b))
        ]
        cues = torch.cat([place.clamp_(-0.7, 0.7).mul_(2 * trust), trust, *distances, nearer], 1)
    return cues.to(pixels.dtype).contiguous(memory_format=torch.channels_last)


def _local_colours(samples: Tensor) -> list[tuple[Tensor, Tensor, Tensor]]:
    """For subject and background: the weight of marks nearby, and their colours' mean and covariance."""
    colour, guidance = samples.contiguous().split(3, dim=1)
    moments = torch.cat(
        [torch.ones_like(guidance), colour, colour[:, ROWS] * colour[:, COLUMNS]], 1
    )
    both = torch.cat([moments * (guidance > 0.5), moments * (guidance < -0.5)], 1)
    levels = [both.contiguous(memory_format=torch.channels_last)]
    for _ in range(LEVELS):
        levels.append(F.avg_pool2d(levels[-1], 2))
    total = _blurred(_blurred(levels.pop()))
    for level in reversed(levels[1:]):
        total = _blurred(level) + FALLOFF * F.interpolate(total, scale_factor=2, mode="bilinear")
    results = []
    for part in total.contiguous().chunk(2, dim=1):
        weight, sums = part[:, :1], part[:, 1:]
        mean, products = (sums / (weight + 1e-12)).split([3, 6], dim=1)
        spread = products - mean[:, ROWS] * mean[:, COLUMNS]
        spread[:, (0, 3, 5)] += NOISE
        results.append((weight, mean, spread))
    return results


def _blurred(planes: Tensor) -> Tensor:
    return F.avg_pool2d(planes, 3, stride=1, padding=1)


def _solved(matrix: Tensor, vector: Tensor) -> Tensor:
    """Solve a symmetric 3x3 system at every place, by cofactors."""
    a, b, c, d, e, f = matrix.unbind(1)
    first = torch.stack([d * f - e * e, c * e - b * f, b * e - c * d], 1)
    second = torch.stack([first[:, 1], a * f - c * c, b * c - a * e], 1)
    third = torch.stack([first[:, 2], second[:, 2], a * d - b * b], 1)
    determinant = (first * matrix[:, :3]).sum(1, keepdim=True)
    return (first * vector[:, :1] + second * vector[:, 1:2] + third * vector[:, 2:]) / determinant
