"""A long run of `verify` over all built-in logics, random quantifiers and each kind of `with`.

    python -m benchmarks.lab_verify [--games N] [--seed S] [--jobs J] [--output FILE] [CHECK ..]

It runs `qlogic verify --models 360` with the seeds S, S + 1, .. until so many distinct games have
been played from the pairs' points, with all checks or with those named. A game is a logic, two
pointed models up to isomorphism, and a number of rounds. Each takes 8 bytes. Logics count as
distinct by their text, even where they agree at the out-degrees of a pair. The account so far
replaces the file after every seed, so any stop leaves it.
"""

import argparse
import os
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic import ArgumentError, KripkeModel, asp
from qlogic.frame import looks_only_forward
from qlogic.jobs import run_jobs
from qlogic.lab import Case, Report, verify
from qlogic.lab.checks.registry import chosen
from qlogic.lab.sketch import Sketch
from qlogic.lab.verification import BUILT_IN

PAIRS_A_SEED = 360  # a whole number of turns through the logics, each `with` and the frame classes
SHAPE_ROUNDS = 8

Games = NDArray[np.int64]


class Row(NamedTuple):
    """The games of one kind of logic, from a pair's points or from other worlds."""

    kind: str
    from_points: bool


def number_of(text: object) -> int:
    """Unlike a string's hash, it is the same in every process."""
    return zlib.crc32(str(text).encode())


def shapes(model: KripkeModel, looks_forward: bool) -> list[int]:
    """For each world, a number that isomorphic pointed models share; a clash only lowers a count.

    If the logic looks only forward, what a world does not reach makes no difference.
    """
    sketch = Sketch.of(model)
    steps = [[(number_of(r), v) for _, v, r in sketch.edges_from(w)] for w in sketch.worlds]
    colors = [number_of(sorted(label)) for label in sketch.labels]
    for _ in range(SHAPE_ROUNDS):
        seen = [sorted((r, colors[v]) for r, v in out) for out in steps]
        colors = [hash((color, *out)) for color, out in zip(colors, seen, strict=True)]
    parts = (sketch.distances(w) if looks_forward else sketch.worlds for w in sketch.worlds)
    return [hash((colors[w], *sorted(colors[v] for v in part))) for w, part in enumerate(parts)]


class Tally:
    """A last check, which finds no fault and notes the games that the others have played."""

    def __init__(self) -> None:
        self.games: defaultdict[Row, list[int]] = defaultdict(list)

    def __call__(self, case: Case) -> Iterator[str]:
        logic, forward = case.logic, looks_only_forward(case.logic)
        shape = [number for point in case.pair for number in shapes(point.model, forward)]
        kind = f"with {logic.modalities}"
        if logic.is_plain:
            kind = "plain, built-in" if str(logic) in BUILT_IN else "plain, random"
        points, name = (case.model.index("w0"), case.model.index("v0")), number_of(logic)
        for (w, v), lengths in {points: case.played, **case.played_elsewhere}.items():
            position = name, *sorted((shape[w], shape[v]))
            games = (hash((*position, rounds or 0)) for rounds in lengths)
            self.games[Row(kind, (w, v) == points)] += games
        return iter(())


def run_seed(names: list[str], seed: int) -> tuple[Report, dict[Row, list[int]], float]:
    """The report, its games, and the CPU time that it took with clingo's processes."""
    tally, started = Tally(), cpu_seconds()
    report = verify(models=PAIRS_A_SEED, seed=seed, checks={**chosen(names), "tally": tally})
    return report, tally.games, cpu_seconds() - started


def cpu_seconds() -> float:
    asp.end_idle_children()  # their time counts once they have ended
    return sum(os.times()[:4])


class Account:
    """The sum of the runs so far."""

    def __init__(self, first_seed: int, checks: list[str]) -> None:
        self.checks = checks
        self.first_seed = self.last_seed = first_seed
        self.seconds = 0.0
        self.games: defaultdict[Row, Games] = defaultdict(lambda: np.zeros(0, dtype=np.int64))
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.totals: Counter[str] = Counter()
        self.failed: list[str] = []

    def add(self, report: Report, games: dict[Row, list[int]], seconds: float) -> None:
        self.last_seed, self.seconds = report.settings.seed, self.seconds + seconds
        for row, numbers in games.items():
            self.games[row] = np.union1d(self.games[row], np.array(numbers, dtype=np.int64))
        self.totals.update(pairs=report.checked, games=report.games, wrong=report.disagreements)
        for kind, coverage in report.kinds.items():
            self.kinds[kind].update(vars(coverage))
        for check, tally in report.tallies.items():
            self.counts[check].update(tally)
        quantifiers = (logic.partition(" with ")[0] for logic in report.logics.elements())
        self.counts["pairs by quantifiers"].update(quantifiers)
        self.failed += (f"Seed {self.last_seed}: {example}" for example in report.examples)

    def distinct(self, kind: str = "") -> tuple[int, int]:
        """The games of one kind, or of all: those from a pair's points, and the further ones."""
        kinds = {row.kind for row in self.games if kind in ("", row.kind)}
        each = [(self.games[Row(name, True)], self.games[Row(name, False)]) for name in kinds]
        further = (np.setdiff1d(others, own, assume_unique=True) for own, others in each)
        return sum(len(own) for own, _ in each), sum(map(len, further))

    def __str__(self) -> str:
        return "\n".join([*self._lines(), *self.failed, ""])

    def _lines(self) -> Iterator[str]:
        (games, further), totals = self.distinct(), self.totals
        yield (
            f"{totals['wrong']:,} disagreements in {totals['pairs']:,} pairs and at least "
            f"{games:,} distinct games; and in {further:,} more, from other worlds."
        )
        yield (
            f"Seeds {self.first_seed} to {self.last_seed}; {totals['games']:,} games with repeats; "
            f"{self.seconds:,.0f} s of CPU time, child processes included."
        )
        yield f"Checks: {', '.join(self.checks)}."
        yield f"\n{'':26}{'distinct games':>16}{'more, elsewhere':>17}"
        for kind in sorted({row.kind for row in self.games}):
            yield "{:26}{:16,}{:17,}".format(kind, *self.distinct(kind))
        columns = "pairs", "equivalent", "parted_late", "changed"
        yield f"\n{'':26}" + "".join(f"{column:>13}" for column in columns)
        for kind, counts in sorted(self.kinds.items()):
            yield f"{kind:26}" + "".join(f"{counts[column]:13,}" for column in columns)
        for heading, counts in sorted(self.counts.items()):
            yield f"\n{heading}: " + "; ".join(f"{n:,} {what}" for what, n in counts.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--output", type=Path)
    parser.add_argument("checks", nargs="*", metavar="CHECK")
    options = parser.parse_args()
    try:
        checks = list(chosen(options.checks or None))
    except ArgumentError as error:
        parser.error(str(error))
    account = Account(options.seed, checks)
    seeds = range(options.seed, options.seed + options.games)
    runs = run_jobs(partial(run_seed, checks), seeds, "verifying", jobs=options.jobs)
    with closing(runs), suppress(KeyboardInterrupt):
        for report, games, seconds in runs:
            account.add(report, games, seconds)
            if options.output:
                unfinished = options.output.with_name(f"{options.output.name}.part")
                unfinished.write_text(str(account), encoding="utf-8")
                unfinished.replace(options.output)
            if report.stopped or account.distinct()[0] >= options.games:
                break
    print(account)
    sys.exit(bool(account.totals["wrong"]))


if __name__ == "__main__":
    main()
