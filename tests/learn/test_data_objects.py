"""Graphs of PyTorch Geometric and OGB, through stand-ins that have their habits."""

import networkx as nx
import numpy as np
import pytest

from qlogic.errors import ArgumentError, ModelError
from qlogic.learn import Dataset, QWLClassifier, QWLVectorizer


class Tensor:
    """One with a gradient, which must be detached."""

    def __init__(self, values, is_detached=False):
        self.values, self.is_detached = np.asarray(values), is_detached

    def detach(self):
        return Tensor(self.values, True)

    def numpy(self):
        assert self.is_detached
        return self.values


class Data:
    x = edge_index = edge_attr = y = None

    def __init__(self, **fields):
        vars(self).update({name: Tensor(values) for name, values in fields.items()})

    def __iter__(self):
        return iter(vars(self).items())


class Indexed:
    """OGB's data sets have no __iter__, and PyG's have the fields of all their graphs."""

    edge_index = np.zeros((2, 0), int)

    def __init__(self, items):
        self.items = items

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]


def ends(graph):
    return np.array(list(graph.to_directed().edges)).T


def ogb(graph, **features):
    empty = {"node_feat": None, "edge_feat": None}
    return {"edge_index": ends(graph), "num_nodes": len(graph)} | empty | features


def read(*objects, **settings):
    return Dataset.from_graphs(list(objects), [0] * len(objects), **settings).graphs


EDGE = [[0, 1], [1, 0]]


def test_structure_alone_gives_the_table_of_networkx():
    graphs = [nx.gnp_random_graph(7, 0.3, seed, directed=bool(seed % 2)) for seed in range(6)]
    graphs.append(nx.empty_graph(2))
    expected = QWLVectorizer().fit_transform(graphs).toarray()
    as_data = [Data(edge_index=ends(graph), num_nodes=len(graph)) for graph in graphs]
    for objects in (as_data, Indexed(as_data), [ogb(graph) for graph in graphs]):
        assert np.array_equal(QWLVectorizer().fit_transform(objects).toarray(), expected)


@pytest.mark.parametrize(
    ("x", "labels", "real"),
    [
        ([6, 0], [{"x=6"}, {"x=0"}], []),
        ([[6.0], [8.0]], [{"x=6"}, {"x=8"}], []),
        ([[5, 0], [7, 1]], [{"x[0]=5"}, {"x[0]=7", "x[1]=1"}], []),
        ([[True, False], [False, True]], [{"x[0]=1"}, {"x[1]=1"}], []),
        ([[0.0, 1.0], [1.0, 0.0]], [{"x[1]=1"}, {"x[0]=1"}], []),
        ([[23.0, 0, 1], [4, 1, 0]], [{"x[2]=1"}, {"x[1]=1"}], ["x[0]"]),
        ([[0.5, 3], [np.nan, 4]], [set(), set()], ["x[0]", "x[1]"]),
    ],
)
def test_whole_features_are_labels_and_real_ones_measurements(x, labels, real):
    graphs = read(Data(edge_index=EDGE, x=x))
    assert [graphs[0].propositions(world) for world in (0, 1)] == labels
    assert list(graphs.measurements) == real


def test_features_of_edges_name_relations():
    bond = ogb(nx.path_graph(2), edge_feat=np.array([[1, 0], [2, 0]]))
    lone = ogb(nx.empty_graph(1), edge_feat=np.zeros((0, 2), int))
    assert read(lone, bond)[1].edges == [(0, 1, "1,0"), (1, 0, "2,0")]
    assert read(bond, edge_label=False)[0].relations == (None,)
    with pytest.warns(UserWarning, match="real features of edges are not used"):
        assert read(Data(edge_index=EDGE, edge_attr=[0.5, 0.25]))[0].relations == (None,)


def test_new_graphs_are_read_as_in_training():
    objects = [Data(edge_index=EDGE, x=[[x], [x]]) for x in (0.0, 0.1, 0.2, 0.8, 0.9, 1.0)]
    classifier = QWLClassifier(trees=20).fit(objects, [0, 0, 0, 1, 1, 1])
    assert classifier.predict([objects[0], objects[-1]]).tolist() == [0, 1]
    with pytest.raises(ModelError, match="as it was in training"):
        QWLVectorizer().fit(objects[:1]).transform(objects)
    plain = QWLVectorizer(depth=0).fit(read(*objects, attributes=False))
    assert plain.transform(objects[1:2]).toarray().tolist() == [[2]]


def test_a_data_set_brings_its_targets():
    pairs = Indexed([(ogb(nx.path_graph(n)), np.array([n % 2, np.nan])) for n in (2, 3, 4)])
    data = Dataset.from_graphs(pairs, split={"train": Tensor([0, 2]), "test": np.array([1])})
    assert (data.y[:, 0].tolist(), data.split.test.tolist()) == ([0, 1, 0], [1])
    objects = (Data(edge_index=EDGE, y=[[y]]) for y in (0.5, 2))
    assert Dataset.from_graphs(objects, measured=True).y.tolist() == [0.5, 2]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (Data(edge_index=[[0, 1], [1, 2], [2, 0]]), "graph 1: edge_index must have two rows"),
        (Data(edge_index=EDGE, x=[1]), "graph 1: edge_index has 1"),
        (Data(edge_index=EDGE, edge_attr=[1]), "graph 1: .* each of 2 edges"),
        (Data(edge_index=EDGE, x=[[1, 2], [3, 4]]), "x is 0 wide in graph 0, and 2 in graph 1"),
        (Data(num_nodes=2, adj_t=EDGE), "graph 1: its edges must be in one edge_index"),
        (nx.path_graph(2), "graph 1: expected a data object"),
    ],
)
def test_a_malformed_graph_is_named(second, message):
    with pytest.raises(ModelError, match=message):
        read(Data(edge_index=EDGE), second)


@pytest.mark.parametrize("one", [Data(edge_index=EDGE), ogb(nx.path_graph(2))])
def test_one_graph_is_no_data_set(one):
    with pytest.raises(ArgumentError, match="a list of graphs, not one"):
        QWLVectorizer().fit(one)


def test_features_of_another_width_are_refused(tmp_path):
    def objects(width):
        return [Data(edge_index=[[0], [1]], x=np.eye(width)[[0, i % 2]]) for i in range(4)]

    data = Dataset.from_graphs(objects(3), Tensor([0, 1, 0, 1]))
    QWLClassifier(depth=0, trees=9).fit(data.graphs, data.y).save(tmp_path / "a.qlc")
    classifier = QWLClassifier.load(tmp_path / "a.qlc")
    assert classifier.predict(objects(3)).tolist() == [0, 1, 0, 1]
    for graphs in (objects(2), read(*objects(2))):
        with pytest.raises(ArgumentError, match="x was 3 wide in training, and is 2 wide"):
            classifier.predict(graphs)
