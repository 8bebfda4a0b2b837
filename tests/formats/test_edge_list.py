import networkx as nx
import pytest

import qlogic as ql
from qlogic.formats.edge_table import edge_table

PATH = ql.KripkeModel(["a", "b", "c"], [("a", "b"), ("b", "c")])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.csv", "source,target\na,b\nb,c\n"),
        ("e.csv", "a,b\nb,c"),
        ("e.csv", "a;b;0,5\nb;c;1,5"),
        ("e.csv", "Weight;TARGET;Source\n0,5;b;a\n1;c;b\n"),
        ("e.csv", 'Who knows whom, 2024\n\n"From", "To"\n"a", "b"\n,\n# a note, too\nb , c\n'),
        ("e.csv", "sep=;\nsource;target;;\na;b;;\nsource;target;;\nb;c;;\n"),
        ("e.csv", ",source,target\n0,a,b\n1,b,c\n"),
        ("e.tsv", "source\ttarget\na\tb\nb\tc\n"),
        ("e.txt", "# a title\n% sym\n  a   b  # first\n\nb\tc\n"),
        ("e.txt", "a\tb\nb c\n"),
        ("e.txt", "A title\nsource target\na b\nb c\n"),
        ("e.edges", "a,b,1\nb,c,1\n"),
        ("e.edgelist", "a b {}\nb c {'weight': 1, 'id': 2}\n"),
        ("e.csv", "a,b,{}\n# a note\nb,c,{'weight': np.float64(0.5), 'id': 2}\n"),
        ("e.tsv", "a\tb\t{}\nb\tc\t{}\n"),
        ("e.txt", "a b 1700000000\nb c 1700000060\n"),
        ("e.csv", "giver,taker,weight\na,b,12\nb,c,3\n"),
        ("e.ncol", "a b 1\nb c 2\n"),
    ],
)
def test_layouts(read, name, text):
    assert read(name, text) == PATH


@pytest.mark.parametrize("text", ['0,1,"1"\n1,2,"2"', "s t 0\nt s 1", "s t 2", "0 1 -1\n1 2 1"])
def test_numbers_that_could_be_actions_need_a_choice(read, text):
    with pytest.raises(ql.ModelError, match="edge_label='3'"):
        read("e.txt", text)
    assert read("e.txt", text, edge_label="3").has_named_edges


def test_text_above_numbers_is_a_header(read):
    for header in ("origin,destination,count", "here,there,count"):
        assert read("e.csv", f"{header}\na,b,12\nb,c,3", edge_label=False) == PATH
    assert read("e.csv", "giver,taker\n1,2\n2,3").edges == [("1", "2"), ("2", "3")]
    for unclear in ("id,giver,taker\n0,7,8\n1,8,9", "state,action,next,cost\ns,a,t,1\nt,b,s,2"):
        with pytest.raises(ql.FormatError, match="Name the columns"):
            read("e.csv", unclear, edge_label=False)


def test_repeated_rows_are_not_kept():
    text = "source,target\n" + 'a,b\n"b\na,b\n",c\n' * 2 + "a,b\n" * 1_000_000 + '"c\na,b\n",d\n'
    rows = edge_table(text, spaces=False).rows
    assert len(rows) < 200_000
    assert rows[-1] == (1_000_010, ["c\na,b", "d"])


def test_names_stay_text(read):
    model = read("e.csv", 'source,target\nNA,007\n7,7.0\n"Lee, A",null\n"#tag",New York\n')
    assert model.worlds == ("NA", "007", "7", "7.0", "Lee, A", "null", "#tag", "New York")
    assert read("e.txt", "New York\tRome\n").edges == [("New York", "Rome")]
    assert read("e.txt", "s {}\n{} {q0}").edges == [("s", "{}"), ("{}", "{q0}")]
    assert read("e.csv", "a,b,{p}", edge_label="3").relations == ("{p}",)


def test_both_encodings_of_an_accent_are_one_name(read, file):
    model = read("e.txt", "\u00e9 e\u0301", nodes=file("n.csv", "id,props\ne\u0301,p"))
    assert model == ql.KripkeModel({"\u00e9": "p"}, [("\u00e9", "\u00e9")])


def test_direction_and_its_summary(read):
    notes = []
    assert read("e.txt", "a b", notify=notes.append).edges == [("a", "b")]
    assert read("e.txt", "a b", undirected=True, notify=notes.append).edge_count == 2
    assert "edge list, directed" in notes[0]
    assert "edge list, undirected" in notes[1]
    gephi = "Source,Target,Type,Id,Label,Weight\na,b,Undirected,0,,1\nb,c,Directed,1,,1\n"
    assert read("e.csv", gephi).edges == [("a", "b"), ("b", "a"), ("b", "c")]


def test_names_that_look_alike_get_a_note(read, file):
    notes, table = [], file("n.csv", "```csv\nid,kind\n1,\u00e9\n1E0,e\u0301\n2,\u00c9\n```")
    text = "source,target,label\n1,1E0,go\n1,2,Go."
    model = read("e.csv", text, nodes=table, notify=notes.append)
    assert (model.worlds, model.propositions()) == (("1", "1E0", "2"), {"\u00e9", "\u00c9"})
    twins = {note.split()[-1] for note in notes if "names are text" in note}
    assert twins == {"worlds", "relations", "propositions"}


def test_relations(read, tmp_path):
    both = [("a", "b", "x"), ("a", "b", "y")]
    assert read("e.csv", "source,target,Label\na,b,x\na,b,y").edges == both
    assert read("e.txt", "a b x\na b y", edge_label="3").edges == both
    for name, text in [("e.txt", "a b x\na b y"), ("e.csv", "source,target,type\na,b,x")]:
        with pytest.raises(ql.ModelError, match="none was chosen"):
            read(name, text)
    graph = nx.MultiDiGraph([(s, t, {"relation": r}) for s, t, r in both])
    nx.write_edgelist(graph, tmp_path / "nx.txt")
    assert ql.load(tmp_path / "nx.txt").edges == both


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("e.csv", "person,friend\na,b\nb,c", "line 1: .* could be a header or an edge"),
        ("e.csv", "state,action,next\n1,1,2\n2,2,3", "line 1: .* could be a header or an edge"),
        ("e.txt", "A long title\n1 2\n2 3", "line 2: .* has 2 cells, and line 1 has 3"),
        ("e.txt", "go from\nfrom to\nto go", "line 2 reads as a header"),
        ("e.txt", "1 2\n3\n", "line 2: expected a source and a target"),
        ("e.txt", "0 a 1\n1 b 2", "could be source, target, weight or"),
        ("e.txt", "a b 0,5\nb c 1,5", "spaces could be part of the names"),
        ("e.txt", "a -> b\n", "line 1: expected a source and a target"),
        ("e.txt", "0 1 0\n1 0 1\n0 1 0", "adjacency matrix"),
        ("e.txt", "1.0e+00 1.0 0.0\n1.0 0.0 1.0\n0.0 1.0 0.0", "adjacency matrix"),
        ("e.csv", "0,2,5\n2,0,3\n5,3,0", "adjacency matrix"),
        ("e.csv", "0,1\na,b\nb,c", "line 1: .* could be a header or an edge"),
        ("e.txt", "(0, 0) (0, 1) {}", "line 1: expected a source, a target and"),
        ("e.csv", "source,target\na,b\n#b,c", "line 3: .* could be a comment or an edge"),
        ("e.csv", "source,target\na,\n", "line 2: expected a source and a target"),
        ("e.csv", "source,target\nLee, A,b\n", "line 2: .*Quote any cell"),
        ("e.csv", 'source,target\na,"b\nb,c\n', "line 2: .*check the quotes"),
        ("e.csv", "source,target,source\na,b,c\n", "2 columns named 'source'"),
        ("e.csv", "# nothing\n", "no edges"),
        ("e.csv", "source,target\n", "no edges"),
    ],
)
def test_ambiguity_and_faults_are_named(read, name, text, message):
    with pytest.raises(ql.FormatError, match=message):
        read(name, text, edge_label=False)


def test_a_table_of_nodes_gives_labels_and_isolated_worlds(read, file):
    nodes = file("n.csv", "Kind;ID\np;a\n;b\nq;alone\n")
    expected = ql.KripkeModel({"a": "p", "b": [], "c": [], "alone": "q"}, PATH.edges)
    assert read("e.txt", "a b\nb c", nodes=nodes) == expected


def test_a_table_with_several_columns_needs_a_choice(read, file):
    nodes = file("n.csv", "id,kind,town\n1,p,Rome\n2,q,Oslo\n")
    with pytest.raises(ql.ModelError, match="'kind', 'town'"):
        read("e.txt", "1 2", nodes=nodes)
    model = read("e.txt", "1 2", nodes=nodes, world_name="town")
    assert model == ql.KripkeModel({"Rome": "p", "Oslo": "q"}, [("Rome", "Oslo")])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("z,p\na,q\nb,q", "a header must name the column of nodes 'id'"),
        (",props\nid,p\nb,q", "column of nodes 'id'; it has '1', 'props'"),
        ("id,props\na,p\na,q", "line 3: the node 'a' is listed twice"),
        ("id,props\nA,p\nB,q", "names none of the nodes"),
    ],
)
def test_faults_in_a_table_of_nodes(read, file, table, message):
    with pytest.raises(ql.FormatError, match=rf"n\.csv: .*{message}"):
        read("e.txt", "a b", nodes=file("n.csv", table))


def test_a_table_adds_no_nodes_to_a_format_that_declares_them(read, file):
    assert read("g.dot", "graph {a}", nodes=file("n.csv", "id,x1\na,p")).propositions() == {"p"}
    with pytest.raises(ql.FormatError, match="line 3: the graph has no node 'b'"):
        read("g.dot", "graph {a}", nodes=file("n.csv", "id,props\na,p\nb,q"))


def test_the_index_of_a_table_of_nodes_is_no_label(read, file):
    notes, table = [], file("n.csv", ",id,kind\n0,a,p\n1,b,q\n")
    assert read("e.txt", "a b", nodes=table, notify=notes.append).propositions() == {"p", "q"}
    assert any("column 'kind'" in note for note in notes)


@pytest.mark.parametrize("header", ["u v", "My graph", "u v w", "city1 city2 flights"])
def test_text_above_numbered_ends_is_a_header(read, header):
    rows = [" ".join(row[: len(header.split())]) for row in ("127", "239")]
    model = read("e.txt", "\n".join([header, *rows]), edge_label=False)
    assert model.edges == [("1", "2"), ("2", "3")]
