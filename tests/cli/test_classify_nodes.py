import csv
import json

import networkx as nx
import numpy as np
import pytest

QUICK = ("--trees", 5, "--depth", 2, "--folds", 3)


@pytest.fixture
def graph():
    """Two communities, in which every fifth world has no label."""
    planted = nx.planted_partition_graph(2, 20, 0.5, 0.02, seed=0)
    graph = nx.Graph()
    for w in planted:
        graph.add_node(f"w{w}", age=w % 7 / 2, **({"side": "ab"[w // 20]} if w % 5 else {}))
    graph.add_edges_from((f"w{u}", f"w{v}") for u, v in planted.edges)
    return graph


def write_tables(graph, folder):
    nx.write_edgelist(graph, folder / "g.txt", data=False)
    rows = [f"{w},{data['age']},{data.get('side', '')}" for w, data in graph.nodes(data=True)]
    (folder / "nodes.csv").write_text("\n".join(["id,age,side", *rows]))
    return [folder / "g.txt", "--undirected", "--nodes", folder / "nodes.csv"]


@pytest.mark.parametrize("form", ["graphml", "gml", "gexf", "tables"])
def test_the_worlds_without_a_label_are_predicted(cli, tmp_path, graph, form):
    if form == "tables":
        arguments = write_tables(graph, tmp_path)
    else:
        arguments = [tmp_path / f"g.{form}"]
        getattr(nx, f"write_{form}")(graph, arguments[0])
    out = tmp_path / "out.csv"
    result = cli("classify", *arguments, "--node-target", "side", "--predictions", out, *QUICK)
    assert "the features are 'age'\n" in result.stderr
    assert "3-fold cross-validation over the labeled worlds" in result.stdout
    rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert {row["world"]: row["class"] for row in rows} == {
        f"w{w}": "ab"[w // 20] for w in range(0, 40, 5)
    }


def test_an_npz_needs_no_option_and_has_the_keys_of_graphs(cli, tmp_path):
    rng = np.random.default_rng(0)
    x, is_train = rng.normal(size=(40, 2)), np.arange(40) < 25
    arrays = {"node_features": x, "node_labels": x[:, 0] > 0, "edges": np.array([[0, 1]])}
    np.savez(tmp_path / "g.npz", **arrays, train_masks=[is_train], test_masks=[~is_train])
    summary = json.loads(cli("classify", tmp_path / "g.npz", "--json").stdout)
    assert (summary["metric"], summary["tested"]) == ("roc_auc", 15)
    assert summary["score"] > 0.9
    (tmp_path / "m.csv").write_text("smiles,label\n" + "CC,0\nCCO,1\n" * 3)
    pytest.importorskip("rdkit")
    of_graphs = json.loads(cli("classify", tmp_path / "m.csv", "--json", *QUICK).stdout)
    assert list(summary) == list(of_graphs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--node-target", "sid"], "did you mean 'side'"),
        (["--node-target", "age"], "measurement"),
        (["--node-target", "side", "--node-label", "side"], "cannot be a feature"),
        (["--node-target", "side", "--logic", "basic"], "--logic is for classifying graphs"),
        (["--node-target", "side", "--save", "m.qlc"], "--predictions writes"),
        (["--node-target", "side", "--predictions", "g.graphml", *QUICK], "g.graphml"),
    ],
)
def test_what_cannot_be_done_is_named(cli, tmp_path, monkeypatch, graph, arguments, message):
    monkeypatch.chdir(tmp_path)
    nx.write_graphml(graph, "g.graphml")
    result = cli("classify", "g.graphml", *arguments)
    assert result.exit_code == 2
    assert message in " ".join(result.stderr.split())
    assert len(nx.read_graphml("g.graphml")) == 40


def test_attributes_are_not_silently_kept(cli):
    result = cli("classify", "a.npz", "--no-attributes")
    assert "--no-attributes is for classifying graphs" in result.stderr
