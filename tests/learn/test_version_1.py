"""A saved classifier of version 1 reads its inputs as they were read when it was trained."""

import json
import zipfile

import networkx as nx
import numpy as np
import pytest

from qlogic import KripkeModel
from qlogic.learn import QWLClassifier, read_smiles
from qlogic.learn.data.loading import load_like


def as_version_1(classifier, folder):
    classifier.save(folder / "new")
    with zipfile.ZipFile(folder / "new") as new, zipfile.ZipFile(folder / "old", "w") as old:
        for name in new.namelist():
            content = new.read(name)
            if name == "header.json":
                content = json.dumps(json.loads(content) | {"version": 1})
            old.writestr(name, content)
    QWLClassifier.load(folder / "old").save(folder / "again")
    return QWLClassifier.load(folder / "again")


def edge(label, relation="r", **looks):
    graph = nx.Graph([(0, 1, {"relation": relation})])
    graph.add_node(0, x=label, **looks)
    graph.add_node(1, x="other")
    return graph


@pytest.mark.parametrize(
    ("value", "names"),
    [
        (1, ["1"]),
        (1.0, ["1.0"]),
        (0.5, ["0.5"]),
        ("0.5", ["0.5"]),
        ([2, 0, 0], ["0", "2"]),
        (np.array([2.0, 0.0]), ["0.0", "2.0"]),
        ([True, False], ["False", "True"]),
        ("[1, 0]", ["[1, 0]"]),
        ("1,0", ["1,0"]),
    ],
)
def test_labels_keep_their_names(tmp_path, value, names):
    trained = QWLClassifier(depth=1, min_graphs=1, node_label="x", trees=2)
    old = as_version_1(trained.fit([edge(names, "1.0"), edge("p", "1.0")], [1, 0]), tmp_path)
    graphs = [edge(value, 1.0), edge(value, 1.0, shape="doublecircle")]
    if "0.5" not in names:
        graphs.append(KripkeModel.from_networkx(graphs[1], "x"))
    expected = trained.vectorizer_.transform([edge(names, "1.0")] * len(graphs))
    assert (old.vectorizer_.transform(graphs) != expected).nnz == 0


def test_looks_say_nothing(tmp_path):
    plain, drawn = nx.path_graph(2), nx.path_graph(2)
    drawn.add_node(0, shape="box", fillcolor="red")
    trained = QWLClassifier(depth=1, trees=2).fit([plain, nx.path_graph(3)], [1, 0])
    assert trained.vectorizer_.unseen_share([drawn]) > 0
    assert as_version_1(trained, tmp_path).vectorizer_.unseen_share([drawn]) == 0


def test_hydrogens_that_rdkit_keeps_are_worlds(tmp_path):
    trained = QWLClassifier(depth=0, trees=2).fit(read_smiles(["C", "O"], "element")[0], [1, 0])
    old = as_version_1(trained, tmp_path).vectorizer_
    assert trained.vectorizer_.unseen_share(["[2H]C"]) == 0
    assert old.unseen_share(["[2H]C"]) == 0.5
    (table := tmp_path / "new.csv").write_text("smiles\n[2H]C\n")
    assert load_like(table, old.featurization_).graphs.sizes == 2
