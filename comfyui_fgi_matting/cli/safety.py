"""What the command may replace: never an input, and unasked only its own result."""

import os
from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from ..io.identity import identity
from .jobs import Job, inputs_of


def refuse_to_replace_inputs(jobs: list[Job], background: Path | None) -> None:
    inputs = {identity(path) for path in {background, *inputs_of(jobs)} if path and path.exists()}
    for target in (target for job in jobs for target in job.targets()):
        if target.is_file() and identity(target) in inputs:
            raise InputError(f"{target} is one of the inputs. Choose another output.")


def refuse_to_replace(path: Path, source: str, is_own: Callable[[], bool]) -> None:
    if os.path.lexists(path) and not is_own():
        raise InputError(
            f"{path} would be replaced, and it is not an untouched cut-out of this {source}. "
            "Move it, choose another output, or add --overwrite."
        )
