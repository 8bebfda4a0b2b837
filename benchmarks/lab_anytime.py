"""How short a formula `shortest_formula` has after a few seconds, where a short one is known.

    python -m benchmarks.lab_anytime [--problems N] [--seconds S] [--seed S]

A random formula of size 12 to 20 divides the 100 worlds of a random model into the examples. The
size found is given as a ratio to that formula's, which need not be the shortest.
"""

import argparse
import statistics
import time
from collections.abc import Iterator
from itertools import islice
from random import Random

from qlogic import extension
from qlogic.lab import random_formula, random_model, shortest_formula
from qlogic.logic import simplify

LOGICS = ["basic", "graded", "ratio", "majority", "even", "more"]
WORLDS = 100


def outcomes(logic: str, rng: Random, seconds: float) -> Iterator[tuple[float, bool]]:
    """For each problem, the ratio, and whether the formula was proved the shortest."""
    while True:
        hidden = simplify(random_formula(logic, rng.choice([2, 3]), rng, props=3))
        if not 12 <= hidden.size <= 20 or "<->" in str(hidden):  # the search has no <->
            continue
        model = random_model(WORLDS, rng, max_degree=4, props=3)
        true = extension(model, hidden)
        if WORLDS / 4 <= len(true) <= 3 * WORLDS / 4:
            yes, no = ([model.at(w) for w in model.worlds if (w in true) == i] for i in (1, 0))
            found = shortest_formula(yes, no, logic, timeout=seconds)
            assert found.formula is not None
            yield found.formula.size / hidden.size, found.proved_minimal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=8, help="for each logic")
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Logic | Median | Worst | No larger | Proved shortest |\n" + "|---" * 5 + "|")
    start = time.process_time(), time.perf_counter()
    for logic in LOGICS:
        rng = Random(f"{options.seed}/{logic}")
        found = list(islice(outcomes(logic, rng, options.seconds), options.problems))
        ratios = [ratio for ratio, _ in found]
        counts = sum(ratio <= 1 for ratio in ratios), sum(proved for _, proved in found)
        figures = f"{statistics.median(ratios):.2f} | {max(ratios):.2f}"
        print(f"| `{logic}` | {figures} | {counts[0]} | {counts[1]} |", flush=True)
    share = (time.process_time() - start[0]) / (time.perf_counter() - start[1])
    print(f"\nThis process had {share:.0%} of a core.")


if __name__ == "__main__":
    main()
