import json

import pytest

import qlogic as ql
from qlogic.formats import load_graphs
from qlogic.formats.files import read_text
from qlogic.formats.tables import parse_table
from qlogic.formats.tu import read_tu


@pytest.mark.parametrize("folder", ["formats", "lts", "tu", "expressivity"])
def test_counts_match_the_reference(data, folder):
    expected = json.loads((data / "expected.json").read_text())
    names = [name for name in expected if name.startswith(f"{folder}/")]
    assert names
    for name in names:
        graphs = load_graphs(data / name, *([False, False] if folder == "formats" else []))
        union = graphs.union
        found = {"graphs": len(graphs), "worlds": len(union.worlds), "edges": union.edge_count}
        wanted = {key: count for key, count in expected[name].items() if key in found}
        assert {key: found[key] for key in wanted} == wanted, name
        if expected[name].get("directed") is False:
            assert {(v, w) for w, v in union.edges} == set(union.edges), name


def test_only_files_with_further_attributes_need_a_choice(data):
    refused = set()
    for path in (data / "formats").iterdir():
        try:
            ql.load(path)
        except ql.ModelError:
            refused.add(path.name)
    assert refused == {"igraph_example.graphml", "miserables.json", "yed_login.graphml"}


def test_igraph_defaults_and_booleans(data):
    model = ql.load(data / "formats/igraph_example.graphml", node_label="gender")
    assert ql.extension(model, '"False"') == {"n2", "n4", "n5"}
    assert ql.extension(model, '"True"') == {"n0", "n1", "n3"}


def test_yed_labels(data):
    model = ql.load(data / "formats/yed_login.graphml", node_label="label")
    assert model.propositions("n0") == {"Start"}
    assert model.successors("n2", "e_InvalidCredentials/validLogin=false;") == ("n2",)


def test_probabilistic_aut_is_refused_by_name(data):
    with pytest.raises(ql.FormatError, match="probabilistic"):
        ql.load(data / "lts/probability1.aut")


def test_mutag_keeps_its_classes_and_labels(data):
    mutag = read_tu(data / "tu/MUTAG.zip")
    assert (mutag.name, set(mutag.y), (mutag.y == 1).sum()) == ("MUTAG", {-1, 1}, 125)
    assert (len(mutag.graphs.union.propositions()), len(mutag.graphs.union.relations)) == (7, 4)


def test_gzipped_table(data):
    header, rows = parse_table(read_text(data / "molecules/tox21.csv.gz"))
    assert (len(rows), len(header)) == (7831, 14)
