"""Writing a file so that it is whole or untouched, whatever happens on the way."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
"""Seconds between tries at replacing a file."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses while either file is open, as in a virus scanner or for a thumbnail."""
    for pause in (*PAUSES, None):
        try:
            partial.replace(path)
        except PermissionError as error:
            if pause is None:
                cause = "It is open in another program, or is read-only"
                raise PermissionError(error.errno, cause, str(path)) from error
            time.sleep(pause)
        else:
            return
