"""`minimize` against brute force, and against published sizes."""

import functools
import itertools
import json
import random

import pytest

import qlogic as ql
from qlogic.lab import fewest_copies, minimization
from qlogic.wl import decision_diagram
from tests import oracle
from tests.frame import definitions

EXACT = ["basic", "graded", "graded(2)", "ratio"]


@functools.cache
def all_models(size, props, relations):
    """Every model of this size, side by side; and the number of them."""
    slots = list(itertools.product(range(size), range(size), relations))
    models = [
        ql.KripkeModel(dict(enumerate(labels)), itertools.compress(slots, chosen))
        for labels in itertools.combinations_with_replacement([(), *props], size)
        for chosen in itertools.product([0, 1], repeat=len(slots))
    ]
    return ql.GraphCollection.of(models)


def fits_in(size, models, logic, props, relations):
    """For each model, whether one of this size has its start or, without one, all its worlds."""
    others = all_models(size, props, relations)
    both = ql.GraphCollection.of([*models, others.union])
    colors = ql.refine(both.union, logic).colors()
    offered = [set(row) for row in colors[both.offsets[-2] :].reshape(-1, size).tolist()]
    for model, first in zip(models, both.offsets, strict=False):
        wanted = model.worlds if model.start is None else [model.start]
        needed = {colors[first + model.index(w)] for w in wanted}
        yield any(needed <= row for row in offered)


@pytest.mark.parametrize("logic", [*EXACT, "majority", "even", "exactly(1)", "{n == 2}"])
@pytest.mark.parametrize(("most", "relations"), [(3, (None,)), (2, ("a", "b"))])
def test_no_smaller_model_is_equivalent(logic, most, relations):
    rng, by_size = random.Random(logic), {}
    for _ in range(30):
        model = oracle.random_model(rng, 5, 4, "p", relations)
        model = model.with_start(rng.choice([0, 0, None]))
        result = ql.minimize(model, logic, smallest=True)
        assert result.proved_smallest
        assert len(result.model.worlds) <= len(ql.minimize(model, logic).model.worlds)
        by_size.setdefault(min(len(result.model.worlds) - 1, most), []).append(model)
    assert most in by_size
    for size in by_size.keys() - {0}:  # a smaller model could be padded to this size
        assert not any(fits_in(size, by_size[size], logic, "p", relations))


def test_each_world_is_equivalent_to_its_image():
    rng = random.Random(1)
    clauses = [clause for clause in definitions.CLAUSES if "variable" not in clause]
    for text in [*oracle.LOGICS, *(f"basic with {clause}" for clause in clauses)] * 2:
        logic, size = ql.Logic(text), 4 if "mo" in text or "equal" in text else 6
        model = oracle.random_model(rng, size, 3 - ("with" in text), "p", ("a", "tau"))
        model = model.with_start(rng.choice([model.worlds[-1], None]))
        result = ql.minimize(model, logic)
        small, mapping = result.model, result.mapping
        assert set(mapping) >= (set(model.worlds) if model.start is None else {model.start})
        assert small.start == model.start == mapping.get(model.start)
        assert all(mapping[w] == w for w in small.worlds)
        assert ql.check_bisimulation(model, small, result.bisimulation, logic)
        assert small.edge_count <= model.edge_count
        colors = definitions.rounds([model, small], logic)[-1]
        for w, image in mapping.items():
            assert colors[model.index(w)] == colors[len(model.worlds) + small.index(image)]
        if result.proved_smallest and text.startswith("basic"):
            assert len(set(colors[len(model.worlds) :])) == len(small.worlds)


def fan(*counts):
    leaves = {f"{p}{i}": p for p, count in zip("pqr", counts, strict=False) for i in range(count)}
    return ql.KripkeModel({"w": [], **leaves}, [("w", leaf) for leaf in leaves], start="w")


@pytest.mark.parametrize(
    ("logic", "worlds"),
    [
        ("basic", "w p0 q0"),
        ("graded(3)", "w p0 p1 p2 q0 q1"),
        ("ratio", "w p0 p1 p2 q0"),
        ("majority", "w p0"),
        ("even", "w"),
    ],
)
def test_copies_keep_the_names_of_worlds(logic, worlds):
    result = ql.minimize(fan(6, 2), logic)
    assert list(result.model.worlds) == worlds.split()
    assert result.proved_smallest == (logic not in ("majority", "even"))


def test_under_basic_the_mapping_is_a_bisimulation():
    result = ql.minimize(fan(3, 2), "basic")
    assert ql.check_bisimulation(result.original, result.model, result.mapping, "basic")


def test_the_search_beats_shrinking():
    """Only the number of successors matters, so the start may be one of its own."""
    assert len(ql.minimize(fan(2, 1), "{n == 3}").model.worlds) == 4
    assert len(ql.minimize(fan(2, 1), "{n == 3}", smallest=True).model.worlds) == 3


def test_a_further_copy_gets_a_prime():
    assert ql.minimize(fan(2, 1), "{n == 3}", smallest=True).model.worlds == ("w", "w'", "w''")


def test_a_quantifier_need_not_be_defined_at_dead_ends():
    clique = ql.KripkeModel("abc", itertools.product("abc", repeat=2), start="a")
    assert ql.minimize(clique, "{k / n > 1/2}", smallest=True).model.edges == [("a", "a")]


def test_weak_steps_are_not_saturated():
    edges = [(0, 1, "tau"), (1, 2, "a"), (2, 3, "tau"), (2, 4, "b"), (3, 4, "c")]
    small = ql.minimize(ql.KripkeModel(range(5), edges, start=0), "basic with weak").model
    assert small.edges == [(0, 2, "a"), (2, 4, "b"), (2, 3, "tau"), (3, 4, "c")]


def test_a_model_without_worlds_stays_so():
    for logic in ("basic", "ratio", "majority", "basic with weak"):
        assert not ql.minimize(ql.KripkeModel([]), logic, smallest=True).model.worlds


@pytest.mark.parametrize(
    "logic", ["graded with converse", "majority with weak", "basic with 2 variables"]
)
def test_what_it_cannot_do_is_refused_by_name(logic):
    with pytest.raises(ql.ArgumentError, match=logic):
        ql.minimize(fan(2), logic)


def test_a_search_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(fewest_copies, "MAX_COUNTS", 3)
    with pytest.raises(ql.LimitError, match="Without smallest=True"):
        ql.minimize(fan(5, 4), "{n == 9}", smallest=True)


def test_a_wrong_reduction_is_caught(monkeypatch):
    reduce = minimization.in_least_form
    monkeypatch.setattr(minimization, "in_least_form", lambda c, _: reduce(c, ql.Logic("basic")))
    with pytest.raises(ql.SelfCheckError):
        ql.minimize(fan(2, 1), "ratio")


def test_published_sizes(data):
    expected = json.loads((data / "expected.json").read_text())
    for name in (name for name in expected if "weak_classes" in expected[name]):
        model, sizes = ql.load(data / name), expected[name]
        strong = ql.minimize(model, "basic").model
        assert len(strong.worlds) == sizes["stable_classes"]["basic"], name
        assert strong.edge_count == sizes["basic_quotient_edges"], name
        assert len(ql.minimize(model, "basic with weak").model.worlds) == sizes["weak_classes"], (
            name
        )


def test_the_mapping_is_a_dict():
    assert json.dumps(ql.minimize(fan(2), "basic").mapping) == '{"w": "w", "p0": "p0", "p1": "p0"}'


@pytest.mark.parametrize("logic", ["majority", "prime", "more"])
def test_the_search_reaches_sixty_worlds(logic):
    rng = random.Random(1)
    labels = {w: rng.choice([[], "p", "q"]) for w in range(60)}
    edges = [(w, v) for w in range(15) for v in rng.sample(range(60), rng.randint(3, 12))]
    model = ql.KripkeModel(labels, edges)
    least, reduced = (ql.minimize(model, logic, smallest=wanted) for wanted in (True, False))
    assert least.proved_smallest
    assert ql.refine(least.model, logic).count() < len(least.model.worlds)
    assert len(least.model.worlds) <= len(reduced.model.worlds)


def hub(counts):
    """A start with so many successors of each of its own labels."""
    labels = [0, *(label for label, count in enumerate(counts, 1) for _ in range(count))]
    leaves = range(1, len(labels))
    return ql.KripkeModel.from_arrays(len(labels), [0] * len(leaves), leaves, labels, start=0)


@pytest.mark.parametrize(
    ("counts", "logic", "worlds"),
    [
        ([1] * 300, "majority", 301),
        ([3] * 300, "more", 301),
        ([1] * 300 + [400], "majority", 2),
        ([2] * 200 + [3] * 100, "even", 101),
        ([2] * 300, "even", 1),
        ([1] * 300, "{k1 * k2 > n}", 301),
    ],
)
def test_a_hub_needs_no_large_diagram(counts, logic, worlds, monkeypatch):
    monkeypatch.setattr(decision_diagram, "MAX_STEPS", 50_000)
    assert len(ql.minimize(hub(counts), logic).model.worlds) == worlds


@pytest.mark.parametrize(
    "logic", ["{k / n > 1/2}", ql.Quantifier("half", lambda n, k: k / n > 0.5)]
)
def test_a_hub_is_lowered_by_a_quantifier_that_is_undefined_at_dead_ends(logic):
    leaves = [(label, copy) for label in range(60) for copy in range(4)]
    worlds = {"hub": []} | {leaf: [f"p{leaf[0]}"] for leaf in leaves}
    edges = [(source, leaf) for leaf in leaves for source in ("hub", leaf)]
    assert len(ql.minimize(ql.KripkeModel(worlds, edges, start="hub"), logic).model.worlds) == 61


@pytest.mark.parametrize("colors", [3, 30])
def test_large_counts_come_down_to_a_threshold(colors):
    model = hub([5] + [200 + 7 * i for i in range(colors)])
    assert len(ql.minimize(model, "atleast(7)").model.worlds) <= 6 + 8 * colors


def test_a_hub_past_the_exact_search_is_refused_in_words(monkeypatch):
    monkeypatch.setattr(decision_diagram, "MAX_STEPS", 50_000)
    with pytest.raises(ql.LimitError, match="a world has 300 successors of 300 colors"):
        ql.minimize(hub([1] * 300), "majority", smallest=True)
