import math
import random
import sys
from functools import partial

import numpy as np
import pytest

import qlogic as ql
from qlogic.logic.parser import as_quantifier
from qlogic.semantics import (
    Checker,
    Evaluator,
    counting,
    local,
    shorten_separator,
    structure,
    terms,
)
from qlogic.semantics.bitsets import Bitsets, as_bits
from qlogic.semantics.graphs import Graphs
from qlogic.semantics.recent import Recent
from qlogic.semantics.shorten import Limits, shorten
from tests import oracle


def random_cases(seed, count):
    rng = random.Random(seed)
    builtin = [as_quantifier(q) for q in ("some", "some", "all", "majority", "prime", "most")]
    for _ in range(count):
        relations = rng.choice([(None,), "ab"])
        quantifiers = builtin + [oracle.random_quantifier(rng, width) for width in (1, 1, 2, 3)]
        yield (
            oracle.random_model(rng, 6, 4, "pq", relations),
            oracle.random_formula(rng, quantifiers, [*relations * 3, "absent", *ql.Scope], size=12),
        )


@pytest.mark.parametrize("crowd", [local.LEAST_CROWD, 0.5, math.inf])
def test_both_evaluators_equal_brute_force(crowd, monkeypatch):
    monkeypatch.setattr(local, "LEAST_CROWD", crowd)
    for model, formula in random_cases(0, 350):
        expected = oracle.extension(model, formula)
        assert ql.extension(model, formula) == expected
        assert {w for w in model.worlds if ql.holds(model.at(w), formula)} == expected


def test_bitsets_equal_brute_force():
    for model, formula in random_cases(3, 200):
        expected = oracle.extension(model, formula)
        mask = np.array([world in expected for world in model.worlds], dtype=bool)
        assert Bitsets(Graphs(model), Evaluator(model)).value(formula) == as_bits(mask)


def test_indexes_and_updated_counts_equal_brute_force(monkeypatch):
    monkeypatch.setattr(counting, "MANY_MEMBERS", 0)
    monkeypatch.setattr(counting, "PASSES_BEFORE_UPDATES", 0)
    monkeypatch.setattr(counting, "FEW_CHANGES", 2)
    monkeypatch.setattr(counting, "BLOCK_MEMBERS", 3)
    rng = random.Random(4)
    labels = {w: [f"p{w}", f"p{rng.randrange(40)}"] for w in range(40)}
    edges = [(rng.randrange(40), rng.randrange(40), f"r{rng.randrange(30)}") for _ in range(120)]
    model = ql.KripkeModel(labels, edges)
    evaluator = Evaluator(model)
    for _ in range(120):
        i, j = rng.randrange(42), rng.randrange(32)
        along = rng.choice([f"r{j}", f"converse(r{j})", f"r{j}|r{j // 2}", "_", "_"])
        quantifier = rng.choice(["some", "even", "majority"])
        formula = ql.parse(f"<{quantifier}@{along}>{rng.choice(['', '~'])}(p{i} | p{j})")
        assert set(np.flatnonzero(evaluator(formula))) == oracle.extension(model, formula)


@pytest.mark.parametrize("level", ["[]{}", "<>~<>~{}", "(p | <>{})", "<even>{}", "<more>({}, p)"])
@pytest.mark.parametrize("steps", [(1, -1), (1,), (1, 4, -2)])
def test_deep_formulas_equal_brute_force(level, steps, monkeypatch):
    monkeypatch.setattr(counting, "MANY_MEMBERS", 0)
    monkeypatch.setattr(counting, "PASSES_BEFORE_UPDATES", 1)
    monkeypatch.setattr(counting, "FEW_CHANGES", 2)
    monkeypatch.setattr(counting, "VERY_FEW_CHANGES", 4)
    monkeypatch.setattr(local, "PASSES_BEFORE_UPDATES", 1)
    monkeypatch.setattr(structure, "FEW_BYTES", -100)
    monkeypatch.setattr(local, "SIZE_PER_MODAL_QUESTION", 2)
    labels = {w: ["p"] * (w == 0) for w in range(60)}
    model = ql.KripkeModel(labels, [(w, (w + step) % 60) for w in labels for step in steps])
    text = "~p" if level == "[]{}" else "p"
    for _ in range(40):
        text = level.format(text)
    expected = oracle.extension(model, formula := ql.parse(text))
    assert ql.extension(model, formula) == expected
    for world in range(0, 60, 7):
        assert ql.holds(model.at(world), formula) == (world in expected)


@pytest.mark.parametrize("seed", range(4))
def test_updated_tallies_along_terms_equal_brute_force(seed, monkeypatch):
    for name, value in [("MANY_MEMBERS", 0), ("PASSES_BEFORE_UPDATES", 0), ("FEW_CHANGES", 1)]:
        monkeypatch.setattr(counting, name, value)
    monkeypatch.setattr(counting, "VERY_FEW_CHANGES", 1 + seed % 4)
    monkeypatch.setattr(terms, "BRIEF_SEARCH", 0)  # so that sets are shared
    monkeypatch.setattr(sys.modules[Evaluator.__module__], "SEARCHES_BEFORE_LISTING", 2)
    rng, size = random.Random(seed), 17 + 2 * seed
    edges = [(w, (w + rng.randint(-1, 2)) % size, r) for w in range(size) for r in "ab"]
    model = ql.KripkeModel({w: ["p"] * (rng.random() < 0.2) for w in range(size)}, edges)
    levels = ["<@b*;a;b*>{}", "[@b*](p | {})", "<even@b*>{}", "<more@a;b*>({}, p)", "~{}"]
    levels += ["(p <-> <@b*;a;b*>{})", "(<majority@*>p <-> {})", "(p | <majority@*>{})"]
    levels += ["<{{k1 * k2 > 0}}@a>({}, ~p)", "<tied@a;b*>({}, p)"]
    parse = partial(ql.parse, quantifiers=[ql.Quantifier("tied", lambda n, k1, k2: k1 == k2)])
    evaluator, text, expected = Evaluator(model), "true", set(model.worlds)
    for level in rng.choices(levels, k=50):
        so_far = model.with_proposition("q", expected)
        text, expected = level.format(text), oracle.extension(so_far, parse(level.format("q")))
        assert set(np.flatnonzero(evaluator(parse(text)))) == expected


def test_a_deep_formula_along_weak_steps_takes_few_passes():
    size, depth = 40_000, 1_000
    chain = ql.KripkeModel(range(size), [(w, w + 1, "ah"[w % 2]) for w in range(size - 1)])
    evaluator = Evaluator(chain)
    formula = ql.parse("<@h*;a;h*>" * depth + "true")
    assert np.flatnonzero(evaluator(formula)).tolist() == list(range(size - 2 * depth + 1))
    assert 0 < evaluator.neighborhoods(formula.relation).passes < depth / 10


def test_more_terms_than_there_is_room_for_are_not_listed_over_and_over(monkeypatch):
    module, listed, listing = sys.modules[Evaluator.__module__], [], terms.Paths.neighborhoods
    monkeypatch.setattr(module, "SEARCHES_BEFORE_LISTING", 2)
    monkeypatch.setattr(module, "PREPARED_BYTES", 400)
    monkeypatch.setattr(terms.Paths, "neighborhoods", lambda *a: listed.append(a) or listing(*a))
    names = "abcdefg" * 6
    chain = ql.KripkeModel(range(43), [(w, w + 1, name) for w, name in enumerate(names)])
    assert ql.extension(chain, "".join(f"<@h*;{name}>" for name in names) + "true") == {0}
    assert 0 < len(listed) <= 7


def test_many_quantifiers_share_the_counts_of_one_argument():
    size, has_p = 300, np.arange(300) % 3 == 0
    sources, targets = np.tril_indices(size)
    model = ql.KripkeModel.from_arrays(size, sources, targets, np.where(has_p, "p", "q"))
    evaluator = Evaluator(model)
    for k in range(100):
        assert (evaluator(ql.parse(f"<exactly({k})>p")) == (has_p.cumsum() == k)).all()
    assert evaluator.passes < 50


def test_an_interrupted_update_leaves_later_answers_right(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    size = 30_001
    evaluator = Evaluator(ql.KripkeModel(range(size), [(w, w + 1) for w in range(size - 1)]))
    evaluator(ql.parse("<>" * 50 + "true"))
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(counting.Neighborhoods, "_ask", interrupt)
        evaluator(ql.parse("<>" * 51 + "true"))
    assert evaluator(ql.parse("<>" * 60 + "true")).tolist() == [True] * (size - 60) + [False] * 60


def test_a_deep_formula_on_a_ring_takes_few_passes_and_questions():
    size, depth = 30_000, 2_000
    edges = [(w, (w + 1) % size) for w in range(size)]
    ring = ql.KripkeModel(range(size), edges, directed=False).with_proposition("p", [0])
    checker = Checker(ring)
    assert checker.values(ql.parse("<>" * depth + "p"), [10, 11]) == [True, False]
    assert checker.evaluator.neighborhoods(None).passes < depth / 10
    assert len(checker._known) < 15 * depth


@pytest.mark.parametrize(
    "text", ["<more>(p, <>q)", "<more>(<>q, p)", "[majority]<>p", "[even](p | q)", "[]~<>q"]
)
def test_a_modality_at_a_hub_is_counted_only_there(text):
    rng, formula = random.Random(5), ql.parse(text)
    labels = {w: [p for p in "pq" if rng.random() < 0.5] for w in range(40)}
    edges = [(0, w) for w in labels] + [(w, rng.randrange(40)) for w in labels]
    checker = Checker(model := ql.KripkeModel(labels, edges))
    assert checker.holds(formula, 0) == (0 in oracle.extension(model, formula))
    assert formula not in checker.evaluator.recent
    assert formula.children[0] in checker.evaluator.recent


def test_the_oldest_values_are_forgotten_first():
    recent = Recent(25)
    for key in "abcde":
        recent.keep(key, key, 10)
    assert list(recent) == ["c", "d", "e"]


def test_a_quantifier_may_fail_at_worlds_that_do_not_matter():
    half = ql.Quantifier("half", lambda n, k: k / n >= 0.5)
    clique = [(w, v) for w in range(9) for v in range(9)]
    model = ql.KripkeModel(range(10), clique)
    assert ql.holds(model.at(0), ql.parse("<half>" * 30 + "true", [half]))


def test_simplifying_keeps_the_meaning():
    for model, formula in random_cases(1, 500):
        simple = ql.simplify(formula)
        assert oracle.extension(model, simple) == oracle.extension(model, formula)
        assert simple.quantifiers <= formula.quantifiers
        assert simple.depth <= formula.depth


def test_shortening_keeps_the_examples():
    saved = 0
    for model, formula in random_cases(2, 150):
        true = oracle.extension(model, formula)
        short = shorten_separator(formula, model, list(true), list(set(model.worlds) - true))
        assert oracle.extension(model, short) == true
        saved += short.size < ql.simplify(formula).size
    assert saved > 75


def test_shortening_by_bits_and_by_formulas_agree(monkeypatch):
    for model, formula in random_cases(5, 100):
        true = oracle.extension(model, formula)
        found = []
        for crowd in (0, math.inf):
            monkeypatch.setattr(local, "LEAST_CROWD", crowd)
            found.append(shorten_separator(formula, model, [*true], [*set(model.worlds) - true]))
        assert found[0].size == found[1].size


def test_shortening_keeps_to_its_limits():
    idle = ql.parse(" & ".join(f"<>(p{i} | q)" for i in range(70)))

    def shortened(limits):
        return shorten(idle, lambda f: "p0" in f.propositions, limits)

    assert shortened(Limits()) is idle
    assert str(shortened(Limits(steps=10**6))) == "p0"
    assert str(shortened(Limits(keep_depth=True, steps=10**6))) == "<>p0"
    assert 1 < shortened(Limits(steps=600)).size < idle.size


def test_at_a_dead_end():
    end = ql.KripkeModel(["w"]).at("w")
    assert ql.holds(end, "[]false & <all>false & <even>p & ~<majority>p & ~<majority>~p")


def test_holds_looks_only_where_it_must():
    asked = []
    spy = ql.Quantifier("spy", lambda n, k: asked.append(n) or k > 0)
    n = 20_000
    chain = ql.KripkeModel.from_arrays(n + 1, range(n), range(1, n + 1))
    assert ql.holds(chain.at(0), ql.parse("<spy>" * n + "true", [spy]))
    assert len(asked) == n


def test_in_a_collection_each_graph_counts_its_own_worlds():
    models = [ql.KripkeModel({0: "p", 1: []}), ql.KripkeModel([]), ql.KripkeModel([0])]
    values = ql.truth_values(ql.GraphCollection.of(models), "<@*>p")
    assert values.tolist() == [True, True, False]


def test_a_modality_must_name_a_relation_if_edges_are_named():
    model = ql.KripkeModel([0], [(0, 0, "send")])
    for check in (lambda f: ql.holds(model.at(0), f), lambda f: ql.extension(model, f)):
        with pytest.raises(ql.ModelError, match=r"@_.*'send'"):
            check("true | <>true")


class Clock:
    """Twelve hours. Along any relation, an hour sees the three of its quarter."""

    size, edge_count = 12, 12

    def atom_at(self, atom, point):
        return point < 5

    def atom_everywhere(self, atom):
        return np.arange(12) < 5

    def neighborhood(self, point, relation):
        return range(point // 3 * 3, point // 3 * 3 + 3)

    def neighborhoods(self, relation):
        return np.arange(0, 13, 3), np.arange(12), np.arange(12) // 3


@pytest.mark.parametrize("text", ["<majority z>r(y, z)", "<@a*>p", "<@*>(x = y)"])
def test_a_structure_gives_atoms_and_relations_their_meaning(text):
    formula, expected = ql.parse(text), [hour < 6 for hour in range(12)]
    assert Evaluator(Clock())(formula).tolist() == expected
    assert Checker(Clock()).values(formula, range(12)) == expected
