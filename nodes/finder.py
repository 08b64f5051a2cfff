"""The finder as ComfyUI keeps it: downloaded in plain sight, and loaded once."""

from functools import cache
from pathlib import Path

import folder_paths
from comfy import model_management
from comfy.model_patcher import ModelPatcher
from comfy_execution.utils import get_executing_context
from server import PromptServer

from ..comfyui_fgi_matting.errors import InputError
from ..comfyui_fgi_matting.network.finder.weights import SHIPPED_FINDER
from ..comfyui_fgi_matting.ops.devices import choose_dtype
from ..comfyui_fgi_matting.selection.backbones import Published
from ..comfyui_fgi_matting.selection.download import MEGABYTES, download, missing_models
from ..comfyui_fgi_matting.selection.finder import finder_from
from .host import managed, progress_bar
from .setup import SAM_FOLDER

MODELS = "SAM 2.1 and DINOv2"


def ready_finder(may_download: bool) -> ModelPatcher:
    if missing := missing_models(_folders()):
        if not may_download:
            raise InputError(
                f"Mark the picture or press Run, to download {MODELS} ({MEGABYTES} MB)."
            )
        _download(missing)
    return _loaded()


def _folders() -> list[Path]:
    return [Path(folder) for folder in folder_paths.get_folder_paths(SAM_FOLDER)]


def _download(models: list[Published]) -> None:
    server, node, bar = PromptServer.instance, get_executing_context().node_id, progress_bar()
    done, told = 0.0, -1

    def received(count: int) -> None:
        nonlocal done, told
        done += count / 1e6
        bar(min(done / MEGABYTES, 1))
        if int(done) > told:
            told = int(done)
            text = f"Downloading {MODELS}: {told} of {MEGABYTES} MB"
            server.send_progress_text(text, node, server.client_id)

    received(0)
    try:
        download(models, _folders()[0], received)
    finally:
        server.send_progress_text("", node, server.client_id)


@cache
def _loaded() -> ModelPatcher:
    """Kept between runs, and with it the picture's features."""
    dtype = choose_dtype(model_management.get_torch_device())
    finder = finder_from(_folders(), SHIPPED_FINDER, dtype)
    return managed(finder.to(model_management.unet_offload_device()))
