"""Downloading the foundation models, from a server on this machine."""

from functools import partial

import huggingface_hub
import pytest
from hub import FIRST_BYTES

from comfyui_fgi_matting import InputError
from comfyui_fgi_matting.selection.backbones import FILES, SAM
from comfyui_fgi_matting.selection.download import download

CONTENTS = bytes(range(256)) * 8192


@pytest.fixture(autouse=True)
def stocked(hub, monkeypatch, tmp_path_factory):
    hub.folder = tmp_path_factory.mktemp("hub")
    (hub.folder / SAM.name).mkdir()
    for name in FILES:
        (hub.folder / SAM.name / name).write_bytes(CONTENTS)
    address = partial(huggingface_hub.hf_hub_url, endpoint=hub.url)
    monkeypatch.setattr(huggingface_hub, "hf_hub_url", address)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)


def test_it_reports_every_byte(tmp_path):
    pieces = []
    download([SAM], tmp_path, pieces.append)
    assert [(SAM.placed_in([tmp_path]) / name).read_bytes() for name in FILES] == [CONTENTS] * 2
    assert sum(pieces) == 2 * len(CONTENTS) > 2 * max(pieces)


def test_cancelled_in_a_silence_or_broken_off_it_leaves_no_file(hub, tmp_path):
    pieces = []

    def cancel_once_stalled(count):
        if sum(pieces) >= FIRST_BYTES:
            assert count == 0
            raise KeyboardInterrupt
        pieces.append(count)

    hub.flowing.clear()
    with pytest.raises(KeyboardInterrupt):
        download([SAM], tmp_path, cancel_once_stalled)
    hub.flowing.set()
    hub.withheld = 1
    with pytest.raises(InputError, match=r"broke off\. Put config\.json and model\.safetensors"):
        download([SAM], tmp_path, lambda _: None)
    assert list((tmp_path / SAM.name).iterdir()) == []


def test_offline_mode_asks_for_nothing(hub, monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="HF_HUB_OFFLINE is set"):
        download([SAM], tmp_path, lambda _: None)
    assert hub.requests == []
