import os
from pathlib import Path

import pytest
import torch
from comfy_server import ComfyServer, placed_by_hand
from hub import Hub
from hypothesis import settings

from comfyui_fgi_matting import load_finder, load_model

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # xdist reads the groups in this hook
def pytest_collection_modifyitems(items):
    for item in items:
        if "comfy" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("host"))  # so only one worker starts a server
        if "cuda" in item.keywords and not torch.cuda.is_available():
            item.add_marker(pytest.mark.skip(reason="no CUDA device"))


@pytest.fixture(autouse=True)
def seeded():
    """Or a test's random weights would depend on which tests its worker ran before."""
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def model():
    return load_model(device="cpu")


@pytest.fixture(scope="session")
def hub_server():
    with Hub() as server:
        yield server
        server.shutdown()


@pytest.fixture
def hub(hub_server):
    hub_server.reset()
    yield hub_server
    hub_server.reset()


@pytest.fixture(scope="session")
def comfy(tmp_path_factory, hub_server):
    """A real ComfyUI, with this checkout as a custom node pack."""
    if "COMFYUI_PATH" not in os.environ:
        pytest.skip("COMFYUI_PATH does not name a ComfyUI checkout")
    base = tmp_path_factory.mktemp("comfy")
    with ComfyServer(Path(os.environ["COMFYUI_PATH"]), base, hub_server.url) as server:
        yield server


@pytest.fixture(scope="session")
def sam_folder(tmp_path_factory):
    return placed_by_hand(tmp_path_factory.mktemp("sam2"))


@pytest.fixture(scope="session")
def finder(sam_folder):
    return load_finder(sam_folder, device="cpu")
