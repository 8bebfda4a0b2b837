import itertools
import random

import pytest

import qlogic as ql
from qlogic import lab
from qlogic.lab.formula_search import FormulaSearch
from qlogic.logic import And, Box, Diamond, Not, Or
from qlogic.semantics import Checker
from tests import oracle


def least_size(model, yes, no, logic, depth, most):
    """Lists formulas by size, keeping one for each extension and depth."""
    checker, quantifiers = Checker(model), ql.Logic(logic).representation(len(model.worlds))
    by_size, seen = {}, set()

    def of_size(size):
        if size == 1:
            yield from [ql.TRUE, ql.FALSE, *map(ql.Prop, model.propositions())]
        ones = [(f,) for f in by_size.get(size - 1, [])]
        twos = [
            pair
            for left in range(1, size - 1)
            for pair in itertools.product(by_size[left], by_size[size - 1 - left])
        ]
        yield from (Not(*one) for one in ones)
        yield from (kind(*two) for kind in (And, Or) for two in twos)
        for q, r in itertools.product(quantifiers, model.relations):
            for kind in (Diamond, Box) if q.width == 1 else (Diamond,):
                yield from (kind(q, *a, relation=r) for a in (ones if q.width == 1 else twos))

    for size in range(1, most + 1):
        by_size[size] = []
        for f in of_size(size):
            if depth is None or f.depth <= depth:
                true = frozenset(w for w in model.worlds if checker.holds(f, w))
                if true >= set(yes) and true.isdisjoint(no):
                    return size
                if (key := (true, depth and f.depth)) not in seen:
                    seen.add(key)
                    by_size[size].append(f)
    return None


@pytest.mark.parametrize("logic", [*oracle.LOGICS, "random"])
def test_sizes_match_brute_force(logic):
    rng = random.Random(logic)
    for _ in range(8):
        used = oracle.random_quantifier(rng, rng.choice([1, 2])) if logic == "random" else logic
        shape = {"props": rng.randint(1, 2), "relations": rng.choice([1, 1, 2])}
        drawn = lab.random_model(6, rng, **shape)
        labels = {i: drawn.propositions_at(i) for i in range(6)}
        model = ql.KripkeModel(labels, [(int(s[1]), int(t[1]), r) for s, t, r in drawn.triples()])
        worlds, depth = rng.sample(range(6), rng.randint(2, 5)), rng.choice([None, None, 1, 2])
        yes, no = worlds[::2], worlds[1::2]
        found = lab.shortest_formula(map(model.at, yes), map(model.at, no), used, depth)
        assert found.proved_minimal
        if found.formula is None:
            colors = oracle.rounds(model, used)[: depth and depth + 1][-1]
            assert colors[yes[found.conflict[0]]] == colors[no[found.conflict[1]]]
        else:
            true = oracle.extension(model, found.formula)
            assert true >= set(yes) and true.isdisjoint(no)
            assert depth is None or found.formula.depth <= depth
            assert found.formula.size == least_size(model, yes, no, used, depth, found.formula.size)


def parity_examples(props):
    """Worlds with every set of propositions, divided by parity: no short formula fits."""
    model = ql.KripkeModel(dict(enumerate(oracle.subsets(props))))
    return [
        [model.at(w) for w in model.worlds if len(model.propositions(w)) % 2 == i] for i in (0, 1)
    ]


def test_a_depth_bound_can_cost_size():
    labels = {"w": ["p"], "v": ["q"], "x": [], "y": ["p", "q"]}
    model = ql.KripkeModel(labels, [("w", "w"), ("v", "v")])
    examples = [model.at("w"), model.at("v")], [model.at("x"), model.at("y")]
    assert str(lab.shortest_formula(*examples, "basic").formula) == "<>true"
    assert lab.shortest_formula(*examples, "basic", depth=0).formula.size == 8


def test_out_of_time_gives_a_checked_formula_and_says_so(monkeypatch):
    search = FormulaSearch.of_size

    def slow(self, size, depth):
        with ql.progress.time_limit(0 if size > 3 else None):
            return search(self, size, depth)

    monkeypatch.setattr(FormulaSearch, "of_size", slow)
    yes, no = parity_examples("pqr")
    found = lab.shortest_formula(yes, no, "basic")
    assert not found.proved_minimal and found.lower_bound == 4 and "time limit" in str(found)
    assert [ql.holds(point, found.formula) for point in yes + no] == [True] * 4 + [False] * 4


def test_the_claim_names_its_connectives():
    m = ql.KripkeModel({"both": ["p", "q"], "none": [], "p": ["p"], "q": ["q"]})
    found = lab.shortest_formula([m.at("both"), m.at("none")], [m.at("p"), m.at("q")], "basic")
    assert found.formula.size > ql.parse("p <-> q").size
    assert found.verdict.endswith("shortest in basic, with the connectives ~, & and |.")


def test_a_logic_with_further_modalities_is_refused():
    with pytest.raises(ql.ArgumentError, match="with converse"):
        lab.shortest_formula([], [], "basic with converse")


def test_a_real_time_limit_stops_the_solver():
    assert not lab.shortest_formula(*parity_examples("pqrs"), "basic", timeout=1.5).proved_minimal


def test_a_long_chain_needs_no_search():
    chain = ql.KripkeModel(range(300), [(i, i + 1) for i in range(299)])
    found = lab.shortest_formula([chain.at(0)], [chain.at(1)], "basic")
    assert found.proved_minimal and found.formula.size == 300


def test_missing_examples_and_bad_input():
    point = ql.KripkeModel(["w"]).at("w")
    assert lab.shortest_formula([point], [], "basic").formula is ql.TRUE
    assert lab.shortest_formula([], [point], "basic").formula is ql.FALSE
    assert "No formula fits" in str(lab.shortest_formula([point], [point], "basic"))
    with pytest.raises(ql.ArgumentError, match="list of pointed models"):
        lab.shortest_formula(point, point, "basic")
