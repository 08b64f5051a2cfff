"""Scoring a matting method on a set of cases."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from ..data.arrays import Array
from .cases import Cases
from .metrics import score

Method = Callable[[Tensor, Tensor], Tensor]
"""From an image [1,H,W,3] and guidance [1,H,W] to alpha [1,H,W]."""

REGIONS = ("band", "whole")
METRICS, PLACES = ("SAD", "MSE", "Grad", "Conn"), (2, 4, 2, 2)


def evaluate(method: Method, cases: Cases, kind: str, seed: int | None = None) -> Array:
    """Mean scores as [region, metric]: in the trimap's unknown band, and over the whole image."""
    rows = []
    for index in tqdm(range(len(cases)), kind, leave=False, disable=None):
        case = cases[index]
        guidance = (torch.from_numpy(case.guidance(kind, seed))[None] / 127.5).round() / 2
        alpha = method(torch.from_numpy(case.image)[None] / 255, guidance)[0]
        guess = (alpha * 255).round().byte().cpu().numpy()
        rows.append(score(guess, case.alpha, case.trimap() == 128, np.ones_like(guess, bool)))
    return np.mean(rows, axis=0)


def cells(runs: Array, extra_places: int = 0) -> list[str]:
    """Each metric's mean over [run, metric], with its standard deviation if there are several."""
    return [
        f"{mean:.{places}f}" + (f" ± {spread:.{places}f}" if len(runs) > 1 else "")
        for mean, spread, places in zip(
            runs.mean(0), runs.std(0), np.add(PLACES, extra_places), strict=True
        )
    ]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(table_row(*row) for row in (header, ["---"] * len(header), *rows))


def table_row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"
