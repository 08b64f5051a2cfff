"""Draw a small stand-in for Composition-1k, and compare the paper's variants on it.

It prints the table of docs/paper.md and draws its plot. The same command continues a stopped run.
"""

import argparse
from pathlib import Path

import numpy as np

from training.ablate import open_test, trained_scores, variant_config
from training.data.arrays import Array
from training.evaluation.cases import KINDS
from training.evaluation.protocol import Guidance
from training.evaluation.scoring import table
from training.train import config_from

from .baselines import BASELINES
from .pictures import draw_set
from .plot import plot

NETWORKS = ("sfm", "gca", "dim")
VARIANTS = [
    *(f"{network}-{training}" for network in NETWORKS for training in ("ptd", "trimaps")),
    *("fpn-ptd", "fpem-ptd", "jpu-ptd"),
]
TESTS = [
    Guidance("trimap"),
    *(Guidance("scribbles", thickness=thickness) for thickness in (320, 160, 80, 40, 20)),
    Guidance("clicks"),
    Guidance("none"),
]


def cell(errors: Array) -> str:
    extremes = f" ({errors.min():.0f}-{errors.max():.0f})" if len(errors) > 1 else ""
    return f"{errors.mean():.0f}{extremes}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("runs/stand-in"), metavar="FOLDER")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    options = parser.parse_args()
    folder, data = options.output, options.output / "drawn"
    draw_set(data)
    flags = ["--config", "ablation", "--data", str(data / "train"), "--output", str(folder)]
    base = config_from(flags)
    pictures = open_test(base, data / "test")
    scores = {name: [pictures.scores(method, TESTS)] for name, method in BASELINES.items()}
    for seed in options.seeds:
        for variant in VARIANTS:
            config = variant_config(base, variant, seed)
            scores.setdefault(variant, []).append(trained_scores(config, pictures, TESTS))
    sad = {name: 1000 * np.array(runs)[..., 0] for name, runs in scores.items()}

    columns = [TESTS.index(Guidance(kind)) for kind in KINDS]
    rows = [(name, *map(cell, errors[:, columns].T)) for name, errors in sad.items()]
    print(table(("SAD, in pixels", *KINDS), rows))
    panels = {
        network.upper(): {
            "trained with PTD": sad[f"{network}-ptd"],
            "trained on trimaps": sad[f"{network}-trimaps"],
            "closed-form, untrained": sad["closed-form"],
        }
        for network in NETWORKS
    }
    ticks = [str(test.thickness) if test.kind == "scribbles" else test.kind for test in TESTS]
    plot(folder / "thickness.png", panels, ticks)


if __name__ == "__main__":
    main()
