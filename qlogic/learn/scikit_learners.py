"""Any classifier of scikit-learn, as a learner from the table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.special
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from qlogic.errors import ArgumentError
from qlogic.learn.folds import stratified_folds
from qlogic.learn.learners import Floats, Learner, Predictor
from qlogic.model.arrays import Ints

__all__ = ["EstimatorLearner", "Estimators"]

TRIAL_FOLDS = 3


@dataclass(frozen=True)
class EstimatorLearner(Learner):
    labels: NDArray[Any]  # the classes by name, which a class_weight refers to
    seed: int
    estimator: Any
    groups: Ints | None = None

    def __post_init__(self) -> None:
        given = self.estimator
        is_estimator = hasattr(given, "__sklearn_tags__") and not isinstance(given, type)
        if not (is_estimator and is_classifier(given)):
            raise ArgumentError(f"estimator must be a scikit-learn classifier, not {given!r}")

    def train(self, table: Any, codes: Ints, weights: Floats) -> tuple[Predictor, Floats | None]:
        """A copy of the estimator for each target, fitted on the rows that have its label."""
        fitted = [self._fit(table[c >= 0], c[c >= 0], weights[c >= 0]) for c in codes.T]
        found = [getattr(one, "feature_importances_", None) for one in fitted]
        importances = [each for each in found if each is not None and len(each) == table.shape[1]]
        mean = np.mean(importances, axis=0) if importances else None
        return Estimators(fitted, self.labels), mean

    def held_out(self, table: Any, codes: Ints, weights: Floats) -> Floats:
        """Probabilities for each row from the fold of a cross-validation that did not see it."""
        probabilities = np.full((*codes.shape, len(self.labels)), np.nan)
        for train, test in stratified_folds(codes, TRIAL_FOLDS, self.seed, self.groups):
            predictor, _ = self.train(table[train], codes[train], weights[train])
            probabilities[test] = predictor.probabilities(table[test])
        return probabilities

    def _fit(self, table: Any, classes: Ints, weights: Floats) -> Any:
        if len(np.unique(classes)) < 2 or not table.shape[1]:  # most classifiers refuse these
            counts = np.bincount(classes, weights, len(self.labels)) + 1e-12
            return counts / counts.sum()
        weighing = {"sample_weight": weights} if (weights != 1).any() else {}
        if weighing and not has_fit_parameter(self.estimator, "sample_weight"):
            raise ArgumentError(f"{type(self.estimator).__name__} takes no sample_weight")
        estimator = clone(self.estimator).set_params(**dict(self._settings()))
        return _call(estimator, "fit", table, self.labels[classes], **weighing)

    def _settings(self) -> Iterator[tuple[str, Any]]:
        for name, value in self.estimator.get_params().items():
            if name.endswith("random_state") and value is None:
                yield name, self.seed
            if name.endswith("decision_function_shape"):  # a score for each class, not each pair
                yield name, "ovr"


@dataclass(frozen=True)
class Estimators:
    """For each target a fitted classifier or, where there was nothing to learn, class shares."""

    fitted: list[Any]
    labels: NDArray[Any]

    def probabilities(self, table: Any) -> Floats:
        """For a classifier without probabilities, the softmax of its scores, or its verdicts."""
        probabilities = np.zeros((table.shape[0], len(self.fitted), len(self.labels)))
        for target, one in enumerate(self.fitted if table.shape[0] else []):
            if isinstance(one, np.ndarray):
                probabilities[:, target] = one
            else:
                seen = np.searchsorted(self.labels, one.classes_)
                probabilities[:, target, seen] = _probabilities(one, table)
        return probabilities

    def verdicts(self, table: Any) -> Ints:
        """By row and target, the class that `predict` gives. It need not be the most probable."""
        codes = np.zeros((table.shape[0], len(self.fitted)), dtype=np.int32)
        for target, one in enumerate(self.fitted if table.shape[0] else []):
            if isinstance(one, np.ndarray):
                codes[:, target] = one.argmax()
            else:
                codes[:, target] = np.searchsorted(self.labels, _call(one, "predict", table))
        return codes


def _probabilities(estimator: Any, table: Any) -> Any:
    if hasattr(estimator, "predict_proba"):
        return _call(estimator, "predict_proba", table)
    if not hasattr(estimator, "decision_function"):
        return _call(estimator, "predict", table)[:, None] == estimator.classes_
    scores = _call(estimator, "decision_function", table)
    by_class = np.column_stack([np.zeros_like(scores), scores]) if scores.ndim == 1 else scores
    if by_class.shape[1] != len(estimator.classes_):
        raise ArgumentError(f"{type(estimator).__name__} does not give one score for each class")
    return scipy.special.softmax(by_class, axis=1)


def _call(estimator: Any, method: str, table: Any, *arguments: Any, **keywords: Any) -> Any:
    """A method of the estimator, on the table in the form that it takes."""
    table = table.astype(np.float64)
    if issparse(table) and not get_tags(estimator).input_tags.sparse:
        table = table.toarray()
    with config_context(transform_output="default"):  # no DataFrame can hold a sparse table
        return getattr(estimator, method)(table, *arguments, **keywords)
