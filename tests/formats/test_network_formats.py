"""GEXF, Pajek and Matrix Market, and files that bear another format's extension."""

import networkx as nx
import numpy as np
import pytest
from scipy import io, sparse

import qlogic as ql

BANNER = "%%MatrixMarket matrix coordinate"


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize(("suffix", "write"), [(".gexf", nx.write_gexf), (".net", nx.write_pajek)])
def test_a_file_from_networkx_is_the_same_model_as_its_graph(tmp_path, kind, suffix, write):
    graph = kind([("a b", "é", {"relation": "x"}), ("a b", "é", {"relation": "y"}), ("é", "c")])
    graph.nodes["c"]["props"] = "p"
    write(graph, path := tmp_path / f"g{suffix}")
    assert ql.load(path) == ql.KripkeModel.from_networkx(graph)


def test_keys_in_gexf_could_be_relations(tmp_path):
    nx.write_gexf(nx.MultiDiGraph([(0, 1, "send"), (0, 1, "stop")]), path := tmp_path / "g.gexf")
    with pytest.raises(ql.ModelError, match="edge_label='key'"):
        ql.load(path)
    assert ql.load(path, edge_label="key").relations == ("send", "stop")


def test_gexf_with_defaults_kinds_and_mixed_edges(read):
    text = """<gexf xmlns="http://gexf.net/1.3"><graph><attributes class="node">
    <attribute id="0" title="props" type="short"><default>1</default></attribute></attributes>
    <nodes><node id="0" label="a"/><node id="1" label="b"/></nodes><edges>
    <edge id="0" source="1" target="0" type="directed" kind="x"/>
    <edge id="0" source="1" target="0" kind="y"/></edges></graph></gexf>"""
    with pytest.raises(ql.ModelError, match="edge_label='kind'"):
        read("g.gexf", text)
    edges = [("b", "a", "x"), ("a", "b", "y"), ("b", "a", "y")]
    assert read("g.gexf", text, edge_label="kind") == ql.KripkeModel({"a": 1, "b": 1}, edges)


def test_each_section_of_pajek_has_its_direction_and_relation(read):
    text = (
        """% a note\n*Network n\n*Vertices 4\n*Arcs :1 "likes"\n1 2 0.5\n*Edges :2 "met"\n2 3
    *Arcslist :1\n4 1 2\n*Arcs\n2: 4 4\n1 1 1 l "self"\n*Matrix :3\n0 0 0 1\n"""
        + "0 0 0 0\n" * 3
    )
    likes, met = [(1, 2), (4, 1), (4, 2)], [(2, 3), (3, 2), (4, 4)]
    edges = [*((*e, "likes") for e in likes), *((*e, "met") for e in met)]
    assert read("g.net", text) == ql.KripkeModel(range(1, 5), [*edges, (1, 1, "self"), (1, 4, "3")])


def test_pajek_vertices_that_share_a_label_stay_apart(read):
    text = "*Vertices 2\n1 C\n2 C\n*Edges\n1 2"
    with pytest.raises(ql.ModelError, match="node_label='label'"):
        read("g.net", text)
    assert read("g.net", text, node_label="label").worlds == (1, 2)


@pytest.mark.parametrize("layout", [np.array, sparse.coo_array])
@pytest.mark.parametrize("rows", [[[0, 2, 0], [0, 0, 1], [0, 0, 3]], [[0, 2], [2, 0]]])
def test_a_matrix_from_scipy(tmp_path, layout, rows):
    io.mmwrite(path := tmp_path / "g.mtx", layout(rows))
    edges = [(i + 1, j + 1, str(x)) for (i, j), x in np.ndenumerate(rows) if x]
    assert ql.load(path).edges == [edge[:2] for edge in edges]
    assert sorted(ql.load(path, edge_label="weight").edges) == edges


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.mtx", f"{BANNER} pattern general\n2 3 0", "square"),
        ("g.mtx", f"{BANNER} pattern general\n2 2 2\n1 2", "2 entries, and the file has 1"),
        ("g.mtx", f"{BANNER} real general\n2 2 1\n1 2 0,5", "line 3: .* is no entry"),
        ("g.mtx", f"{BANNER} integer general\n2 2 1\n1 2 0.5", "line 3: .* is no entry"),
        ("g.mtx", "%%MatrixMarket matrix array real general\n0 0", "not empty"),
        ("g.mtx", f"{BANNER} pattern general\n2 2 1\n0 1", "not valid Matrix Market"),
        ("g.net", "*Vertices 2\n*Arcs\n1 3", "line 3.* no vertex '3'"),
        ("g.net", "*Vertices 1\n*Partition p", "line 2.* one network"),
        ("g.net", "*Vertices 2\n*Matrix\n0 1", "1 rows for 2"),
        (
            "g.gexf",
            '<gexf><graph><edges><edge source="a" target="b"/></edges></graph></gexf>',
            "no node",
        ),
        ("g.d6", "+AG", "early digraph6"),
        ("g.aut.txt", 'des (0,1,2)\n(0,"go",1)', r"Aldebaran .* \.aut"),
        ("g.txt", "// by hand\ndigraph G {\na b\n}", r"DOT .* \.dot"),
        ("g.edges", f"{BANNER} pattern general\n2 2 1\n1 2", "Matrix Market"),
        ("g.csv", "*Vertices 2\n*Arcs\n1 2", "Pajek"),
        ("g.gml", '<?xml version="1.0"?>\n<graphml/>', "GraphML"),
        ("g.dot", 'Creator "x"\ngraph [ ]', "GML"),
        ("g.aut", '{"worlds": [], "edges": []}', "JSON"),
    ],
)
def test_faults_are_named(read, name, text, message):
    with pytest.raises(ql.FormatError, match=message):
        read(name, text)


def test_the_order_in_a_multi_action_gets_a_note(read):
    for label, noted in [("b|a", True), ("a(1)|b(2)", True), ("a(x|y)", False)]:
        read("m.aut", f'des (0,1,1)\n(0,"{label}",0)', notify=(notes := []).append)
        assert any("mCRL2" in note for note in notes) == noted


def test_an_infinite_weight_is_an_edge(read):
    text = "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 Infinity"
    assert read("g.mtx", text).edges == [(1, 2)]


def test_gexf_with_nesting_and_times(read):
    text = """<gexf><graph><attributes class="node" mode="dynamic"><attribute id="0" title="a"/>
    </attributes><nodes><node id="v" start="1"><nodes><node id="w"><attvalues>
    <attvalue for="0" value="p" start="2"/></attvalues></node></nodes></node></nodes>
    </graph></gexf>"""
    with pytest.raises(ql.ModelError, match="'start', 'pid', 'a'"):
        read("g.gexf", text)
    assert read("g.gexf", text, node_label="pid,start") == ql.KripkeModel({"v": "1", "w": "v"})
    dated = text.replace('"1"', '"2009-03-01"')  # version 1.1 need not declare dates
    assert read("g.gexf", dated, node_label="start").propositions() == {"2009-03-01"}


@pytest.mark.parametrize(
    ("kind", "default", "value", "labels"),
    [
        ("integer", "", 'id="0" value="07"', {"v": "7", "w": []}),
        ("double", "", 'for="0" value=""', {"v": [], "w": []}),
        ("integer", "<default> 1 </default>", 'for="0" value="2"', {"v": "2", "w": "1"}),
        ("boolean", "<default> true </default>", 'for="0" value="1"', {"v": "True", "w": "True"}),
    ],
)
def test_gexf_values_as_programs_write_them(read, kind, default, value, labels):
    text = f"""<gexf><graph><attributes class="node"><attribute id="0" title="a" type="{kind}">
    {default}</attribute></attributes><nodes><node id="v"><attvalues><attvalue {value}/></attvalues>
    </node><node id="w"/></nodes></graph></gexf>"""
    chosen = {"node_label": "a"} if any(labels.values()) else {}
    assert read("g.gexf", text, **chosen) == ql.KripkeModel(labels)
