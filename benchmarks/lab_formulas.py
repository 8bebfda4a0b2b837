"""The size of `compare`'s formulas as a ratio to the shortest, on small hard pairs.

    python -m benchmarks.lab_formulas [--pairs N] [--seed S]

The shortest formula may have any depth. Where its search runs out of time, the ratio is taken to
the proved lower bound, so it errs against `compare`.
"""

import argparse
import statistics
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from qlogic import Formula, compare
from qlogic.lab import hard_pair, shortest_formula

LOGICS = ["basic", "graded", "ratio", "majority", "some, majority", "even", "exactly(1)", "more"]
TARGET = 1.5
SECONDS_PER_SEARCH = 30


class Sample(NamedTuple):
    logic: str
    plain: Formula
    shortest: Formula
    lower_bound: int

    @property
    def ratio(self) -> float:
        return self.plain.size / self.lower_bound


def samples(logic: str, rng: Random) -> Iterator[Sample]:
    """Pairs that part at depth 2 or more: at depth 1, any formula is short."""
    while True:
        a, b = hard_pair(rng, props=rng.choice([0, 1, 2]), relations=rng.choice([1, 1, 2]))
        plain = compare(a, b, logic).formula
        if plain is not None and plain.depth >= 2:
            best = shortest_formula([a], [b], logic, timeout=SECONDS_PER_SEARCH)
            assert best.formula is not None
            yield Sample(logic, plain, best.formula, best.lower_bound)


def row(name: str, group: Sequence[Sample]) -> str:
    ratios = [sample.ratio for sample in group]
    figures = statistics.median(ratios), statistics.mean(ratios), max(ratios)
    cells = [
        name,
        len(group),
        *(f"{x:.2f}" for x in figures),
        f"{ratios.count(1) / len(group):.0%}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=100, help="for each logic")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Logic | Pairs | Median | Mean | Worst | Already shortest |\n" + "|---" * 6 + "|")
    everything: list[Sample] = []
    for logic in LOGICS:
        group = list(islice(samples(logic, Random(f"{options.seed}/{logic}")), options.pairs))
        print(row(f"`{logic}`", group), flush=True)
        everything += group
    print(row("All", everything))
    unproved = sum(sample.shortest.size > sample.lower_bound for sample in everything)
    print(f"\nSearches that ran out of time: {unproved}. The worst cases:")
    for sample in sorted(everything, key=lambda sample: -sample.ratio)[:5]:
        print(f"  {sample.logic}: {sample.plain}  against  {sample.shortest}")
    sys.exit(statistics.median(sample.ratio for sample in everything) > TARGET)


if __name__ == "__main__":
    main()
