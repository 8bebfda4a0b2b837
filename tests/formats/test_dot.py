import pytest

import qlogic as ql
from qlogic.progress import time_limit


def edges_of(model):
    return " ".join("".join(edge) for edge in sorted(model.edges))


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("digraph { a -> {b c} -> d }", "ab ac bd cd"),
        ("digraph { subgraph s {a}; b; subgraph s {c} -> b }", "ab cb"),
        ("digraph { a, b -> {c -> d} }", "ac ad bc bd cd"),
        ('digraph { a:p:n -> "b":e; "a:p" -> b }', "ab a:pb"),
        ("digraph { a -> b [label=x]; a -> b [label=y] }", "abx aby"),
        ("digraph { a -> b; edge [label=x]; {edge [label=y] b -> c} c -> a }", "ab bcy cax"),
        ("strict digraph { a -> b [label=x]; a -> b [color=red] }", "abx"),
        ("graph { a -- b; b -- c [dir=forward] }", "ab ba bc"),
        ("digraph { a -> b [dir=both]; c -> d [dir=back] }", "ab ba dc"),
        (
            'DiGraph "G" { /* -> */ -1 -> .5 // x\n# y\n "no" + "de" -> <<b>é</b>> }',
            "-1.5 node<b>é</b>",
        ),
        ("digraph { nodes -> graphs -> edge1 }", "graphsedge1 nodesgraphs"),
    ],
)
def test_edges(read, text, edges):
    assert edges_of(read("g.dot", text)) == edges


def test_a_default_binds_only_later_nodes_in_its_scope(read):
    model = read("g.dot", "digraph { a; node [props=p]; a -> b; { node [props=q]; b; c }; d }")
    assert model == ql.KripkeModel({"a": [], "b": "p", "c": "q", "d": "p"}, [("a", "b")])


def test_labels_need_a_choice_and_a_common_look_does_not(read):
    drawn = r'digraph { node [label="\N"]; node [color=red, shape=box]; a; b [label=b]; a -> b }'
    assert read("g.dot", drawn) == ql.KripkeModel("ab", [("a", "b")])
    assert read("g.dot", drawn, node_label="color").propositions("a") == {"red"}
    labeled = "digraph { a [label=p]; b [label=q] }"
    with pytest.raises(ql.ModelError, match="node_label='label'"):
        read("g.dot", labeled)
    assert read("g.dot", labeled, world_name="label").worlds == ("p", "q")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("digraph {\n a -> }", "line 2: this is not valid DOT"),
        ("digraph { a }\n b -> c", "line 2: this is not valid DOT"),
        ("digraph { 12abc }", "line 1: this is not valid DOT"),
        ("digraph {\n a -- b }", "line 2: .* near '--'"),
        ("digraph { a", "ends before"),
        ("// nothing", "no graph"),
    ],
)
def test_faults_have_their_line(read, text, message):
    with pytest.raises(ql.FormatError, match=message):
        read("g.dot", text)


def test_graphviz_stays_off_stderr_and_recovers(read, capfd):
    for broken in ['digraph { "a', "digraph { /* a", "digraph { a [label=<b] }", "} digraph {"]:
        with pytest.raises(ql.FormatError, match="not valid DOT"):
            read("g.dot", broken)
        assert read("g.dot", "digraph { a -> b }").edges == [("a", "b")]
    assert capfd.readouterr() == ("", "")


def test_nothing_is_lost_to_the_habits_of_graphviz(read):
    two = 'digraph { a [tip="}"] /* } */ } // }\n digraph { b [tip=<}>] }'
    assert read("g.dot", two, node_label=False).worlds == ((0, "a"), (1, "b"))
    assert read("g.dot", 'digraph { "%1" -> <%x> -> "" }').worlds == ("%1", "%x", "")
    assert read("g.dot", 'digraph { a\xa0->\xa0"b\xa0" }').worlds == ("a", "b\xa0")
    with pytest.raises(ql.LimitError, match="chain"):  # it would return a part of the graph
        read("g.dot", "digraph {" + "->".join(map(str, range(20_000))) + "}")


def test_the_time_limit_stops_graphviz(read):
    names = " ".join(map(str, range(300)))
    text = f"strict digraph {{ subgraph s {{{names}}} {'subgraph s {} -> subgraph s {};' * 9999} }}"
    with pytest.raises(ql.OutOfTimeError), time_limit(0.2):
        read("g.dot", text)


def test_labels_are_what_is_drawn(read):
    assert read("g.dot", r'digraph { edge [label="\T"]; a -> c; b -> c }').relations == ("a", "b")
    assert read("g.dot", r'digraph { a -> b [label="\E &lambda;"] }').relations == ("a->b λ",)
    text = r'digraph { a [label="p\l"]; b [label=p]; c [label="p\n"]; p [label="\N"] }'
    assert read("g.dot", text, node_label="label").propositions() == {"p"}


@pytest.mark.parametrize(
    "marker",
    [
        'm [label="", shape=none]; m -> s',
        "m [shape=point]; m -> s [style=bold]",
        "m [style=invis, width=0]; m -> s [label=start]",
        '"" [shape=plaintext]; "" -> s',
        "start [shape=none]; start -> s",
        "m [style=invis]; s -> m [dir=back]",
        "m [style=invis]; m -> s; m -> t [style=invis]",
        "__start0 [shape=none]; __start0 -> s",
        'm [label="", shape=none]; m -> s; s [shape=none]; t [shape=none]',
        "m [style=invis]; m -> s; s [shape=point]; t [shape=point]",
    ],
)
def test_an_arrow_from_nowhere_marks_the_start(read, marker):
    model = read("g.dot", f"digraph {{ s -> t [label=a]; {marker} }}")
    assert model == ql.KripkeModel("st", [("s", "t", "a")], "s")


def test_what_is_no_mere_marker_stays(read):
    dots = read("g.dot", "digraph { node [shape=point]; a -> b }")
    assert dots == ql.KripkeModel("ab", [("a", "b")])
    assert read("g.dot", "digraph { node [shape=plain]; start -> b }").worlds == ("start", "b")
    step = read("g.dot", "digraph { m [shape=point]; m -> s [label=reset] }")
    assert (step.start, step.edges) == ("m", [("m", "s", "reset")])
    two = read("g.dot", "digraph { s -> t -> u; m [shape=point]; m -> {s t} }")
    assert (two.start, ql.extension(two, "initial")) == (None, {"s", "t"})


@pytest.mark.parametrize("suffix", [".dot", ".graphml"])
@pytest.mark.parametrize(
    "relation", ["", "%1", "&amp;", "a\\n", "a\n", "\\T", "é\\" * 9000], ids=len
)
def test_awkward_relations_come_back(tmp_path, suffix, relation):
    model = ql.KripkeModel({relation: [relation], "v": []}, [(relation, "v", relation)], relation)
    ql.save(model, path := tmp_path / f"m{suffix}")
    assert ql.load(path) == model


def test_a_string_longer_than_graphviz_takes(read):
    model = read("g.dot", 'digraph { a -> b [label="x' + 'é\\"\\\\' * 9000 + '"] }')
    assert model.relations == ("x" + 'é"\\' * 9000,)
