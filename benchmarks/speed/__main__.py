"""Prints the tables of docs/results.md on specialists and on scaling."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.speed import comparisons, scaling
from benchmarks.speed.measure import print_table


def main() -> None:
    parts = [*comparisons.GROUPS, "scaling"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--plot", type=Path, help="write the scaling plot here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", QLOGIC_BENCH_CACHE=cache)
        run(arguments.only, arguments.plot)


def run(parts: list[str], plot: Path | None) -> None:
    if groups := [group for name, group in comparisons.GROUPS.items() if name in parts]:
        rows = (row.cells() for group in groups for row in group())
        print_table(["Work", "qlogic", "Against", "Ratio"], rows)
    if "scaling" in parts:
        series = list(scaling.all_series())
        header = ["Work", "Size", "Time", "Growth", "Peak memory", "Growth"]
        print_table(header, (line.cells() for line in series))
        if plot:
            scaling.plot(series, plot)


if __name__ == "__main__":
    main()
