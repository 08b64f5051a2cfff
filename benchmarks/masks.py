"""Whether masks that are good already come out better: mean SAD before and after `matte`.

A good mask is the true matte as seen at a third of its size. An exact one is the true matte itself.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch

from comfyui_fgi_matting import load_model, matte
from comfyui_fgi_matting.network import SFMNet
from training.data.arrays import Array
from training.evaluation.cases import Case, Cases
from training.evaluation.scoring import table_row


def good_mask(alpha: Array) -> Array:
    small = cv2.resize(alpha, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, alpha.shape[::-1])


def errors(model: SFMNet, case: Case) -> list[float]:
    """Of the good mask, of its matte, and of the exact mask's matte."""
    image, truth, good = (
        torch.from_numpy(pixels)[None] / 255
        for pixels in (case.image, case.alpha, good_mask(case.alpha))
    )
    guesses = good, matte(model, image, mask=good), matte(model, image, mask=truth)
    return [float((guess - truth).abs().sum()) / 1000 for guess in guesses]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.masks", description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with image/ and alpha/")
    parser.add_argument("--model", help="default: the shipped weights")
    options = parser.parse_args()
    model = load_model(options.model)
    print(table_row("Set", "Good mask", "Its matte", "No worse", "Matte of the exact mask"))
    print(table_row(*["---"] * 5))
    for folder in options.sets:
        cases = Cases(folder)
        sads = np.array([errors(model, cases[index]) for index in range(len(cases))])
        before, after, exact = (f"{mean:.2f}" for mean in sads.mean(0))
        no_worse = f"{(sads[:, 1] <= sads[:, 0]).sum()} of {len(sads)}"
        print(table_row(folder.name, before, after, no_worse, exact), flush=True)


if __name__ == "__main__":
    main()
