"""Telling whether two paths are one file."""

from pathlib import Path


def identity(path: Path) -> tuple[int, int | Path]:
    """Some of Windows's drives give every file the number 0, which `Path.samefile` believes."""
    status = path.stat()
    return status.st_dev, status.st_ino or path.resolve()
