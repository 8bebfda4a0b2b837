import itertools
import random

import pytest

import qlogic as ql
from qlogic import lab
from qlogic.game import Solution
from qlogic.lab import case, checks, classical, verification
from qlogic.lab.sketch import Sketch, pair_of
from qlogic.lab.sweeps import run_cases
from qlogic.lab.verification import BUILT_IN, WITH
from qlogic.logic.builtin import PARAMETRIC, PLAIN
from qlogic.logic.families import FAMILIES
from qlogic.wl.characteristic import characteristic_formula
from tests import oracle


def test_the_theorem_holds_and_the_run_is_not_vacuous():
    report = lab.verify(models=40, seed=1)
    assert report.passed and report.checked == 40 and report.games >= 3 * 40
    assert report.equivalent + report.parted.total() == 40 == report.logics.total()
    assert min(report.equivalent, report.parted[1], report.parted[2], report.parted[3]) > 0
    assert set(BUILT_IN) <= set(report.logics)
    assert set(report.kinds) == {"plain", *(f"with {clause}" for clause in WITH)}
    kinds = report.to_json()["kinds"].values()
    assert sum(kind["equivalent"] for kind in kinds) == report.equivalent
    assert report.tallies["prover"].total() == 25 and report.tallies["fixpoints"]["not constant"]


def test_every_built_in_takes_a_turn():
    names = {m.name.partition("(")[0] for logic in BUILT_IN for m in ql.Logic(logic).members}
    assert names == {*PLAIN, *PARAMETRIC, *FAMILIES}


@pytest.mark.parametrize("variant", [{"unfinished": "player2"}, {"without": ["spill"]}])
def test_broken_rules_are_caught_and_shrunk(variant):
    report = lab.verify("exactly(1)", models=100, checks="game", **variant)
    [example] = report.examples
    assert report.disagreements and not report.passed and len(example.model.worlds) <= 5
    assert any(
        (ql.solve_game(*example.pair, "exactly(1)", d, **variant).winner == 2)
        != ql.compare(*example.pair, "exactly(1)", d).equivalent
        for d in (1, 2, 3)
    )


@pytest.mark.parametrize(
    "name",
    [
        n
        for n in lab.CHECKS
        if n not in ("more ranges", "strong implies weak", "prover", "minimize")
    ],
)
def test_each_check_fails_when_the_refinement_is_wrong(name, monkeypatch):
    def wrong(model, logic):
        swapped = {"graded": "basic", "basic": "graded", "doubling": "even"}
        return ql.refine(model, swapped.get(str(logic), logic))

    monkeypatch.setattr(case, "refine", wrong)
    report = lab.verify("doubling", models=30, max_worlds=5, rounds=2, checks=name)
    assert report.failures[name] > 0 and report.examples[0].check == name


@pytest.mark.parametrize("verdict", [True, False])
def test_a_bisimulation_check_that_has_one_answer_is_caught(verdict, monkeypatch):
    monkeypatch.setattr(checks.evidence, "check_bisimulation", lambda *_: verdict)
    assert lab.verify("graded", models=8, max_worlds=4, checks="certificate").disagreements


@pytest.mark.parametrize(
    ("used", "given", "fault"), [("basic", "graded", "not equivalent"), ("graded", "basic", "size")]
)
def test_a_wrong_minimization_is_caught(used, given, fault, monkeypatch):
    monkeypatch.setattr(checks.evidence, "minimize", lambda point, _: ql.minimize(point, used))
    assert fault in lab.verify(given, models=20, checks="minimize").examples[0].message


def test_a_characteristic_formula_that_says_too_little_is_caught(monkeypatch):
    def shallow(point, logic, depth, **names):
        return characteristic_formula(point, logic, depth - 1, **names)

    monkeypatch.setattr(checks.formulas, "characteristic_formula", shallow)
    assert lab.verify("ratio", models=5, checks="characteristic").disagreements


def test_a_wrong_winner_away_from_the_points_is_caught(monkeypatch):
    winner_at = Solution.winner_at

    def wrong(solution, w, v, rounds):
        winner = winner_at(solution, w, v, rounds)
        return winner if {w, v} == set(solution.game.start) else 2

    monkeypatch.setattr(Solution, "winner_at", wrong)
    report = lab.verify("graded", models=5, checks=["game", "positions"])
    assert list(report.failures) == ["positions"] and "parts them" in report.examples[0].message


def test_copies_dead_ends_and_the_points_add_no_games():
    def games(*edges):
        sketch = Sketch.new([()] * 5, [(*edge, None) for edge in edges])
        settings = lab.verify("graded", models=1, checks="game").settings
        found = lab.Case(pair_of([sketch, sketch]), settings.logic, settings, 0)
        assert not list(lab.CHECKS["positions"](found))
        return list(found.played_elsewhere.values())

    assert games((0, 1), (0, 2)) == games((0, 1), (1, 0)) == []
    assert games((0, 1), (1, 4)) == games((0, 1), (0, 2), (1, 3), (2, 4)) == [{1, 2, 3, None}]


def test_a_family_whose_representation_is_too_small_is_caught():
    lagging = ql.Family("lagging", lambda n: [f"atleast({c})" for c in range(1, n // 2 + 2)])
    assert lab.verify(lagging, models=40, checks="representation").disagreements


def test_the_classical_algorithms_match_brute_force():
    rng = random.Random(0)
    for _ in range(30):
        model = oracle.random_model(rng, relations=rng.choice([[None], "ab"]))
        for logic, rounds in (
            ("graded", lambda points: list(map(classical.alike, classical.wl_colors(points)))),
            ("basic", classical.bisimulation_rounds),
        ):
            expected = list(map(classical.alike, oracle.rounds(model, logic)))
            found = rounds(classical.points_of([model], ql.Logic(logic)))
            assert found == expected[: len(found)] and found[-1] == expected[-1]


def test_workers_change_nothing():
    one, two = (lab.verify(models=21, max_worlds=4, without="spill", jobs=n) for n in (1, 2))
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
    with pytest.raises(ql.LimitError, match="fewer variables"):
        lab.verify("basic with 9 variables")
    with pytest.raises(ql.LimitError, match="max_worlds"):
        lab.verify(max_worlds=20_000)


def test_a_game_that_is_solved_twice_counts_once():
    once, twice = (
        lab.verify("basic", models=5, checks=names) for names in (["game"], ["game", "saturation"])
    )
    assert 5 <= once.games == twice.games


def test_checks_are_chosen_by_name_and_meet_the_same_cases():
    whole, games = (lab.verify(models=8, checks=names) for names in (None, "games"))
    assert games.checks == ("game", "saturation", "unbounded game", "positions")
    for count in "games", "games_elsewhere", "parted", "kinds":
        assert getattr(games, count) == getattr(whole, count)
    assert lab.verify(models=1, checks=["types", "Game", "game"]).checks == ("game", "types")
    assert lab.verify(models=1, checks="games", without="spill").checks == ("game",)
    for names, cause in ("tpyes", "mean 'types'"), ([], "at least one"), (7, "'prover'"):
        with pytest.raises(ql.ArgumentError, match=cause):
            lab.verify(checks=names)


@pytest.mark.parametrize("count", [0, 50, 51, 333])
def test_batches_have_each_case_once(count):
    assert list(run_cases(abs, count, "test", batch=4, jobs=2, scheduler=None)) == [*range(count)]


def test_workers_are_started_only_for_a_long_run(monkeypatch):
    asked = []

    def no_cases(*_, jobs, **__):
        asked.append(jobs)
        yield from ()

    monkeypatch.setattr(verification, "run_cases", no_cases)
    monkeypatch.setattr("joblib.cpu_count", lambda: 4)
    for models in 20, 200, 20_000:
        lab.verify(models=models, jobs=None)
    assert asked == [1, 2, 4]


@pytest.mark.parametrize("variant", [{}, {"unfinished": "player2"}, {"without": ["spill"]}])
def test_a_shorter_game_is_read_off_a_longer_one_as_it_is_solved_alone(variant):
    settings = lab.verify("exactly(1)", models=1, checks="game", **variant).settings
    winners = set()
    for seed in range(15):
        found = lab.Case(lab.hard_pair(seed, max_worlds=5), settings.logic, settings, 0)
        found.solution(4)
        alone = [ql.solve_game(*found.pair, found.logic, d, **variant).winner for d in (1, 2, 3)]
        assert [found.winner(d) for d in (1, 2, 3)] == alone
        winners.add(tuple(alone))
    assert len(winners) > 2
