from dataclasses import replace

import numpy as np
import pytest
import torch
from stand_in import DATA, released_tensors

from comfyui_fgi_matting import load_model, matte
from comfyui_fgi_matting.network import PRESETS, SFMNet


@pytest.fixture(scope="module")
def expected():
    arrays = {
        name: torch.from_numpy(a) for name, a in np.load(DATA / "released_expected.npz").items()
    }
    return (
        arrays["image"][None] / 255,
        (arrays["guidance"][None] / 127.5).round() / 2,
        arrays["alpha"],
    )


@pytest.mark.parametrize("prefix", ["", "module."])
def test_paper_preset_gives_the_authors_result(tmp_path, expected, prefix):
    image, guidance, alpha = expected
    tensors = {prefix + name: tensor for name, tensor in released_tensors().items()}
    torch.save({"state_dict": tensors, "iter": 7}, tmp_path / "Weight_DIM.pth")
    model = load_model(tmp_path / "Weight_DIM.pth", device="cpu", precision="fp32")

    raw = model(image.movedim(-1, 1), guidance[None])[0, 0]
    assert (raw - alpha).abs().max() < 1e-4
    with_marks = torch.where(guidance == 0.5, alpha, guidance)
    assert (matte(model, image, guidance) - with_marks).abs().max() < 1e-4


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("fpem", "jpu"), [(True, True), (True, False), (False, True), (False, False)]
)
def test_fusing_the_norms_changes_nothing(preset, fpem, jpu):
    torch.manual_seed(0)
    shape = replace(PRESETS[preset], fpem=fpem, jpu=jpu, batch_norm=True, blocks=(1, 1, 1, 1))
    network = SFMNet(shape)
    inputs = torch.rand(2, 3, 64, 128), torch.rand(2, 1, 64, 128)
    with torch.no_grad():
        network(*inputs)  # moves the norms' statistics away from their defaults
        before = network.eval()(*inputs)
        network.fuse()
        assert before.shape == (2, 1, 64, 128)
        assert not any(isinstance(m, torch.nn.BatchNorm2d) for m in network.encoder.modules())
        torch.testing.assert_close(network(*inputs), before, atol=1e-5, rtol=0)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_narrowed_network_runs_all_its_parts(preset):
    network = SFMNet(replace(PRESETS[preset], narrowing=4))
    image, guidance = torch.rand(2, 3, 64, 64), torch.rand(2, 1, 64, 64)
    assert network.encoder.stages[-1][0].second.conv.out_channels == 128
    assert network(image, guidance, guidance).shape == guidance.shape
    if network.selector:
        assert network.select(image, guidance).shape == (2, 1, 32, 32)


def test_the_deeper_blocks_serve_the_selector_alone():
    network = SFMNet(replace(PRESETS["small"], narrowing=4))
    image, guidance = torch.rand(1, 3, 96, 32), torch.rand(1, 1, 96, 32)
    deeper = list(network.encoder.deeper.parameters())
    network(image, guidance).sum().backward()
    assert all(weight.grad is None for weight in deeper)
    network.select(image, guidance).sum().backward()
    assert deeper
    assert all(weight.grad is not None for weight in deeper)
