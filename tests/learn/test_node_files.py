import zipfile

import networkx as nx
import numpy as np
import pytest

import qlogic as ql
from qlogic.errors import ArgumentError, QLogicError
from qlogic.learn.nodes import QWLNodeClassifier, evaluate_nodes, load_nodes

SMALL = QWLNodeClassifier(depth=2, trees=5)


def stored(path, **changes):
    parts = np.array([np.arange(60) % 3, (np.arange(60) + 1) % 3])
    arrays = {
        "node_features": np.random.default_rng(0).normal(size=(60, 2)),
        "node_labels": np.arange(60) // 30,
        "edges": np.array(nx.planted_partition_graph(2, 30, 0.4, 0.01, seed=0).edges),
        **{f"{name}_masks": parts == i for i, name in enumerate(["train", "val", "test"])},
    }
    np.savez(path / "g.npz", **{k: v for k, v in (arrays | changes).items() if v is not None})
    return path / "g.npz"


def test_an_npz_is_scored_on_its_own_splits(tmp_path):
    result = evaluate_nodes(load_nodes(stored(tmp_path)), SMALL)
    assert (result.metric, [run.tested for run in result.runs]) == ("roc_auc", [20, 20])
    assert result.score > 0.9
    three = load_nodes(stored(tmp_path, node_labels=np.arange(60) // 20))
    assert evaluate_nodes(three, SMALL).metric == "accuracy"


def test_held_out_labels_are_never_seen(tmp_path, monkeypatch):
    data, seen, fit = load_nodes(stored(tmp_path)), [], QWLNodeClassifier.fit

    def watched(self, X, y):
        seen.append([row for row, label in enumerate(y) if label is not None])
        assert (X.matrix.names, X.attributes) == (("x[0]", "x[1]"), {})
        return fit(self, X, y)

    monkeypatch.setattr(QWLNodeClassifier, "fit", watched)
    evaluate_nodes(data, SMALL)
    assert seen == [split.train.tolist() for split in data.splits]


def test_without_masks_the_folds_are_over_the_labeled_worlds(tmp_path):
    labels = np.where(np.arange(60) % 4, np.arange(60) // 30, -1)
    labels[1] = 2  # so one fold trains without this class
    path = stored(tmp_path, node_labels=labels, train_masks=None, val_masks=None, test_masks=None)
    result = evaluate_nodes(load_nodes(path), SMALL, folds=3)
    assert [run.tested for run in result.runs] == [15, 15, 15]
    assert result.score > 0.85


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"edges": None}, "lacks 'edges'"),
        ({"node_labels": np.array([{}] * 60)}, "'node_labels' cannot be read: it holds pickled"),
        ({"node_labels": np.arange(5)}, "5 labels for 60 worlds"),
        ({"node_labels": np.eye(60)}, "a label for each world"),
        ({"node_features": np.float32(1)}, "not an array"),
        ({"node_features": np.zeros((60, 2, 2))}, "row of numbers"),
        ({"edges": np.array([[0, 60]])}, "numbered from 0"),
        ({"edges": np.array([[0.5, 1]])}, "whole numbers"),
        ({"test_masks": None}, "lacks 'test_masks'"),
        ({"test_masks": np.ones((2, 60))}, "in two masks"),
        ({"test_masks": np.zeros((2, 60))}, "both to train and to test"),
        ({"val_masks": np.arange(20)}, "'val_masks' must have a row for each split"),
    ],
)
def test_a_malformed_npz_is_named(tmp_path, changes, message):
    with pytest.raises(QLogicError, match=f"g.npz: .*{message}"):
        load_nodes(stored(tmp_path, **changes))


def test_a_file_that_is_no_npz_is_named(tmp_path):
    path = stored(tmp_path)
    for content in (b"", b"\x80\x04K\x01.", path.read_bytes()[:2000]):
        path.write_bytes(content)
        with pytest.raises(QLogicError, match=r"no readable \.npz"):
            load_nodes(path)
    with zipfile.ZipFile(path, "w") as archive:
        for name in ("edges", "node_features", "node_labels"):
            archive.writestr(f"{name}.npy", "text")
    with pytest.raises(QLogicError, match="not an array"):
        load_nodes(path)


def test_the_target_of_a_graph_file_is_no_feature(tmp_path):
    graph = nx.path_graph(6)
    for w in graph:
        graph.add_node(w, hue="rg"[w % 2], age=w / 4, **({"kind": w // 3} if w else {}))
    nx.write_graphml(graph, path := tmp_path / "g.graphml")
    data = load_nodes(path, "kind", "hue")
    assert data.labels() == [None, 0, 0, 1, 1, 1]
    assert data.graph.features([]).names == ("hue=g", "hue=r")
    assert load_nodes(path, "kind").graph.features([]).names == ("hue=g", "hue=r", "age")
    with pytest.raises(ArgumentError, match="cannot be a feature"):
        load_nodes(path, "kind", "hue,kind")


def test_a_proposition_of_a_model_file_can_be_the_target(tmp_path):
    ql.save(ql.KripkeModel({"u": ["p", "q"], "v": ["q"], "w": []}), path := tmp_path / "m.json")
    data = load_nodes(path, "p")
    assert (data.labels(), data.graph.features([]).names) == ([True, False, False], ("q",))
