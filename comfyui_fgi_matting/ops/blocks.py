"""Pictures as square blocks of pixels. Those at the far edges may be smaller."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional as F


def block_means(pixels: Tensor, side: int) -> Tensor:
    """From float32 [H,W,C] to [h,w,C]."""
    if not pixels.is_cpu:
        return F.avg_pool2d(pixels[None].movedim(-1, 1), side, ceil_mode=True)[0].movedim(0, -1)
    # A CPU pools a few channels four times slower than it adds rows and multiplies matrices.
    height, width, channels = pixels.shape
    down, across = -(-height // side), -(-width // side)
    sums = pixels.new_zeros(down, across * side, channels)
    for offset in range(side):
        rows = pixels[offset::side]
        sums[: len(rows), :width].add_(rows)
    weights = torch.eye(channels).div_(side**2).repeat(1, side)
    means = (weights @ sums.view(down * across, -1).T).T.view(down, across, channels)
    for last, rest in (means[-1], height % side), (means[:, -1], width % side):
        if rest:
            last.mul_(side / rest)
    return means


def interpolated_rows(planes: Tensor, side: int, first: int, last: int) -> Iterator[Tensor]:
    """The [C,h,w] planes enlarged linearly, over the rows of blocks from `first` up to `last`.

    The top row of each of those blocks comes first, as [last-first,w*side,C], then the next.
    """
    rows = torch.arange(first - 1, last + 1, device=planes.device).clamp_(0, planes.shape[1] - 1)
    near = planes.index_select(1, rows)[None].contiguous(memory_format=torch.channels_last)
    wide = F.interpolate(near, scale_factor=(1, side), mode="bilinear")[0].movedim(0, -1)
    for offset in range(side):
        away = (offset + 0.5) / side - 0.5
        yield torch.lerp(wide[1:-1], wide[:-2] if away < 0 else wide[2:], abs(away))


class Blocks:
    """Some of the blocks of a picture, which are numbered row by row."""

    def __init__(self, numbers: Tensor, side: int, size: tuple[int, int]) -> None:
        across, steps = -(-size[1] // side), torch.arange(side, device=numbers.device)[:, None]
        self.numbers, self.side = numbers, side
        # A smaller block repeats its last pixels.
        self.rows = (numbers // across * side + steps).clamp_(max=size[0] - 1)[:, None]
        self.columns = (numbers % across * side + steps).clamp_(max=size[1] - 1)[None]
        self.places = (self.rows * size[1] + self.columns).flatten()

    def distinct(self) -> Tensor:
        """[side*side,N]: false for the repeats that fill up a smaller block."""
        steps = torch.arange(self.side, device=self.rows.device)[:, None]
        rows, columns = (
            places % self.side == steps for places in (self.rows[:, 0], self.columns[0])
        )
        return (rows[:, None] & columns).flatten(0, 1)

    def read(self, pixels: Tensor) -> Tensor:
        """From contiguous [H,W] or [H,W,C] to [C,side*side,N]."""
        planes = torch.atleast_3d(pixels).flatten(0, 1).T
        chosen = planes.gather(1, self.places.expand(len(planes), -1))
        return chosen.unflatten(1, (self.side**2, -1))

    def write(self, pixels: Tensor, planes: Tensor) -> None:
        """The reverse, into a contiguous [H,W,C] or some of its channels."""
        places = self.places.expand(len(planes), -1)
        pixels.view(-1, len(planes)).T.scatter_(1, places, planes.flatten(1))

    def interpolated(self, planes: Tensor) -> Tensor:
        """[C,side*side,N], from [C,h,w] that hold a value for each block of the picture."""
        across, down = (
            ((places + 0.5) / self.side).clamp_(0.5, count - 0.5).mul_(2 / count).sub_(1)
            for places, count in ((self.columns, planes.shape[2]), (self.rows, planes.shape[1]))
        )
        grid = torch.stack(torch.broadcast_tensors(across, down), dim=3).flatten(0, 1)
        return F.grid_sample(planes[None], grid[None], align_corners=False)[0]
