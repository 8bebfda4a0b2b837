"""scikit-learn's methods for estimators of graphs, in terms of `probabilities` or `values`."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError
from qlogic.learn.metrics import fit_of
from qlogic.learn.targets import Targets, check_weights, encode_labels, read_measurements
from qlogic.model.arrays import Ints

__all__ = ["GraphClassifier", "GraphRegressor", "most_probable"]


def most_probable(probabilities: NDArray[Any]) -> Ints:
    """The number of the most probable class, by graph and target; -1 where there is none."""
    return np.where(np.isnan(probabilities[:, :, 0]), -1, probabilities.argmax(axis=2))


class GraphClassifier(ABC):
    """A molecule that could not be read has NaN for its probabilities, and None for its class."""

    targets_: Targets

    @abstractmethod
    def probabilities(self, X: Any) -> NDArray[np.float64]:
        """By graph, target and class, whatever the kind of task."""

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_` or, with several targets, for each target being 1."""
        probabilities = self.probabilities(X)
        return probabilities[:, :, 1] if self.targets_.is_multilabel else probabilities[:, 0]

    def predict(self, X: Any) -> NDArray[Any]:
        """Each graph's class, as `y` spelled it: the most probable, or the `estimator`'s pick."""
        picks = self._picks(X)
        return self.targets_.decode(picks)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the known labels that are predicted right, of those that are predicted."""
        picks = self._picks(X)
        targets, codes = encode_labels(y, len(picks))
        _check_same_count(targets, self.targets_)
        weights = check_weights(sample_weight, len(picks))[:, None] * (codes >= 0) * (picks >= 0)
        if not weights.any():
            raise ArgumentError("there is nothing to score: no graph has a label and a prediction")
        right = targets.classes[codes] == self.targets_.classes[picks]
        return float(np.average(right, weights=weights))

    def _picks(self, X: Any) -> Ints:
        return most_probable(self.probabilities(X))


class GraphRegressor(ABC):
    """A molecule that could not be read is predicted as NaN."""

    targets_: Targets

    @abstractmethod
    def values(self, X: Any) -> NDArray[np.float64]:
        """The predictions by graph and target, however many targets there are."""

    def predict(self, X: Any) -> NDArray[np.float64]:
        """A number for each graph or, with several targets, a row of numbers."""
        values = self.values(X)
        return values if values.shape[1] > 1 else values[:, 0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² on the known values, as the mean over the targets; NaN if none of them varies."""
        predicted = self.values(X)
        targets, values = read_measurements(y, len(predicted))
        _check_same_count(targets, self.targets_)
        return fit_of("r2", values, predicted, check_weights(sample_weight, len(values)))


def _check_same_count(given: Targets, trained: Targets) -> None:
    if len(given.names) != len(trained.names):
        raise ArgumentError(f"y has {len(given.names)} targets, not {len(trained.names)}")
