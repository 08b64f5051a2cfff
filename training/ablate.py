"""The paper's Tables 3 and 4: train its variants alike, and test each under all kinds of guidance.

Options that are not listed here, such as --data and --steps, go to every training run. They start
from --config paper. The same command continues a stopped comparison.
"""

import argparse
import json
import sys
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from comfyui_fgi_matting import InputError
from comfyui_fgi_matting.io.atomic import replacing

from .config import Config
from .data.arrays import Array
from .data.ptd import PAPER_SIZE
from .engine.checkpoints import digest
from .engine.loop import Run
from .evaluation.cases import KINDS
from .evaluation.protocol import Composition, Guidance, one_pass
from .evaluation.scoring import METRICS, cells, table
from .train import config_from

FUSIONS = {
    "fpn": {"fpem": False, "jpu": False},
    "fpem": {"fpem": True, "jpu": False},
    "jpu": {"fpem": False, "jpu": True},
    "sfm": {"fpem": True, "jpu": True},
}
OTHER_NETWORKS = ("gca", "dim")
TRAINING = {"trimaps": "paper_trimap", "ptd": "ptd"}
VARIANTS = [f"{network}-{kind}" for kind in TRAINING for network in (*FUSIONS, *OTHER_NETWORKS)]
IN_THE_PAPER = [name for name in VARIANTS if name not in ("fpem-ptd", "jpu-ptd")]


def variant_config(base: Config, variant: str, seed: int) -> Config:
    network, training = variant.split("-")
    config = replace(
        base, name=f"{variant}-{seed}", seed=seed, crop_guidance={TRAINING[training]: 1}
    )
    if network in FUSIONS:
        return replace(config, architecture=base.architecture | FUSIONS[network])
    size = "Small" if base.architecture.get("narrowing", 1) > 1 else ""
    return replace(config, network=f"training.examples.{network}:{size}{network.upper()}")


def open_test(base: Config, folder: Path) -> Composition:
    """Its marks have the size that the runs' last ones had."""
    return Composition(folder, base.crop_sizes[0] / PAPER_SIZE)


def trained_scores(config: Config, pictures: Composition, tests: Sequence[Guidance]) -> Array:
    """[test, metric] of a run, which is first trained to its end. Its folder keeps them."""
    run = Run(config)
    if run.progress < 1:
        run.train()
    files = digest(path for part in pictures.files.values() for path in part.values())
    key = zlib.crc32(repr((run.step, run.seconds, files, pictures.scale, tests)).encode())
    kept = run.folder.path / f"scores-{key:08x}.json"
    if not kept.exists():
        scores = pictures.scores(partial(one_pass, run.network.eval()), tests)
        with replacing(kept) as file:
            file.write(json.dumps(scores.tolist()).encode())
    return np.array(json.loads(kept.read_bytes()))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "python -m training.ablate", description=__doc__, allow_abbrev=False
    )
    parser.add_argument(
        "--test", type=Path, required=True, metavar="FOLDER", help="Composition-1k's test set"
    )
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="several give a spread")
    parser.add_argument("--variants", choices=VARIANTS, nargs="+", default=IN_THE_PAPER)
    options, rest = parser.parse_known_args(arguments)
    tests = [Guidance(kind) for kind in KINDS]
    runs: dict[str, list[Array]] = {variant: [] for variant in options.variants}
    try:
        base = config_from(["--config", "paper", "--output", "runs/ablation", *rest])
        pictures = open_test(base, options.test)
        for name in pictures.names:  # now, rather than after days of training
            pictures.read(name)
        for seed in options.seeds:
            for variant, scores in runs.items():
                scores.append(trained_scores(variant_config(base, variant, seed), pictures, tests))
    except InputError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command continues from the last checkpoint.")
    for title, networks in (("Table 3", FUSIONS), ("Table 4", OTHER_NETWORKS)):
        rows = [
            (variant, kind, *cells(np.array(scores)[:, index]))
            for variant, scores in runs.items()
            for index, kind in enumerate(KINDS)
            if variant.split("-")[0] in networks
        ]
        if rows:
            print(f"\n{title}\n\n{table(('Variant', 'Guidance', *METRICS), rows)}")


if __name__ == "__main__":
    main()
