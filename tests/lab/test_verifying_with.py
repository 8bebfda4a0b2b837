"""`verify` on logics that have a `with`, and on fixpoints."""

import random

import pytest
from typer.testing import CliRunner

import qlogic as ql
from qlogic import lab
from qlogic.cli.verify import commands
from qlogic.lab import case as cases
from qlogic.lab.random_logic import random_fixpoint
from qlogic.lab.ranges import ranges_of
from qlogic.lab.verification import WITH
from qlogic.logic import Fixpoint, Mu, Nu


def run(logic, name, models=20, **options):
    return lab.verify(logic, models, checks={name: lab.CHECKS[name]}, **options)


def refining_as(monkeypatch, swapped):
    """Break Q-WL, so that it refines under another logic than it is given."""
    refine = cases.Case._refine
    monkeypatch.setattr(cases.Case, "_refine", lambda case, logic: refine(case, swapped(logic)))


@pytest.mark.parametrize("clause", WITH)
def test_pairs_are_hard_and_an_ignored_with_is_caught(clause, monkeypatch):
    [kind] = run(f"graded with {clause}", "1-WL", 25).kinds.values()
    assert min(kind.equivalent, kind.parted_late, kind.changed) > 0
    refining_as(monkeypatch, lambda logic: logic.plain)
    monkeypatch.setattr("qlogic.lab.verification.shrink", lambda *_: ())
    monkeypatch.setattr("qlogic.lab.verification._FRESH_STARTS", 0)
    assert run(f"graded with {clause}", "1-WL", 10).disagreements


@pytest.mark.parametrize("name", ["formulas", "fixpoints", "game", "positions", "compare"])
def test_other_engines_see_an_ignored_with(name, monkeypatch):
    refining_as(monkeypatch, lambda logic: logic.plain)
    assert run("basic with converse", name, 12, max_worlds=4).failures[name]


@pytest.mark.parametrize("name", ["types", "witness"])
def test_a_formula_with_a_foreign_range_is_caught(name, monkeypatch):
    refining_as(monkeypatch, lambda logic: logic.plain)
    assert "logic" in run("basic with weak", name, 10, max_worlds=4).examples[0].message


@pytest.mark.parametrize("clause", ["global", "2 variables"])
def test_two_graphs_taken_for_one_are_caught(clause, monkeypatch):
    monkeypatch.setattr(cases, "sees_whole_graph", lambda logic: False)
    assert run(f"graded with {clause}", "1-WL", 6, max_worlds=4).disagreements


@pytest.mark.parametrize("clause", ["converse", "global", "@_*", "2 variables", "3 variables"])
def test_more_ranges_must_refine_fewer(clause, monkeypatch):
    logic = ql.Logic(f"graded with {clause}")
    assert run(logic, "more ranges", 4).passed
    refining_as(
        monkeypatch, lambda given: given.with_members("{n < 0}") if given == logic else given
    )
    assert run(logic, "more ranges", 4, max_worlds=4).disagreements


def test_strong_implies_weak_only_under_basic(monkeypatch):
    assert run("graded with weak", "strong implies weak").passed
    refining_as(
        monkeypatch, lambda logic: logic if logic.is_plain else logic.with_members("graded")
    )
    assert run("graded with weak", "strong implies weak").disagreements


def test_a_fixpoint_that_tells_twins_apart_is_caught(monkeypatch):
    values = cases.Checker.values

    def wrong(checker, formula, worlds):
        found = zip(worlds, values(checker, formula, worlds), strict=True)
        return [true != (isinstance(formula, Fixpoint) and world == 1) for world, true in found]

    monkeypatch.setattr(cases.Checker, "values", wrong)
    assert run("majority", "formulas", 5).passed
    assert "X1" in run("majority", "fixpoints", 5).examples[0].message


def test_a_logic_without_fixpoints_says_so():
    assert "5 pairs skipped for want of a monotone quantifier" in str(run("even", "fixpoints", 5))


@pytest.mark.parametrize("clause", WITH)
def test_random_formulas_have_the_ranges_of_their_logic(clause):
    logic, rng, used = ql.Logic(f"even, atmost(1), most with {clause}"), random.Random(0), set()
    for depth in [0, 1, 2, 3] * 8:
        formula = lab.random_formula(logic, depth, rng, relations=2)
        assert formula.depth == depth and formula.free_variables <= {"x"}
        fixpoint = random_fixpoint(logic, depth + 1, rng, relations=2)
        assert ql.parse(str(fixpoint)) is fixpoint
        used |= formula.relations | fixpoint.relations
    assert used == set(ranges_of(logic, ["a", "b"]))


def test_random_fixpoints_alternate():
    assert any(
        {type(outer), type(inner)} == {Mu, Nu} and outer.variable in inner.free_set_variables
        for outer in (random_fixpoint("majority", 2, seed) for seed in range(10))
        for inner in outer.body.subformulas()
    )


def test_a_saved_pair_of_two_graphs_reproduces(tmp_path):

    logic, output = "exactly(1) with global", str(tmp_path / "pair.json")
    options = [
        "--logic",
        logic,
        "--unfinished",
        "player2",
        "--models",
        "6",
        "--max-worlds",
        "2",
        "-o",
        output,
    ]
    assert CliRunner().invoke(commands, options).exit_code == 1
    pair = [ql.load(tmp_path / f"pair.{point}.json") for point in ("w0", "v0")]
    assert any(
        (ql.solve_game(*pair, logic, d, unfinished="player2").winner == 2)
        != ql.compare(*pair, logic, d).equivalent
        for d in (1, 2, 3)
    )
