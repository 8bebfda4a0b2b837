"""Real-valued attributes of nodes, as columns of thresholds."""

import json
import pickle

import networkx as nx
import numpy as np
import pytest

import qlogic as ql
from qlogic.errors import ModelError
from qlogic.learn import Dataset, QWLClassifier, QWLVectorizer, load_dataset
from qlogic.learn.data.loading import load_like
from qlogic.learn.mismatch import mismatches
from qlogic.learn.table_storage import table_contents, table_from
from qlogic.learn.thresholds import COLUMN_BUDGET
from qlogic.learn.twins import twin_groups


def path(**attributes):
    graph = nx.path_graph(len(next(iter(attributes.values()))))
    for name, values in attributes.items():
        nx.set_node_attributes(graph, dict(enumerate(values)), name)
    return graph


def sample(seed, count=12, labels="ab"):
    rng = np.random.default_rng(seed)
    return [
        path(
            props=rng.choice(list(labels), n).tolist(),
            mass=np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n).round(1)),
            v=rng.normal(size=(n, 2)).astype(np.float32),
        )
        for n in rng.integers(1, 7, count)
    ]


def names(graphs, **settings):
    return QWLVectorizer(depth=0, **settings).fit(graphs).thresholds_.names


def same(a, b):
    return np.array_equal(a.toarray(), b.toarray())


def test_a_column_is_the_share_of_worlds_that_its_name_describes():
    vectorizer, unseen = QWLVectorizer(depth=1).fit(sample(0)), sample(1, labels="abc")
    table, thresholds = vectorizer.transform(unseen).toarray(), vectorizer.thresholds_
    assert thresholds.names == ("mass", "v[0]", "v[1]")
    for column, label in enumerate(thresholds.labels):
        name, cut = thresholds.proposition(column).split(" > ")
        for row, graph in enumerate(unseen):
            holds = [
                float(node["mass"] if name == "mass" else node["v"][int(name[2])]) > float(cut)
                and (label < 0 or node["props"] == "ab"[label])
                for node in graph.nodes.values()
            ]
            assert table[row, column] == np.mean(holds)


@pytest.mark.parametrize("logic", ["graded", "basic with global", "graded with 2 variables"])
def test_every_formula_counts_what_its_column_does(logic):
    graphs, vectorizer = sample(2, 5), QWLVectorizer(logic, depth=1)
    table, models = vectorizer.fit_transform(graphs).toarray(), vectorizer.models(graphs)
    assert len(vectorizer.headings()) == len(vectorizer.depths_) == table.shape[1]
    assert (np.diff(vectorizer.depths_) >= 0).all()
    for column in range(table.shape[1] - 1, -1, -4):
        for row, model in enumerate(models):
            holds = len(ql.extension(model, vectorizer.formula(column)))
            is_share = column < len(vectorizer.thresholds_)
            assert table[row, column] == (holds / len(model.worlds) if is_share else holds)


def test_a_row_depends_on_training_and_its_own_graph_alone():
    data = Dataset.from_graphs(graphs := sample(3), [0, 1] * 6)
    vectorizer = QWLVectorizer(depth=1).fit(data.graphs[:8])
    assert vectorizer.headings() == QWLVectorizer(depth=1).fit(graphs[:8]).headings()
    table = vectorizer.transform(graphs)
    assert same(vectorizer.transform([graphs[9]]), table[9])
    assert same(vectorizer.transform(data.graphs[[11, 2]]), table[[11, 2]])
    assert same(vectorizer.transform(pickle.loads(pickle.dumps(data.graphs))), table)
    assert same(vectorizer.transform(pickle.loads(pickle.dumps(list(data.graphs)))), table)


def test_a_chosen_attribute_gives_thresholds_also_where_its_values_are_whole():
    graphs = [path(x=[low, low + 1, low]) for low in (1, 1.5, 2, 2.5, 7, 7.5, 8, 8.5)]
    classifier = QWLClassifier(node_label="x", trees=20).fit(graphs, [0] * 4 + [1] * 4)
    assert classifier.predict([path(x=[0, 1, 0]), path(x=[9, 9, 8])]).tolist() == [0, 1]
    with pytest.raises(ModelError, match="real numbers"):
        ql.KripkeModel.from_networkx(graphs[1], "x")


def test_which_attributes_are_measurements():
    reals = [0.5, 1.5]
    graph = path(atom="CO", q=reals, weight=reals, pos=[(0.1, 0.2), (0.3, 0.4)], n=[1.0, 2.0])
    assert names([graph], node_label="atom") == ("q", "weight")
    assert names([graph], node_label="atom, Pos") == ("pos[0]", "pos[1]")
    assert names([graph], node_label=False) == ()
    assert names([path(props="ab", history=[[0.5], [0.5, 1]], x=["", "0.5"], z=reals)]) == ("z",)
    plain = Dataset.from_graphs([graph], [0], "atom", attributes=False)
    assert names(plain.graphs) == ()


def test_constant_missing_and_extreme_values():
    assert names([path(x=[0.5, 0.5]), path(x=[0.5, None])]) == ()
    values = [-np.inf, -1.7e308, 1e-320, 1.0, 1.0 + 2**-52, 1.7e308, np.inf, np.nan]
    table = QWLVectorizer(depth=0).fit_transform([path(x=values)]).toarray()
    assert (8 * table[0, :-1]).tolist() == [5, 4, 3, 2]
    assert names([path(x=[0.5] + [2.5] * 99)]) == ("x",)


def test_bad_values_are_named():
    with pytest.raises(ModelError, match="2 numbers on one node and 3 on another"):
        names([path(v=[[0.5, 1], [0.5, 1, 2]])], node_label="v")
    with pytest.raises(ModelError, match=r"graph 0: .* one has 'high'"):
        QWLVectorizer().fit([path(x=[0.5, 1])]).transform([path(x=["high"])])


def test_a_graph_without_the_measurements_is_noticed_unless_training_had_such():
    measured, bare = path(x=[0.5, 1.5]), nx.path_graph(2)
    vectorizer = QWLVectorizer().fit([measured])
    with pytest.warns(UserWarning, match="every training graph had values of 'x'"):
        vectorizer.transform([bare])
    graphs = Dataset.from_graphs([measured, bare], [0, 1]).graphs
    assert list(mismatches(vectorizer, graphs)) == [1]
    assert not mismatches(QWLVectorizer().fit(graphs), graphs)


def test_many_labels_keep_within_the_budget():
    graph = path(props=list(map(str, range(900))), x=np.linspace(0, 1, 900))
    assert 15 < len(QWLVectorizer(depth=0).fit([graph]).thresholds_) <= COLUMN_BUDGET


def test_twins_have_the_same_measurements():
    graphs = [path(x=[0.5, 1]), path(x=[0.5, 2]), path(x=[1, 0.5])]
    assert twin_groups(Dataset.from_graphs(graphs, [0, 1, 0]).graphs).tolist() == [0, 1, 0]


def test_a_saved_classifier_predicts_the_same(tmp_path):
    classifier = QWLClassifier(trees=10).fit(sample(6), [0, 1] * 6)
    classifier.save(tmp_path / "c.qlc")
    loaded, unseen = QWLClassifier.load(tmp_path / "c.qlc"), sample(7)
    assert np.array_equal(loaded.predict_proba(unseen), classifier.predict_proba(unseen))


def test_thresholds_are_stored_and_checked():
    vectorizer = QWLVectorizer(depth=1).fit(sample(4))
    header, arrays = table_contents(vectorizer)
    header = json.loads(json.dumps(header)) | {"version": 2}
    assert same(table_from(header, arrays).rows(sample(5)).counts, vectorizer.transform(sample(5)))
    for name in ("thresholds/attributes", "thresholds/labels"):
        with pytest.raises(ValueError, match="its thresholds"):
            table_from(header, arrays | {name: arrays[name] + 1})


@pytest.mark.parametrize("suffix", ["graphml", "gml", "gexf"])
def test_files_are_read_as_their_graphs_are(tmp_path, suffix):
    graphs = [path(kind="ab", x=[1.0, 2.0]), path(kind="aab", x=[0.25, 3.5, 1.0])]
    for i, graph in enumerate(graphs):
        getattr(nx, f"write_{suffix}")(graph, tmp_path / f"g{i}.{suffix}")
    vectorizer = QWLVectorizer(node_label="kind")
    table = vectorizer.fit_transform(graphs)
    assert same(QWLVectorizer().fit_transform(load_dataset(tmp_path, "kind").graphs), table)
    first = load_like(tmp_path / f"g0.{suffix}", vectorizer.featurization_)
    assert same(vectorizer.transform(first.graphs), table[0])


def test_attributes_of_a_tu_data_set_follow_their_nodes(tmp_path):
    parts = {
        "A": "1, 3\n3, 1\n",
        "graph_indicator": "2\n1\n2\n",
        "graph_labels": "0\n1\n",
        "graph_attributes": "0.5\n-2\n",
        "node_labels": "7\n7\n8\n",
        "node_attributes": "1, nan\n2, 0.5\n3, 1e1\n",
    }
    for part, text in parts.items():
        (tmp_path / f"T_{part}.txt").write_text(text)
    assert load_dataset(tmp_path).graphs.measurements["attributes[0]"].tolist() == [2, 1, 3]
    assert load_dataset(tmp_path, measured=True).y.tolist() == [0.5, -2]
    chosen = load_dataset(tmp_path, "attributes").graphs
    assert len(chosen.measurements) == 2
    assert not chosen.union.propositions()
    assert not load_dataset(tmp_path, attributes=False).graphs.measurements
    (tmp_path / "T_node_attributes.txt").write_text("1, 2\n2, 2\n3, 4\n")
    assert load_dataset(tmp_path).graphs.measurements
    assert load_dataset(tmp_path, "attributes").graphs[0].propositions(0) == {"2,2"}
    assert load_like(tmp_path, chosen.featurization).graphs.measurements
    (tmp_path / "T_node_attributes.txt").write_text("1, 2\n2, x\n3, 4\n")
    with pytest.raises(ql.FormatError, match="line 2: expected 2 numbers"):
        load_dataset(tmp_path)
