import json

import pytest

import qlogic as ql
from qlogic.cli.reading import Reading

MODEL = ql.KripkeModel({"w": ["p", "q"], "v": []}, [("w", "v", "a"), ("w", "v", "b")], "v")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ql.save(MODEL, "m.json")
    return tmp_path


def test_a_chain_of_conversions_loses_nothing(cli):
    assert cli("convert", "m.json", "m.graphml").stdout == "Wrote m.graphml: 2 worlds, 2 edges.\n"
    assert cli("convert", "m.graphml", "-o", "m.dot.gz").exit_code == 0
    result = cli("convert", "m.dot.gz", "back.json", "--json")
    assert json.loads(result.stdout) == {"file": "back.json", "worlds": 2, "edges": 2}
    assert ql.load("back.json") == MODEL


def test_aut_takes_no_propositions_unasked(cli, folder):
    result = cli("convert", "m.json", "m.aut")
    assert (result.exit_code, (folder / "m.aut").exists()) == (2, False)
    assert "--drop-propositions" in result.stderr
    result = cli("convert", "m.json", "m.aut", "--drop-propositions", "--at", "w")
    assert "numbered from 0" in result.stderr
    assert (folder / "m.aut").read_text() == 'des (0,2,2)\n(0,"a",1)\n(0,"b",1)\n'


def test_an_edge_list_is_summed_up_on_stderr(cli, folder):
    (folder / "e.csv").write_text("Source;Target\na;b\n")
    (folder / "n.csv").write_text("id,kind\na,p\n")
    [summary] = cli("convert", "e.csv", "e.json").stderr.splitlines()
    assert "edge list, directed" in summary
    assert "semicolons" in summary
    cli("convert", "e.csv", "e.json", "--undirected", "--nodes", "n.csv")
    assert ql.load("e.json") == ql.KripkeModel({"a": "p", "b": []}, [("a", "b"), ("b", "a")])


@pytest.mark.parametrize(
    "arguments",
    [
        "m.json",
        "m.json m.json --unlabeled",
        "none.json x.json",
        "m.json x.json --graph 0 --graph 0",
    ],
)
def test_bad_input_changes_nothing(cli, folder, arguments):
    result = cli("convert", *arguments.split())
    assert (result.exit_code, result.stderr[:7]) == (2, "error: ")
    assert (len(list(folder.iterdir())), ql.load("m.json")) == (1, MODEL)


def test_two_graphs_of_one_file(folder):
    (path := folder / "g.g6").write_text("Bw\nA_\n")
    assert [len(m.worlds) for m in Reading(graph=[1, 0]).load_pair(path, path)] == [2, 3]
    first, second = Reading(graph=[1]).load_pair(path, path)
    assert first is second
