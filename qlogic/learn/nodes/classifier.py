"""Learns from some worlds of a graph, and predicts the rest."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from qlogic.errors import ArgumentError, whole_number
from qlogic.learn.fitted import check_fitted
from qlogic.learn.folds import RandomState, seed_of
from qlogic.learn.learners import Floats, ForestLearner, Predictor
from qlogic.learn.nodes.blend import train_blend
from qlogic.learn.nodes.features import Table
from qlogic.learn.nodes.graphs import NodeGraph, read_graph
from qlogic.learn.nodes.layout import Layout, choose_layout
from qlogic.learn.nodes.neighbors import Neighbors
from qlogic.learn.nodes.table import hiding_groups, table_with_labels, table_without_labels
from qlogic.learn.nodes.vote import Vote, are_few
from qlogic.learn.scikit import GraphEstimator
from qlogic.learn.scikit_learners import EstimatorLearner, Estimators
from qlogic.learn.targets import check_weights
from qlogic.model import World
from qlogic.model.arrays import label_text
from qlogic.model.kripke import Attribute

__all__ = ["QWLNodeClassifier"]

Worlds = Iterable[World] | None


class QWLNodeClassifier(ClassifierMixin, GraphEstimator):  # type: ignore[misc]
    """Classifies the worlds of one graph by how many, and what share, of their successors satisfy
    a formula, nested up to `depth`.

    `X` is a `KripkeModel`, a networkx graph, or a pair `(graph or edges, features)` with a row of
    features for each world. `y` has a label for each world, with None or NaN where it is unknown,
    or maps some worlds to labels, or names a node attribute or a proposition. `node_label` names
    the attributes to learn from, with commas between; by default all but the target. With False,
    worlds have no features at all. `edge_label` is as in `KripkeModel.from_networkx`.

    With `use_labels`, the known labels of other worlds are propositions too. A world's own label
    never reaches its row. `estimator` is any scikit-learn classifier to use in place of the mean of
    a forest of `trees` trees and a logistic regression.

    >>> import networkx as nx
    >>> known = {0: "left", 1: "left", 2: "left", 9: "right", 10: "right", 11: "right"}
    >>> classifier = QWLNodeClassifier(trees=20).fit(nx.barbell_graph(6, 0), known)
    >>> classifier.predict(worlds=[3, 8]).tolist()
    ['left', 'right']

    After `fit`, `table_` has a row for each of `worlds_`. Its columns are named by
    `get_feature_names_out`, and have the `feature_importances_`.
    """

    def __init__(
        self,
        depth: int = 4,
        node_label: Attribute = None,
        edge_label: Attribute = None,
        *,
        use_labels: bool = True,
        estimator: Any = None,
        trees: int = 100,
        random_state: RandomState = 0,
    ) -> None:
        self.depth = depth
        self.node_label = node_label
        self.edge_label = edge_label
        self.use_labels = use_labels
        self.estimator = estimator
        self.trees = trees
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the worlds that have a label. One of weight 0 counts as having none."""
        depth, self._target = whole_number(self.depth, "depth"), y if isinstance(y, str) else None
        graph = read_graph(X, self.edge_label, self._target)
        self.targets_, codes = graph.labels(y)
        self._weights = check_weights(sample_weight, len(graph))
        self._codes = np.where(self._weights > 0, codes, -1)
        if (self._codes < 0).all():
            raise ArgumentError("every world that has a label has the weight 0")
        self._graph, self._seed = graph, seed_of(self.random_state)
        self._attributes = graph.readable(self.node_label, y)
        self.classes_, self.worlds_ = self.targets_.classes, graph.model.worlds
        texts = [label_text(each) for each in self.classes_.tolist()]
        features = graph.features(self._attributes, self.node_label is not False)
        # If y was copied from propositions, they have the held-out labels too.
        self._copied = features.spelling(texts, codes)
        self._features, classes = features.without(self._copied), [f"class={t}" for t in texts]
        while not set(classes).isdisjoint(self._features.names):
            classes = [f"known {name}" for name in classes]
        neighbors, groups = Neighbors(graph.model), hiding_groups(len(graph), self._seed)
        self.layout_ = choose_layout(
            neighbors, self._features, depth, classes if self.use_labels else []
        )
        self.table_ = table_with_labels(
            self.layout_, neighbors, self._features, self._codes, groups
        )
        self.predictor_, self.feature_importances_ = self._train(self.table_, self.layout_)
        self.__dict__.pop("_without_labels", None)
        return self

    def predict_proba(self, X: Any = None, worlds: Worlds = None) -> Floats:
        """A row for each world, or each of `worlds`, and a column for each of `classes_`.

        `worlds` may also be a mask, with true or false for each world.

        `X` is by default the graph that was fitted. No label is known in any other graph, so there
        a second learner predicts, which is trained without the columns about labels.
        """
        _, predictor, table = self._rows(X, worlds)
        return predictor.probabilities(table)[:, 0]

    def predict(self, X: Any = None, worlds: Worlds = None) -> NDArray[Any]:
        """Each world's class, as `y` spelled it. The arguments are those of `predict_proba`."""
        return self._classes_by(*self._rows(X, worlds)[1:])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the labels in `y` that are predicted right. Give it held-out labels only."""
        graph, predictor, table = self._rows(X, None)
        targets, codes = graph.labels(y)
        known = np.flatnonzero(codes >= 0)
        right = self._classes_by(predictor, table[known]) == targets.classes[codes[known]]
        return float(np.average(right, weights=check_weights(sample_weight, len(graph))[known]))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The name of each column of `table_`, such as `share(p)` or `max(p: count(q))`."""
        check_fitted(self, "predictor_")
        return np.array(list(self.layout_.names()), dtype=object)

    def _classes_by(self, predictor: Predictor, table: Table) -> NDArray[Any]:
        if isinstance(predictor, Estimators):
            return self.targets_.decode(predictor.verdicts(table))
        return self.targets_.decode(predictor.probabilities(table).argmax(axis=2))

    def _rows(self, X: Any, worlds: Worlds) -> tuple[NodeGraph, Predictor, Table]:
        check_fitted(self, "predictor_")
        graph, predictor, table = self._graph, self.predictor_, self.table_
        if X is not None:
            graph = read_graph(X, self.edge_label, self._target)
            features = graph.features(self._attributes, self.node_label is not False)
            features = features.without(self._copied)
            if graph.model != self._graph.model or not features.equals(self._features):
                layout, predictor = self._without_labels
                table = table_without_labels(layout, Neighbors(graph.model), features)
        if worlds is not None:
            table = table[graph.rows(worlds)]
        return graph, predictor, table

    @cached_property
    def _without_labels(self) -> tuple[Layout, Predictor]:
        if not self.layout_.classes:
            return self.layout_, self.predictor_
        layout = self.layout_.without_labels()
        return layout, self._train(self.table_[:, ~self.layout_.is_about_labels], layout)[0]

    def _train(self, table: Table, layout: Layout) -> tuple[Predictor, Floats | None]:
        codes, weights = self._codes, self._weights
        if self.estimator is not None:
            learner = EstimatorLearner(self.classes_, self._seed % 2**32, self.estimator)
            return learner.train(table, codes[:, None], weights)
        classes, is_plain = len(self.classes_), ~layout.is_about_labels
        if are_few(codes, classes) and not is_plain.all():
            importances = np.zeros(len(is_plain))
            learned, importances[is_plain] = self._train(
                table[:, is_plain], layout.without_labels()
            )
            return Vote.of(table, layout, learned), importances
        forest = ForestLearner(classes, self._seed, whole_number(self.trees, "trees", 1))
        return train_blend(table, layout.blocks, codes, weights, forest)
