"""The finder and the tracker as ComfyUI keeps them: downloaded in plain sight, and loaded once."""

from functools import cache
from pathlib import Path
from typing import Any

import folder_paths
from comfy.model_patcher import ModelPatcher
from comfy_execution.utils import get_executing_context
from server import PromptServer

from ..comfyui_fgi_matting.errors import InputError
from ..comfyui_fgi_matting.network.finder.weights import SHIPPED_FINDER
from ..comfyui_fgi_matting.ops.devices import choose_dtype
from ..comfyui_fgi_matting.selection.backbones import Published
from ..comfyui_fgi_matting.selection.download import MEGABYTES, download, missing_models
from ..comfyui_fgi_matting.selection.finder import Finder, finder_from
from ..comfyui_fgi_matting.selection.tracker import Tracker
from .host import progress_bar
from .placement import compute_device, host_precision, managed
from .setup import SAM_FOLDER

MODELS = "SAM 2.1 and DINOv2"


def ready_finder(extra_pnginfo: dict[str, Any] | None) -> ModelPatcher:
    _fetch_missing(extra_pnginfo)
    return _finder()


def ready_tracker(extra_pnginfo: dict[str, Any] | None) -> ModelPatcher:
    _fetch_missing(extra_pnginfo)
    return _tracker()


def _fetch_missing(extra_pnginfo: dict[str, Any] | None) -> None:
    if missing := missing_models(_folders()):
        # The editor's jobs forbid it, unless the user has clicked.
        if not (extra_pnginfo or {}).get("fgi_may_download", True):
            raise InputError(
                f"Mark the picture or press Run, to download {MODELS} ({MEGABYTES} MB)."
            )
        _download(missing)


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
        # The page ignores an empty text, and would go on showing the last one.
        server.send_progress_text(" ", node, server.client_id)


@cache
def _finder() -> ModelPatcher:
    """Kept between runs, and with it the picture's features."""
    return managed(_read_finder())


@cache
def _tracker() -> ModelPatcher:
    """With a finder of its own, as ComfyUI would move shared weights from under the other's feet."""
    return managed(Tracker(_read_finder(), _folders()))


def _read_finder() -> Finder:
    return finder_from(_folders(), SHIPPED_FINDER, choose_dtype(compute_device(), host_precision()))
