import os
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from comfy_server import ROOT
from scenes import assert_is_astronaut, read


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the files that git knows or would add, as they are now."""
    folder = tmp_path_factory.mktemp("clone")
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "-co", "--exclude-per-directory=.gitignore"], cwd=ROOT, text=True
    )
    for name in filter(None, listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "test"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


def test_the_manager_and_pip_are_given_the_same_dependencies():
    """comfy-cli publishes an empty list for dependencies that are declared dynamic."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (ROOT / "requirements.txt").read_text().splitlines() == project["dependencies"]


def test_an_install_gives_the_command_and_the_trainer_outside_the_checkout(clone, tmp_path):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site]
    subprocess.run([*pip, f"git+{clone.as_uri()}"], check=True)
    assert {path.name for path in site.iterdir() if not path.name.endswith("dist-info")} == {
        "bin",
        "comfyui_fgi_matting",
        "training",
    }

    def run(*command):
        subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, check=True
        )

    samples = site / "comfyui_fgi_matting" / "samples"
    run(
        site / "bin" / "fgi-matte",
        samples / "fgi_astronaut.jpg",
        "--mask",
        samples / "fgi_astronaut_mask.png",
        "-o",
        "out",
    )
    assert_is_astronaut(read(tmp_path / "out" / "fgi_astronaut.png")[..., 3])
    assert (site / "training" / "configs" / "paper.toml").exists()
    run(sys.executable, "-m", "training.train", "--steps", "1", "--validation-batches", "1")
    assert (tmp_path / "runs" / "fgi-custom" / "fgi-custom.safetensors").exists()


@pytest.mark.skipif("COMFY_CLI" not in os.environ, reason="COMFY_CLI does not name comfy-cli")
def test_the_registrys_tools_accept_the_pack(clone, tmp_path):
    switches = "DO_NOT_TRACK COMFY_NO_TELEMETRY COMFY_NO_UPDATE_CHECK"
    switches += " COMFY_CLI_NO_REMOTE_REFRESH COMFY_KNOWLEDGE_DISABLE"
    environment = os.environ | dict.fromkeys(switches.split(), "1") | {"HOME": str(tmp_path)}
    for action in ("validate", "pack"):
        command = [os.environ["COMFY_CLI"], "--skip-prompt", "node", action]
        result = subprocess.run(
            command, cwd=clone, env=environment, capture_output=True, text=True, check=True
        )
        assert (
            "warning" not in (result.stdout + result.stderr).lower()
        )  # it exits with 0 all the same
    names = set(zipfile.ZipFile(clone / "node.zip").namelist())
    assert {
        "__init__.py",
        "requirements.txt",
        "nodes/matte.py",
        "comfyui_fgi_matting/models/fgi-small.safetensors",
    } <= names
    assert not [name for name in names if name.startswith("tests/")]
