"""Tables, classifiers and rules under logics that have a `with`."""

import json
import random
import zipfile

import networkx as nx
import numpy as np
import pytest

from qlogic import ArgumentError, KripkeModel, LimitError, Logic, Quantifier, extension
from qlogic.frame import assignments
from qlogic.learn import (
    Dataset,
    QWLClassifier,
    QWLVectorizer,
    RuleClassifier,
    evaluate,
    explain,
    tabulator,
)
from qlogic.learn.exports import predictions
from tests import oracle
from tests.frame import definitions

CLAUSES = [
    "converse", "global, converse", "weak", "weak(a), converse", '@(a|"b c")*, @!a', "2 variables",
]  # fmt: skip
LOGICS = [Logic(q, with_=clause) for clause in CLAUSES for q in ("basic", "graded", "majority")]
LOGICS += [Logic("even with 3 variables"), Logic(Quantifier("third", "3*k >= n"), with_="global")]


def models(seed, count, size=4, relations=("a", "tau")):
    rng = random.Random(seed)
    return [oracle.random_model(rng, size, 2, "p", relations) for _ in range(count)]


def cycles():
    """One cycle or two, of equally many worlds in all. Those of class 1 have a triangle."""
    pairs = [
        (nx.cycle_graph(n + 3), nx.disjoint_union(*map(nx.cycle_graph, (n, 3))))
        for n in range(3, 9)
    ]
    return [graph for pair in pairs for graph in pair], [0, 1] * len(pairs)


@pytest.mark.parametrize("logic", LOGICS, ids=str)
def test_a_column_counts_its_formula_and_a_row_ignores_its_batch(logic, monkeypatch):
    graphs, others = models(1, 6), models(2, 3, 6) + models(3, 3, relations=("i", "a", "b c"))
    vectorizer = QWLVectorizer(logic, 2)
    table = vectorizer.fit_transform(graphs).toarray()
    history = definitions.rounds(graphs, logic)
    expected = [len(set(history[min(d, len(history) - 1)])) for d in range(3)]
    assert vectorizer.vocabulary_.sizes == expected
    for column in range(0, table.shape[1], 4):
        formula = vectorizer.formula(column)
        assert [len(extension(graph, formula)) for graph in graphs] == table[:, column].tolist()
    alone = np.vstack([*(vectorizer.transform([graph]).toarray() for graph in others), table])
    assert np.array_equal(vectorizer.transform(others + graphs).toarray(), alone)
    monkeypatch.setattr(tabulator, "BATCH_ASSIGNMENTS", 60)
    assert np.array_equal(vectorizer.transform(others + graphs).toarray(), alone)


@pytest.mark.parametrize("logic", [*LOGICS[1::3], *LOGICS[-2:], Logic("basic")], ids=str)
def test_a_saved_classifier_keeps_its_logic(tmp_path, logic):
    saved = QWLClassifier(logic, 2, 1, trees=5).fit(models(1, 10), [0, 1] * 5)
    saved.save(path := tmp_path / "model")
    loaded, new = QWLClassifier.load(path), models(1, 16)
    assert (loaded.logic_, str(loaded.logic_)) == (logic, str(logic))
    assert np.array_equal(loaded.predict_proba(new), saved.predict_proba(new))
    with zipfile.ZipFile(path) as archive:
        assert json.loads(archive.read("header.json"))["version"] == 2


def test_the_choice_goes_on_past_a_depth_at_which_no_type_splits():
    logics = ["graded with converse, global", "graded with 3 variables"]
    graphs, y = cycles()
    classifier = QWLClassifier(logics, trees=30).fit(graphs, y)
    assert list(dict.fromkeys(str(trial.logic) for trial in classifier.trials_)) == logics
    assert str(classifier.logic_) == logics[1]
    # Of equally large graphs, rank 1 sees no more than rank 0, and rank 2 sees the triangles.
    classifier = QWLClassifier(logics[1], [0, 1, 2], trees=30).fit(graphs[-2:] * 4, y[:8])
    assert [trial.depth for trial in classifier.trials_] == [0, 2]
    assert classifier.predict(graphs[-2:]).tolist() == [0, 1]


def test_graphs_that_a_tried_logic_tells_apart_are_no_twins():
    data = Dataset.from_graphs(*cycles())
    plain, finer = (
        evaluate(data, QWLClassifier(logic, 2, trees=5), folds=6).twins
        for logic in ("graded", ["basic", "basic with 3 variables"])
    )
    assert plain > 0 == finer


def test_the_limit_is_on_all_training_graphs_and_on_each_new_one(monkeypatch):
    graphs, y = cycles()
    classifier = QWLClassifier("graded with 2 variables", 1, trees=5).fit(graphs, y)
    expected = classifier.predict_proba(graphs)
    monkeypatch.setattr(assignments, "MAX_MEMBERS", 2 * 400)
    monkeypatch.setattr(tabulator, "BATCH_ASSIGNMENTS", 200)
    assert np.array_equal(classifier.predict_proba(graphs), expected)
    with pytest.raises(LimitError, match="1,118 assignments on 12 graphs"):
        evaluate(Dataset.from_graphs(graphs, y), classifier)
    new = Dataset.from_graphs([graphs[0], nx.cycle_graph(20)], [0, 1])
    with pytest.raises(LimitError, match="graph 1: 2 variables have 441 assignments"):
        classifier.predict(new.graphs)
    small, large = predictions(classifier, new).rows
    assert small[-1] is None and "441 assignments" in large[-1]


@pytest.mark.parametrize(
    ("clause", "formula"),
    [
        ("converse", "<@converse(a)>p & ~<@a>p"),
        ("weak", "~p & <@(tau|i)*;a;(tau|i)*>p"),
        ("@a;tau", "~p & <@a;tau>p"),
        ("global", "<@*>(p & <@a>p) & <@*>(~p & <@tau>p)"),
    ],
)
def test_rules_use_the_modalities(clause, formula):
    graphs = models(4, 120, 6)
    y = [bool(extension(graph, formula)) for graph in graphs]
    assert 10 < sum(y) < 110
    rules = RuleClassifier(f"basic with {clause}").fit(graphs, y)
    assert rules.score(graphs, y) == 1
    if clause != "global":  # which a list of rules has at the outside anyway
        assert RuleClassifier("basic", 1).fit(graphs, y).score(graphs, y) < 1


def test_rules_refuse_variables():
    graphs, logic = [KripkeModel("a"), KripkeModel("ab")], "graded with 2 variables"
    with pytest.raises(ArgumentError, match="cannot take a logic 'with 2 variables'"):
        RuleClassifier(logic).fit(graphs, [0, 1])
    with pytest.raises(ArgumentError, match="cannot take a logic 'with 2 variables'"):
        explain(Dataset.from_graphs(graphs, [0, 1]), logic)
