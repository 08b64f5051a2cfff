"""Matching files by their names, whatever their suffixes."""

import unicodedata
from collections.abc import Container
from pathlib import Path

from ..errors import InputError


def list_files(folder: Path, suffixes: Container[str], pattern: str = "*") -> list[Path]:
    """Without hidden ones, such as macOS's `._name.jpg`."""
    visible = (path for path in folder.glob(pattern) if not path.name.startswith("."))
    return sorted(path for path in visible if path.suffix.lower() in suffixes and path.is_file())


def by_stem(paths: list[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in paths:
        if (first := found.setdefault(stem_key(path), path)) != path:
            raise InputError(f"{first} and {path} share a name. Rename or move one of them.")
    return found


def stem_key(path: Path) -> str:
    """The name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", path.stem).casefold()
