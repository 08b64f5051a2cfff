import pytest
from scenes import disc, write

from comfyui_fgi_matting.cli import main

IMAGE, _, TRIMAP = disc()


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that holds disc.png, and returns what it complained of."""
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "disc.png", IMAGE)
    write(tmp_path / "trimap.png", TRIMAP)

    def command(*arguments, status=0):
        output = [] if "-o" in arguments else ["-o", "out"]
        actual = main(["--finder", "fgi", *map(str, arguments), *output, "--device", "cpu"])
        complaints = capsys.readouterr().err
        assert actual == status, complaints
        return complaints

    return command
