import itertools
import random

import pytest

import qlogic as ql
from qlogic import lab
from qlogic.lab import checks, classical
from qlogic.lab.verification import BUILT_IN
from qlogic.logic.builtin import PARAMETRIC, PLAIN
from qlogic.logic.families import FAMILIES
from tests import oracle


def only(name):
    return {name: lab.CHECKS[name]}


def test_the_theorem_holds_and_the_run_is_not_vacuous():
    report = lab.verify(models=42, seed=1)
    assert report.passed and report.checked == 42 and report.games >= 3 * 42
    assert report.equivalent + report.parted.total() == 42 == report.logics.total()
    assert min(report.equivalent, report.parted[1], report.parted[2], report.parted[3]) > 0
    assert len(report.logics) == len(BUILT_IN) + 4


def test_every_built_in_takes_a_turn():
    names = {m.name.partition("(")[0] for logic in BUILT_IN for m in ql.Logic(logic).members}
    assert names == {*PLAIN, *PARAMETRIC, *FAMILIES}


@pytest.mark.parametrize("variant", [{"unfinished": "player2"}, {"without": ["spill"]}])
def test_broken_rules_are_caught_and_shrunk(variant):
    report = lab.verify("exactly(1)", models=100, checks=only("game"), **variant)
    [example] = report.examples
    assert report.disagreements and not report.passed and len(example.model.worlds) <= 5
    assert any(
        (ql.solve_game(*example.pair, "exactly(1)", d, **variant).winner == 2)
        != ql.compare(*example.pair, "exactly(1)", d).equivalent
        for d in (1, 2, 3)
    )


@pytest.mark.parametrize("name", lab.CHECKS)
def test_each_check_fails_when_the_refinement_is_wrong(name, monkeypatch):
    def wrong(model, logic):
        swapped = {"graded": "basic", "basic": "graded", "doubling": "even"}
        return ql.refine(model, swapped.get(str(logic), logic))

    monkeypatch.setattr(checks, "refine", wrong)
    report = lab.verify("doubling", models=30, max_worlds=5, rounds=2, checks=only(name))
    assert report.failures[name] > 0 and report.examples[0].check == name


def test_a_family_whose_representation_is_too_small_is_caught():
    lagging = ql.Family("lagging", lambda n: [f"atleast({c})" for c in range(1, n // 2 + 2)])
    assert lab.verify(lagging, models=40, checks=only("representation")).disagreements


def test_the_classical_algorithms_match_brute_force():
    rng = random.Random(0)
    for _ in range(30):
        model = oracle.random_model(rng, relations=rng.choice([[None], "ab"]))
        for logic, rounds in (
            ("graded", classical.wl_rounds),
            ("basic", classical.bisimulation_rounds),
        ):
            expected = list(map(classical.alike, oracle.rounds(model, logic)))
            assert list(itertools.islice(rounds(model), len(expected))) == expected


def test_workers_change_nothing():
    one, two = (lab.verify(models=25, without="spill", jobs=n) for n in (1, 2))
    assert one.to_json() == two.to_json() and one.disagreements
    assert "game" in one.checks and "unbounded game" not in one.checks


@pytest.mark.parametrize("stop", [KeyboardInterrupt, ql.OutOfTimeError])
def test_a_sweep_that_is_cut_short_reports_its_coverage(stop):
    calls = itertools.count(1)

    def stopping(case):
        if next(calls) == 25:
            raise stop
        yield from ()

    try:
        report = lab.verify(models=100, checks={"stopping": stopping})
        assert report.stopped == "interrupted" and stop is KeyboardInterrupt
    except ql.OutOfTimeError as error:
        report = error.report
        assert report.stopped == "out of time" and "24 pairs" in str(error)
    assert report.checked == 24 and not report.passed and "100 were planned" in str(report)


def test_bad_arguments_are_named():
    with pytest.raises(ql.ArgumentError, match="did you mean 'spill'"):
        lab.verify(without=["spil"])
    with pytest.raises(ql.ArgumentError, match="models"):
        lab.verify(models=0)
    with pytest.raises(ql.ArgumentError, match="must yield"):
        lab.verify(checks={"mine": lambda case: False})
    with pytest.raises(ql.LimitError, match="max_worlds"):
        lab.verify(max_worlds=20_000)


def test_a_game_that_is_solved_twice_counts_once():
    once, twice = (
        lab.verify("basic", models=5, checks={name: lab.CHECKS[name] for name in names})
        for names in (["game"], ["game", "saturation"])
    )
    assert 5 <= once.games == twice.games
