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
    makers |= {"muddy_children", "nobody_knows", "somebody_is_muddy"}
    assert {*gallery.models, *gallery.pairs} == {*gallery.__all__} - makers


@pytest.mark.parametrize(
    "make", [lambda: gallery.star(p=-1), lambda: gallery.chain("3"), lambda: gallery.cycle(0)]
)
def test_bad_sizes(make):
    with pytest.raises(ql.ArgumentError, match="whole number"):
        make()


@pytest.mark.parametrize(("n", "m"), [(1, 1), (3, 1), (3, 2), (4, 4), (12, 5)])
def test_the_muddy_children_know_after_one_round_fewer_than_there_are(n, m):
    model, rounds = gallery.muddy_children(n, m).announce(gallery.somebody_is_muddy(n)), 0
    while ql.holds(model, gallery.nobody_knows(n)):
        model, rounds = model.announce(gallery.nobody_knows(n)), rounds + 1
    assert rounds == m - 1
    knowing = [c for c in model.relations if ql.holds(model, f"[@{c}]muddy_{c}")]
    assert "".join(knowing) == model.start and len(knowing) == m


def test_a_child_sees_every_forehead_but_its_own():
    model = gallery.muddy_children(3)
    mud = {w: model.propositions(w) for w in model.worlds}
    assert len(set(mud.values())) == 8 and mud["ac"] == {"muddy_a", "muddy_c"}
    assert set(model.edges) == {
        (w, v, c) for w in mud for v in mud for c in "abc" if mud[w] ^ mud[v] <= {f"muddy_{c}"}
    }
    with pytest.raises(ql.ArgumentError, match="cannot be muddy"):
        gallery.muddy_children(2, 3)
    with pytest.raises(ql.LimitError):
        gallery.muddy_children(40)


def test_diffusion_stops_at_the_clique():
    adopted = oracle.iterates(gallery.diffusion, ql.parse("mu X. seed | <majority>X"))
    assert ["".join(sorted(stage)) for stage in adopted] == ["", "ab", "abc", "abcd", "abcde"]
