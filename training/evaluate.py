"""Score weights on a folder of photos with true mattes, under each kind of guidance."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from comfyui_fgi_matting import InputError, load_model, matte

from .evaluation.cases import KINDS, Cases
from .evaluation.protocol import Composition, Guidance, one_pass
from .evaluation.scoring import METRICS, REGIONS, Method, cells, evaluate, table

RANDOM_KINDS = ("scribbles", "clicks")


def print_scores(
    method: Method, cases: Cases, kinds: Sequence[str], seeds: Sequence[int] | None
) -> None:
    rows = []
    for kind in kinds:
        own_seeds = seeds if seeds and kind in RANDOM_KINDS else [None]
        runs = np.array([evaluate(method, cases, kind, seed) for seed in own_seeds])
        rows.append((kind, *cells(runs[:, 0]), *cells(runs[:, 1])))
    print(table(("Guidance", *(f"{m} {region}" for region in REGIONS for m in METRICS)), rows))


def print_papers_tables(
    method: Method, pictures: Composition, kinds: Sequence[str], sets: Sequence[int]
) -> None:
    varied = {kind: [Guidance(kind, n) for n in sets] for kind in kinds if kind in RANDOM_KINDS}
    firsts = [Guidance(kind) for kind in kinds]
    tests = list(dict.fromkeys([*firsts, *(test for group in varied.values() for test in group)]))
    scores = dict(zip(tests, pictures.scores(method, tests), strict=True))
    rows = [(test.kind, *cells(scores[test][None])) for test in firsts]
    print(f"Table 1\n\n{table(('Guidance', *METRICS), rows)}")
    rows = []
    for kind, group in varied.items():
        rows += [(kind, str(test.number), *cells(scores[test][None])) for test in group]
        spread = np.std([scores[test] for test in group], axis=0)
        rows.append((kind, "sigma", *cells(spread[None], extra_places=1)))
    if rows:
        print(f"\nTable 2\n\n{table(('Guidance', 'Set', *METRICS), rows)}")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m training.evaluate", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER", help=Cases.__doc__)
    parser.add_argument("--model", type=Path, metavar="FILE", help="default: the shipped weights")
    parser.add_argument(
        "--paper",
        action="store_true",
        help="print the paper's Tables 1 and 2 by its protocol, from a folder like Composition-1k's: "
        "merged/, alpha_copy/ and trimaps/",
    )
    parser.add_argument("--guidance", choices=KINDS, nargs="+", default=KINDS)
    parser.add_argument(
        "--seeds",
        type=int,
        nargs="+",
        help="generate scribbles and clicks from these seeds instead of reading them; "
        "several give the spread. With --paper, they number Table 2's sets (default: 1 2 3)",
    )
    parser.add_argument("--device", default="auto")
    options = parser.parse_args(arguments)
    kinds, seeds, load = options.guidance, options.seeds, partial(load_model, device=options.device)
    try:
        if options.paper:
            pictures, model = Composition(options.data), load(options.model, precision="fp32")
            print_papers_tables(partial(one_pass, model), pictures, kinds, seeds or (1, 2, 3))
        else:
            cases, model = Cases(options.data), load(options.model)
            print_scores(partial(matte, model), cases, kinds, seeds)
    except InputError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
