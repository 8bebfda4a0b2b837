import itertools
import random

import pytest

import qlogic as ql
from qlogic import lab
from qlogic.lab import formula_pool, formula_search, narrowing
from qlogic.lab.formula_pool import FormulaPool
from qlogic.lab.quotient import Quotient
from qlogic.lab.rewriting import Rewriter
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
@pytest.mark.parametrize("engine", ["listing", "clingo"])
def test_sizes_match_brute_force(logic, engine, monkeypatch):
    if engine == "clingo":
        monkeypatch.setattr(narrowing, "LISTING_STEPS", 0)
        monkeypatch.setattr(narrowing, "HEAD_START", 0)
        monkeypatch.setattr(narrowing, "PATIENCE", 0)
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


def stars(degree, test):
    """All stars up to an out-degree, divided by a test on n and the number k of p-successors."""
    sides = [], []
    for n in range(degree + 1):
        for k in range(n + 1):
            labels = {"w": [], **{i: ["p"] * (i < k) for i in range(n)}}
            star = ql.KripkeModel(labels, [("w", i) for i in range(n)])
            sides[not test(n, k)].append(star.at("w"))
    return sides


def fits(formula, yes, no):
    return [ql.holds(p, formula) for p in yes + no] == [True] * len(yes) + [False] * len(no)


@pytest.mark.parametrize(
    ("error", "reason"),
    [(ql.progress.out_of_time(2), "time limit of 2 s"), (KeyboardInterrupt(), "interrupted")],
)
def test_a_search_that_is_cut_short_gives_the_best_so_far(error, reason, monkeypatch):
    trials = Rewriter.trials

    def few(self, formula):
        yield from itertools.islice(trials(self, formula), 100)
        raise error

    monkeypatch.setattr(Rewriter, "trials", few)
    yes, no = stars(6, lambda n, k: k % 2 == 0)
    found = lab.shortest_formula(yes, no, "graded")
    assert fits(found.formula, yes, no) and 2 < found.lower_bound < found.formula.size <= 20
    assert not found.proved_minimal and reason in str(found)


def test_past_its_limits_the_search_still_shortens(monkeypatch):
    monkeypatch.setattr(formula_pool, "MAX_FORMULAS", 50)
    monkeypatch.setattr(formula_search, "MAX_GROUND", 10)
    monkeypatch.setattr(narrowing, "PATIENCE", 100)
    yes, no = stars(6, lambda n, k: k % 2 == 0)
    found = lab.shortest_formula(yes, no, "graded")
    assert fits(found.formula, yes, no) and found.formula.size <= 22 and "limit" in found.stopped


def test_a_listing_that_is_not_deep_enough_rules_nothing_out(monkeypatch):
    monkeypatch.setattr(narrowing, "ENOUGH_WORLDS", 1)
    labels = {"w": ["p"], "v": ["q"], "x": [], "y": ["p", "q"]}
    model = ql.KripkeModel(labels, [("w", "w"), ("v", "v")])
    found = lab.shortest_formula(map(model.at, "wv"), map(model.at, "xy"), "basic")
    assert (str(found.formula), found.proved_minimal) == ("<>true", True)


@pytest.mark.parametrize("logic", oracle.LOGICS)
def test_every_rewriting_fits_within_the_depth(logic):
    model = lab.random_model(30, random.Random(logic), max_degree=4, props=2, relations=2)
    refinement = ql.refine(model, logic, 2)
    colors = refinement.colors(2).tolist()
    yes, no = ([w for w, color in enumerate(colors) if color % 2 == i] for i in (0, 1))
    formula = ql.logic.disjunction(refinement.formula(model.worlds[w], 2) for w in yes)
    quotient = Quotient(refinement, (yes, no), 2, 2, 1000)
    pool = FormulaPool(quotient, is_bounded=True)
    for size in (1, 2, 3):
        list(pool.grow(size))
    found = set(itertools.islice(Rewriter(quotient, pool).trials(formula), 60))
    assert min(f.size for f in found) < formula.size
    for f in found:
        assert f.depth <= 2 and oracle.extension(model, f) == {model.worlds[w] for w in yes}


@pytest.mark.parametrize(
    "logic",
    ["graded", "basic with converse", "basic with global", "ratio with @_*", "basic with weak(a)",
     "graded with 2 variables"],
)  # fmt: skip
def test_a_separating_formula_in_any_logic(logic):
    rng = random.Random(logic)
    for _ in range(8):
        models = [lab.random_model(4, rng, props=1, relations=["a", "b"]) for _ in range(3)]
        yes, no = ([m.at(rng.choice(m.worlds)) for m in models] for _ in range(2))
        depth = rng.choice([None, 1, 2])
        found = lab.separating_formula(yes, no, logic, depth)
        if found.formula is None:
            assert ql.compare(yes[found.conflict[0]], no[found.conflict[1]], logic, depth)
        else:
            assert fits(found.formula, yes, no) and found.formula.depth <= (depth or 99)


@pytest.mark.parametrize("head_start", [0, 8, 100])
def test_many_examples_start_from_a_decision_tree(head_start, monkeypatch):
    monkeypatch.setattr(narrowing, "HEAD_START", head_start)
    monkeypatch.setattr(narrowing, "BRIEF_STEPS", 0)
    model = lab.random_model(60, head_start, max_degree=4, props=2)
    colors = ql.refine(model, "graded", 2).colors().tolist()
    points = [model.at(w) for w in model.worlds]
    yes, no = ([p for p in points if colors[p.index] % 2 == i] for i in (0, 1))
    found = lab.separating_formula(yes, no, "graded", depth=2)
    assert fits(found.formula, yes, no) and found.formula.depth == 2


def test_global_modalities_stay_within_each_model():
    alone, beside = ql.KripkeModel(["w"], start="w"), ql.KripkeModel({"w": [], "v": "p"}, start="w")
    assert str(lab.separating_formula([beside], [alone], "basic with global").formula) == "<@*>p"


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
