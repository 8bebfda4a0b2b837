"""What is drawn is used, or stops the reading, in every format that can draw."""

import json

import networkx as nx
import pytest

import qlogic as ql

YED = """<graphml xmlns:y="y"><key id="n" for="node" yfiles.type="nodegraphics"/>
<key id="e" for="edge" yfiles.type="edgegraphics"/><graph edgedefault="directed">
<node id="a"><data key="n"><y:ShapeNode>{}</y:ShapeNode></data></node><node id="b"/>
<edge source="a" target="b"><data key="e"><y:Edge>{}</y:Edge></data></edge>
<edge source="b" target="a"/></graph></graphml>"""
GEXF = """<gexf xmlns:viz="v"><graph defaultedgetype="directed"><nodes><node id="a">{}</node>
<node id="b"/></nodes><edges><edge source="a" target="b">{}</edge><edge source="b" target="a"/>
</edges></graph></gexf>"""
GML = """graph [ directed 1 node [ id 0 label "a" graphics [ {} ] ] node [ id 1 label "b" ]
edge [ source 0 target 1 graphics [ {} ] ] edge [ source 1 target 0 ] ]"""
CYCLES = {
    ".dot": "digraph {{ a [{}]; a -> b [{}]; b -> a }}",
    ".graphml": YED,
    ".gexf": GEXF,
    ".gml": GML,
    ".net": "*Vertices 2\n1 a {}\n2 b\n*Arcs\n1 2 {}\n2 1",
}


@pytest.mark.parametrize(
    ("suffix", "look", "proposition"),
    [
        (".dot", "shape=doublecircle", "accepting"),
        (".dot", "peripheries=2", "accepting"),
        (".dot", "peripheries=0", "peripheries=0"),
        (".dot", "shape=rect", "shape=box"),
        (".dot", "style=bold", "style=bold"),
        (".dot", "color=Red", "color=red"),
        (".graphml", '<y:Shape type="rectangle"/>', "shape=box"),
        (".graphml", '<y:BorderStyle color="#000000" type="line" width="3.0"/>', "penwidth=3.0"),
        (".gexf", '<viz:color r="255" g="0" b="0"/>', "fillcolor=#ff0000"),
        (".gexf", '<viz:shape value="square"/>', "shape=square"),
        (".gml", 'type "rectangle"', "shape=box"),
        (".gml", 'fill "#FF0000"', "fillcolor=#ff0000"),
        (".net", "0.5 0.5 0.5 box", "shape=box"),
        (".net", "ic Red", "fillcolor=red"),
    ],
)
def test_a_look_that_sets_a_node_apart_is_a_proposition(read, suffix, look, proposition):
    text, notes = CYCLES[suffix].format(look, ""), []
    model = read(f"g{suffix}", text, notify=notes.append)
    assert model == ql.KripkeModel({"a": proposition, "b": []}, [("a", "b"), ("b", "a")])
    assert any(proposition in note for note in notes)
    assert not read(f"g{suffix}", text, node_label=False).propositions()


@pytest.mark.parametrize(
    ("suffix", "look"),
    [
        *((".dot", look) for look in ("style=dashed", "color=red", "arrowhead=odot", "ltail=c")),
        (".graphml", '<y:LineStyle type="dashed"/>'),
        (".graphml", '<y:Arrows source="none" target="transparent_circle"/>'),
        (".gexf", '<viz:shape value="dashed"/>'),
        (".dot", "fillcolor=red"),
        (".gml", 'fill "#FF0000"'),
        (".net", "1 p Dots"),
    ],
)
def test_a_look_that_sets_an_edge_apart_needs_a_choice(read, suffix, look):
    text = CYCLES[suffix].format("", look)
    with pytest.raises(ql.ModelError, match="drawn with") as stop:
        read(f"g{suffix}", text)
    advice = str(stop.value).partition("edge_label='")[2].partition("'")[0]
    assert len(read(f"g{suffix}", text, edge_label=advice).relations) == 2
    assert read(f"g{suffix}", text, edge_label=False).relations == (None,)


def test_accepting_states_count_beside_any_label(read):
    text = "digraph { node [shape=doublecircle]; a [label=x]; b [label=x] }"
    assert read("g.dot", text, node_label="label").propositions("a") == {"x", "accepting"}
    assert read("g.dot", text.replace("label", "props")).propositions("a") == {"x", "accepting"}
    assert read("g.dot", text, node_label="shape").propositions("a") == {"doublecircle"}


def test_networkx_and_node_link_data_follow_the_same_rule(read):
    graph = nx.DiGraph([("a", "b")])
    nx.set_node_attributes(graph, {"a": '"doublecircle"', "b": "box"}, "shape")
    expected = ql.KripkeModel({"a": "accepting", "b": "shape=box"}, [("a", "b")])
    assert ql.KripkeModel.from_networkx(graph) == expected
    assert read("g.json", json.dumps(nx.node_link_data(graph, edges="edges"))) == expected


def test_a_labeled_box_holds_of_the_nodes_in_it(read):
    model = read("g.dot", "digraph { subgraph cluster1 { label=On; a } subgraph cluster2 { b } }")
    assert model == ql.KripkeModel({"a": "cluster=On", "b": []})


@pytest.mark.parametrize("more", ["headlabel=out", "color=red", "style=dashed", "arrowhead=odot"])
def test_more_than_a_label_on_an_edge(read, more):
    text = f"digraph {{ a -> b [label=go, {more}]; b -> a [label=back] }}"
    look, value = more.split("=")
    with pytest.raises(ql.ModelError, match=f"edge_label='label,{look}'"):
        read("g.dot", text)
    assert read("g.dot", text, edge_label=f"label,{look}").relations == ("back", f"go {value}")
    assert read("g.dot", text, edge_label="label").relations == ("back", "go")


def test_what_is_passed_over_gets_a_note(read):
    for body, said in [
        ("a -> b -> c [label=x, color=red]; b -> a [label=y]", "repeats their labels"),
        ("a [props=p, shape=box]; b [props=p]", "node_label='props,shape'"),
        ("a -> b [label=x, guard=g]", "edge_label='label,guard'"),
        ("a -> b [style=invis]; b -> a", "1 invisible edge"),
    ]:
        notes = []
        model = read("g.dot", f"digraph {{ {body} }}", notify=notes.append)
        assert model.propositions() <= {"p"}
        assert [said in note for note in notes] == [True]


def test_many_colors_need_a_choice(read):
    text = "digraph {" + " ".join(f'{i} [color="#0000{i}"]' for i in range(10, 40)) + "}"
    with pytest.raises(ql.ModelError, match=r"drawn with 'color'.*node_label=False"):
        read("g.dot", text)
    assert len(read("g.dot", text, node_label="color").propositions()) == 30


def test_the_weights_of_a_petri_net_need_a_choice(read):
    net = "digraph { t [shape=box]; p -> t [weight=2]; t -> q [weight=1] }"
    with pytest.raises(ql.ModelError, match="edge_label='weight'"):
        read("g.dot", net)
    assert read("g.dot", net, edge_label="weight").relations == ("1", "2")
    for other in (net.replace("=2", "=1"), net.replace("t -> q", "p -> q")):
        assert read("g.dot", other).relations == (None,)


def test_the_advice_for_numbered_states_keeps_the_accepting_ones(read):
    text = "digraph { s0 [label=0]; s1 [label=1, shape=doublecircle]; s0 -> s1 [label=a] }"
    with pytest.raises(ql.ModelError, match="world_name='label'"):
        read("g.dot", text)
    expected = ql.KripkeModel({"0": [], "1": "accepting"}, [("0", "1", "a")])
    assert read("g.dot", text, world_name="label") == expected
