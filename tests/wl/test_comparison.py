import itertools
import random

import networkx as nx
import pytest

import qlogic as ql
from qlogic.wl import cut_choice, witness
from tests import oracle
from tests.wl.cases import assert_in_logic, cases, chain, reparsed, stars


def parting(rounds, w, v):
    return next((d for d, colors in enumerate(rounds) if colors[w] != colors[v]), None)


@pytest.mark.parametrize("weighed_colors", [cut_choice.WEIGHED_COLORS, 0])
def test_witnesses_have_least_depth_and_separate(weighed_colors, monkeypatch):
    monkeypatch.setattr(cut_choice, "WEIGHED_COLORS", weighed_colors)
    for model, logic, rounds in cases():
        pairs = sorted(
            itertools.permutations(model.worlds, 2), key=lambda p: parting(rounds, *p) or 0
        )
        for w, v in pairs[-3:] + pairs[:1]:
            result = ql.compare(model.at(w), model.at(v), logic)
            assert result.depth == parting(rounds, w, v)
            assert result.equivalent == result.at_every_depth == (result.depth is None)
            if result.equivalent:
                assert any({w, v} <= set(worlds) for worlds in result.classes)
            else:
                formula = reparsed(result.formula)
                assert formula.depth == result.depth
                assert_in_logic(formula, logic, model)
                assert oracle.extension(model, formula) & {w, v} == {w}


def test_random_count_vectors_under_logics_that_need_unions():
    rng, different = random.Random(6), 0
    for logic in ["majority", "morethan(2/3)", "exactly(7)", "equal", "most", "ratio(3)"] * 12:
        first = [rng.randint(1, 4) for _ in range(5)]
        second = [*first[:-1], first[-1] + 1]
        model = stars(first, second)
        result = ql.compare(model.at(0), model.at(1), logic)
        if not result.equivalent:
            different += 1
            assert oracle.extension(model, result.formula) & {0, 1} == {0}
    assert different > 40


def test_whole_graphs_agree_with_brute_force():
    for union, logic, rounds in cases()[::2]:
        half = len(union.worlds) // 2
        first, second = union.restrict(range(half)), union.restrict(range(half, 2 * half))
        for whole, summary in (("counts", sorted), ("types", set)):
            differs = [summary(colors[:half]) != summary(colors[half:]) for colors in rounds]
            result = ql.compare(first, second, logic, whole=whole)
            assert result.depth == (differs.index(True) if any(differs) else None)
            if not result.equivalent:
                formula = reparsed(result.formula)
                assert formula.depth == result.depth + 1
                assert oracle.extension(first, formula)
                assert not oracle.extension(second, formula)


def test_a_hexagon_and_two_triangles():
    hexagon = ql.KripkeModel.from_networkx(nx.cycle_graph(6))
    triangle = ql.KripkeModel.from_networkx(nx.cycle_graph(3))
    assert ql.compare(hexagon, ql.disjoint_union(triangle, triangle), "graded").equivalent
    assert ql.compare(hexagon, triangle, "graded", whole="types").equivalent
    assert str(ql.compare(hexagon, triangle, "graded").formula) == "<atleast(4)@*>true"
    assert str(ql.compare(ql.KripkeModel([]), triangle, "basic").formula) == "~<@*>true"


def test_formulas_are_fit_to_read():
    late = ql.KripkeModel(range(4), [(0, 1, "a"), (1, 2, "b"), (1, 3, "c")])
    early = ql.KripkeModel(range(5), [(0, 1, "a"), (0, 2, "a"), (1, 3, "b"), (2, 4, "c")])
    assert str(ql.compare(early.at(0), late.at(0), "graded").formula) == "<atleast(2)@a>true"
    for logic in ("basic", "ratio"):
        formula = ql.compare(late.at(0), early.at(0), logic).formula
        assert str(formula) in ("[@a]<@b>true", "[@a]<@c>true")
    steps = [(i, i + 1, "a") for i in range(31)]
    first = ql.KripkeModel(range(31), [*steps[:30], (0, 0, "b")])
    second = ql.KripkeModel(range(32), steps)
    assert str(ql.compare(first.at(0), second.at(0), "basic").formula) == "<@b>true"
    model = stars([7, 18], [8, 17])
    assert str(ql.compare(model.at(1), model.at(0), "ratio").formula) == "<morethan(2/7)>c0"


def test_a_bounded_equivalence_says_how_far_it_holds():
    shorter, longer = chain(4).at(0), chain(5).at(0)
    bounded = ql.compare(shorter, longer, "basic", depth=4)
    assert (bounded.equivalent, bounded.at_every_depth) == (True, False)
    assert "up to depth 4, but not at every depth" in str(bounded)
    assert [(0, 0), (1, 0), (1, 1)] in bounded.classes
    assert ql.compare(shorter, longer, "basic", depth=5).depth == 5
    assert ql.compare(shorter, chain(4).at(0), "basic", depth=1).at_every_depth
    wide = stars([300], [301])
    assert ql.compare(wide.at(0), wide.at(1), "even", depth=0).at_every_depth is False
    assert ql.compare(wide.at(0), wide.at(1), "{k1 * k2 > n}", depth=0).at_every_depth is None


def test_the_classes_bear_out_an_equivalence_at_every_depth():
    forever = ql.compare(chain(2).at(0), chain(2).at(0), "basic", depth=1)
    assert forever.at_every_depth
    assert forever.classes == [[(0, w), (1, w)] for w in range(3)]
    assert ql.compare(chain(2), chain(2), "basic", depth=1).classes == forever.classes


def test_looking_past_the_bound_never_costs_the_verdict():
    partial = ql.Quantifier("partial", lambda n, k: 1 / (n - 2) > k)
    model = stars([1], [2])
    bounded = ql.compare(model.at(0), model.at(1), partial, depth=0)
    assert (bounded.equivalent, bounded.at_every_depth) == (True, None)


def test_hubs_that_do_not_matter_are_no_obstacle():
    model = stars([1] * 400, [2] + [1] * 399, [1], [1, 1])
    assert ql.compare(model.at(2), model.at(3), "more").depth == 1
    assert ql.compare(model, stars([1]), "more", whole="types").depth == 0


def test_a_witness_at_a_hub_over_a_chain():
    steps = [(i, i + 1) for i in range(1, 400)]
    first, second = (
        ql.KripkeModel(range(401), steps + [(0, i) for i in range(start, 401)]) for start in (1, 2)
    )
    assert ql.compare(first.at(0), second.at(0), "basic").formula is ql.parse("<>" * 400 + "true")


def test_a_deep_witness():
    result = ql.compare(chain(5001).at(0), chain(5000).at(0), "graded")
    assert (result.depth, result.formula.size) == (5001, 5002)
    assert len(repr(result)) < 100


def test_named_and_unnamed_edges_do_not_mix():
    named, bare = ql.KripkeModel([0], [(0, 0, "a")]), ql.KripkeModel([0])
    with pytest.raises(ql.ModelError, match="merge_relations"):
        ql.compare(named.at(0), chain(1).at(0), "basic")
    assert str(ql.compare(bare.at(0), named.at(0), "basic").formula) == "[@a]false"


def test_a_model_stands_for_its_start():
    first, second = (ql.KripkeModel("ab", [("a", "b")], start=world) for world in "ab")
    assert not ql.compare(first, second, "basic").equivalent
    assert ql.compare(first, second, "basic", whole="counts").equivalent
    with pytest.raises(ql.ModelError, match="no start world"):
        ql.compare(first, chain(1), "basic")
    with pytest.raises(ql.ArgumentError, match="whole="):
        ql.compare(first.at(), second.at(), "basic", whole="types")


def test_an_unconfirmed_formula_is_never_returned(monkeypatch):
    monkeypatch.setattr(witness.Witnesses, "conjuncts", lambda *_: [ql.parse("<>true")])
    with pytest.raises(ql.SelfCheckError):
        ql.compare(chain(3).at(0), chain(2).at(0), "basic")
