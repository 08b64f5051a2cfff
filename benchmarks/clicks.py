"""A simulated user who clicks the subject once, and then always the middle of the worst mistake."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from comfyui_fgi_matting import Finder, draw_guidance, load_finder, load_model, matte, subject_mask
from comfyui_fgi_matting.network import SFMNet
from training.data.arrays import depth_inside
from training.evaluation.cases import Case, Cases
from training.evaluation.scoring import table_row

CLICKS = 6
TOLERANCE = 1.02
"""A click that raises the error by less than this has left the picture no worse."""


def errors_by_click(model: SFMNet, finder: Finder | None, case: Case) -> Iterator[float]:
    image, truth = torch.from_numpy(case.image)[None] / 255, case.alpha / 255
    clicks: dict[bool, list[tuple[int, int]]] = {True: [], False: []}
    alpha = np.zeros_like(truth)
    for _ in range(CLICKS):
        depth = depth_inside(np.pad(np.abs(alpha - truth) > 0.5, 1))[1:-1, 1:-1]
        if depth.any():
            y, x = divmod(int(depth.argmax()), depth.shape[1])
            clicks[bool(truth[y, x] > 0.5)].append((x, y))
            marks = draw_guidance(image, positive=clicks[True], negative=clicks[False])
            mask = subject_mask(model, image, marks, finder=finder) if finder else None
            alpha = matte(model, image, marks, mask=mask, coarse=True)[0].numpy()
        yield np.abs(alpha - truth).sum() / 1000


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.clicks", description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with image/ and alpha/")
    parser.add_argument("--finder", choices=("fgi", "sam2"), default="sam2")
    options = parser.parse_args()
    model, finder = load_model(), load_finder() if options.finder == "sam2" else None
    print(table_row("Set", *(f"Click {n + 1}" for n in range(CLICKS)), "No worse"))
    print(table_row(*["---"] * (CLICKS + 2)))
    for folder in options.sets:
        cases = Cases(folder)
        sads = np.array([list(errors_by_click(model, finder, cases[i])) for i in range(len(cases))])
        no_worse = sads[:, 1:] <= TOLERANCE * sads[:, :-1]
        means = (f"{mean:.2f}" for mean in sads.mean(0))
        print(table_row(folder.name, *means, f"{no_worse.sum()} of {no_worse.size}"), flush=True)


if __name__ == "__main__":
    main()
