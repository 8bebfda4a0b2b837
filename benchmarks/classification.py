"""The default classifier on eight public data sets, over three seeds; or each logic, over one.

python -m benchmarks.classification [--logics] [NAME ...]

QLOGIC_DATA names the folder of data sets. Times are CPU seconds on one thread.
"""

import argparse
import os
import resource
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import fmean, stdev

from qlogic.learn import QWLClassifier, evaluate, load_dataset

DATA_SETS = {
    "NCI1": "tu/NCI1.zip",
    "Mutagenicity": "tu/Mutagenicity.zip",
    "ogbg-molhiv": "molecules/ogbg_molhiv",
    "Peptides-func": "molecules/peptides_func",
    "PROTEINS": "tu/PROTEINS.zip",
    "ENZYMES": "tu/ENZYMES.zip",
    "IMDB-BINARY": "tu/IMDB-BINARY.zip",
    "ogbg-molbace": "molecules/ogbg_molbace",
}
LOGICS = ("basic", "majority", "ratio", "graded")
SEEDS = (0, 1, 2)


def data_path(name: str) -> Path:
    """Where a data set is. Without it, the benchmark is skipped."""
    folder = os.environ.get("QLOGIC_DATA")
    if not folder or not (path := Path(folder, DATA_SETS[name])).exists():
        print(f"skipped: QLOGIC_DATA does not name a folder with {DATA_SETS[name]}")
        raise SystemExit
    return path


def with_defaults(name: str) -> None:
    data = load_dataset(data_path(name))
    start = time.process_time()
    results = [evaluate(data, seed=seed) for seed in SEEDS]
    seconds = (time.process_time() - start) / len(SEEDS)
    scores = [result.score for result in results]
    depths = Counter(run.depth for result in results for run in result.runs)
    print(
        f"{name}: {data.metric} {fmean(scores):.4f} ± {stdev(scores):.4f} "
        f"({', '.join(f'{score:.4f}' for score in scores)}); "
        f"depths {dict(sorted(depths.items()))}; "
        f"{seconds:.0f} s a seed; peak memory so far {peak_gigabytes():.2f} GB",
        flush=True,
    )


def by_logic(name: str) -> None:
    # Degree and hydrogens are counts, which would lend every logic the power of graded.
    path = data_path(name)
    data = load_dataset(path, atom_features="element" if path.is_dir() else None)
    scores = [f"{logic} {evaluate(data, QWLClassifier(logic)).score:.4f}" for logic in LOGICS]
    print(f"{name}: {data.metric}", *scores, sep="  ", flush=True)


def peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(DATA_SETS))
    parser.add_argument("--logics", action="store_true", help="compare " + ", ".join(LOGICS))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(DATA_SETS):
        parser.error(f"no such data set: {', '.join(unknown)}")
    for name in arguments.names or DATA_SETS:
        (by_logic if arguments.logics else with_defaults)(name)


if __name__ == "__main__":
    main()
