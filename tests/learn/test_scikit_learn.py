"""The estimators as scikit-learn's users expect them."""

import unicodedata

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import validate_data

from qlogic import KripkeModel, QLogicError, parse
from qlogic.learn import QWLClassifier, QWLVectorizer, RuleClassifier
from qlogic.learn.fitted import check_fitted
from tests.learn.samples import molecules

SMILES, Y = map(list, zip(*molecules(), strict=True))


class OnNumbers:
    """scikit-learn's checks feed rows of numbers. Here each row stands for a graph."""

    def graphs(self, X, reset=False):
        if not reset:
            check_fitted(self, "n_features_in_")
        rows = validate_data(self, X, reset=reset)
        labels = ([step for i, x in enumerate(row) for step in steps(i, x)] for row in rows)
        return [KripkeModel({label: label for label in each}) for each in labels]

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = True, False
        return tags


def steps(feature, value):
    """A world for each threshold that the value is above."""
    return [f"x{feature}_{t + 8}" for t in range(-8, 16) if value > t / 2]


class Forest(OnNumbers, QWLClassifier):
    def fit(self, X, y, sample_weight=None):
        return super().fit(self.graphs(X, reset=True), y, sample_weight)

    def probabilities(self, X):
        return super().probabilities(self.graphs(X))


class Rules(OnNumbers, RuleClassifier):
    def fit(self, X, y):
        return super().fit(self.graphs(X, reset=True), y)

    def probabilities(self, X):
        return super().probabilities(self.graphs(X))


class Vectorizer(OnNumbers, QWLVectorizer):
    def fit_counts(self, X):
        return super().fit_counts(self.graphs(X, reset=True))

    def rows(self, X):
        return super().rows(self.graphs(X))


DEPARTURES = {
    "check_sample_weight_equivalence_on_dense_data": "samples are random, as in its own forests",
    "check_classifiers_multilabel_output_format_predict_proba": "a forest may vote 0 or 1",
    "check_supervised_y_2d": "a column of labels is one target, and needs no warning",
}


@pytest.mark.parametrize(
    "estimator", [Forest(depth=0, trees=5), Rules(depth=0), Vectorizer(depth=0)]
)
def test_the_checks_of_scikit_learn(estimator):
    results = check_estimator(
        estimator, expected_failed_checks=DEPARTURES, on_fail=None, on_skip=None
    )
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert sum(result["status"] == "passed" for result in results) > 35


@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
def test_weights_weigh(estimator):
    graphs, y = [nx.path_graph(3)] * 40, [0, 1] * 20
    classifier = QWLClassifier(trees=100, estimator=estimator).fit(graphs, y, [1, 9] * 20)
    assert classifier.predict_proba(graphs[:1])[0, 1] == pytest.approx(0.9, abs=0.02)


def test_a_weight_of_zero_removes_a_graph_and_equal_weights_change_nothing():
    expected = QWLClassifier(trees=9).fit(SMILES, Y).predict_proba(SMILES)
    weighted = QWLClassifier(trees=9).fit(["CCS"] * 2 + SMILES, [0, 1, *Y], [0, 0] + [2.5] * len(Y))
    assert np.array_equal(weighted.predict_proba(SMILES), expected)


@pytest.mark.parametrize(
    ("estimator", "weights", "message"),
    [
        (None, [1, -1], "not negative"),
        (None, [1, np.nan], "finite"),
        (None, [1], "shape"),
        (KNeighborsClassifier(), [1, 2], "takes no sample_weight"),
        (LinearRegression(), None, "must be a scikit-learn classifier"),
        (LogisticRegression, None, "must be a scikit-learn classifier"),
    ],
)
def test_what_cannot_be_trained_is_named(estimator, weights, message):
    with pytest.raises(QLogicError, match=message):
        QWLClassifier(depth=1, min_graphs=1, estimator=estimator).fit(["CO", "CN"], [0, 1], weights)


@pytest.mark.parametrize("classes", [3, 4])
def test_scores_of_pairs_are_not_taken_for_scores_of_classes(classes):
    smiles, y = ["CCO", "CCN", "CCS", "CCF"][:classes] * 3, list(range(classes)) * 3
    classifier = QWLClassifier(depth=1, estimator=SVC(decision_function_shape="ovo"))
    assert classifier.fit(smiles, y).predict_proba(smiles).argmax(axis=1).tolist() == y


@pytest.mark.parametrize("estimator", [None, make_pipeline(MaxAbsScaler(), LogisticRegression())])
def test_a_classifier_is_the_same_when_transformers_make_frames(estimator):
    classifier = QWLClassifier(trees=9, estimator=estimator)
    expected = classifier.fit(SMILES, Y).predict_proba(SMILES)
    with config_context(transform_output="pandas"):
        assert np.array_equal(classifier.fit(SMILES, Y).predict_proba(SMILES), expected)


def test_a_frame_has_the_index_and_names_that_lightgbm_accepts():
    column = pd.Series(["CC(=O)[O-]", "CC(=O)O", "CC[NH3+]", "CC"], index=list("wxyz"))
    vectorizer = QWLVectorizer("basic, {k == 2}", 2)
    sparse, formulas = vectorizer.fit_transform(column), vectorizer.get_feature_names_out()
    frame = vectorizer.set_output(transform="pandas").transform(column.to_frame())
    assert sparse.dtype == float and np.array_equal(frame, sparse.toarray())
    assert list(frame.index) == list("wxyz") and list(frame) == list(
        vectorizer.get_feature_names_out()
    )
    assert set('",:[]{}') & set("".join(formulas)) and not set('",:[]{}') & set("".join(frame))
    assert [parse(unicodedata.normalize("NFKC", name)) for name in frame] == list(
        map(parse, formulas)
    )


def test_molecules_beside_other_columns():
    frame = pd.DataFrame({"smiles": SMILES, "dose": 1.0})
    columns = make_column_transformer((QWLVectorizer(depth=1), ["smiles"]), remainder="passthrough")
    with config_context(transform_output="pandas"):
        assert make_pipeline(columns, LogisticRegression(C=99)).fit(frame, Y).score(frame, Y) == 1
