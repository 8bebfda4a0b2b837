import itertools
import random

import networkx as nx
import numpy as np
import pytest

import qlogic as ql
from qlogic.logic import Scope, Star
from qlogic.logic.parser import as_quantifier
from qlogic.semantics import Checker, Evaluator, variables
from tests import oracle

BUILTIN = [as_quantifier(q) for q in ("some", "some", "all", "majority", "even", "more")]
TRIANGLE = "<some y><some z>(_(x, y) & _(y, z) & _(z, x))"


def random_cases(seed, count, names="xyz"):
    rng = random.Random(seed)
    for _ in range(count):
        quantifiers = BUILTIN + [oracle.random_quantifier(rng, width) for width in (1, 2)]
        modal = rng.choice([(), ("a", Scope.ALL_WORLDS, Star("b"))])
        yield (
            oracle.random_model(rng, 4, 2, "pq", "ab"),
            oracle.random_first_order(rng, quantifiers, names, rng.randint(3, 9), modal=modal),
        )


@pytest.mark.parametrize(("names", "dense"), [("xyz", 256), ("xya", 0), ("xy", 0)])
def test_variables_equal_brute_force(names, dense, monkeypatch):
    monkeypatch.setattr(variables, "LARGEST_DENSE", dense)
    for model, formula in random_cases(names, 200, names):
        expected = oracle.extension(model, formula)
        assert ql.extension(model, formula) == expected
        assert Checker(model).holds(formula, 0) == ql.holds(model.at(0), formula) == (0 in expected)
        assert ql.extension(model, ql.simplify(formula)) == expected


@pytest.mark.parametrize("dense", [256, 0])
def test_in_a_collection_each_graph_is_its_own_domain(dense, monkeypatch):
    monkeypatch.setattr(variables, "LARGEST_DENSE", dense)
    monkeypatch.setattr(variables, "BATCH_ROWS", 60)
    cases = list(random_cases(1, 20))
    models = [model for model, _ in cases] + [ql.KripkeModel([])]
    evaluator = Evaluator(ql.GraphCollection.of(models))
    for formula in [*(formula for _, formula in cases[:12]), ql.parse("<most z>(p(z), q(x))")]:
        expected = np.concatenate([ql.truth_values(model, formula) for model in models])
        assert (evaluator(formula) == expected).all()


def test_one_evaluator_answers_under_any_assignment():
    for model, formula in random_cases(2, 40):
        evaluator = Evaluator(model)
        for part in formula.subformulas():
            values = {"y": len(model.worlds) - 1, "z": 0}
            found = evaluator.under(part, {**values, "x": np.arange(len(model.worlds))})
            assert set(np.flatnonzero(found)) == oracle.extension(model, part, values)


@pytest.mark.parametrize("n", [8, 9, 33, 64, 65, 130])
def test_counting_across_words(n):
    graph = nx.gnp_random_graph(n, 0.2, seed=n)
    model = ql.KripkeModel.from_networkx(graph)
    assert ql.extension(model, TRIANGLE) == {w for w, t in nx.triangles(graph).items() if t}
    assert ql.extension(model, "<odd y>~_(x, y)") == {w for w, d in graph.degree if (n - d) % 2}


def test_two_variables_need_no_table_of_pairs():
    n = 100_000
    star = ql.KripkeModel.from_arrays(n, [0] * (n - 1), range(1, n), np.arange(n) % 2)
    assert ql.extension(star, "[some y](x = y | _(x, y))") == {0}
    assert ql.holds(star, f'<exactly({n // 2}) y><exactly(1) x>(_(x, y) & ("1"(y) <-> "0"(x)))')
    with pytest.raises(ql.LimitError, match="100,000 worlds, has 10,000,000,000 assignments"):
        ql.extension(star, TRIANGLE)


def test_a_sentence_needs_no_world():
    model = ql.KripkeModel({"a": "p", "b": []}, [("a", "b")])
    for sentence in ("<some x>p(x)", "<exactly(1)@*><>true", "true", "<some x>p & <some y>~p(y)"):
        assert ql.holds(model, sentence)
    for formula in ("p", "p(x)", "<some y>p", "<>true", "<some y>_(x, y)"):
        with pytest.raises(ql.ModelError, match="no start world"):
            ql.holds(model, formula)
    assert ql.holds(ql.KripkeModel([]), "[some x]false & ~<@*>true & <even y>true")


def test_only_x_may_be_free():
    model = ql.KripkeModel([0], start=0)
    for check, text in itertools.product([ql.holds, ql.extension], ["p(y)", "true | <>x = y"]):
        with pytest.raises(ql.ArgumentError, match="variable y is free"):
            check(model, text)
    for text in ("<some y>(mu X. x = y | <>X)", "<some y>[!p]q(y)"):
        with pytest.raises(ql.ArgumentError, match="y cannot be free in it"):
            ql.holds(model, text)


def test_a_modality_moves_x():
    model = ql.KripkeModel(range(4), [(0, 1), (1, 2), (2, 1), (2, 3)])
    assert ql.extension(model, "<some y>(x = y & <@_;_*>(x = y))") == {1, 2}
