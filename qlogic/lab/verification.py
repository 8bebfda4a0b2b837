"""Holds the game, Q-WL and the model checker against one another on hard random pairs."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from random import Random
from typing import NamedTuple

from qlogic.errors import ArgumentError, whole_number
from qlogic.game.rules import Rules
from qlogic.lab.checks import CHECKS, STANDARD_ONLY, Case, Check, complaint
from qlogic.lab.hard_pairs import hard_pair
from qlogic.lab.random_logic import random_quantifier
from qlogic.lab.report import Disagreement, Report, Settings
from qlogic.lab.shrinking import Sketches, shrink
from qlogic.lab.sketch import Sketch, pair_of
from qlogic.lab.sweeps import case_random, run_cases, sweeping, worlds_bound
from qlogic.logic import Logic, LogicLike
from qlogic.progress import checkpoint

__all__ = ["BUILT_IN", "verify"]

# Every built-in quantifier and family, and some mixtures. Those that are not monotone need the
# most of the game's rules, so they come early enough for a short run to meet them.
BUILT_IN = (
    "even", "exactly(1)", "basic", "graded", "odd", "prime", "ratio", "majority", "more", "equal",
    "graded(2)", "doubling", "ratio(3)", "all", "atleast(2)", "atmost(1)", "morethan(1/3)", "most",
    "some, majority", "graded(2), ratio(2)",
)  # fmt: skip
# The width of a random quantifier, and whether it is monotone.
_RANDOM = ((1, False), (1, True), (1, False), (2, False), (1, False), (2, True), (1, False))
# Shrinking can get stuck. Past this many worlds, so many small pairs are tried as fresh starts.
_HANDFUL, _FRESH_STARTS = 5, 300
_BATCH = 10


class _Outcome(NamedTuple):
    number: int
    kind: str
    parting_depth: int | None
    games: int
    complaints: dict[str, str]


def verify(
    logic: "LogicLike | None" = None,
    models: int = 200,
    seed: int = 0,
    *,
    without: Iterable[str] | str = (),
    unfinished: str = "defender",
    max_worlds: int = 8,
    max_degree: int = 4,
    rounds: int = 3,
    checks: Mapping[str, Check] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    timeout: float | None = None,
) -> Report:
    """Check the main theorem, and the known cases of it, on `models` random hard pairs.

    Without a logic, the pairs take turns among the built-in logics and random quantifiers.
    `without` and `unfinished` vary the game's rules, as in `solve_game`. `checks` replaces the
    registry `CHECKS`. The first pair that fails each check is shrunk.

    The report depends on the seed, and not on `jobs` or `scheduler`. After Ctrl-C it covers the
    pairs done so far; when time runs out, the `OutOfTimeError` carries such a `report`.
    """
    settings = Settings(
        logic=None if logic is None else Logic(logic),
        models=whole_number(models, "models", least=1),
        seed=whole_number(seed, "seed"),
        max_worlds=worlds_bound(max_worlds),
        max_degree=whole_number(max_degree, "max_degree", least=1),
        rounds=whole_number(rounds, "rounds", least=1),
        rules=Rules.of(without, unfinished),
    )
    checks = {
        name: test
        for name, test in (CHECKS if checks is None else checks).items()
        if settings.rules.standard or test not in STANDARD_ONLY
    }
    if not checks:
        raise ArgumentError("verify needs at least one check that applies under these rules")
    report = Report(settings, tuple(checks))
    work, count = partial(_run_batch, settings, checks), settings.models
    outcomes = run_cases(work, count, "verifying", batch=_BATCH, jobs=jobs, scheduler=scheduler)
    with sweeping(report, timeout), closing(outcomes):
        for outcome in outcomes:
            for name in _record(report, outcome):
                _add_example(report, name, checks[name], outcome)
    return report


def _case(settings: Settings, number: int) -> tuple[str, Case]:
    """The case with this number, and the kind of its logic."""
    rng = case_random(settings.seed, number)
    pair = hard_pair(
        rng,
        max_worlds=settings.max_worlds,
        max_degree=settings.max_degree,
        props=rng.choice([0, 1, 1, 2]),
        relations=rng.choice([1, 1, 1, 2]),
    )
    given = settings.logic
    kind, logic = _logic_in_turn(number, rng) if given is None else (str(given), given)
    return kind, Case(pair, logic, settings, rng.getrandbits(32))


def _logic_in_turn(number: int, rng: Random) -> tuple[str, Logic]:
    """Two built-in logics, then a random quantifier."""
    turn, place = divmod(number, 3)
    if place < 2:
        name = BUILT_IN[(2 * turn + place) % len(BUILT_IN)]
        return name, Logic(name)
    width, monotone = _RANDOM[turn % len(_RANDOM)]
    kind = f"random {'monotone' if monotone else 'table'} of width {width}"
    return kind, Logic(random_quantifier(rng, width=width, monotone=monotone))


def _run_batch(settings: Settings, checks: Mapping[str, Check], numbers: range) -> list[_Outcome]:
    outcomes = []
    for number in numbers:
        checkpoint()
        kind, case = _case(settings, number)
        found = {name: text for name, test in checks.items() if (text := complaint(test, case))}
        outcomes.append(_Outcome(number, kind, case.parting_depth, len(case.played), found))
    return outcomes


def _record(report: Report, outcome: _Outcome) -> list[str]:
    """Count an outcome. Returns the checks that it is the first to fail."""
    report.checked += 1
    report.games += outcome.games
    report.logics[outcome.kind] += 1
    if outcome.parting_depth is None:
        report.equivalent += 1
    else:
        report.parted[outcome.parting_depth] += 1
    report.disagreements += bool(outcome.complaints)
    report.failures.update(outcome.complaints.keys())
    return [name for name in outcome.complaints if report.failures[name] == 1]


def _add_example(report: Report, name: str, test: Check, outcome: _Outcome) -> None:
    _, case = _case(report.settings, outcome.number)
    example = Disagreement(name, outcome.number, case.logic, case.pair, outcome.complaints[name])
    report.examples.append(example)

    def fault(sketches: Sketches) -> str:
        return complaint(test, replace(case, pair=pair_of(sketches))) or ""

    for smaller in _smaller_failures(case, lambda sketches: bool(fault(sketches))):
        report.examples[-1] = replace(example, pair=pair_of(smaller), message=fault(smaller))


def _smaller_failures(case: Case, fails: Callable[[Sketches], bool]) -> Iterator[Sketches]:
    """Pairs on which the same logic fails too, none larger than the one before."""
    rng, degree = Random(case.seed), case.settings.max_degree
    fresh = (
        hard_pair(rng, max_worlds=rng.randint(2, 4), max_degree=degree, props=rng.randint(0, 1))
        for _ in range(_FRESH_STARTS)
    )
    fewest = math.inf
    for pair in chain([case.pair], fresh):
        start = tuple(map(Sketch.of, pair))
        if sum(len(sketch.labels) for sketch in start) < fewest and fails(start):
            for sketches in chain([start], shrink(start, fails)):
                fewest = sum(len(sketch.labels) for sketch in sketches)
                yield sketches
        if fewest <= _HANDFUL:
            return
