import functools
import itertools
import pickle
import random
from collections import Counter

import networkx as nx
import pytest

import qlogic as ql
from qlogic import lab
from qlogic.decide import FrameClass
from qlogic.lab.frames import Frames
from qlogic.lab.sketch import Sketch
from tests import oracle
from tests.lab.frame_classes import FRAME_CLASSES, in_class


def parting_depth(a, b, logic):
    """By brute force; None for equivalent points."""
    union = ql.disjoint_union(a.model, b.model)
    w, v = union.index((0, a.world)), union.index((1, b.world))
    return next((d for d, c in enumerate(oracle.rounds(union, logic)) if c[w] != c[v]), None)


@functools.cache
def every_model(worlds, **shape):
    return list(lab.all_models(worlds, **shape))


def canonical(model, pointed):
    def renamed(order):
        place = {world: i for i, world in enumerate(order)}
        labels = tuple(tuple(sorted(model.propositions(world))) for world in order)
        return labels, tuple(sorted((place[s], place[t], r) for s, t, r in model.triples()))

    orders = itertools.permutations(model.worlds)
    return min(renamed(order) for order in orders if not pointed or order[0] == model.start)


@pytest.mark.parametrize("frame", FRAME_CLASSES)
def test_a_frame_class_is_listed_whole_and_once(frame):
    for worlds, shape in [(3, {}), (2, {"props": 1, "relations": 2, "pointed": True})]:
        relations = "ab" if shape else [None]
        inside = [
            model
            for model in every_model(worlds, **shape)
            if all(in_class(model, frame, relation) for relation in relations)
        ]
        listed = lab.all_models(worlds, frame=frame, **shape)
        assert Counter(canonical(m, bool(shape)) for m in listed) == Counter(
            canonical(m, bool(shape)) for m in inside
        )


@pytest.mark.parametrize("frame", FRAME_CLASSES)
def test_random_models_lie_in_their_class_and_cover_it(frame):
    models = [lab.random_model(7, seed, relations=2, frame=frame) for seed in range(10)]
    assert all(in_class(model, frame, relation) for model in models for relation in "ab")
    drawn = {canonical(lab.random_model(3, s, props=0, frame=frame), False) for s in range(200)}
    assert len(drawn) >= 0.6 * len(list(lab.all_models(3, frame=frame)))


def test_whether_a_frame_is_in_a_class():
    for model, frame in itertools.product(every_model(3), FRAME_CLASSES):
        assert ql.is_frame(model, frame) == in_class(model, frame, None)
    two = ql.KripkeModel("wv", [("w", "w", "a"), ("v", "v", "a"), ("w", "v", "b")])
    assert [ql.is_frame(two, "reflexive", r) for r in (None, "a", "b")] == [False, True, False]


def test_the_known_numbers_of_models():
    assert [sum(1 for _ in lab.all_models(n)) for n in (1, 2, 3, 4)] == [2, 10, 104, 3044]


@pytest.mark.parametrize("pointed", [False, True])
@pytest.mark.parametrize(("n", "props", "relations"), [(3, "", [None]), (2, "p", ["a", "b"])])
def test_each_isomorphism_class_comes_once(n, props, relations, pointed):
    possible = list(itertools.product(range(n), range(n), relations))
    expected = {
        canonical(ql.KripkeModel(dict(enumerate(labels)), edges, start=0), pointed)
        for edges in oracle.subsets(possible)
        for labels in itertools.product(oracle.subsets(props), repeat=n)
    }
    listed = lab.all_models(n, props=len(props), relations=len(relations), pointed=pointed)
    assert sorted(canonical(model, pointed) for model in listed) == sorted(expected)


def test_too_many_models_are_refused_at_the_call():
    with pytest.raises(ql.LimitError, match="limit"):
        lab.all_models(6)


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: lab.random_model(6, seed, relations=2),
        lambda seed: lab.random_tree(6, seed),
        lambda seed: lab.random_regular_graph(8, 3, seed),
        lambda seed: lab.random_formula("graded", 2, seed),
        lab.random_quantifier,
        lab.hard_pair,
    ],
)
def test_the_seed_decides(make):
    assert make(3) == make(3) != make(4)


def test_trees_and_regular_graphs_have_their_shapes():
    for seed in range(10):
        tree = lab.random_tree(9, seed, max_degree=2)
        assert nx.is_arborescence(tree.to_networkx()) and tree.max_degree <= 2
        graph = lab.random_regular_graph(8, 3, seed)
        assert {len(graph.successors(w)) for w in graph.worlds} == {3}
        assert all(s != t and s in graph.successors(t) for s, t in graph.edges)
    with pytest.raises(ql.ArgumentError, match="3-regular"):
        lab.random_regular_graph(5, 3)


@pytest.mark.parametrize(("worlds", "degree"), [(1, 0), (6, 5), (7, 4), (100, 94)])
def test_dense_regular_graphs_are_drawn_too(worlds, degree):
    graph = lab.random_regular_graph(worlds, degree)
    assert [len(graph.successors(w)) for w in graph.worlds] == [degree] * worlds
    assert all(s != t and s in graph.successors(t) for s, t in graph.edges)


def test_random_formulas_stay_in_their_logic():
    for seed in range(40):
        formula = lab.random_formula("graded(2), most", seed % 4, seed, props=["x"], relations=2)
        assert formula.depth == seed % 4 and formula.propositions <= {"x"}
        assert set(map(str, formula.quantifiers)) <= {"some", "atleast(2)", "most"}
        assert formula.relations <= {"a", "b"}


@pytest.mark.parametrize("width", [1, 2])
def test_random_quantifiers_are_monotone_when_asked(width):
    worlds = range(3)

    def monotone(q):
        return all(
            q.holds(oracle.venn(worlds, sets)) <= q.holds(oracle.venn(worlds, larger))
            for sets in itertools.product(oracle.subsets(worlds), repeat=width)
            for i, world in itertools.product(range(width), worlds)
            for larger in [[s | {world} if j == i else s for j, s in enumerate(sets)]]
        )

    assert all(monotone(lab.random_quantifier(s, width=width, monotone=True)) for s in range(10))
    assert not all(monotone(lab.random_quantifier(s, width=width)) for s in range(10))
    q = lab.random_quantifier(1, width=width)
    assert (
        q.width == width and ql.Logic(str(q)) == ql.Logic(q) and pickle.loads(pickle.dumps(q)) == q
    )


def test_constructions_keep_what_they_promise():
    for seed in range(15):
        point = lab.random_model(3, seed, max_degree=2, relations=1 + seed % 2).at("w1")
        assert parting_depth(point, lab.shuffled_copy(point, seed), "graded") is None
        assert parting_depth(point, lab.cover(point, 2, seed), "graded") is None
        assert parting_depth(point, lab.unravel(point, 2), "graded") not in (0, 1, 2)
        doubled = lab.duplicate_successors(point)
        assert ql.compare(point, doubled, "ratio").equivalent
        assert ql.compare(point, doubled, "graded").equivalent == (
            not point.model.neighborhood_at(point.index)
        )


def test_a_near_miss_parts_only_deep_down():
    chain = ql.KripkeModel(range(5), [(i, i + 1) for i in range(4)]).at(0)
    assert {parting_depth(chain, lab.near_miss(chain, s), "graded") for s in range(5)} == {5}


def test_hard_pairs_are_hard_and_within_bounds():
    rng = random.Random(0)
    pairs = [lab.hard_pair(rng, max_worlds=6, max_degree=3) for _ in range(200)]
    assert all(len(p.model.worlds) <= 6 and p.model.max_degree <= 3 for x in pairs for p in x)
    depths = Counter(ql.compare(a, b, "graded").depth for a, b in pairs)
    assert depths[0] == 0 and min(depths[d] for d in (None, 1, 2, 3)) >= 10
    assert len(lab.hard_pair(max_worlds=1, max_degree=1)[0].model.worlds) == 1


def test_the_constructions_take_large_models():
    size = 20_000
    chain = ql.KripkeModel.from_arrays(size, range(size - 1), range(1, size)).at(0)
    star = ql.KripkeModel.from_arrays(size, [0] * (size - 1), range(1, size)).at(0)
    assert lab.unravel(chain, size).model.edge_count == size - 1
    assert lab.near_miss(chain).model.edge_count == size
    assert lab.duplicate_successors(star).model.max_degree == 2 * (size - 1)


def test_a_tree_does_not_depend_on_how_its_vacancies_are_stored(monkeypatch):
    whole = lab.random_tree(200, seed=3)
    monkeypatch.setattr("qlogic.lab.random_models._BLOCK", 4)
    assert lab.random_tree(200, seed=3) == whole


@pytest.mark.parametrize("frame", FRAME_CLASSES)
def test_closing_a_sketch_adds_the_least_edges(frame):
    rng, frames = random.Random(frame), Frames(FrameClass.of(frame), ("a", "b"))
    for _ in range(25):
        worlds = range(rng.randint(1, 9))
        edges = {(*rng.choices(worlds, k=2), rng.choice("ab")) for _ in range(rng.randrange(16))}
        sketch, axioms, more = Sketch.new([()] * len(worlds), edges), FRAME_CLASSES[frame], True
        edges |= {(w, w, r) for w in worlds for r in "ab" if "T" in axioms}
        while more:
            two = [(*e[:2], *f) for e, f in itertools.product(edges, repeat=2) if e[2] == f[2]]
            more = {(v, w, r) for w, v, r in edges if "B" in axioms}
            more |= {(w, u, r) for w, v, x, u, r in two if v == x and "4" in axioms}
            more |= {(v, u, r) for w, v, x, u, r in two if w == x and "5" in axioms}
            more -= edges
            edges |= more
        dead_ends = set(itertools.product(worlds, "ab")) - {(w, r) for w, _, r in edges}
        edges |= {(w, w, r) for w, r in dead_ends if "D" in axioms}
        assert frames.closed(sketch) == sketch.with_edges(edges)
        assert frames.closed_model(sketch) == sketch.with_edges(edges).model()


def test_a_large_random_model_in_a_class_costs_only_its_edges(monkeypatch):
    assert ql.is_frame(lab.random_model(20_000, frame="K4"), "K4")
    monkeypatch.setattr("qlogic.lab.frames.MAX_CLOSED_EDGES", 10_000)
    with pytest.raises(ql.LimitError, match="in S5, this model of 2,000 worlds"):
        lab.random_model(2_000, frame="S5")
