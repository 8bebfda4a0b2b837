import math
import random

import networkx as nx
import pytest

import qlogic as ql
from qlogic.formats.gml_syntax import parse_gml


def test_a_file_from_networkx_is_the_same_model_as_its_graph(tmp_path):
    graph = nx.MultiDiGraph(start="é")
    graph.add_nodes_from([("é", {"props": ["p", "q"]}), ("b", {"props": ["p"]}), ("c", {})])
    graph.add_edges_from([("é", "b", {"label": "x"}), ("é", "b", {"label": "y"})])
    nx.write_gml(graph, path := tmp_path / "g.gml")
    assert ql.load(path) == ql.KripkeModel.from_networkx(graph)


def test_what_networkx_alone_refuses(read):
    text = """# a 5" disk
    graph [ directed 1 comment "graph [ over
    two lines" node [ id 1 label "Zoë" ] node [ id 2 label "#2" ]
    edge [ source 1 target 2 label "x" weight 1e-5 ] edge [ source 1 target 2 label "y" ] ]"""
    assert read("g.gml", text).edges == [("Zoë", "#2", "x"), ("Zoë", "#2", "y")]
    assert read("g.gml", text, world_name="id").worlds == (1, 2)


@pytest.mark.parametrize("attribute", ["label", "value"])
def test_shared_labels_and_node_values_need_a_choice(read, attribute):
    text = f'graph [ node [ id 1 {attribute} "C" ] node [ id 2 {attribute} "C" ] ]'
    with pytest.raises(ql.ModelError, match=f"node_label='{attribute}'"):
        read("g.gml", text)
    assert read("g.gml", text, node_label=attribute) == ql.KripkeModel({1: "C", 2: "C"})


def test_a_fault_has_its_line(read):
    with pytest.raises(ql.FormatError, match="at line 3"):
        read("g.gml", 'graph [ name "a\nb"\n node ] ]')


def test_keys_can_be_relations(tmp_path):
    nx.write_gml(nx.MultiDiGraph([(0, 1, "send"), (0, 1, "stop")]), path := tmp_path / "g.gml")
    assert ql.load(path, edge_label="key").relations == ("send", "stop")


@pytest.mark.parametrize(
    ("arrows", "edges"),
    [
        ('targetArrow "standard"', [(0, 1)]),
        ('arrow "last"', [(0, 1)]),
        ('sourceArrow "standard"', [(1, 0)]),
        ('sourceArrow "standard" targetArrow "delta"', [(0, 1), (1, 0)]),
        ("", [(0, 1), (1, 0)]),
    ],
)
def test_yed_edges_run_as_drawn(read, arrows, edges):
    text = f"""graph [ directed 1 node [ id 0 ] node [ id 1 ]
    edge [ source 0 target 1 graphics [ fill "#000000" {arrows} ] ] ]"""
    assert read("g.gml", f'Creator\t"yFiles"\n{text}').edges == edges
    assert read("g.gml", text).edges == (edges if arrows else [(0, 1)])
    assert read("g.gml", text.replace("directed 1", "")).edges == edges


@pytest.mark.parametrize(("said", "count"), [("0", 2), ('"0"', 2), ('"False"', 2), ('"1"', 1)])
def test_a_direction_in_quotes(read, said, count):
    text = f"graph [ directed {said} node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]"
    assert read("g.gml", text).edge_count == count


def test_what_c_and_java_write():
    content = parse_gml('x -nan label "&#55357;&#56832; l&apos;eau &no; &amp"')
    assert math.isnan(content["x"])
    assert content["label"] == "\U0001f600 l'eau &no; &amp"


def test_drawn_text_is_a_label(read):
    text = """graph [ node [ id 0 LabelGraphics [ text "Door" ] ] node [ id 1 label "Hall" ]
    edge [ source 1 target 0 graphics [ arrow "last" ] LabelGraphics [ text "open" ] ] ]"""
    assert read("g.gml", text).edges == [("Hall", "Door", "open")]


def test_what_ogdf_writes(read):
    text = r"""directed 1
    graph [ node [ id 0 label "<b size=\"9\">" ] node [ id 1 label "b" ]
    edge [ source 1 target 0 ] ]"""
    assert read("g.gml", text).edges == [("b", '<b size="9">')]
    assert read("g.gml", r'graph [ node [ id 0 label "C:\" ] ]').worlds == ("C:\\",)


@pytest.mark.parametrize("seed", range(5))
def test_values_are_read_as_networkx_reads_them(seed):
    choose = random.Random(seed).choice
    plain = [0, -7, 2**20, 1e-9, -2.5, math.inf, -math.inf, "", 'é "#&amp;[', "\x07\n", []]

    def value(depth):
        if not depth:
            return choose(plain)
        return choose([{"a": value(depth - 1), "b_2": value(0)}, [choose(plain[:-1])], [1, "x"]])

    text = "\n".join(nx.generate_gml(nx.Graph(**{f"k{i}": value(i % 4) for i in range(40)})))
    assert parse_gml(text) == {"graph": nx.parse_gml(text).graph}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("graph [ node [ id 1 ]", r"expected a key or '\]', found the end at line 1"),
        ("graph [ ]\n]", r"expected a key, found '\]' at line 2"),
        ("graph [ node [ label ] ]", "after 'label'"),
        ('graph [ name "open ]', "after 'name'"),
        ("graph [ node 1 ]", r"each node must be followed by '\['"),
        ("graph [ node [ id 1 id 2 ] ]", "node 1 must have one id"),
        ("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "names no node 2"),
        ('graph [ directed "no" node [ id 1 ] edge [ source 1 target 1 ] ]', "must be 0 or 1"),
        ("graph [ ] graph [ ]", "expected one graph, found 2"),
    ],
)
def test_a_fault_is_named(read, text, problem):
    with pytest.raises(ql.FormatError, match=problem):
        read("g.gml", text)
