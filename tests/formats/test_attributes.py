"""Labels are never dropped unnoticed."""

import networkx as nx
import pytest

import qlogic as ql


def graph_with(node=(), edge=()):
    graph = nx.DiGraph()
    graph.add_nodes_from("ab", **dict(node))
    graph.add_edge("a", "b", **dict(edge))
    return graph


@pytest.mark.parametrize(
    "node",
    [{"x": 1.0, "y": 2, "r": 0, "g": 0, "b": 0}, {"pos": (0, 1), "Size": 3}, {"color": "#ff0000"}],
)
def test_drawing_and_weights_are_ignored(node):
    model = ql.KripkeModel.from_networkx(graph_with(node, {"weight": 2, "value": 1, "id": 7}))
    assert model == ql.KripkeModel("ab", [("a", "b")])


@pytest.mark.parametrize(
    "node",
    [
        {"r": 1},
        {"x": True, "y": False},
        {"color": "red"},
        {"name": "C"},
        {"label": 1},
        {"value": 0},
    ],
)
def test_what_could_be_a_label_needs_a_choice(node):
    name, graph = next(iter(node)), graph_with(node)
    with pytest.raises(ql.ModelError, match=rf"node_label='{name}'.*node_label=False"):
        ql.KripkeModel.from_networkx(graph)
    assert ql.KripkeModel.from_networkx(graph, name).propositions() == {str(node[name])}
    assert ql.KripkeModel.from_networkx(graph, False).propositions() == set()


def test_relation_comes_before_label():
    graph = graph_with(edge={"label": "x", "relation": "y"})
    assert ql.KripkeModel.from_networkx(graph).relations == ("y",)


def test_a_misspelt_attribute_gets_the_nearest_name():
    with pytest.raises(ql.ModelError, match="did you mean 'bond'"):
        ql.KripkeModel.from_networkx(graph_with(edge={"bond": 2}), edge_label="bnod")


def test_world_names_must_be_complete_and_distinct(read):
    with pytest.raises(ql.FormatError, match="'b' lack it"):
        read("g.dot", "graph { a [n=x]; b }", world_name="n")
    with pytest.raises(ql.FormatError, match="2 nodes have 'x'"):
        read("g.dot", "graph { a, b [n=x] }", world_name="n")
