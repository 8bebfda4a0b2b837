"""What learns from the table: the interface, and our forest behind it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from qlogic.learn.forest import train_forest
from qlogic.model.arrays import Ints

__all__ = ["Floats", "ForestLearner", "Learner", "Predictor", "brier_score"]

TRIAL_TREES = 100

Floats = NDArray[np.float64]


class Predictor(Protocol):
    def probabilities(self, table: Any) -> Floats:
        """By row, target and class."""


class Learner(ABC):
    """The table is of counts or of real numbers, and the labels are by row and target."""

    @abstractmethod
    def train(self, table: Any, labels: Any, weights: Floats, /) -> tuple[Any, Floats | None]:
        """What was learned, and the importance of each column."""

    @abstractmethod
    def held_out(self, table: Any, labels: Any, weights: Floats, /) -> Floats:
        """For each row, what is predicted by a model that did not see it."""

    def loss(self, table: Any, labels: Any, weights: Floats, /) -> float:
        """How badly held-out rows are predicted from this table. By default they have classes."""
        return brier_score(labels, self.held_out(table, labels, weights), weights)


def brier_score(codes: Ints, probabilities: Any, weights: Floats) -> float:
    """The mean squared error of the probabilities. It is far less noisy than accuracy."""
    truth = codes[:, :, None] == np.arange(probabilities.shape[2])
    errors = ((probabilities - truth) ** 2).sum(axis=2)
    rows, targets = np.nonzero((codes >= 0) & ~np.isnan(errors))
    return float(np.average(errors[rows, targets], weights=weights[rows])) if len(rows) else 0.0


@dataclass(frozen=True)
class ForestLearner(Learner):
    classes: int
    seed: int
    trees: int
    groups: Ints | None = None  # rows with one number are held out together

    def train(self, table: Any, codes: Ints, weights: Floats) -> tuple[Predictor, Floats | None]:
        """What was learned, and the importance of each column."""
        trained = train_forest(table, codes, self.classes, self.trees, self.seed, weights)
        return trained.forest, trained.importances

    def held_out(self, table: Any, codes: Ints, weights: Floats) -> Floats:
        """Probabilities for each row from the trees of a small forest that did not see it."""
        trees = min(self.trees, TRIAL_TREES)
        trial = train_forest(
            table, codes, self.classes, trees, self.seed, weights, groups=self.groups
        )
        return trial.out_of_bag
