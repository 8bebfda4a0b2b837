"""The default classifier or regressor on public data sets, over three seeds.

python -m benchmarks.classification [NAME ...]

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

from qlogic.learn import evaluate, load_dataset

DATA_SETS = {
    "NCI1": "tu/NCI1.zip",
    "Mutagenicity": "tu/Mutagenicity.zip",
    "ogbg-molhiv": "molecules/ogbg_molhiv",
    "Peptides-func": "molecules/peptides_func",
    "PROTEINS": "tu/PROTEINS.zip",
    "ENZYMES": "tu/ENZYMES.zip",
    "IMDB-BINARY": "tu/IMDB-BINARY.zip",
    "ogbg-molbace": "molecules/ogbg_molbace",
    "ESOL": "molecules/ogbg_molesol",
    "Lipophilicity": "molecules/lipophilicity",
    "ZINC-stand-in": "molecules/zinc12k_standin.csv.gz",
}
REGRESSION_METRICS = {"ESOL": "rmse", "Lipophilicity": "rmse", "ZINC-stand-in": "mae"}
SEEDS = (0, 1, 2)


def data_path(name: str) -> Path:
    """Where a data set is. Without it, the benchmark is skipped."""
    folder = os.environ.get("QLOGIC_DATA")
    if not folder or not (path := Path(folder, DATA_SETS[name])).exists():
        print(f"skipped: QLOGIC_DATA does not name a folder with {DATA_SETS[name]}")
        raise SystemExit
    return path


def with_defaults(name: str) -> None:
    path, metric = data_path(name), REGRESSION_METRICS.get(name)
    split_column = "split" if path.name.endswith(".csv.gz") else None
    data = load_dataset(path, measured=metric is not None, split_column=split_column)
    start = time.process_time()
    results = [evaluate(data, metric=metric, seed=seed) for seed in SEEDS]
    seconds = (time.process_time() - start) / len(SEEDS)
    scores = [result.score for result in results]
    depths = Counter(run.depth for result in results for run in result.runs)
    print(
        f"{name}: {results[0].metric} {fmean(scores):.4f} ± {stdev(scores):.4f} "
        f"({', '.join(f'{score:.4f}' for score in scores)}); "
        f"depths {dict(sorted(depths.items()))}; "
        f"{seconds:.0f} s a seed; peak memory so far {peak_gigabytes():.2f} GB",
        flush=True,
    )


def peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(DATA_SETS))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(DATA_SETS):
        parser.error(f"no such data set: {', '.join(unknown)}")
    for name in arguments.names or DATA_SETS:
        with_defaults(name)


if __name__ == "__main__":
    main()
