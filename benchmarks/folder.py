"""A folder of 12 MP photos with no guidance, file to file: our command against rembg's ISNet.

rembg is not a dependency. Install `rembg[cpu,cli]` anywhere, and name its command with --rembg.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from comfyui_fgi_matting.io.pictures import list_pictures

PIXELS, GRAIN, QUALITY = 4032 * 3024, 3, 92
"""As from a phone. Without grain, an enlarged photo would be too easy to compress."""


def write_as_phone_photo(source: Path, target: Path) -> None:
    photo = Image.open(source).convert("RGB")
    scale = (PIXELS / (photo.width * photo.height)) ** 0.5
    width, height = (round(side * scale) for side in photo.size)
    pixels = np.array(photo.resize((width, height), Image.Resampling.LANCZOS))
    if scale > 1.1:
        grain = np.random.default_rng(0).standard_normal((height, width, 1), np.float32)
        pixels = (pixels + GRAIN * grain).round().clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(target, quality=QUALITY)


def cost(command: list[str], photos: Path, expected: int) -> NDArray[np.float64]:
    """Seconds on the clock and of CPU time."""
    with tempfile.TemporaryDirectory() as output:
        places = {"INPUT": str(photos), "OUTPUT": output}
        start = os.times()
        run = subprocess.run([places.get(word, word) for word in command], capture_output=True)
        taken = np.subtract(os.times(), start)
        if len(list_pictures(Path(output))) != expected:
            sys.exit(f"{' '.join(command)} failed:\n{(run.stdout + run.stderr).decode()}")
    return np.array([taken[4], taken[2] + taken[3]])


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.folder", description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of photos, which are brought to 12 MP")
    parser.add_argument("--count", type=int, default=3, help="how many of them to use")
    parser.add_argument("--rembg", default="rembg", help="rembg's command")
    options = parser.parse_args()
    ours = [sys.executable, "-m", "comfyui_fgi_matting", "INPUT", "-o", "OUTPUT", "--device", "cpu"]
    rembg = [options.rembg, "p", "-m", "isnet-general-use", "INPUT", "OUTPUT"]
    commands = {"ours": ours, "rembg": rembg, "rembg with alpha matting": [*rembg, "-a"]}
    sources = list_pictures(options.photos)[: options.count]
    with tempfile.TemporaryDirectory() as photos, tempfile.TemporaryDirectory() as blank:
        for index, source in enumerate(sources):
            write_as_phone_photo(source, Path(photos, f"{index}.jpg"))
        Path(blank, "empty.jpg").touch()  # each command loads its models, and then gives up on it
        for command in ours, rembg:
            cost(command, Path(blank), 0)  # downloads, compiles and fills the disk's cache
        print(f"Seconds on the clock / of CPU time, for {len(sources)} photos")
        rows = []
        for name, command in commands.items():
            start, whole = cost(command, Path(blank), 0), cost(command, Path(photos), len(sources))
            rows.append(np.stack([start, (whole - start) / len(sources), whole]))
            for part, times, our in zip(
                ("start-up", "a photo", "in all"), rows[-1], rows[0], strict=True
            ):
                ratio = " / ".join(f"{each:.2f}x" for each in times / our)
                print(f"{name}, {part}: {times[0]:.1f} / {times[1]:.1f}, {ratio} ours", flush=True)


if __name__ == "__main__":
    main()
