"""Holds the game, Q-WL, the model checker and the prover against one another on random cases."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from random import Random
from typing import NamedTuple

from qlogic.collector import collector_paused
from qlogic.errors import ArgumentError, LimitError, whole_number
from qlogic.forks import may_fork
from qlogic.game.rules import Rules
from qlogic.jobs import processes
from qlogic.lab.case import Case
from qlogic.lab.checks.prover import prover_is_not_contradicted, question_of, shrunk
from qlogic.lab.checks.registry import STANDARD_ONLY, Check, chosen, complaint
from qlogic.lab.hard_pairs import hard_pair, relations_for
from qlogic.lab.random_logic import random_quantifier
from qlogic.lab.ranges import named_in
from qlogic.lab.report import LATE, Disagreement, ProverDisagreement, Report, Settings
from qlogic.lab.shrinking import Sketches, shrink
from qlogic.lab.sketch import Sketch, pair_of
from qlogic.lab.sweeps import case_random, run_cases, sweeping, worlds_bound
from qlogic.logic import Logic, LogicLike

__all__ = ["BUILT_IN", "WITH", "verify"]

# Every built-in quantifier and family, and some mixtures. Those that are not monotone need the
# most of the game's rules, so they come early enough for a short run to meet them.
BUILT_IN = (
    "even", "exactly(1)", "basic", "graded", "odd", "prime", "ratio", "majority", "more", "equal",
    "graded(2)", "doubling", "ratio(3)", "all", "atleast(2)", "atmost(1)", "morethan(1/3)", "most",
    "some, majority", "graded(2), ratio(2)",
)  # fmt: skip
# The width of a random quantifier, and whether it is monotone.
_RANDOM = ((1, False), (1, True), (1, False), (2, False), (1, False), (2, True), (1, False))
# Each kind of `with`, each operator on terms, and some mixtures.
WITH = (
    "converse", "global", "weak", "2 variables", "@_*", "converse, global", "3 variables",
    "converse, weak(h)", "@a;converse(!a)|b",
)  # fmt: skip
# Their modalities may count all worlds, so these logics take their turns on no more than this.
_WORLDS_IN_TURN = 12
# The game and the textbook algorithms go through pairs of one model's partial assignments.
_MAX_ASSIGNMENTS = 1_000
_DRAWS = 8
# Shrinking can get stuck. Past this many worlds, so many small pairs are tried as fresh starts.
_HANDFUL, _FRESH_STARTS = 5, 300
_BATCH = 10
# A worker repays its start with pairs of so many worlds in all: as a fork, and as a new process.
_WORLDS_A_FORK, _WORLDS_A_PROCESS = 160, 800


class _Outcome(NamedTuple):
    number: int
    name: str
    kind: str
    max_worlds: int
    parting_depth: int | None
    changed: bool
    games: int
    games_elsewhere: int
    tally: Counter[tuple[str, str]]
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
    checks: Mapping[str, Check] | Iterable[str] | str | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    timeout: float | None = None,
) -> Report:
    """Check the main theorem, and the known cases of it, on `models` random hard pairs.

    Without a logic, the pairs take turns among the built-in logics and random quantifiers, and
    one in four has a `with`. Random formulas are put to the prover too.
    `without` and `unfinished` vary the game's rules, as in `solve_game`. `checks` names those of
    `CHECKS` to run, where "games" stands for all that play games; or it maps names to checks of
    your own. The first pair that fails each check is shrunk.

    With `jobs=None`, it uses as many cores as the run is long enough for.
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
    if settings.logic is not None:
        _worlds_for(settings.logic, settings)  # it refuses too many variables
    checks = {
        name: test
        for name, test in chosen(checks).items()
        if settings.rules.standard or test not in STANDARD_ONLY
    }
    if not checks:
        raise ArgumentError("verify needs at least one check that applies under these rules")
    report = Report(settings, tuple(checks))
    work, count = partial(_outcome, settings, checks), settings.models
    jobs = _jobs_that_pay(settings) if jobs is None else jobs
    outcomes = run_cases(work, count, "verifying", batch=_BATCH, jobs=jobs, scheduler=scheduler)
    with sweeping(report, timeout), closing(outcomes):
        for outcome in outcomes:
            for name in _record(report, outcome):
                _add_example(report, name, checks[name], outcome)
    return report


def _jobs_that_pay(settings: Settings) -> int:
    each = _WORLDS_A_FORK if may_fork.get() else _WORLDS_A_PROCESS
    most = min(settings.models, settings.models * settings.max_worlds // each)
    return min(most, processes(-1)) if most > 1 else 1


def _case(settings: Settings, number: int) -> tuple[str, Case]:
    """The case with this number, and the name under which its logic is counted."""
    rng, given = case_random(settings.seed, number), settings.logic
    name, logic = _logic_in_turn(number, rng) if given is None else (str(given), given)
    # Most pairs part at once in a logic that sees more, so half of its cases look for a later one.
    for _ in range(1 if logic.is_plain else rng.choice([1, _DRAWS])):
        pair = hard_pair(
            rng,
            max_worlds=_worlds_for(logic, settings),
            max_degree=settings.max_degree,
            props=rng.choice([0, 1, 1, 2]),
            relations=relations_for(logic, rng),
            logic=logic,
        )
        case = Case(pair, logic, settings, rng.getrandbits(32), number)
        if (case.parting_depth or 0) >= LATE:
            break
    return name, case


def _worlds_for(logic: Logic, settings: Settings) -> int:
    """The most worlds in a model. With k variables it is 3/2k of the bound, and at least two."""
    most, variables = settings.max_worlds, logic.modalities.variables
    if settings.logic is None and not logic.is_plain:
        most = min(most, _WORLDS_IN_TURN)
    if variables:
        most = min(most, max(2, 3 * most // (2 * variables)))
        if (assignments := (most + 1) ** variables) > _MAX_ASSIGNMENTS:
            raise LimitError(
                f"{variables} variables on {most} worlds have {assignments:,} partial assignments, "
                f"and verify's limit is {_MAX_ASSIGNMENTS:,}; ask for fewer variables or worlds"
            )
    return most


def _logic_in_turn(number: int, rng: Random) -> tuple[str, Logic]:
    """Three plain logics, then one that has a `with`. That takes its quantifiers by chance."""
    turn, place = divmod(number, 4)
    if place < 3:
        return _plain_in_turn(3 * turn + place, rng)
    clause = WITH[turn % len(WITH)]
    if rng.random() < 1 / 3:
        name = rng.choice(["basic", "graded"])
        plain = Logic(name)
    else:
        name, plain = _plain_in_turn(rng.getrandbits(32), rng)
    return f"{name} with {clause}", Logic(plain, with_=clause)


def _plain_in_turn(number: int, rng: Random) -> tuple[str, Logic]:
    """Two built-in logics, then a random quantifier."""
    turn, place = divmod(number, 3)
    if place < 2:
        name = BUILT_IN[(2 * turn + place) % len(BUILT_IN)]
        return name, Logic(name)
    width, monotone = _RANDOM[turn % len(_RANDOM)]
    kind = f"random {'monotone' if monotone else 'table'} of width {width}"
    return kind, Logic(random_quantifier(rng, width=width, monotone=monotone))


@collector_paused()
def _outcome(settings: Settings, checks: Mapping[str, Check], number: int) -> _Outcome:
    name, case = _case(settings, number)
    found = {title: text for title, test in checks.items() if (text := complaint(test, case))}
    logic, parting = case.logic, case.parting_depth
    return _Outcome(
        number,
        name,
        kind="plain" if logic.is_plain else f"with {logic.modalities}",
        max_worlds=_worlds_for(logic, settings),
        parting_depth=parting,
        changed=parting != case.refined(logic.plain).parting_depth("w0", "v0"),
        games=len(case.played),
        games_elsewhere=sum(map(len, case.played_elsewhere.values())),
        tally=case.tally,
        complaints=found,
    )


def _record(report: Report, outcome: _Outcome) -> list[str]:
    """Count an outcome. Returns the checks that it is the first to fail."""
    report.checked += 1
    report.games += outcome.games
    report.games_elsewhere += outcome.games_elsewhere
    report.logics[outcome.name] += 1
    kind = report.kinds[outcome.kind]
    kind.max_worlds = outcome.max_worlds
    kind.pairs += 1
    kind.changed += outcome.changed
    if outcome.parting_depth is None:
        report.equivalent += 1
        kind.equivalent += 1
    else:
        report.parted[outcome.parting_depth] += 1
        kind.parted_late += outcome.parting_depth >= LATE
    for (name, what), count in outcome.tally.items():
        report.tallies[name][what] += count
    report.disagreements += bool(outcome.complaints)
    report.failures.update(outcome.complaints.keys())
    return [name for name in outcome.complaints if report.failures[name] == 1]


def _add_example(report: Report, name: str, test: Check, outcome: _Outcome) -> None:
    """Each smaller example replaces the last, so that a run that is cut short has the best yet."""
    _, case = _case(report.settings, outcome.number)
    found = Disagreement(name, case.number, case.logic, case.pair, outcome.complaints[name])
    report.examples.append(found)
    if test is prover_is_not_contradicted:
        for question, trial in shrunk(question_of(case)):
            shown = () if trial.model is None else (trial.model,)
            report.examples[-1] = ProverDisagreement(
                name,
                case.number,
                case.logic,
                shown,
                str(trial.fault),
                question.formula,
                question.frame,
            )
        return

    def fault(sketches: Sketches) -> str:
        return complaint(test, replace(case, pair=pair_of(sketches))) or ""

    for smaller in _smaller_failures(case, lambda sketches: bool(fault(sketches))):
        report.examples[-1] = replace(found, pair=pair_of(smaller), message=fault(smaller))


def _smaller_failures(case: Case, fails: Callable[[Sketches], bool]) -> Iterator[Sketches]:
    """Pairs on which the same logic fails too, none larger than the one before."""
    rng, logic = Random(case.seed), case.logic
    most = _worlds_for(logic, case.settings)
    fresh = (
        hard_pair(
            rng,
            max_worlds=min(most, rng.randint(2, 4)),
            max_degree=case.settings.max_degree,
            props=rng.randint(0, 1),
            relations=relations_for(logic, rng) if named_in(logic) else 1,
            logic=logic,
        )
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
