import json
import os
import subprocess
import sys

import pytest
from comfy_server import ROOT

CASES = {
    ("NVIDIA GeForce RTX 2060", ""): "cuda fp16",
    ("NVIDIA GeForce RTX 2060", "--lowvram --reserve-vram 3"): "cuda fp16",
    ("NVIDIA GeForce RTX 2060", "--force-fp32"): "cuda fp32",
    ("NVIDIA GeForce RTX 2060", "--novram"): "cpu auto",
    ("NVIDIA GeForce RTX 2060", "--novram --force-fp16"): "cpu auto",
    ("NVIDIA GeForce RTX 2060", "--cpu"): "cpu auto",
    ("NVIDIA GeForce RTX 2060", "--cpu --force-fp32"): "cpu fp32",
    ("NVIDIA T600", ""): "cuda fp32",
    ("NVIDIA GeForce GTX 1660", "--force-fp16"): "cuda fp16",
}


@pytest.mark.host
@pytest.mark.skipif("COMFYUI_PATH" not in os.environ, reason="needs a ComfyUI checkout")
def test_comfyui_decides_the_device_and_the_precision(tmp_path):
    files = ROOT / "tests" / "host" / "placed.py", ROOT / "nodes" / "placement.py"
    printed = subprocess.check_output(
        [sys.executable, *files, json.dumps(list(CASES))],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.environ["COMFYUI_PATH"]},
    )
    assert dict(zip(CASES, json.loads(printed.splitlines()[-1]), strict=True)) == CASES
