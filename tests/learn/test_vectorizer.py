import pickle
import random

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from qlogic import (
    GraphCollection,
    KripkeModel,
    Logic,
    QLogicError,
    disjoint_union,
    extension,
    parse,
)
from qlogic.learn import QWLVectorizer, read_smiles
from tests import oracle
from tests.learn.samples import planted

LOGICS = ["basic", "graded", "ratio", "majority", "even", "exactly(1)", "{n == 2}", "more"]


def edge(left, right):
    return KripkeModel({0: [left], 1: [right]}, [(0, 1)], directed=False)


def type_counts(fitted_on, graphs, logic, depth):
    """By brute force: for each depth, the counts in `graphs` of each type that `fitted_on` has."""
    union = disjoint_union(*fitted_on, *graphs)
    history = oracle.rounds(union, logic)
    for d in range(depth + 1):
        colors = history[min(d, len(history) - 1)]
        owners = [(graph, color) for (graph, _), color in zip(union.worlds, colors, strict=True)]
        seen = {color for graph, color in owners if graph < len(fitted_on)}
        rows = range(len(fitted_on), len(fitted_on) + len(graphs))
        yield sorted([owners.count((row, color)) for row in rows] for color in seen)


@pytest.mark.parametrize("logic", LOGICS)
def test_new_graphs_get_the_counts_of_brute_force_in_any_batch(logic):
    rng = random.Random(logic)
    train = [oracle.random_model(rng, 4, 2, "p", "a") for _ in range(4)]
    new = [oracle.random_model(rng, 4, 3, rng.choice(["p", "pq"]), r) for r in ("a", "ab", "a")]
    vectorizer = QWLVectorizer(logic, 2).fit(train)
    table = vectorizer.transform(train + new).toarray()
    for depth, expected in enumerate(type_counts(train, train + new, logic, 2)):
        assert sorted(table[:, vectorizer.depths_ == depth].T.tolist()) == expected
    alone = [vectorizer.transform([graph]).toarray()[0] for graph in train + new]
    assert np.array_equal(alone, table)
    assert np.array_equal(clone(vectorizer).fit_transform(train).toarray(), table[: len(train)])


@pytest.mark.parametrize("logic", LOGICS)
@pytest.mark.parametrize("min_graphs", [1, 2])
def test_each_formula_holds_at_the_worlds_that_its_column_counts(logic, min_graphs):
    rng = random.Random(logic)
    graphs = [oracle.random_model(rng, 5, 2) for _ in range(6)]
    vectorizer = QWLVectorizer(logic, 2, min_graphs)
    table = vectorizer.fit_transform(graphs).toarray()
    assert table.shape[1] and ((table > 0).sum(axis=0) >= min_graphs).all()
    for column, name in enumerate(vectorizer.get_feature_names_out()):
        for formula in (parse(name), vectorizer.formula(column, short=False)):
            assert [len(oracle.extension(g, formula)) for g in graphs] == table[:, column].tolist()
            assert formula.depth <= vectorizer.depths_[column]
            assert formula.quantifiers <= set(Logic(logic).representation(5))


def test_a_dead_ends_type_has_distinct_names_of_one_meaning():
    vectorizer = QWLVectorizer(depth=300).fit([KripkeModel({0: "a", 1: "b"})])
    names = vectorizer.get_feature_names_out().tolist()
    assert len(set(names)) == 602
    assert names[:6:2] == ["a & ~b", "a & ~b & []false", "(a & ~b & []false)"]
    assert all(parse(names[column]) is vectorizer.formula(column) for column in (2, 3, -1))


def test_min_graphs_counts_graphs_and_not_worlds():
    graphs = [edge("a", "a"), edge("b", "c"), edge("b", "d")]
    assert QWLVectorizer(depth=1, min_graphs=2).fit(graphs).get_feature_names_out().tolist() == [
        "b"
    ]


def test_transform_learns_nothing():
    vectorizer = QWLVectorizer(depth=1).fit([edge("a", "a")])
    graphs = [edge("a", "z"), edge("a", "a"), edge("z", "z"), KripkeModel([])]
    assert vectorizer.transform(graphs).toarray().tolist() == [[1, 0], [2, 2], [0, 0], [0, 0]]
    assert vectorizer.unseen_share(graphs).tolist() == [0.75, 0, 1, 0]
    assert vectorizer.transform([]).shape == (0, 2)


def test_every_kind_of_input_gives_one_table():
    graphs, _ = planted("p", 5)
    as_networkx = [graph.to_networkx() for graph in graphs]
    expected = QWLVectorizer().fit_transform(graphs).toarray()
    for given in (as_networkx, iter(graphs), GraphCollection.of(graphs)):
        assert np.array_equal(QWLVectorizer().fit_transform(given).toarray(), expected)


def test_attributes_are_chosen_or_refused():
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: "C", 1: "O"}, "element")
    with pytest.raises(QLogicError, match=r"graph 0: .*'element'.*node_label"):
        QWLVectorizer().fit([graph])
    chosen = QWLVectorizer(depth=0, node_label="element").fit([graph])
    assert chosen.formula(0) is parse("C & ~O")
    assert chosen.transform([graph]).toarray().tolist() == [[1, 1]]
    for given in (graph, edge("C", "O")):
        assert QWLVectorizer(depth=0, node_label=False).fit_transform([given]).shape == (1, 1)


def test_pickle_pipeline_and_grid_search():
    graphs = [make(6) for make in (nx.path_graph, nx.cycle_graph)] * 4  # all of one size
    pipeline = make_pipeline(QWLVectorizer(), LogisticRegression())
    grid = {"qwlvectorizer__logic": ["basic", "graded"], "qwlvectorizer__depth": [0, 1]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(graphs, [0, 1] * 4)
    assert search.best_params_ == {"qwlvectorizer__logic": "graded", "qwlvectorizer__depth": 1}
    restored = pickle.loads(pickle.dumps(search.best_estimator_))
    assert restored.predict(graphs).tolist() == [0, 1] * 4
    assert restored[0].formula(-1) is search.best_estimator_[0].formula(2)


@pytest.mark.parametrize(
    ("options", "graphs", "message"),
    [
        ({"depth": -1}, [edge("a", "a")], "depth must be"),
        ({"min_graphs": 0}, [edge("a", "a")], "min_graphs must be"),
        ({"logic": "gradde"}, [edge("a", "a")], "graded"),
        ({}, [], "no graphs"),
        ({}, nx.path_graph(3), "list of graphs"),
        ({}, edge("a", "a"), "list of graphs"),
        ({}, np.eye(2), "not a table"),
        ({}, [3], "graph 0"),
    ],
)
def test_bad_input_is_named(options, graphs, message):
    with pytest.raises(QLogicError, match=message):
        QWLVectorizer(**options).fit(graphs)


def test_use_before_fit_and_a_missing_column():
    with pytest.raises(NotFittedError):
        QWLVectorizer().transform([edge("a", "a")])
    with pytest.raises(QLogicError, match="no column 4"):
        QWLVectorizer().fit([edge("a", "a")]).formula(4)


@pytest.mark.parametrize("logic", ["graded", "basic", "ratio", "majority", "graded with converse"])
def test_a_heading_counts_what_its_column_counts_in_unseen_molecules(logic):
    training, _ = read_smiles(["CC(=O)N", "CCO", "CC#N", "CC(C)C(=O)NC", "CCCCl"])
    unseen = ["C1CCCCC1C(=O)N", "CC(=O)[O-]", "C[N+](C)(C)CCO", "CCBr", "CCC(C)(C)O", "CCC#C"]
    new, _ = read_smiles(unseen + ["Cc1ccccc1"] * ("with" not in logic))
    vectorizer = QWLVectorizer(logic, depth=2).fit(training)
    table = vectorizer.transform(new).toarray()
    assert table.any(axis=1).all()
    for counts, heading in zip(table.T, vectorizer.get_feature_names_out(), strict=True):
        assert [len(extension(graph, heading)) for graph in new] == counts.tolist()
