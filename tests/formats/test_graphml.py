import networkx as nx
import pytest

import qlogic as ql

AB = '<node id="a"/><node id="b"/>'


def graphml(body, keys="", edgedefault='edgedefault="directed"'):
    return f"<graphml xmlns:y='y'>{keys}<graph {edgedefault}>{body}</graph></graphml>"


def test_key_defaults_fill_in(read):
    keys = """<key id="k" for="node" attr.name="props"><default>p</default></key>
    <key id="e" for="edge" attr.name="relation"><default>r</default></key>"""
    body = """<node id="a"/><node id="b"><data key="k">q</data></node>
    <node id="c"><data key="k"/></node>
    <edge source="a" target="b"/><edge source="a" target="b"><data key="e">s</data></edge>"""
    expected = ql.KripkeModel({"a": "p", "b": "q", "c": []}, [("a", "b", "r"), ("a", "b", "s")])
    assert read("g.graphml", graphml(body, keys)) == expected


def test_each_edge_has_its_own_direction(read):
    body = f"""{AB}<node id="c"/><edge source="a" target="b"/>
    <edge source="b" target="c" directed="true"/>"""
    model = read("g.graphml", graphml(body, edgedefault='edgedefault="undirected"'))
    assert model.edges == [("a", "b"), ("b", "a"), ("b", "c")]


def test_nested_graphs_are_flattened(read):
    inner = f'<graph edgedefault="undirected">{AB}<edge source="a" target="b"/></graph>'
    model = read("g.graphml", graphml(f'<edge source="g" target="a"/><node id="g">{inner}</node>'))
    assert model == ql.KripkeModel("gab", [("g", "a"), ("a", "b"), ("b", "a")])


def test_several_graphs(read):
    text = f'<graphml><graph>{AB}</graph><graph><node id="a"/></graph></graphml>'
    assert read("g.graphml", text).worlds == ((0, "a"), (0, "b"), (1, "a"))
    assert read("g.graphml", text, graph=1).worlds == ("a",)


@pytest.mark.parametrize("values", [(True, False), (1, 2), (2.0, 1.0), ("é", "<&>"), (1, "x")])
def test_a_file_from_networkx_is_the_same_model_as_its_graph(tmp_path, values):
    graph = nx.path_graph("ab")
    nx.set_node_attributes(graph, dict(zip("ab", values, strict=True)), "kind")
    nx.write_graphml(graph, path := tmp_path / "g.graphml")
    assert ql.load(path, "kind") == ql.KripkeModel.from_networkx(graph, "kind")


def test_networkx_leaves_the_defaults_beside_the_graph(file):
    keys = '<key id="k" for="node" attr.name="props" attr.type="string"><default>p</default></key>'
    text = graphml('<node id="a"><data key="k">q</data></node><node id="b"/>', keys)
    graph = nx.parse_graphml(text.replace("<graphml xmlns:y='y'>", "<graphml>"))
    assert ql.KripkeModel.from_networkx(graph) == ql.KripkeModel({"a": "q", "b": "p"})


def test_edge_ids_that_are_words_could_be_relations(read):
    def edge(ident):
        return graphml(f'{AB}<edge id="{ident}" source="a" target="b"/>')

    for ident in ("7", "e7", "n0::e1", "edge_12", "a-b", "a to b", "a->b:2"):
        assert read("g.graphml", edge(ident)).edges == [("a", "b")]
    for ident in ("send", "ab", "ack0", "a-go-b"):
        with pytest.raises(ql.ModelError, match="edge_label='key'"):
            read("g.graphml", edge(ident))
        assert read("g.graphml", edge(ident), edge_label="key").relations == (ident,)


def test_keys_may_be_declared_again(read):
    key = '<key id="k" for="{}" attr.name="{}"/>'.format
    data = '<data key="k">x</data>'
    body = f'<node id="a">{data}</node><edge source="a" target="a">{data}</edge>'
    model = read("g.graphml", graphml(body, key("node", "props") * 2 + key("edge", "label")))
    assert model == ql.KripkeModel({"a": "x"}, [("a", "a", "x")])
    with pytest.raises(ql.FormatError, match="declared twice"):
        read("g.graphml", graphml(body, key("node", "props") + key("node", "kind")))


def test_a_group_has_the_text_that_is_in_sight(read):
    faces = "".join(f"<y:GroupNode><y:NodeLabel>{t}</y:NodeLabel></y:GroupNode>" for t in "pq")
    body = f'<node id="g"><data key="n"><y:Realizers active="1">{faces}</y:Realizers></data></node>'
    text = graphml(body, '<key id="n" for="node" yfiles.type="nodegraphics"/>')
    assert read("g.graphml", text, node_label="label").propositions() == {"q"}


def test_an_external_entity_is_not_read(read, file):
    entity = f'<!DOCTYPE graphml [<!ENTITY e SYSTEM "{file("other.txt", "p").as_uri()}">]>'
    with pytest.raises(ql.FormatError, match="undefined entity"):
        read("g.graphml", entity + graphml('<node id="a"><data key="props">&e;</data></node>'))


def test_the_declared_encoding_holds(read):
    text = '<?xml version="1.0" encoding="ISO-8859-2"?>' + graphml('<node id="ř"/>')
    assert read("g.graphml", text.encode("iso-8859-2")).worlds == ("ř",)


@pytest.mark.parametrize(
    ("source", "target", "edges"),
    [("none", "standard", "ab"), ("standard", "none", "ba"), ("standard", "standard", "ab ba")],
)
def test_yed_edges_run_as_drawn(read, source, target, edges):
    drawn = f'<y:Arrows source="{source}" target="{target}"/><y:EdgeLabel>go</y:EdgeLabel>'
    body = f'{AB}<edge source="a" target="b"><data key="g"><y:Edge>{drawn}</y:Edge></data></edge>'
    keys = '<key id="g" for="edge" yfiles.type="edgegraphics"/>'
    assert read("g.graphml", graphml(body, keys)).edges == [(*e, "go") for e in edges.split()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (graphml(AB + AB), "'a' is declared twice"),
        (graphml(AB + '<edge source="a" target="x"/>'), "no node 'x'"),
        (graphml(AB + '<edge source="a"/>'), "has no target"),
        (graphml(AB + '<edge source="a" target="b"/>', edgedefault=""), "has no direction"),
        (graphml(AB + "<hyperedge/>"), "hyperedge"),
        (graphml('<node id="a"><data key="k">p</data><data key="k">q</data></node>'), "two values"),
        (graphml("\n<node>"), "not valid XML.* line 2"),
        ("<svg/>", "not GraphML"),
        ("<graphml/>", "no graph"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(ql.FormatError, match=message):
        read("g.graphml", text)


@pytest.mark.parametrize("key", ["+", "-1", "e", "link"])
def test_a_key_without_a_serial_number_needs_a_choice(tmp_path, key):
    nx.write_graphml(nx.MultiDiGraph([("a", "b", key, {})]), path := tmp_path / "g.graphml")
    with pytest.raises(ql.ModelError, match="edge_label='key'"):
        ql.load(path)
