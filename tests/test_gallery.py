from pathlib import Path

import pytest

import qlogic as ql
from qlogic import gallery
from tests import oracle


def equivalent(pair, logic):
    model, (w, v) = ql.model.pointed_union(list(pair))
    colors = oracle.rounds(model, logic)[-1]
    return colors[w] == colors[v]


@pytest.mark.parametrize(("weaker", "stronger"), gallery.steps)
def test_each_step_is_strict(weaker, stronger):
    pair = gallery.steps[weaker, stronger]
    assert equivalent(pair, weaker)
    assert not equivalent(pair, stronger)
    assert ql.lab.separate_logics(weaker, stronger, max_degree=4) is None


@pytest.mark.parametrize(
    ("name", "logic", "same"),
    [
        ("coffee_machines", "basic", False),
        ("hexagon_and_triangles", "graded", True),
        ("dead_end_and_loop", "basic", False),
        ("loop_and_two_cycle", "graded", True),
        ("role_swap", "basic", True),
        ("role_swap", "exactly(1)", False),
        ("union_of_colors", "majority", False),
    ],
)
def test_verdicts(name, logic, same):
    assert equivalent(gallery.pairs[name], logic) == same


def test_no_single_color_tells_the_union_pair_apart():
    first, second = gallery.union_of_colors
    for color in "pqr":
        assert ql.holds(first, f"<majority>{color}") == ql.holds(second, f"<majority>{color}")


def test_the_role_swap_is_needed():
    assert ql.solve_game(*gallery.role_swap, "exactly(1)", 3).winner == 1
    without = ["too-few", "contest-reply"]
    assert ql.solve_game(*gallery.role_swap, "exactly(1)", 3, without).winner == 2


def test_a_minority_wins_the_election():
    assert ql.holds(gallery.election, "<majority><majority>yes")
    assert len(ql.extension(gallery.election, "yes")) == 4
    assert len(ql.extension(gallery.election, "[]false")) == 9


@pytest.mark.parametrize("name", ["choose_late", "choose_early"])
def test_the_example_files_hold_the_same_machines(name):
    assert ql.load(Path(__file__).parents[1] / "examples" / f"{name}.json") == gallery.models[name]


def test_everything_is_listed():
    makers = {"Pair", "chain", "cycle", "star", "models", "pairs", "steps"}
    assert {*gallery.models, *gallery.pairs} == {*gallery.__all__} - makers


@pytest.mark.parametrize(
    "make", [lambda: gallery.star(p=-1), lambda: gallery.chain("3"), lambda: gallery.cycle(0)]
)
def test_bad_sizes(make):
    with pytest.raises(ql.ArgumentError, match="whole number"):
        make()
