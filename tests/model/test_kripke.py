import pickle
import random

import networkx as nx
import numpy as np
import pytest

import qlogic as ql
from tests import oracle


def test_edges_are_a_set_and_order_is_kept():
    model = ql.KripkeModel(["b", ("a", 1)], [("b", "b"), ["b", ("a", 1)], ("b", "b")], start="b")
    assert (model.worlds, model.edges) == (("b", ("a", 1)), [("b", "b"), ("b", ("a", 1))])
    assert model.at() == model.at("b")
    assert ql.KripkeModel([0, 1], [(0, 1), (0, 0)], directed=False).edge_count == 3


def test_unnamed_edges_among_named_ones_get_the_empty_name():
    model = ql.KripkeModel([0, 1], [(0, 1), (0, 1, "a"), (0, 0, "a"), (0, 1, "")])
    assert (model.relations, model.edge_count, model.max_degree) == (("", "a"), 3, 2)
    assert model.merge_relations().edges == [(0, 0), (0, 1)]


def test_a_submodel_equals_one_built_anew():
    rng = random.Random(7)
    for _ in range(100):
        model = oracle.random_model(rng, 9, 3, "pqr", "ab")
        kept = rng.sample(model.worlds, rng.randint(0, len(model.worlds)))
        edges = [edge for edge in model.edges if edge[0] in kept and edge[1] in kept]
        anew = ql.KripkeModel({world: model.propositions(world) for world in kept}, edges)
        assert model.restrict(kept).with_start(None) == anew


def test_arrays():
    sources = np.array([2, 0, 0])
    model = ql.KripkeModel.from_arrays(3, sources, [0, 1, 1], np.array([7, 7, -1]), [5, 6, 6])
    assert model == ql.KripkeModel({0: "7", 1: 7, 2: ["-1"]}, [(0, 1, "6"), (2, 0, 5)])
    assert model.at(np.int64(2)).world == 2
    assert sources.flags.writeable


def test_conversions_lose_nothing():
    rng = random.Random(0)
    for relations in [(None,), "ab"] * 20:
        model = oracle.random_model(rng, props="pq", relations=relations)
        assert ql.KripkeModel.from_networkx(model.to_networkx()) == model
        assert pickle.loads(pickle.dumps(model)) == model


def test_a_collection_gives_its_graphs_back():
    rng = random.Random(1)
    models = [
        oracle.random_model(rng, props="pq", relations=rng.choice(["a", "bc"])) for _ in range(9)
    ]
    collection = ql.GraphCollection.of([*models, ql.KripkeModel([])])
    assert list(collection)[:-1] == models
    assert list(collection[np.array([4, 9, 4])]) == [models[4], ql.KripkeModel([]), models[4]]
    union = ql.disjoint_union(*models[:2])
    assert union.edges == [((i, s), (i, t), r) for i in (0, 1) for s, t, r in models[i].edges]


def test_labels_are_never_dropped_unnoticed():
    graph = nx.Graph([(0, 1)])
    graph.nodes[0]["element"] = "C"
    with pytest.raises(ql.ModelError, match=r"(?s)'element'.*node_label=False"):
        ql.KripkeModel.from_networkx(graph)
    assert ql.KripkeModel.from_networkx(graph, "element").propositions(0) == {"C"}
    assert not ql.KripkeModel.from_networkx(graph, False).propositions()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: ql.KripkeModel(["home"], [("home", "hom")]), "'hom'; did you mean 'home'"),
        (lambda: ql.KripkeModel(["a", "a"]), "listed twice"),
        (lambda: ql.KripkeModel([["a"]]), "not hashable"),
        (lambda: ql.KripkeModel("ab", ["ab"]), "an edge is"),
        (lambda: ql.KripkeModel("ab", start="c"), "start is not a world"),
        (lambda: ql.KripkeModel("ab").at(), "no start world"),
        (lambda: ql.KripkeModel.from_arrays(2, [0], [2]), "targets has 2"),
        (lambda: ql.KripkeModel.from_arrays(2, [0.5], [1]), "whole numbers"),
        (lambda: ql.KripkeModel.from_arrays(2, [0], [1], ["p"]), "1 labels for 2 worlds"),
        (lambda: ql.KripkeModel.from_arrays(10**12, [], []), "limit"),
        (lambda: ql.KripkeModel(range(10**12)), "limit"),
    ],
)
def test_bad_models(build, message):
    with pytest.raises(ql.QLogicError, match=message):
        build()


def test_an_announcement_may_remove_the_start_or_every_world():
    model = ql.KripkeModel({"w": "p", "v": "q", "u": "p"}, [("w", "v"), ("w", "u")], start="w")
    assert model.announce("p") == ql.KripkeModel({"w": "p", "u": "p"}, [("w", "u")], start="w")
    assert model.announce("[]false") == ql.KripkeModel({"v": "q", "u": "p"})
    assert model.announce("false") == ql.KripkeModel([])


def test_with_proposition_replaces_its_worlds():
    model = ql.KripkeModel({"w": ["p", "q"], "v": []}, [("w", "v")], start="w")
    expected = ql.KripkeModel({"w": "q", "v": "p"}, [("w", "v")], start="w")
    for worlds in (["v"], ql.extension(model, "~p"), ql.truth_values(model, "~p")):
        assert model.with_proposition("p", worlds) == expected
    assert model.with_proposition("p", []).propositions() == {"q"}
    with pytest.raises(ql.ArgumentError, match="a list or a set of worlds"):
        model.with_proposition("p", "wv")
    with pytest.raises(ql.ModelError, match="no world 'z'"):
        model.with_proposition("p", ["z"])


def test_a_union_is_in_normal_form():
    parts = [[(0, 1, "c"), (0, 0, "b")], [], [(1, 0, "c"), (1, 1, "a"), (0, 1, "d")]]
    union = ql.disjoint_union(*(ql.KripkeModel(range(2), edges) for edges in parts))
    edges = [((i, s), (i, t), r) for i, part in enumerate(parts) for s, t, r in part]
    packed = ql.KripkeModel(union.worlds, edges).adjacency
    assert union.relations == packed.names
    for ours, theirs in zip(union.adjacency[:3], packed[:3], strict=True):
        assert (ours.tolist(), ours.dtype) == (theirs.tolist(), theirs.dtype)


def test_a_submodel_takes_a_list_of_indices():
    model = ql.KripkeModel({"u": "p", "v": [], "w": "q"}, [("u", "v"), ("w", "u")])
    assert model.submodel([2, 0]) == ql.KripkeModel({0: "q", 1: "p"}, [(0, 1)])
