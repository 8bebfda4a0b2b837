"""A long run of `verify` over all built-in logics, random quantifiers and each kind of `with`.

    python -m benchmarks.lab_verify [--models N] [--seed S]

Small pairs are drawn more than once, so the target is held against the distinct games.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Hashable, Iterator

from qlogic import Pointed
from qlogic.lab import CHECKS, Case, verify

LEAST_GAMES = 100_000


def shape(point: Pointed) -> int:
    """A number that isomorphic pointed models share. A collision can only lower a count."""
    model = point.model
    worlds = range(len(model.worlds))
    edges = [[(r, v) for r, vs in model.neighborhood_at(w).items() for v in vs] for w in worlds]
    colors = [hash((model.propositions_at(w), w == point.index)) for w in worlds]
    for _ in worlds:
        seen = [Counter((relation, colors[v]) for relation, v in out) for out in edges]
        colors = [hash((colors[w], frozenset(seen[w].items()))) for w in worlds]
    return hash(tuple(sorted(colors)))


class Tally:
    """A last check, which finds no fault and notes the games that the others have played."""

    def __init__(self) -> None:
        self.games: set[Hashable] = set()

    def __call__(self, case: Case) -> Iterator[str]:
        pair = frozenset(map(shape, case.pair))
        self.games.update((str(case.logic), pair, rounds) for rounds in case.played)
        return iter(())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=30_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    tally = Tally()
    report = verify(models=options.models, seed=options.seed, checks=CHECKS | {"tally": tally})
    print(report)
    print("\nPairs by quantifiers, with a `with` or without:")
    by_quantifiers = Counter(logic.partition(" with ")[0] for logic in report.logics.elements())
    for name, pairs in by_quantifiers.items():
        print(f"  {name:28}{pairs:7,}")
    print(f"\nGames that are distinct up to isomorphism: at least {len(tally.games):,}")
    print(f"CPU time, not counting child processes: {time.process_time():,.0f} s")
    if len(tally.games) < LEAST_GAMES:
        print(f"This run is short of the target of {LEAST_GAMES:,} games.")
    sys.exit(not report.passed)


if __name__ == "__main__":
    main()
