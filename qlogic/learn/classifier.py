"""The table of Q-WL types and a random forest, as one classifier."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import whole_number
from qlogic.learn.base import GraphClassifier
from qlogic.learn.estimator import TableEstimator
from qlogic.learn.fitted import Fitted, check_fitted, predicted_for
from qlogic.learn.folds import RandomState
from qlogic.learn.learners import ForestLearner, Learner, Predictor
from qlogic.learn.tabulator import Tabulator
from qlogic.learn.targets import Targets, encode_labels
from qlogic.logic import LogicLike
from qlogic.model.arrays import Ints
from qlogic.model.kripke import Attribute

__all__ = ["TableClassifier"]


class TableClassifier(GraphClassifier, TableEstimator):
    """The part of `QWLClassifier` that needs no scikit-learn. It is described there."""

    predictor_: Predictor
    _is_measured = False

    def __init__(
        self,
        logic: LogicLike = "graded",
        depth: int | Iterable[int] | None = None,
        min_graphs: int = 2,
        node_label: Attribute = None,
        edge_label: Attribute = None,
        *,
        estimator: Any = None,
        trees: int = 500,
        random_state: RandomState = 0,
    ) -> None:
        table = logic, depth, min_graphs, node_label, edge_label
        super().__init__(*table, trees=trees, random_state=random_state)
        self.estimator = estimator

    def probabilities(self, X: Any) -> NDArray[np.float64]:
        """By graph, target and class, whatever the kind of task."""
        check_fitted(self, "predictor_")
        return predicted_for(self, self.vectorizer_.rows(X))

    def _picks(self, X: Any) -> Ints:
        check_fitted(self, "predictor_")
        if not hasattr(self.predictor_, "verdicts"):
            return super()._picks(X)
        rows = self.vectorizer_.rows(X)
        return np.where(rows.is_unread[:, None], -1, self.predictor_.verdicts(rows.counts))

    def _encode(self, y: Any, usable: NDArray[np.bool_]) -> tuple[Targets, Ints]:
        return encode_labels(y, len(usable))

    def _learner(self, targets: Targets, vectorizer: Tabulator, seed: int, groups: Any) -> Learner:
        if self.estimator is None:
            return ForestLearner(
                len(targets.classes), seed, whole_number(self.trees, "trees", 1), groups
            )
        from qlogic.learn.scikit_learners import EstimatorLearner

        return EstimatorLearner(targets.classes, seed % 2**32, self.estimator, groups)

    def _adopt(self, stored: Fitted) -> None:
        super()._adopt(stored)
        targets = stored.targets_
        classes, rows = targets.classes, len(targets.names)
        self.classes_ = np.tile(classes, (rows, 1)) if targets.is_multilabel else classes
