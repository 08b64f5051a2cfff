"""The command's peak memory on a short clip and on a long one, from file to file.

    python -m benchmarks.long_clips masks [--frames 300 3000] [--side 96] [flags of fgi-matte]
    python -m benchmarks.long_clips tracked --frames 20 120 --side 640

`masks` gives a mask for every frame, and `tracked` has the first frame's followed. Each run is a
process of its own, and writes ProRes 4444. Time is the CPU's, start-up included. For Linux.
"""

import argparse
import math
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from PIL import Image
from torch import Tensor

from comfyui_fgi_matting import Clip, cli, open_clip, write_clip

from .memory import Peak

RED, GREEN = torch.tensor([0.8, 0.2, 0.1]), torch.tensor([0.2, 0.6, 0.3])


def swinging_ball(count: int, side: int) -> Iterator[Tensor]:
    """Its alpha in 16:9 frames of this width."""
    ys, xs = torch.arange(side * 9 // 32 * 2.0), torch.arange(float(side))
    for index in range(count):
        away = torch.hypot(ys[:, None] - ys.mean(), xs - side * (0.5 + math.sin(index / 20) / 4))
        yield (side / 8 - away).clamp(0, 1)


def record(folder: Path, count: int, side: int) -> None:
    timing = Clip(folder, (0, 0), Fraction(1, 25), list(range(count + 1)), lambda: iter([]))
    frames = (torch.lerp(GREEN, RED, alpha[..., None]) for alpha in swinging_ball(count, side))
    write_clip(folder / "clip.mp4", frames, timing)
    masks = (alpha[..., None].round() for alpha in swinging_ball(count, side))
    write_clip(folder / "masks.mp4", masks, timing)
    first = next(open_clip(folder / "masks.mp4").read())
    Image.fromarray(first).save(folder / "tracked.png")


def run_command(arguments: list[str]) -> tuple[int, float]:
    """This process's peak in bytes, and its seconds."""
    peak = Peak()
    if cli.main(arguments):
        raise RuntimeError("The command failed.")
    return peak.start + peak.gained(), time.process_time()


def measure(route: str, count: int, side: int, flags: list[str]) -> str:
    with TemporaryDirectory() as name, ProcessPoolExecutor(1, get_context("spawn")) as process:
        record(folder := Path(name), count, side)
        [mask], result = folder.glob(f"{route}.*"), folder / "result.mov"
        arguments = [folder / "clip.mp4", "--mask", mask, "-o", result, "--device", "cpu", *flags]
        peak, seconds = process.submit(run_command, [*map(str, arguments)]).result()
        written = len(open_clip(result))
    return f"{route}, {written} frames: {peak / 2**20:.0f} MiB at the peak, {seconds:.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("route", choices=("masks", "tracked"))
    parser.add_argument("--frames", type=int, nargs="+", default=[300, 3000])
    parser.add_argument("--side", type=int, default=96)
    options, flags = parser.parse_known_args()
    for count in options.frames:
        print(measure(options.route, count, options.side, flags), flush=True)


if __name__ == "__main__":
    main()
