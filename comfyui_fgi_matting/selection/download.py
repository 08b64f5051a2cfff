"""Fetching the foundation models into a folder, for hosts that show progress and can cancel."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, wait
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from ..errors import InputError
from ..io.atomic import replacing
from .backbones import DINO, FILES, SAM, Published

MEGABYTES = 244
"""Of both models."""
PATIENCE = 20
"""Seconds of silence from the server."""
GLANCE = 0.2
"""Seconds of it after which the caller may cancel."""


def missing_models(folders: list[Path]) -> list[Published]:
    return [model for model in (SAM, DINO) if not (model.placed_in(folders) or model.cached())]


def download(models: list[Published], folder: Path, received: Callable[[int], None]) -> None:
    """`received` is told each piece's bytes, or 0 while none comes, and may raise to stop.

    No partial file is left.
    """
    from huggingface_hub import constants, hf_hub_url  # slow, and seldom needed

    for model in models:
        try:
            if constants.HF_HUB_OFFLINE:
                raise OSError("HF_HUB_OFFLINE is set")
            for name in FILES:
                address = hf_hub_url(model.repository, name, revision=model.revision)
                _fetch(address, folder / model.name / name, received)
        except (OSError, HTTPException) as error:
            raise InputError(
                f"{model.name} could not be downloaded: {error}. {model.advice(folder)}"
            ) from error


def _fetch(address: str, path: Path, received: Callable[[int], None]) -> None:
    # Another thread waits for the server, since a stalled download is the one that users cancel.
    pieces, reader = _pieces(address), ThreadPoolExecutor(1)

    def next_piece() -> bytes:
        coming = reader.submit(lambda: next(pieces, b""))
        while not wait([coming], GLANCE).done:
            received(0)
        return coming.result()

    try:
        with replacing(path) as file:
            while piece := next_piece():
                file.write(piece)
                received(len(piece))
    finally:
        reader.submit(pieces.close)
        reader.shutdown(wait=False)


def _pieces(address: str) -> Generator[bytes, None, None]:
    with urlopen(address, timeout=PATIENCE) as response:
        while piece := response.read1(2**20):
            yield piece
        if response.length:
            raise OSError("the connection broke off")
