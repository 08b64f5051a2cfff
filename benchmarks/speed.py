"""`matte` and `estimate_foreground` against their rivals on the CPU, on photos with trimaps."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from comfyui_fgi_matting import estimate_foreground, load_model, matte
from comfyui_fgi_matting.network import PRESETS, SFMNet
from comfyui_fgi_matting.network.padding import run_padded
from comfyui_fgi_matting.ops.resample import resized, size_of
from training.evaluation.cases import Cases

from .peers import closed_form, multilevel_foreground
from .timing import seconds

PRECISIONS = ("auto", "fp32")


def matting_times(
    models: list[SFMNet], paper: SFMNet, image: Tensor, trimap: Tensor
) -> list[float]:
    ours = seconds(*(partial(matte, model, image, trimap) for model in models))
    planar = image[0].movedim(-1, 0).contiguous().movedim(0, -1)
    rivals = (lambda: closed_form(image, trimap)), (lambda: run_padded(paper, planar, trimap[0]))
    return ours + seconds(*rivals, rounds=1)


def foreground_figures(front: Tensor, back: Tensor, alpha: Tensor) -> list[float]:
    """Our time and pymatting's, then each one's error on the mixed pixels of a known composite."""
    image = torch.lerp(back, front, alpha[..., None]).mul(255).round().div(255).contiguous()
    weight = (alpha * (alpha < 1))[..., None]
    methods = estimate_foreground, multilevel_foreground
    times = seconds(lambda: methods[0](image, alpha), lambda: methods[1](image, alpha), rounds=2)
    return times + [float(((m(image, alpha) - front).abs() * weight).sum() / 1000) for m in methods]


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with image/, alpha/ and trimap/")
    cases = Cases(parser.parse_args().data)
    models = [load_model(device="cpu", precision=name) for name in PRECISIONS]
    paper = SFMNet(PRESETS["paper"]).eval()  # its weights' values do not change its speed
    rows = []
    for index in range(len(cases)):
        case = cases[index]
        image, alpha, trimap = (
            torch.from_numpy(a)[None] / 255 for a in (case.image, case.alpha, case.trimap())
        )
        # Other photos as the two layers, so that the true colour under every strand is known.
        front, back = (
            resized(
                torch.from_numpy(cases[(index + step) % len(cases)].image) / 255, size_of(alpha[0])
            )[None]
            for step in (1, 2)
        )
        rows.append(
            matting_times(models, paper, image, trimap) + foreground_figures(front, back, alpha)
        )
    fastest, full, closed, plain, colour, multilevel, our_error, their_error = np.mean(rows, axis=0)
    print(f"closed-form {closed:.2f} s; paper preset, whole frame, fp32 {plain:.2f} s")
    for name, time in zip(PRECISIONS, (fastest, full), strict=True):
        print(f"matte {name}: {time:.3f} s, {closed / time:.1f}x and {plain / time:.1f}x as fast")
    print(f"estimate_foreground: {colour:.3f} s, {multilevel / colour:.1f}x as fast as pymatting")
    print(f"its error: {our_error:.3f}, against pymatting's {their_error:.3f}")


if __name__ == "__main__":
    main()
