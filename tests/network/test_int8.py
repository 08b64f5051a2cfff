import copy

import pytest
import torch
from scenes import ASTRONAUT, SAMPLES, read
from torch import nn

from comfyui_fgi_matting import load_model, matte
from comfyui_fgi_matting.network.int8 import Int8Conv, has_int8, use_int8

pytestmark = pytest.mark.skipif(not has_int8(), reason="needs an x86 CPU with AVX2")


@pytest.mark.parametrize(("low", "high"), [(0, 5), (-3, 1), (-2, -1), (7, 7), (0, 0)])
def test_a_layer_agrees_with_fp32_even_where_its_sums_are_largest(low, high):
    torch.manual_seed(0)
    exact = nn.Conv2d(32, 40, 3, 2, 2, 2).requires_grad_(False)
    exact.weight[0] = 1
    use_int8(rounded := copy.deepcopy(exact))
    features = torch.rand(2, 32, 9, 11) * (high - low) + low
    expected = exact(features)
    assert isinstance(rounded, Int8Conv)
    assert (
        (rounded(features) - expected).abs()
        < 0.02 * expected.abs().amax((0, 2, 3), True) + 0.03 * max(high, -low)
    ).all()
    assert not rounded(features / 0).isfinite().any()


def test_the_matte_is_that_of_fp32_and_the_network_can_still_be_copied():
    inputs = read(ASTRONAUT)[None], read(SAMPLES / "fgi_astronaut_trimap.png")
    model = load_model(device="cpu", precision="fp32")
    exact = matte(model, *inputs)
    use_int8(model)
    rounded = matte(model, *inputs)
    assert 0 < (rounded - exact).abs()[:, (inputs[1] - 0.5).abs() < 0.1].mean() < 0.004
    assert torch.equal(matte(copy.deepcopy(model), *inputs), rounded)
