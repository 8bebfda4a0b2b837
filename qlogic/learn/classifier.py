"""The table of Q-WL types and a random forest, as one scikit-learn classifier."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, whole_number
from qlogic.formats.files import PathLike
from qlogic.learn.base import GraphClassifier, check_fitted
from qlogic.learn.batches import check_frames
from qlogic.learn.candidates import candidate_depths, candidate_logics
from qlogic.learn.featurization import Featurization
from qlogic.learn.folds import RandomState, seed_of
from qlogic.learn.forest import Forest
from qlogic.learn.inputs import read_graphs
from qlogic.learn.learners import EstimatorLearner, Estimators, ForestLearner, Predictor
from qlogic.learn.selection import try_tables
from qlogic.learn.storage import Stored, read_classifier, write_classifier
from qlogic.learn.targets import Targets, check_weights, encode_labels
from qlogic.learn.vectorizer import QWLVectorizer, Rows
from qlogic.logic import Logic, LogicLike
from qlogic.model.arrays import Ints
from qlogic.model.kripke import Attribute

__all__ = ["QWLClassifier"]


class QWLClassifier(GraphClassifier):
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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose the logic and the depth, and train.

        A graph's weight is its chance of being drawn for a tree, and its say in the choice. Graphs
        of weight 0 or without any label are left out, as are molecules that could not be read.
        """
        logics, depths = candidate_logics(self.logic), candidate_depths(self.depth)
        graphs = read_graphs(X, Featurization(None, self.node_label, self.edge_label))
        targets, codes = encode_labels(y, len(graphs))
        weights = check_weights(sample_weight, len(graphs))
        if not (used := (codes >= 0).any(axis=1) & (weights > 0) & ~graphs.is_unread).all():
            graphs = read_graphs(graphs[np.flatnonzero(used)], graphs.featurization)
            codes, weights = codes[used], weights[used]
        check_frames(graphs, logics)
        learner, trials = self._learner(targets), []
        logic, depth = logics[0], depths[0]
        if len(logics) * len(depths) > 1:
            trials = try_tables(graphs, codes, weights, logics, depths, self.min_graphs, learner)
            logic, depth, *_ = min(trials, key=lambda trial: trial.loss)
        vectorizer = QWLVectorizer(logic, depth, self.min_graphs, self.node_label, self.edge_label)
        predictor, importances = learner.train(vectorizer.fit_counts(graphs), codes, weights)
        self._adopt(vectorizer, targets, predictor, importances)
        self.trials_ = trials
        return self

    def probabilities(self, X: Any) -> NDArray[np.float64]:
        """By graph, target and class, whatever the kind of task."""
        check_fitted(self, "predictor_")
        return self.probabilities_of(self.vectorizer_.rows(X))

    def probabilities_of(self, rows: Rows) -> NDArray[np.float64]:
        """The `probabilities` of graphs that `vectorizer_.rows` has already counted."""
        probabilities = self.predictor_.probabilities(rows.counts)
        probabilities[rows.is_unread] = np.nan
        return probabilities

    def save(self, path: PathLike) -> None:
        """Store the forest, its vocabulary and its featurization in a file that holds no code."""
        check_fitted(self, "predictor_")
        if not isinstance(self.predictor_, Forest):
            raise ArgumentError("only the default forest can be saved; an estimator needs pickle")
        stored = Stored(self.vectorizer_, self.targets_, self.predictor_, self.feature_importances_)
        write_classifier(path, stored)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The classifier that `save` stored, ready to predict."""
        vectorizer, targets, forest, importances = read_classifier(path)
        classifier = cls(**vectorizer.get_params(), trees=len(forest.roots))
        classifier._adopt(vectorizer, targets, forest, importances)
        classifier.trials_ = []
        return classifier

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

    def _learner(self, targets: Targets) -> ForestLearner | EstimatorLearner:
        seed = seed_of(self.random_state)
        if self.estimator is None:
            return ForestLearner(len(targets.classes), seed, whole_number(self.trees, "trees", 1))
        return EstimatorLearner(targets.classes, seed % 2**32, self.estimator)

    def _adopt(
        self, vectorizer: QWLVectorizer, targets: Targets, predictor: Predictor, importances: Any
    ) -> None:
        self.vectorizer_, self.targets_, self.predictor_ = vectorizer, targets, predictor
        self.logic_, self.depth_ = Logic(vectorizer.logic), vectorizer.depth
        self.feature_importances_ = importances
        classes = targets.classes
        rows = len(targets.names)
        self.classes_ = np.tile(classes, (rows, 1)) if targets.is_multilabel else classes
