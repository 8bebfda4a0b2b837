import random
import shutil
import subprocess

import pytest

import qlogic as ql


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


def test_labels_need_a_choice_and_drawing_does_not(read):
    drawn = r'digraph { node [label="\N"]; a [color=red, shape=box]; b [label=b]; a -> b [len=2] }'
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
        ("digraph {\n a -- b }", "line 2: a digraph cannot have the edge --"),
        ("digraph { a", "ends before"),
        ("// nothing", "no graph"),
    ],
)
def test_faults_have_their_line(read, text, message):
    with pytest.raises(ql.FormatError, match=message):
        read("g.dot", text)


def random_block(rng, arrow, depth):
    def end():
        if depth and rng.random() < 0.3:
            name = rng.choice(["", "subgraph s ", "subgraph t "])
            return name + random_block(rng, arrow, depth - 1)
        return ", ".join(
            rng.choice("abcdef") + rng.choice(["", ":p"]) for _ in range(rng.randint(1, 2))
        )

    def statement():
        value = rng.choice(["x", "y", "z", '""'])
        return rng.choice(
            [
                f"node [props={value}]",
                f"edge [label={value}]",
                f"{rng.choice('abcdefg')} [props={value}]",
                end(),
                arrow.join(end() for _ in range(rng.randint(2, 3))),
                f"{end()} {arrow} {end()} [label={value}]",
            ]
        )

    return "{ " + "; ".join(statement() for _ in range(rng.randint(1, 4))) + " }"


@pytest.mark.skipif(not shutil.which("gvpr"), reason="Graphviz is not installed")
@pytest.mark.parametrize("kind", ["digraph", "graph", "strict digraph", "strict graph"])
def test_against_graphviz(read, kind):
    program = """N { printf("%s,%s\n", name, hasAttr($, "props") ? aget($, "props") : "") }
    E { printf("%s,%s,%s\n", tail.name, head.name, hasAttr($, "label") ? aget($, "label") : "") }"""
    rng = random.Random(kind)
    for _ in range(25):
        text = kind + random_block(rng, "->" if "digraph" in kind else "--", 2)
        command = ["gvpr", "-q", program.replace('\n"', '\\n"')]
        rows = [
            row.split(",")
            for row in subprocess.check_output(command, input=text, text=True).split()
        ]
        worlds = {row[0]: row[1] or None for row in rows if len(row) == 2}
        edges = [(row[0], row[1], row[2] or None) for row in rows if len(row) == 3]
        assert read("g.dot", text) == ql.KripkeModel(worlds, edges, directed="digraph" in kind), (
            text
        )
