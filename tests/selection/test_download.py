"""Downloading the foundation models, from a server on this machine."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest

from comfyui_fgi_matting import InputError
from comfyui_fgi_matting.selection.backbones import FILES, SAM
from comfyui_fgi_matting.selection.download import download

CONTENTS = bytes(range(256)) * 8192


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENTS) + self.server.withheld))
        self.end_headers()
        self.wfile.write(CONTENTS)


@pytest.fixture
def hub(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.withheld = 0
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: address)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_it_reports_every_byte(hub, tmp_path):
    pieces = []
    download([SAM], tmp_path, pieces.append)
    assert [(SAM.placed_in([tmp_path]) / name).read_bytes() for name in FILES] == [CONTENTS] * 2
    assert sum(pieces) == 2 * len(CONTENTS) > 2 * max(pieces)


def test_cancelled_or_broken_off_it_leaves_no_file(hub, tmp_path):
    def cancel(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download([SAM], tmp_path, cancel)
    hub.withheld = 1
    with pytest.raises(InputError, match=r"broke off\. Put config\.json and model\.safetensors"):
        download([SAM], tmp_path, lambda _: None)
    assert list((tmp_path / SAM.name).iterdir()) == []
