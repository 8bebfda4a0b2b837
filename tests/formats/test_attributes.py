"""Labels are never dropped unnoticed."""

import json

import networkx as nx
import pandas as pd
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


@pytest.mark.parametrize("edge", [{"value": "send"}, {"size": "large"}])
def test_words_are_no_amounts(edge):
    with pytest.raises(ql.ModelError, match="none was chosen"):
        ql.KripkeModel.from_networkx(graph_with(edge=edge))


def test_a_name_on_some_nodes_is_no_id(read):
    with pytest.raises(ql.ModelError, match="node_label='name'"):
        read("g.dot", "graph { a [name=goal]; b }")


def test_the_index_that_igraph_adds_is_an_id():
    graph = graph_with({"_igraph_index": 0}, {"_igraph_index": 0})
    assert ql.KripkeModel.from_networkx(graph) == ql.KripkeModel("ab", [("a", "b")])


def test_keys_that_are_words_could_be_relations(read):
    graph = nx.MultiDiGraph([(0, 1, "send"), (0, 1, "stop")])
    with pytest.raises(ql.ModelError, match="edge_label='key'"):
        ql.KripkeModel.from_networkx(graph)
    with pytest.raises(ql.ModelError, match="edge_label='key'"):
        read("g.json", json.dumps(nx.node_link_data(graph, edges="edges")))
    assert ql.KripkeModel.from_networkx(graph, edge_label="key").relations == ("send", "stop")
    assert ql.KripkeModel.from_networkx(nx.MultiDiGraph([(0, 1), (0, 1, "e7")])).edges == [(0, 1)]


def test_each_edge_falls_back_on_its_label(read):
    text = "digraph { a -> b [relation=x, label=X]; a -> b [label=y]; a -> b [Label=z] }"
    assert read("g.dot", text).relations == ("x", "y", "z")
    assert read("g.dot", text, edge_label="relation").relations == ("", "x")


def test_what_pandas_leaves_empty_is_no_label():
    graph = graph_with({"props": float("nan")}, {"relation": float("nan"), "note": None})
    graph.nodes["b"]["props"] = ""
    plain = ql.KripkeModel("ab", [("a", "b")])
    assert ql.KripkeModel.from_networkx(graph) == plain
    assert ql.KripkeModel.from_networkx(graph, "props", "note") == plain


def test_lists_survive_formats_without_lists(read, file, tmp_path):
    model = ql.KripkeModel({"a": ["p", "q"], "b": ["Cl-"], "c": ["['p']"]}, [("a", "b")])
    ql.save(model, path := tmp_path / "m.graphml")
    assert ql.KripkeModel.from_networkx(nx.read_graphml(path)) == model
    table = pd.DataFrame({"id": model.worlds, "props": [["p", "q"], ["Cl-"], ["['p']"]]})
    assert read("e.txt", "a b", nodes=file("n.csv", table.to_csv(index=False))) == model


@pytest.mark.parametrize(
    ("name", "text", "options", "start"),
    [
        ("g.gml", 'graph [ start "b" node [ id 0 name "a" ] node [ id 1 name "b" ] ]', {}, 1),
        ("g.dot", "graph { start_world=x; a [n=y]; b [n=x] }", {"world_name": "n"}, "x"),
        ("g.dot", "graph { start=b; a; b }", {}, "b"),
        ("g.dot", "graph { start=1; 0; 1 }", {}, None),
        ("g.json", '{"nodes": [{"id": "a"}], "links": [], "start": "a"}', {}, "a"),
    ],
)
def test_ways_to_name_the_start(read, name, text, options, start):
    assert read(name, text, **options).start == start


def test_merging_relations_needs_no_choice(cli, file):
    path = file("e.csv", "source,target,kind\na,b,x\na,b,y\n")
    assert json.loads(cli("refine", path, "--merge-relations", "--json").stdout)["edges"] == 1


def test_words_under_the_name_of_a_measure_are_labels(read):
    with pytest.raises(ql.ModelError, match="node_label='pos'"):
        read("g.dot", "digraph { dogs [pos=NOUN]; bark [pos=VERB] }")
    with pytest.raises(ql.ModelError, match="edge_label='weight'"):
        read("e.csv", "source,target,weight\na,b,heavy\nb,a,light")
    assert read("e.csv", "source,target,weight\na,b,NA\nb,a,2").relations == (None,)
