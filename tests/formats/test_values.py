"""Numbers and vectors as labels."""

import json

import networkx as nx
import numpy as np
import pytest

import qlogic as ql


def ways_to_label(read, values):
    """The propositions of each node, from each way to make a model."""
    graph = nx.DiGraph()
    graph.add_nodes_from((i, {"x": value}) for i, value in enumerate(values))
    plain = np.array(values).tolist()
    nodes = [{"id": i, "x": value} for i, value in enumerate(plain)]
    dot = " ".join(f'{i} [x="{value}"]' for i, value in enumerate(plain))
    return [
        lambda: ql.KripkeModel(dict(enumerate(values))),
        lambda: ql.KripkeModel.from_arrays(len(values), [], [], values),
        lambda: ql.KripkeModel.from_arrays(len(values), [], [], np.array(values)),
        lambda: ql.KripkeModel.from_networkx(graph, "x"),
        lambda: read("g.json", json.dumps({"nodes": nodes, "links": []}), node_label="x"),
        lambda: read("g.dot", f"graph {{ {dot} }}", node_label="x"),
    ]


@pytest.mark.parametrize("kind", [list, tuple, np.array, np.float32])
def test_position_counts_in_a_vector(read, kind):
    for make in ways_to_label(read, [kind(row) for row in ([1, 0, 0], [0, 1, 0], [2, 1, 3])]):
        labels = list(map(make().propositions_at, range(3)))
        assert labels == [{"1,0,0"}, {"0,1,0"}, {"2,1,3"}]


def test_different_vectors_never_get_the_same_propositions():
    rows = np.indices((4, 4, 4)).reshape(3, -1).T - 1
    assert len(ql.KripkeModel.from_arrays(len(rows), [], [], rows).labels.sets) == len(rows)
    flags = ql.KripkeModel({"a": [True, False], "b": np.array([False, True])})
    assert flags.propositions() == {"1,0", "0,1"}


def test_lists_of_names_are_sets(read):
    model = ql.KripkeModel({"a": ["q", "p"], "b": [1, 2], "c": {0, 1}, "d": ["1", "0"], "e": [0]})
    assert list(map(sorted, map(model.propositions, "abcde"))) == [
        list(names) for names in ("pq", "12", "01", "01", "0")
    ]
    saved = '{"format": 1, "worlds": {"w": [1, 0, 0]}, "edges": []}'
    assert read("m.json", saved).propositions() == {"0", "1"}


@pytest.mark.parametrize("values", [[0.25, 1.0], [[0.5, 1.0], [2.0, 1e-7]]])
def test_real_numbers_are_no_labels(read, values):
    for make in ways_to_label(read, values):
        with pytest.raises(ql.ModelError, match="real numbers"):
            make()


def test_names_with_points_are_no_real_numbers(read):
    for names in (["1.5", "x"], ["1.2.3", "10.0.0.1"], ["1.0", "2.0"]):
        text = 'graph {{ a [props="{}"]; b [props="{}"] }}'.format(*names)
        assert read("g.dot", text).propositions() == set(names)


def test_a_whole_number_is_the_same_however_it_is_stored(tmp_path):
    graph = nx.DiGraph([("a", "b", {"label": 1.0})])
    graph.nodes["a"]["props"] = 2.0
    nx.write_graphml(graph, path := tmp_path / "g.graphml")
    assert ql.load(path) == ql.KripkeModel({"a": "2", "b": []}, [("a", "b", "1")])


@pytest.mark.parametrize(
    ("value", "name"), [(("C", 1, 0), "C,1,0"), (["0", "1", "0"], "0,1,0"), ([True, 0.0], "1,0")]
)
def test_position_counts_beside_text(value, name):
    graph = nx.Graph()
    graph.add_node("w", x=value)
    assert ql.KripkeModel.from_networkx(graph, "x").propositions("w") == {name}


def test_a_vector_on_an_edge_is_a_relation():
    graph = nx.DiGraph([(0, 1, {"x": [1, 0]}), (1, 0, {"x": [0, 1]})])
    assert ql.KripkeModel.from_networkx(graph, edge_label="x").relations == ("0,1", "1,0")
