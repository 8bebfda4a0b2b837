import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import LinearSVC

from qlogic import Family, GraphCollection, KripkeModel, Logic, QLogicError, Quantifier
from qlogic.learn import Dataset, QWLClassifier, RuleClassifier, evaluate

SHAPES = [make(n) for n in range(4, 12) for make in (nx.path_graph, nx.cycle_graph, nx.star_graph)]
NAMES = ["path", "cycle", "star"] * 8
NEW = [nx.path_graph(9), nx.cycle_graph(13), nx.star_graph(8)]
BITS = np.array([[1, 0], [0, 0], [1, 1]] * 8)  # is a tree; is a star


@pytest.mark.parametrize("classes", [("a", "b", "c"), (-1, 1, 1), (7, 3, 5), (True, False, True)])
def test_predictions_are_spelled_as_the_labels_were(classes):
    classifier = QWLClassifier(trees=30).fit(SHAPES, list(classes) * 8)
    assert repr(classifier.predict(NEW).tolist()) == repr(list(classes))
    assert classifier.classes_.tolist() == sorted(set(classes))
    assert classifier.predict_proba(NEW).sum(axis=1) == pytest.approx(1)


def test_it_chooses_the_logic_and_the_depth_that_the_labels_need():
    def graph(deep, extra):
        """Both classes have equal types to depth 1, and equal types in the basic logic."""
        labels = {"a": "p", "b": "q", "c": "r", "d": "r", "A": "p", "B": "q", "C": "r"}
        worlds = {**labels, "top": "s", "low": "t"} | dict.fromkeys(range(extra), "u")
        tops = ["b", "B"] if deep else ["B", "b"]
        edges = ["bc", "bd", "BC", ("top", tops[0]), ("low", tops[1])]
        return KripkeModel(worlds, map(tuple, edges))

    graphs = [graph(deep, extra) for extra in range(10) for deep in (0, 1)]
    classifier = QWLClassifier(["basic", "graded"], trees=30).fit(graphs, [0, 1] * 10)
    assert (str(classifier.logic_), classifier.depth_) == ("graded", 2)
    assert {str(trial.logic) for trial in classifier.trials_} == {"basic", "graded"}


@pytest.mark.parametrize("estimator", [None, LogisticRegression(C=100)])
def test_several_targets_with_missing_labels(estimator):
    y = pd.DataFrame(BITS.astype(float), columns=["tree", "star"])
    y.iloc[::4, 0] = y.iloc[::5, 1] = np.nan
    classifier = QWLClassifier(estimator=estimator, trees=30).fit(SHAPES, y)
    assert classifier.targets_.names == ("tree", "star")
    assert classifier.predict(NEW).tolist() == BITS[:3].tolist()
    assert (classifier.predict_proba(NEW) > 0.5).tolist() == BITS[:3].tolist()
    assert classifier.score(NEW, [[1, None], [1, 0], [1, 1]]) == 4 / 5


@pytest.mark.parametrize(
    "member", [Quantifier("third", "3*k >= n"), Family("pairs", lambda _: ["atleast(2)"])]
)
def test_a_list_with_a_quantifier_or_a_family_is_one_logic(member):
    classifier = QWLClassifier([member, "some"], 1, trees=2).fit(SHAPES, NAMES)
    assert classifier.logic_ == Logic([member, "some"]) and not classifier.trials_
    classifier.set_params(logic=[Logic(member), "some"]).fit(SHAPES, NAMES)
    assert [trial.logic for trial in classifier.trials_] == [Logic(member), Logic("some")]


def test_a_missing_label_is_not_a_zero():
    y = np.array([[0, 1], [1, np.nan], [0, np.nan]] * 8)
    assert QWLClassifier(trees=30).fit(SHAPES, y).predict_proba(NEW)[:, 1].min() > 0.9


@pytest.mark.parametrize("missing", [None, np.nan])
def test_unlabeled_graphs_are_left_out(missing):
    plain = QWLClassifier(trees=10).fit(SHAPES, NAMES)
    padded = QWLClassifier(trees=10).fit([nx.complete_graph(5)] * 2 + SHAPES, [missing] * 2 + NAMES)
    assert np.array_equal(padded.predict_proba(NEW), plain.predict_proba(NEW))


@pytest.mark.parametrize(
    "estimator",
    [
        GaussianNB(),  # takes no sparse table
        LinearSVC(class_weight={"path": 2}),  # has no probabilities
        make_pipeline(MaxAbsScaler(), LogisticRegression(C=100)),
    ],
)
def test_any_scikit_learn_classifier(estimator):
    classifier = QWLClassifier(estimator=estimator).fit(SHAPES, NAMES)
    assert classifier.predict(NEW).tolist() == NAMES[:3]


def test_seeds_clone_pickle_and_model_selection():
    graphs = GraphCollection.of(map(KripkeModel.from_networkx, SHAPES))
    classifier = QWLClassifier(depth=1, trees=20).fit(graphs, NAMES)
    expected = classifier.predict_proba(NEW)
    for same in (clone(classifier).fit(graphs, NAMES), pickle.loads(pickle.dumps(classifier))):
        assert np.array_equal(same.predict_proba(NEW), expected)
    reseeded = clone(classifier).set_params(random_state=1).fit(graphs, NAMES)
    assert not np.array_equal(reseeded.predict_proba(NEW), expected)
    search = GridSearchCV(classifier, {"logic": ["basic", "graded"]}, cv=2, error_score="raise")
    assert search.fit(graphs, NAMES).best_params_ == {"logic": "graded"}
    for y in (BITS, BITS[:, 0]):
        scores = cross_val_score(
            classifier, graphs, y, cv=2, scoring="roc_auc", error_score="raise"
        )
        assert scores.min() > 0.7


@pytest.mark.parametrize("y", [BITS, np.column_stack([BITS, 1 - BITS[:, 0]])])
def test_cross_validated_probabilities_of_several_targets(y):
    classifier = QWLClassifier(depth=1, trees=20)
    found = cross_val_predict(classifier, SHAPES, y, cv=2, method="predict_proba")
    expected = classifier.fit(SHAPES[:12], y[:12]).predict_proba(SHAPES[12:])
    assert np.array_equal(found[12:], expected)


def test_an_estimator_decides_for_itself():
    eager = FixedThresholdClassifier(DummyClassifier(), threshold=0.1)
    classifier, y = QWLClassifier(depth=1, estimator=eager), ["no", "no", "yes"] * 8
    assert classifier.fit(SHAPES, y).predict_proba(NEW).argmax(axis=1).tolist() == [0] * 3
    assert classifier.predict(NEW).tolist() == ["yes"] * 3
    result = evaluate(Dataset.from_graphs(SHAPES, y), classifier, folds=2)
    assert result.score == pytest.approx(1 / 3)


@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
def test_a_generator_is_a_random_state(generator):
    first, same, other = (
        QWLClassifier(depth=1, trees=20, random_state=generator(seed)).fit(SHAPES, NAMES)
        for seed in (0, 0, 1)
    )
    assert np.array_equal(first.feature_importances_, same.feature_importances_)
    assert not np.array_equal(first.feature_importances_, other.feature_importances_)
    assert RuleClassifier(random_state=generator(0)).fit(SHAPES, NAMES).score(SHAPES, NAMES) == 1


def test_ids_are_not_classes():
    with pytest.raises(QLogicError, match="1,001 classes are past the limit"):
        QWLClassifier().fit([KripkeModel([])] * 1001, range(1001))


def test_degenerate_data_gets_a_sensible_answer():
    empty = KripkeModel([])
    assert QWLClassifier(trees=5).fit(SHAPES, ["x"] * 24).predict([empty]).tolist() == ["x"]
    assert QWLClassifier(trees=5).fit(NEW[:1], [4]).predict(NEW).tolist() == [4] * 3
    assert QWLClassifier(trees=50).fit([empty] * 9, [0] + [1] * 8).predict(NEW).tolist() == [1] * 3
    assert QWLClassifier(trees=5).fit(SHAPES, NAMES).predict([]).shape == (0,)


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({}, [0, 1], "2 labels for 3 graphs"),
        ({}, [0.5, 1, 2], "measurement"),
        ({}, [None] * 3, "no graph has a label"),
        ({}, None, "needs labels"),
        ({}, [0, "a", 1], "all numbers or all text"),
        ({}, [[0, 2], [0, 1], [1, 1]], "0, 1 or missing"),
        ({"logic": []}, [0, 1, 1], "empty list"),
        ({"depth": "2"}, [0, 1, 1], "depth must be"),
        ({"trees": 0}, [0, 1, 1], "trees must be"),
        ({"estimator": "svm"}, [0, 1, 1], "scikit-learn classifier"),
    ],
)
def test_bad_input_is_named(options, y, message):
    with pytest.raises(QLogicError, match=message):
        QWLClassifier(**options).fit(NEW, y)
