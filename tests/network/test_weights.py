import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from comfyui_fgi_matting import InputError, load_model
from comfyui_fgi_matting.network import Architecture, SFMNet
from comfyui_fgi_matting.network.weights import SHIPPED, Weights, read_weights, write_weights


def test_shipped_weights_are_small_and_say_what_they_are():
    weights = read_weights(SHIPPED)
    assert SHIPPED.stat().st_size <= 25_000_000
    assert weights.licence == "CC-BY-SA-4.0"
    assert weights.recipe[0]["init"] == "imagenet"


@pytest.mark.parametrize("compact", [False, True])
def test_a_file_carries_its_own_architecture(tmp_path, compact):
    network = SFMNet(Architecture(blocks=(1, 1, 2, 1), fusion_width=16, jpu=False, narrowing=2))
    network.encoder.stem1.norm.running_var.fill_(1e6)  # past what fp16 holds
    write_weights(
        tmp_path / "w.safetensors", Weights(network, "CC0", [{"steps": 3}]), compact=compact
    )
    again = read_weights(tmp_path / "w.safetensors")
    assert (again.network.architecture, again.licence, again.recipe) == (
        network.architecture,
        "CC0",
        [{"steps": 3}],
    )
    torch.testing.assert_close(
        again.network.state_dict(), network.state_dict(), atol=1e-3, rtol=1e-3
    )


def test_a_newer_format_asks_for_an_update(tmp_path):
    with safe_open(SHIPPED, "pt") as file:
        metadata = file.metadata() | {"format_version": "99"}
    save_file(load_file(SHIPPED), tmp_path / "new.safetensors", metadata)
    with pytest.raises(InputError, match=r"new\.safetensors has format version 99.*Update"):
        load_model(tmp_path / "new.safetensors")


@pytest.mark.parametrize("option", [{"precision": "int4"}, {"device": "abacus"}])
def test_unknown_options_are_named(option):
    with pytest.raises(InputError, match=next(iter(option.values()))):
        load_model(**option)
