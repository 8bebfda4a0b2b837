import gc
import itertools
import json
import pickle
import random
import subprocess
import sys
import weakref

import numpy as np
import pytest

import qlogic as ql
from qlogic.wl import decision_diagram, hubs, observer, signature, splitting, type_formula
from qlogic.wl.rows import Ragged
from qlogic.wl.witness import Witnesses
from tests import oracle
from tests.wl.cases import assert_in_logic, cases, chain, reparsed, stars, with_near_copy


def all_rounds(refinement):
    return [refinement.colors(d).tolist() for d in range(refinement.depth + 1)]


def test_every_round_equals_brute_force(engine):
    for model, logic, expected in cases():
        refinement = ql.refine(model, logic)
        assert all_rounds(refinement) == expected, (logic, model.edges)
        assert refinement.counts == [max(colors) + 1 for colors in expected]
        assert refinement.stable


def test_the_cases_are_not_trivial():
    assert sum(len(expected) > 3 for _, _, expected in cases()) > 20
    assert sum(max(expected[-1]) + 1 < len(m.worlds) for m, _, expected in cases()) > 50


def test_a_bound_stops_the_rounds():
    refinement = ql.refine(chain(10), "basic", depth=3)
    assert (refinement.depth, refinement.counts, refinement.stable) == (3, [1, 2, 3, 4], False)
    with pytest.raises(ql.ArgumentError, match="round 4 was not computed"):
        refinement.colors(4)
    assert ql.refine(chain(2), "basic").count(10**30) == 3
    assert ql.refine(chain(2), "basic", depth=10**30).depth == 2


def test_renaming_and_reordering_change_nothing():
    rng = random.Random(2)
    for model, logic, expected in cases()[::3]:
        order = rng.sample(list(model.worlds), len(model.worlds))
        edges = [(f"w{s}", f"w{t}", r) for s, t, r in model.triples()]
        other = ql.KripkeModel({f"w{w}": model.propositions(w) for w in order}, edges[::-1])
        shuffled = [oracle.partition(colors[w] for w in order) for colors in expected]
        assert all_rounds(ql.refine(other, logic)) == shuffled


def test_type_formulas_hold_at_exactly_one_class():
    rng = random.Random(3)
    for model, logic, expected in cases():
        refinement = ql.refine(model, logic)
        for depth, colors in enumerate(expected):
            world = rng.choice(model.worlds)
            formula = reparsed(refinement.formula(world, depth))
            assert formula.depth <= depth
            assert_in_logic(formula, logic, model)
            assert oracle.extension(model, formula) == {
                w for w in model.worlds if colors[w] == colors[world]
            }


@pytest.mark.parametrize("logic", ["basic", "graded", "graded(2)", "ratio"])
def test_closed_forms_equal_the_general_diagram(logic, monkeypatch):
    rng = random.Random(4)
    models = [with_near_copy(rng, oracle.random_model(rng, 30, 9, "p", "ab")) for _ in range(8)]
    closed = [all_rounds(ql.refine(model, logic)) for model in models]
    monkeypatch.setattr(signature, "form_of", lambda logic: (signature.DIAGRAM, 1))
    assert [all_rounds(ql.refine(model, logic)) for model in models] == closed


@pytest.mark.parametrize("logic", ["basic", "graded", "graded(2)"])
def test_tallying_only_changes_at_hubs_changes_nothing(logic, monkeypatch):
    rng = random.Random(5)
    for _ in range(60):
        edges = [(i, i + 1, "a") for i in range(20) if rng.random() < 0.9]
        for hub in range(21, 27):
            edges += [(hub, v, r) for v in range(27) for r in "ab" if rng.random() < 0.93]
        model = ql.KripkeModel(range(27), edges)
        monkeypatch.setattr(hubs, "HUB_DEGREE", 1000)
        plain = all_rounds(ql.refine(model, logic))
        for degree, passes in [(0, 0), (49, 0), (0, 1)]:
            monkeypatch.setattr(hubs, "HUB_DEGREE", degree)
            monkeypatch.setattr(splitting, "PASSES_BEFORE_HUBS", passes)
            assert all_rounds(ql.refine(model, logic)) == plain


@pytest.mark.parametrize(
    ("first", "second", "same_under"),
    [
        ((2, 2), (1, 1), {"basic", "ratio", "majority", "more"}),
        ((2, 1, 1), (1, 1, 1), {"basic"}),
        ((3, 2, 2), (1, 1, 1), {"basic", "majority"}),
        ((3, 1), (1, 0), {"majority"}),
        ((2,), (), {"even"}),
    ],
)
def test_successor_counts_that_defeat_any_normal_form(first, second, same_under):
    logics = ["basic", "graded", "ratio", "majority", "even", "more"]
    model = stars(first, second)
    assert {lg for lg in logics if ql.refine(model, lg).parting_depth(0, 1) is None} == same_under


def test_diagrams_of_earlier_calls_change_nothing(monkeypatch):
    rng = random.Random(6)
    models = [with_near_copy(rng, oracle.random_model(rng, 12, 6, "p", "a")) for _ in range(12)]
    for logic in ["majority", "even, more"]:
        remembering = [all_rounds(ql.refine(model, logic)) for model in models]
        with monkeypatch.context() as patch:
            patch.setattr(observer, "_shared", observer.Observer)
            patch.setattr(decision_diagram, "STATES_PER_CALL", 1)
            patch.setattr(decision_diagram, "BATCH_STEPS", 50)
            assert [all_rounds(ql.refine(model, logic)) for model in models] == remembering


def test_no_cache_keeps_a_users_function():
    def odd(k):
        return k % 2 == 1

    model, alive = stars([1, 2], [2, 2]), weakref.ref(odd)
    assert ql.refine(model, ql.Quantifier("own", odd)).parting_depth(0, 1) == 1
    assert ql.minimize(model, ql.Quantifier("own", odd)).model.worlds
    del odd
    gc.collect()
    assert alive() is None


def test_a_large_table_is_not_kept_for_the_few_nodes_in_it():
    logic = ql.Logic("{(k1 + k2) % 2 == 0}")
    ql.refine(stars([1], [2]), logic)
    signer = signature.Signer(logic, 2)
    signer._roots(Ragged.of(np.array([[1 << i for i in range(15)]])))
    signer._adopt(signer.signing)
    assert signature.Signer(logic, 2)._diagrams.capacity <= signature.SHARED_SIZE


def test_a_function_is_asked_anew_in_each_call():
    bound, model = [2], stars([1], [2])
    enough = ql.Quantifier("enough", lambda k: k >= bound[0])
    assert str(ql.refine(model, enough).distinguish(1, 0)) == "<enough>true"
    bound[0] = 3
    assert ql.refine(model, enough).parting_depth(0, 1) is None


def test_many_colors_take_polynomial_time():
    model = stars([1] * 60, [2] * 60, [1] * 59 + [3])
    refinement = ql.refine(model, "majority")
    assert (refinement.parting_depth(0, 1), refinement.parting_depth(0, 2)) == (None, 1)


def test_hubs_under_wide_quantifiers():
    for logic in ["more", "{k1 * k2 > n}"]:
        assert ql.refine(stars([1] * 300, [1] * 301), logic).parting_depth(0, 1) == 1
        assert ql.refine(stars([1] * 300, [1] * 300), logic).parting_depth(0, 1) is None
    assert ql.refine(stars([1] * 300, [3] * 300), "more").parting_depth(0, 1) is None
    assert ql.refine(stars([3000, 1], [3000, 2]), "more").parting_depth(0, 1) is None


def test_hubs_that_only_a_large_diagram_can_compare_are_refused_by_name():
    opaque = ql.Quantifier("opaque", lambda cells: cells[1] > cells[2], width=2)
    with pytest.raises(ql.LimitError, match=r"world [01] has [36]00 successors.*graded"):
        ql.refine(stars([1] * 300, [2] * 300), opaque)


@pytest.mark.parametrize("logic", ["majority", "more", "even", "{k1 > 1 and k2 > 0}"])
def test_a_power_law_graph_needs_no_large_diagram(logic, monkeypatch):
    monkeypatch.setattr(decision_diagram, "MAX_STEPS", 100_000)
    rng, n = np.random.default_rng(0), 10_000
    sources = np.repeat(np.arange(n), np.minimum(rng.zipf(2.0, n), n // 2) - 1)
    targets, labels = rng.integers(n, size=len(sources)), rng.integers(2, size=n)
    model = ql.KripkeModel.from_arrays(n, sources, targets, labels, start=0)
    assert model.max_degree > 1000
    assert ql.compare(model, model.with_start(0), logic).at_every_depth  # so it is fine enough
    refinement = ql.refine(model, logic)
    largest = np.argsort(np.bincount(sources))[-6:].tolist()
    for w, v in itertools.pairwise(largest):
        assert refinement.distinguish(w, v).depth == refinement.parting_depth(w, v)


def test_a_family_is_asked_at_the_largest_degree():
    squares = ql.Family("squares", lambda top: [f"atleast({i * i})" for i in range(1, top + 1)])
    refinement = ql.refine(stars([4], [8], [9]), squares)
    assert (refinement.parting_depth(0, 1), refinement.parting_depth(1, 2)) == (None, 1)


def test_a_test_need_only_be_defined_where_it_is_asked():
    loops = ql.KripkeModel({0: ["p"], 1: [], 2: []}, [(0, 0), (1, 0), (2, 2)])
    assert ql.refine(loops, "{k/n > 1/2}").count() == 3
    with pytest.raises(ql.QuantifierError, match="divides by zero"):
        ql.refine(chain(2), "{k/n > 1/2}")


def test_labels_sinks_and_isolated_worlds():
    assert ql.refine(ql.KripkeModel({0: "α", 1: -1, 2: -2}), "graded").counts == [3]
    model = ql.KripkeModel(range(3), [(0, 1)])
    assert ql.refine(model, "graded").classes() == [[0], [1, 2]]
    empty = ql.refine(ql.KripkeModel([]), "majority")
    assert (empty.counts, empty.colors().tolist(), empty.stable) == ([0], [], True)


def test_a_long_chain_and_its_type_formulas():
    model = chain(2000)
    refinement = pickle.loads(pickle.dumps(ql.refine(model, "majority")))
    assert (refinement.depth, refinement.count(700)) == (2000, 701)
    formula = refinement.formula(500)
    assert ql.extension(model, formula) == {500}
    assert formula.size < 3100


@pytest.mark.parametrize("worth", [1e-9, type_formula.GOOD_WORTH, 99])
def test_the_formulas_of_all_classes_equal_brute_force(worth, monkeypatch):
    monkeypatch.setattr(type_formula, "GOOD_WORTH", worth)
    for model, logic, _ in cases()[1::5]:
        refinement = ql.refine(model, logic)
        found = [oracle.extension(model, formula) for formula in refinement.formulas()]
        assert found == list(map(set, refinement.classes()))


@pytest.mark.parametrize("logic", ["graded", "majority"])
def test_the_types_of_a_random_graph_reuse_conjuncts_and_are_no_longer(logic, monkeypatch):
    rng = np.random.default_rng(1)
    model = ql.KripkeModel.from_arrays(
        80, *rng.integers(80, size=(2, 300)), rng.integers(3, size=80)
    )
    made, conjuncts = [], Witnesses.conjuncts
    monkeypatch.setattr(Witnesses, "conjuncts", lambda *a: made.append(a) or conjuncts(*a))
    refinement = ql.refine(model, logic)
    shared, made_for_shared = refinement.formulas(), len(made)
    assert [ql.extension(model, f) for f in shared] == list(map(set, refinement.classes()))
    alone = [ql.refine(model, logic).formula(worlds[0]) for worlds in refinement.classes()]
    assert 2 * made_for_shared < len(made) - made_for_shared
    assert sum(f.size for f in shared) <= sum(f.size for f in alone)


def test_the_worlds_of_a_class_share_one_formula():
    rng = np.random.default_rng(1)
    edges, labels = rng.integers(60, size=(2, 150)), rng.integers(3, size=60)
    twice = ql.KripkeModel.from_arrays(120, *np.c_[edges, edges + 60], np.tile(labels, 2))
    refinement = ql.refine(twice)
    for formula, worlds in zip(refinement.formulas(), refinement.classes(), strict=True):
        assert set(map(refinement.formula, worlds)) == {formula}


def test_a_conjunct_that_excludes_no_rival_is_caught(monkeypatch):
    monkeypatch.setattr(Witnesses, "conjuncts", lambda *_: [ql.parse("true")])
    with pytest.raises(ql.SelfCheckError, match="rejected"):
        ql.refine(chain(3)).formula(0)


def test_a_type_formula_too_deep_to_shorten_is_still_exact(monkeypatch):
    monkeypatch.setattr(type_formula, "MAX_SHORTENING_WORK", -1)
    for model, logic, expected in cases()[::3]:
        formula = ql.refine(model, logic).formula(0)
        assert oracle.extension(model, formula) == {w for w in model.worlds if not expected[-1][w]}


def test_ctrl_c_ends_a_long_run():
    # The third kernel call presses Ctrl-C; left alone, these two hubs would take hours.
    script = """
import signal, numpy as np, qlogic as ql
from qlogic import progress
n, calls = 10**6, iter(range(3))
progress.Task.refresh = lambda _: next(calls, None) is None and signal.raise_signal(signal.SIGINT)
along = np.arange(n)
sources, targets = np.r_[along[:-1], [n] * n, [n + 1] * n], np.r_[along[1:], along, along]
ql.refine(ql.KripkeModel.from_arrays(n + 2, sources, targets), "majority")
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "KeyboardInterrupt" in run.stderr


def test_out_of_time_is_no_verdict():
    with pytest.raises(ql.OutOfTimeError, match="unknown"):
        ql.refine(chain(10), "basic", timeout=0)


def test_reference_cases(data, engine):
    for case in json.loads((data / "cases/refinement.json").read_text()):
        refinement = ql.refine(ql.KripkeModel(**case["model"]), case["logic"])
        assert all_rounds(refinement) == [oracle.partition(c) for c in case["colors"]]
        assert np.issubdtype(refinement.colors().dtype, np.integer)


def test_a_quantifier_is_asked_about_a_dead_end_only_if_some_relation_has_one():
    labels, edges = {"a": ["p"], "b": [], "c": []}, [("a", "a", "r"), ("b", "a", "r")]
    edges += [("c", "b", "r"), *((w, w, "s") for w in labels)]
    assert ql.refine(ql.KripkeModel(labels, edges), "{k/n > 1/2}").count() == 3
    with pytest.raises(ql.QuantifierError, match="n=0"):
        ql.refine(ql.KripkeModel(labels, edges[:-1]), "{k/n > 1/2}")
