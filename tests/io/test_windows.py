"""Windows's ways with files, acted out."""

import os
import time
from pathlib import Path

import pytest

from comfyui_fgi_matting.io.atomic import replacing
from comfyui_fgi_matting.io.identity import identity


def test_a_file_that_is_held_open_is_waited_for_and_else_left_whole(tmp_path, monkeypatch):
    path, replace, refusals = tmp_path / "cut.png", Path.replace, iter([True, True, False])

    def replace_unless_open(source, target):
        if next(refusals, True):
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with replacing(path) as file:
        file.write(b"first")
    refusal = pytest.raises(PermissionError, match=r"open in another program.*cut\.png")
    with refusal, replacing(path) as file:
        file.write(b"second")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"first"]


def test_files_are_told_apart_on_a_drive_that_numbers_none(tmp_path, monkeypatch):
    (tmp_path / "folder").mkdir()
    one, other = tmp_path / "one", tmp_path / "other"
    one.touch(), other.touch()
    monkeypatch.setattr(Path, "stat", lambda path: os.stat_result([0] * 10))
    assert identity(one) == identity(tmp_path / "folder" / ".." / "one") != identity(other)
