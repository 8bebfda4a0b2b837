import json
import subprocess
import sys

import networkx as nx
import pytest

import qlogic as ql

FORMAT_1 = """{"format": 1, "worlds": {"w": ["p", "q"], "v": [], "alone": "p"},
"edges": [["w", "v"], ["v", "w", "send"]], "start": "v", "directed": true}"""


def test_format_1_stays_readable(read):
    worlds = {"w": ["p", "q"], "v": [], "alone": ["p"]}
    edges = [("w", "v", ""), ("v", "w", "send")]
    assert read("m.json", FORMAT_1) == ql.KripkeModel(worlds, edges, "v")


def test_plain_list_and_undirected(read):
    model = read("m.json", '{"worlds": [0, 1], "edges": [[0, 1]], "directed": false, "start": 0}')
    assert model == ql.KripkeModel([0, 1], [(0, 1), (1, 0)], 0)


def test_a_number_names_the_world_whose_key_spells_it(read):
    model = read("m.json", '{"worlds": {"0": [], "1": []}, "edges": [[0, 1]], "start": 0}')
    assert (model.edges, model.start) == ([("0", "1")], "0")
    assert read("m.json", '{"worlds": [1, "1"], "edges": [[1, "1"]]}').edges == [(1, "1")]


def test_an_accent_matches_in_either_encoding(read):
    assert (
        read("m.json", '{"worlds": ["\u00e9"], "edges": [], "start": "e\u0301"}').start == "\u00e9"
    )


def test_labels_can_be_ignored(read):
    model = read("m.json", FORMAT_1, node_label=False, edge_label=False)
    assert (model.propositions(), model.relations, model.start) == (set(), (None,), "v")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"worlds": {"w": ["p"], "w": []}, "edges": []}', "'w' is given twice"),
        ('{"worlds": [], "edges": [], "edges": []}', "'edges' is given twice"),
        ('{"worlds": ["w", "w"], "edges": []}', "'w' is listed twice"),
        ('{"worlds": [], "edges": [], "strat": 0}', "unknown key 'strat'; did you mean 'start'"),
        ('{"worlds": ["w"], "edges": [["w", "x"]]}', "no world 'x'"),
        ('{"worlds": ["w"], "edges": [], "start": "x"}', "start is not a world"),
        ('{"worlds": ["w"]}', "'edges' is missing"),
        ('{"format": 2, "new": 1}', "has format 2"),
        ('{"worlds": "wv", "edges": []}', "'worlds' must be"),
        ('{"worlds": ["w"], "edges": ["ww"]}', "an edge must be"),
        ('{"worlds": [0, 1], "edges": [[true, 0]]}', "not true"),
        ('{"worlds": {"w": {"p": false}}, "edges": []}', "a proposition of 'w'"),
        ('{"worlds": [], "edges": [], "directed": "false"}', "true or false"),
        ('{"worlds": [],\n "edges": [,]}', "line 2, column 12"),
        ("[1]", "must be an object"),
        ("", "not valid JSON"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(ql.QLogicError, match=rf"m\.json: .*{message}"):
        read("m.json", text)


def test_a_model_file_loads_without_heavy_libraries(file):
    code = "import sys, qlogic; qlogic.load(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, file("m.json", FORMAT_1)]
    modules = set(subprocess.check_output(command, text=True).split())
    assert "qlogic.formats.model_file" in modules
    assert not modules & {"pandas", "networkx", "pydot", "scipy", "numba", "lark"}


def test_node_link_as_networkx_writes_it(read):
    graph = nx.MultiDiGraph(start=(0, 1))
    graph.add_nodes_from([((0, 1), {"props": ["p", "q"]}), ("v", {}), ("alone", {})])
    graph.add_edges_from([((0, 1), "v", {"label": "a"}), ((0, 1), "v", {"label": "b"})])
    for key in ("links", "edges"):
        text = json.dumps(nx.node_link_data(graph, edges=key))
        assert read("g.json", text) == ql.KripkeModel.from_networkx(graph)


@pytest.mark.parametrize(
    ("nodes", "link", "edge"),
    [
        ([{"name": "a"}, {"name": "b"}], (1, 0), (1, 0)),
        ([{"name": "a"}, {"name": "b"}], ("b", "a"), ("b", "a")),
        ([{"id": "a"}, {"id": "b"}], (1, 0), ("b", "a")),
        ([{"id": 1}, {"id": 0}], (1, 0), (1, 0)),
        ([{"id": "1"}, {"id": "0"}], (1, 0), ("1", "0")),
    ],
)
def test_node_link_ends(read, nodes, link, edge):
    links = [{"source": link[0], "target": link[1], "value": 3}]
    content = {"nodes": nodes, "links": links, "directed": True}
    assert read("g.json", json.dumps(content)).edges == [edge]


def test_node_link_refuses_unknown_and_repeated_nodes(read):
    with pytest.raises(ql.FormatError, match="no node 'x'"):
        read("g.json", '{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": "x"}]}')
    with pytest.raises(ql.FormatError, match="declared twice"):
        read("g.json", '{"nodes": [{"id": "a"}, {"id": "a"}], "links": []}')
