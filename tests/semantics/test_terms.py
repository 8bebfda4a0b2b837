import random

import numpy as np
import pytest

import qlogic as ql
from qlogic.logic import Scope, Star, Term, parse_relation
from qlogic.logic.parser import as_quantifier
from qlogic.semantics import Checker, local, terms
from qlogic.semantics.graphs import Graphs
from tests import oracle

QUANTIFIERS = [
    as_quantifier(q) for q in ("some", "some", "all", "atmost(0)", "even", "majority", "more")
]


def chain(n):
    labels = [[]] * (n - 1) + [["goal"]]
    return ql.KripkeModel.from_arrays(n, range(n - 1), range(1, n), labels)


@pytest.mark.parametrize("crowd", [local.LEAST_CROWD, 1000])
def test_terms_equal_brute_force(crowd, monkeypatch):
    monkeypatch.setattr(local, "LEAST_CROWD", crowd)
    rng = random.Random(crowd)
    for _ in range(120):
        model = oracle.random_model(rng, 6, 2, "pq", rng.choice([(None,), "ab", "abc"]))
        relations = [oracle.random_term(rng, "ab", rng.randint(1, 6)) for _ in range(2)]
        formula = oracle.random_formula(rng, QUANTIFIERS, relations, size=6)
        expected = oracle.extension(model, formula)
        assert ql.extension(model, formula) == expected
        assert {w for w in model.worlds if ql.holds(model.at(w), formula)} == expected


@pytest.mark.parametrize("brief", [terms.BRIEF_SEARCH, -1])
def test_neighborhoods_equal_brute_force(brief, monkeypatch):
    monkeypatch.setattr(terms, "BRIEF_SEARCH", brief)
    monkeypatch.setattr(terms, "BATCH_MEMBERS", 3)
    rng = random.Random(1)
    for _ in range(150):
        model = oracle.random_model(rng, 7, 2, "p", "ab")
        term = oracle.random_term(rng, "ab", rng.randint(2, 7))
        offsets, members, of = Graphs(model).neighborhoods(term)
        checker, pairs = Checker(model), oracle.pairs(model, term)
        for w in model.worlds:
            i, expected = w if of is None else of[w], sorted(t for s, t in pairs if s == w)
            assert sorted(members[offsets[i] : offsets[i + 1]]) == expected
            assert list(checker.successors(w, term)) == expected
        assert isinstance(term, Term)


def test_a_world_reached_twice_counts_once():
    square = ql.KripkeModel(
        range(4), [(0, 1, "a"), (0, 1, "b"), (0, 2, "a"), (1, 3, "b"), (2, 3, "b")]
    )
    assert ql.holds(square.at(0), "<exactly(1)@a;b>true & <exactly(2)@a|b>true")


@pytest.mark.parametrize("term", ["_*", "_;_*", "_*;_;_*"])
def test_a_component_shares_its_set(term):
    n = 3000
    cycle = ql.KripkeModel.from_arrays(n, range(n), np.roll(range(n), 1))
    assert len(Graphs(cycle).neighborhoods(parse_relation(term))[1]) == n


def test_a_huge_closure_is_refused_and_seldom_needed(monkeypatch):
    monkeypatch.setattr(terms, "MAX_MEMBERS", 10_000)
    model = chain(1000)
    with pytest.raises(ql.LimitError, match=r"@_\* takes about [3-6]\d\d,\d\d\d pairs"):
        ql.extension(model, "<even@_*>true")
    assert ql.truth_values(model, "[@_*]<@_*>goal & <all@converse(_)*;_>true").all()
    assert ql.holds(model.at(0), "<exactly(1000)@_*>true")


def test_wide_terms_work_and_deep_ones_are_refused():
    model = ql.KripkeModel(range(3), [(0, 1, "a7"), (1, 2, "b")])
    names = "|".join(f"a{i}" for i in range(5000))
    assert ql.extension(model, f"<@({names})*;!({names})>true") == {0, 1}
    assert ql.extension(model, f"<@{';'.join(['_'] * 1500)}>true") == set()
    term = Scope.ANY_EDGE
    for _ in range(100):
        term = Star(term)
    assert ql.extension(model, f"<@{term}>[@_]false & <odd@{term}>true") == {0, 2}
    with pytest.raises(ql.LimitError, match="100 levels"):
        ql.parse(f"<@{term}*>p")
