"""The table of Q-WL types, a linear model and a random forest, as one scikit-learn regressor."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, listing, whole_number
from qlogic.learn.base import GraphRegressor
from qlogic.learn.estimator import TableEstimator
from qlogic.learn.featurization import FeaturizedGraphs
from qlogic.learn.fitted import check_fitted, predicted_for
from qlogic.learn.folds import RandomState
from qlogic.learn.regression import Regression, RegressionLearner
from qlogic.learn.rings import with_ring_sizes
from qlogic.learn.targets import MIN_SCALE, Targets, read_measurements
from qlogic.learn.vectorizer import QWLVectorizer
from qlogic.logic import LogicLike
from qlogic.model.kripke import Attribute

__all__ = ["QWLRegressor"]


class QWLRegressor(GraphRegressor, TableEstimator):
    """Predicts measurements of graphs from how many worlds of each Q-WL type they have.

    A prediction is the sum of a linear part and that of a random forest of `trees` trees. The
    other arguments are as in `QWLClassifier`; candidates for the logic and the depth are judged by
    5-fold cross-validation of the linear part, on the training graphs alone. Molecules with the
    atom feature `ring` also get columns for the sizes of their rings.

    `y` has a number for each graph or, for several targets, a row of numbers. None or NaN is a
    missing value. A molecule that could not be read is predicted as NaN.

    >>> import networkx as nx
    >>> graphs = [make(n) for n in range(3, 13) for make in (nx.path_graph, nx.cycle_graph)]
    >>> regressor = QWLRegressor(trees=20).fit(graphs, [len(graph.edges) for graph in graphs])
    >>> regressor.predict([nx.cycle_graph(40), nx.path_graph(40)]).round().tolist()
    [40.0, 39.0]

    After `fit`, `logic_` and `depth_` are the choice, `trials_` the evidence for it, and
    `vectorizer_` makes the table, whose columns have the `feature_importances_`. `predictor_` has
    the two parts, `linear` and `forest`.
    """

    predictor_: Regression
    _is_measured = True

    def __init__(
        self,
        logic: LogicLike = "graded",
        depth: int | Iterable[int] | None = None,
        min_graphs: int = 2,
        node_label: Attribute = None,
        edge_label: Attribute = None,
        *,
        trees: int = 200,
        random_state: RandomState = 0,
    ) -> None:
        self.logic = logic
        self.depth = depth
        self.min_graphs = min_graphs
        self.node_label = node_label
        self.edge_label = edge_label
        self.trees = trees
        self.random_state = random_state

    def values(self, X: Any) -> NDArray[np.float64]:
        """The predictions by graph and target, however many targets there are."""
        check_fitted(self, "predictor_")
        return predicted_for(self, self.vectorizer_.rows(X))[:, :, 0]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _encode(self, y: Any, usable: NDArray[np.bool_]) -> tuple[Targets, NDArray[Any]]:
        targets, values = read_measurements(y, len(usable))
        if (is_empty := np.isnan(values[usable]).all(axis=0)).any():
            names = listing(np.array(targets.names)[is_empty].tolist())
            raise ArgumentError(f"no training graph has a value for {names}")
        for name, scale in zip(targets.names, np.nanmax(abs(values[usable]), axis=0), strict=True):
            if 0 < scale < MIN_SCALE:
                raise ArgumentError(
                    f"every value of {name!r} is within {MIN_SCALE:g} of 0; use a smaller unit"
                )
        return targets, values

    def _fit_table(self, vectorizer: QWLVectorizer, graphs: FeaturizedGraphs) -> Any:
        return with_ring_sizes(vectorizer, graphs, vectorizer.fit_counts(graphs))

    def _learner(
        self, targets: Targets, vectorizer: QWLVectorizer, seed: int, groups: Any
    ) -> RegressionLearner:
        return RegressionLearner(vectorizer, seed, whole_number(self.trees, "trees", 1), groups)
