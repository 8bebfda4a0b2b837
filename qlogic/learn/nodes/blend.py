"""The default learner for worlds: the mean of the forest and a logistic regression.

The forest finds thresholds and combinations. The regression adds up many weak columns, such as
the words of a text, which a forest cannot learn from few labels.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from qlogic.learn.learners import Floats, ForestLearner, Predictor
from qlogic.learn.nodes.features import Table
from qlogic.learn.nodes.layout import Block
from qlogic.learn.scikit_learners import EstimatorLearner
from qlogic.model.arrays import Ints, offsets_of

__all__ = ["Blend", "train_blend"]

INVERSE_PENALTY = 30


@dataclass(frozen=True)
class Scale:
    """Puts columns on one scale, where a row has about length 1."""

    is_count: Any
    center: Table
    factor: Table

    @classmethod
    def of(cls, table: Table, blocks: Sequence[Block]) -> "Scale":
        """In a block, a column is divided by the root of its spread, so a rare proposition gains
        weight but stays below a common one. A world's own numbers may be in any unit."""
        sizes = [len(block.atoms) for block in blocks]
        counted = [bool(block.steps) and block.steps[0].how == "count" for block in blocks]
        is_count = np.repeat(np.array(counted, dtype=bool), sizes)
        values = np.log1p(table, where=is_count, out=table.copy())
        center = values.mean(axis=0, dtype=float)
        squares = (((rows - center) ** 2).sum(axis=0) for rows in _in_runs(values))
        spread = np.sqrt(sum(squares) / len(values))
        is_number = ~is_count & ((values.min(axis=0) < 0) | (values.max(axis=0) > 1.001))
        weight = np.where(spread > 1e-6, np.where(is_number, 0.5, spread), 0)
        weight /= np.repeat(np.add.reduceat(weight, offsets_of(sizes)[:-1]) / sizes, sizes) + 1e-12
        factor = np.sqrt(weight / len(weight)) / spread.clip(1e-6)
        return cls(is_count, center.astype(np.float32), factor.astype(np.float32))

    def __call__(self, table: Table) -> Table:
        scaled: Table = np.log1p(table, where=self.is_count, out=table.copy())
        scaled -= self.center
        scaled *= self.factor
        return scaled


@dataclass(frozen=True)
class Blend:
    forest: Predictor
    scale: Scale
    regression: Predictor

    def probabilities(self, table: Any) -> Floats:
        linear = [self.regression.probabilities(self.scale(rows)) for rows in _in_runs(table)]
        return (self.forest.probabilities(table) + np.concatenate(linear)) / 2


def train_blend(
    table: Table, blocks: Sequence[Block], codes: Ints, weights: Floats, forest: ForestLearner
) -> tuple[Predictor, Floats | None]:
    """Train on the rows that have a class. Also returns the forest's importances.

    With fewer labels than columns and than other worlds, the regression is fitted again, with the
    surer half of each predicted class as further examples.
    """
    known, others = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)
    trees, importances = forest.train(table[known], codes[known, None], weights[known])
    scale = Scale.of(table, blocks)
    blend = Blend(
        trees, scale, _regression(scale(table[known]), codes[known], weights[known], forest)
    )
    if len(known) >= min(table.shape[1], len(others)):
        return blend, importances
    probabilities = blend.probabilities(table[others])[:, 0]
    guesses, sureness, codes = probabilities.argmax(axis=1), probabilities.max(axis=1), codes.copy()
    for guess in np.unique(guesses):
        is_sure = (guesses == guess) & (sureness > np.median(sureness[guesses == guess]))
        codes[others[is_sure]] = guess
    rows = np.flatnonzero(codes >= 0)
    weights = np.where(np.isin(np.arange(len(codes)), known), weights, weights[known].mean())
    regression = _regression(scale(table[rows]), codes[rows], weights[rows], forest)
    return Blend(trees, scale, regression), importances


def _in_runs(table: Table) -> list[Table]:
    """Runs of rows, so that what is computed from each stays in the processor's cache."""
    return np.array_split(table, 1 + table.size // 250_000)


def _regression(scaled: Table, codes: Ints, weights: Floats, forest: ForestLearner) -> Predictor:
    estimator = LogisticRegression(C=INVERSE_PENALTY)
    learner = EstimatorLearner(np.arange(forest.classes), 0, estimator)
    # Stopping early is only a little more penalty.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return learner.train(scaled, codes[:, None], weights / weights.mean())[0]
