"""The table of Q-WL types and a random forest, as one scikit-learn classifier."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import whole_number
from qlogic.learn.base import GraphClassifier
from qlogic.learn.estimator import TableEstimator
from qlogic.learn.fitted import Fitted, check_fitted, predicted_for
from qlogic.learn.folds import RandomState
from qlogic.learn.learners import EstimatorLearner, Estimators, ForestLearner, Learner, Predictor
from qlogic.learn.targets import Targets, encode_labels
from qlogic.learn.vectorizer import QWLVectorizer
from qlogic.logic import LogicLike
from qlogic.model.arrays import Ints
from qlogic.model.kripke import Attribute

__all__ = ["QWLClassifier"]


class QWLClassifier(GraphClassifier, TableEstimator):
    """Classifies graphs by how many worlds of each Q-WL type they have.

    `depth` is a number, a list to choose among, or None for 1 to 4. `logic` is one logic, or a list
    of logics to choose among; a list that holds a `Quantifier` or a `Family` is one logic. The
    choice is made on the training graphs alone, by the Brier score of out-of-bag predictions.
    `estimator` is any scikit-learn classifier to use in place of the random forest of `trees`
    trees; it is judged by 3-fold cross-validation instead.

    `y` has a class for each graph or, for several targets, a row of 0 and 1. None or NaN is a
    missing label. The graphs, `min_graphs` and the labels' attributes are as in `QWLVectorizer`.
    A molecule that could not be read has NaN for its probabilities, and None for its class.

    >>> import networkx as nx
    >>> graphs = [make(n) for n in range(3, 9) for make in (nx.path_graph, nx.cycle_graph)]
    >>> classifier = QWLClassifier(trees=20).fit(graphs, ["path", "cycle"] * 6)
    >>> classifier.predict([nx.cycle_graph(12), nx.path_graph(12)]).tolist()
    ['cycle', 'path']

    After `fit`, `logic_` and `depth_` are the choice, `trials_` the evidence for it, and
    `vectorizer_` makes the table, whose columns have the `feature_importances_`.
    """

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
        self.logic = logic
        self.depth = depth
        self.min_graphs = min_graphs
        self.node_label = node_label
        self.edge_label = edge_label
        self.estimator = estimator
        self.trees = trees
        self.random_state = random_state

    def probabilities(self, X: Any) -> NDArray[np.float64]:
        """By graph, target and class, whatever the kind of task."""
        check_fitted(self, "predictor_")
        return predicted_for(self, self.vectorizer_.rows(X))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _picks(self, X: Any) -> Ints:
        check_fitted(self, "predictor_")
        if not isinstance(self.predictor_, Estimators):
            return super()._picks(X)
        rows = self.vectorizer_.rows(X)
        return np.where(rows.is_unread[:, None], -1, self.predictor_.verdicts(rows.counts))

    def _encode(self, y: Any, usable: NDArray[np.bool_]) -> tuple[Targets, Ints]:
        return encode_labels(y, len(usable))

    def _learner(
        self, targets: Targets, vectorizer: QWLVectorizer, seed: int, groups: Any
    ) -> Learner:
        if self.estimator is None:
            return ForestLearner(
                len(targets.classes), seed, whole_number(self.trees, "trees", 1), groups
            )
        return EstimatorLearner(targets.classes, seed % 2**32, self.estimator, groups)

    def _adopt(self, stored: Fitted) -> None:
        super()._adopt(stored)
        targets = stored.targets_
        classes, rows = targets.classes, len(targets.names)
        self.classes_ = np.tile(classes, (rows, 1)) if targets.is_multilabel else classes
