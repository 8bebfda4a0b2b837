"""The table of Q-WL types, a linear model and a random forest, as one regressor."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, listing, whole_number
from qlogic.learn.base import GraphRegressor
from qlogic.learn.estimator import TableEstimator
from qlogic.learn.featurization import FeaturizedGraphs
from qlogic.learn.fitted import check_fitted, predicted_for
from qlogic.learn.regression import Regression, RegressionLearner
from qlogic.learn.rings import with_ring_sizes
from qlogic.learn.tabulator import Tabulator
from qlogic.learn.targets import MIN_SCALE, Targets, read_measurements

__all__ = ["TableRegressor"]


class TableRegressor(GraphRegressor, TableEstimator):
    """The part of `QWLRegressor` that needs no scikit-learn. It is described there."""

    predictor_: Regression
    _is_measured = True

    def values(self, X: Any) -> NDArray[np.float64]:
        """The predictions by graph and target, however many targets there are."""
        check_fitted(self, "predictor_")
        return predicted_for(self, self.vectorizer_.rows(X))[:, :, 0]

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

    def _fit_table(self, vectorizer: Tabulator, graphs: FeaturizedGraphs) -> Any:
        return with_ring_sizes(vectorizer, graphs, vectorizer.fit_counts(graphs))

    def _learner(
        self, targets: Targets, vectorizer: Tabulator, seed: int, groups: Any
    ) -> RegressionLearner:
        return RegressionLearner(vectorizer, seed, whole_number(self.trees, "trees", 1), groups)
