"""A box blur, in shifted sums because pooling single planes is slow."""

from torch import Tensor
from torch.nn import functional as F


def box_blurred(planes: Tensor, radius: int) -> Tensor:
    """The mean of each pixel's square, in [C,H,W] or [B,C,H,W]. The border's pixels repeat."""
    padded, side = F.pad(planes, (radius,) * 4, "replicate"), 2 * radius + 1
    for axis in (-2, -1):
        total = padded.narrow(axis, 0, planes.shape[axis]).clone()
        for offset in range(1, side):
            total += padded.narrow(axis, offset, planes.shape[axis])
        padded = total
    return padded.div_(side**2)
