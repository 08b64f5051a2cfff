"""The quick routes, against torch's own."""

import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F

from comfyui_fgi_matting.ops.blocks import Blocks, block_means, interpolated_rows

sides = st.integers(1, 30)


@given(sides, sides, st.integers(1, 4), st.integers(1, 7))
def test_blocks_are_pooled_and_interpolated_as_torch_would(height, width, channels, side):
    pixels = torch.rand(height, width, channels, generator=torch.Generator().manual_seed(0))
    means = block_means(pixels, side).movedim(-1, 0)
    padded = F.pad(pixels.movedim(-1, 0), (0, -width % side, 0, -height % side), value=torch.nan)
    squares = padded.unfold(1, side, side).unfold(2, side, side)
    torch.testing.assert_close(means, squares.nanmean((3, 4)))

    smooth = F.interpolate(means[None], scale_factor=side, mode="bilinear")[0].movedim(0, -1)
    for offset, rows in enumerate(interpolated_rows(means, side, 0, means.shape[1])):
        torch.testing.assert_close(rows, smooth[offset::side])

    blocks, written = Blocks(torch.arange(means[0].numel()), side, (height, width)), pixels * 0
    blocks.write(written, blocks.read(pixels))
    assert torch.equal(written, pixels)
    blocks.write(written, blocks.interpolated(means))
    torch.testing.assert_close(written, smooth[:height, :width])
