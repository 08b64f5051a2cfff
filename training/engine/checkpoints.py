"""A run's folder: its whole state in one file, which neither a crash nor another run can spoil."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from comfyui_fgi_matting.errors import InputError
from comfyui_fgi_matting.io.atomic import replacing

FORMAT_VERSION = 1
FREE_TO_CHANGE = {
    *("output", "data", "licence", "steps", "minutes", "device", "precision"),
    *("workers", "cache_mb", "save_minutes", "validation_batches"),
}
"""Settings that may differ when a run is resumed. Its data may move, but not change."""


@dataclass
class Checkpoint:
    settings: dict[str, Any]
    step: int
    seconds: float
    network: dict[str, Any]
    optimizers: dict[str, Any]
    earlier_runs: list[dict[str, Any]]


def digest(files: Iterable[Path]) -> str:
    """Stands for the files' contents, as a run's `data_digest` setting."""
    total = hashlib.sha256()
    for path in files:
        total.update(path.read_bytes())
    return total.hexdigest()


class RunFolder:
    def __init__(self, output: Path, name: str, settings: dict[str, Any]) -> None:
        self.path, self.settings = output / name, settings
        self.checkpoint = self.path / "checkpoint.pt"
        self.weights = self.path / f"{name}.safetensors"
        self._found = self._stamp()

    def resume(self) -> Checkpoint | None:
        """The state that this same run left, if any. Another run's files are refused."""
        if not self.checkpoint.exists():
            if self.weights.exists():
                raise InputError(
                    f"{self.weights} is from another run, and would be replaced. Choose another "
                    "--name; to go on from those weights, give them as --init too."
                )
            return None
        checkpoint = self._read()
        changed = [
            "its data was other files" if key == "data_digest" else f"{key} was {json.dumps(old)}"
            for key, old in checkpoint.settings.items()
            if key not in FREE_TO_CHANGE and not _is_same(key, old, self.settings.get(key, old))
        ]
        if changed:
            raise InputError(
                f"{self.path} holds a run with different settings ({'; '.join(changed)}). Give "
                f"those to continue it. Or choose another --name, with --init {self.weights} to "
                "go on from its weights."
            )
        return checkpoint

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock if this one is killed."""
        self.path.mkdir(parents=True, exist_ok=True)
        taken = InputError(f"Another run is writing to {self.path}. Choose another --name.")
        try:
            with FileLock(self.path / ".lock", timeout=0):
                if self._stamp() != self._found:
                    raise taken
                yield
        except Timeout as error:
            raise taken from error

    def write(self, checkpoint: Checkpoint) -> None:
        try:
            with replacing(self.checkpoint) as file:
                torch.save({"format_version": FORMAT_VERSION, **vars(checkpoint)}, file)
        except (OSError, RuntimeError) as error:  # torch reports a failed write as either
            raise InputError(
                f"{self.checkpoint} could not be written; is the disk full, or is it open in another "
                "program? The last checkpoint is whole, and the same command continues from it."
            ) from error
        self._found = self._stamp()

    def diverged(self, step: int) -> InputError:
        kept = f"{self.weights} has the last good" if self.weights.exists() else "It wrote no"
        return InputError(
            f"The run diverged by step {step}. {kept} weights. Start one with a lower "
            "--learning-rate."
        )

    def _stamp(self) -> int | None:
        return self.checkpoint.stat().st_mtime_ns if self.checkpoint.exists() else None

    def _read(self) -> Checkpoint:
        path = self.checkpoint
        try:
            stored = torch.load(path, map_location="cpu", weights_only=True)
            version = stored.pop("format_version")
        except Exception as error:  # unpickling a damaged file can raise anything
            raise InputError(f"{path} is not a whole checkpoint. Choose another --name.") from error
        if version != FORMAT_VERSION:
            raise InputError(f"{path} has format version {version}. Update FGI Matting.")
        return Checkpoint(**stored)


def _is_same(key: str, old: Any, new: Any) -> bool:
    return old == new or (key == "init" and Path(old).resolve() == Path(new).resolve())
