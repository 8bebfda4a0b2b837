"""Learns measurements as a linear part plus a forest.

The linear part carries what adds up over a graph's worlds, and goes on past the training graphs'
sizes. The forest learns what the linear part leaves: thresholds, and types that act together.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from qlogic.learn.forest import Forest, TrainedForest, train_forest
from qlogic.learn.learners import Floats, Learner
from qlogic.learn.ridge import cross_validate, fit_ridge
from qlogic.learn.tabulator import Tabulator
from qlogic.model.arrays import Ints
from qlogic.progress import task

__all__ = ["FORMS", "Columns", "Linear", "Regression", "RegressionLearner"]

FORMS = ("count", "square root", "share")
DECAY = 0.6  # a column of depth d is scaled by DECAY**d, so the penalty favors shallow types
THRESHOLD_SCALE = 0.25  # an attribute has many thresholds, whose columns say much the same
BLENDS = np.array([1, 0.75, 0.5, 0])  # how much of the ridge model to keep
BLEND_TREES = 15
FOREST_TYPES = 1_000  # the forest reads only the commonest
DRAWN_SHARE = 0.2


class Columns(NamedTuple):
    """A table starts with the shares of thresholds, and then the counts of the types of depth 0."""

    thresholds: int
    labels: int

    @classmethod
    def of(cls, vectorizer: Tabulator) -> "Columns":
        thresholds = len(vectorizer.thresholds_)
        return cls(thresholds, int((vectorizer.depths_ == 0).sum()) - thresholds)

    def sizes(self, table: Any) -> Floats:
        """How many worlds of each graph the table counts; at least 1."""
        sizes: Floats = np.ravel(table[:, self.thresholds : sum(self)].sum(axis=1)).clip(1)
        return sizes

    def forms(self, table: Any) -> list[Any]:
        """Each column as a count of worlds, as its square root, and as a share of the worlds."""
        counts = scipy.sparse.csr_matrix(table, dtype=np.float64, copy=True)
        sizes = np.repeat(self.sizes(counts), np.diff(counts.indptr))
        counts.data *= np.where(counts.indices < self.thresholds, sizes, 1)
        shares = counts.copy()
        shares.data /= sizes
        return [counts, counts.sqrt(), shares]


class Linear(NamedTuple):
    """A sum with a term for each column, which is linear in the `FORMS` of its count."""

    intercepts: Floats  # by target
    coefficients: Floats  # by form, column and target
    columns: Columns

    def values(self, table: Any) -> Floats:
        """By row and target."""
        forms = zip(self.columns.forms(table), self.coefficients, strict=True)
        values: Floats = self.intercepts + sum(form @ weights for form, weights in forms)
        return values

    def terms(self, table: Any, target: int) -> Any:
        """What each column adds to the intercept, as a sparse table. A count of 0 adds nothing."""
        forms = zip(self.columns.forms(table), self.coefficients[:, :, target], strict=True)
        return scipy.sparse.csr_matrix(sum(form.multiply(weights) for form, weights in forms))


class Regression(NamedTuple):
    """Both parts read the same table, and are in the targets' own units."""

    linear: Linear
    forest: Forest

    def values(self, table: Any) -> Floats:
        """By row and target."""
        return self.linear.values(table) + self.forest.means(table)[:, :, 0]


@dataclass(frozen=True)
class RegressionLearner(Learner):
    """Learns from the vectorizer's table, or its first columns. NaN in `y` is a missing value."""

    vectorizer: Tabulator
    seed: int
    trees: int
    groups: Ints | None = None  # rows with one number are held out together

    def held_out(self, table: Any, y: Floats, weights: Floats) -> Floats:
        return self._cross_validate(self._design(table)[0], y, weights)[1]

    def loss(self, table: Any, y: Floats, weights: Floats) -> float:
        """The share of a target's variance that ridge leaves in cross-validation, on average."""
        errors = _mean((y - self.held_out(table, y, weights)) ** 2, weights)
        return float(np.mean(errors / _variance(y, weights)))

    def train(self, table: Any, y: Floats, weights: Floats) -> tuple[Regression, Floats]:
        """What was learned, and the importance of each column.

        A ridge model leaves almost nothing of its own training rows for a forest to learn. So only
        a blend of it is kept: for each target, the one with the least error on held-out rows.
        """
        ridge, held_out = self._ridge(table, y, weights)
        fitted, errors = ridge.values(table), []
        first_type, graphs = ridge.columns.thresholds, table.getnnz(axis=0)
        types = first_type + np.argsort(-graphs[first_type:], kind="stable")[:FOREST_TYPES]
        common = np.append(np.arange(first_type), np.sort(types))
        narrow = table[:, common]

        def rest(blend: Any, trees: int, seed: int, groups: Any) -> tuple[Floats, TrainedForest]:
            left, drawn = y - blend * fitted, round(DRAWN_SHARE * len(common))
            mean = _mean(left, weights)
            return mean, train_forest(
                narrow, left - mean, None, trees, seed, weights, drawn, groups
            )

        def misses(blend: float, seed: int) -> Any:
            mean, trial = rest(blend, BLEND_TREES, seed, self.groups)
            return y - blend * held_out - mean - trial.out_of_bag[:, :, 0]

        with task("Blending the models", len(BLENDS)) as progress:
            for blend in BLENDS:
                # Two small forests have independent noise, which drops out of the product.
                errors.append(
                    _mean(misses(blend, self.seed) * misses(blend, self.seed + 1), weights)
                )
                progress.advance()
        # Of blends that tie, the most linear goes on best past the training graphs.
        variances = _variance(y, weights)
        blend = BLENDS[(errors <= np.min(errors, axis=0) + 1e-9 * variances).argmax(axis=0)]
        mean, (forest, out_of_bag, gains) = rest(blend, self.trees, self.seed, None)
        linear = Linear(blend * ridge.intercepts + mean, blend * ridge.coefficients, ridge.columns)
        tested = np.append(common, -1).astype(np.int32)[forest.columns]

        importances = np.zeros(table.shape[1])
        importances[common] = gains * (_mean(out_of_bag[:, :, 0] ** 2, weights) / variances).sum()
        for target, variance in enumerate(variances):
            terms, shares = linear.terms(table, target).T, weights / weights.sum()
            importances += (terms.power(2) @ shares - (terms @ shares) ** 2).clip(0) / variance
        importances /= importances.sum() or 1
        return Regression(linear, forest._replace(columns=tested)), importances

    def _design(self, table: Any) -> tuple[Any, Floats]:
        """The forms side by side, and what each was scaled by, by form and column."""
        columns = Columns.of(self.vectorizer)
        by_column = DECAY ** self.vectorizer.depths_[: table.shape[1]]
        by_column[: columns.thresholds] = THRESHOLD_SCALE
        scales = np.outer([1, 1, columns.sizes(table).mean()], by_column)
        design = scipy.sparse.hstack(columns.forms(table), format="csr")
        design.data *= scales.ravel()[design.indices]
        return design, scales

    def _cross_validate(self, design: Any, y: Floats, weights: Floats) -> tuple[list[int], Floats]:
        penalties, held_out = [], np.full(y.shape, np.nan)
        for target, known in enumerate(~np.isnan(y.T)):
            given = design[known], y[known, target], weights[known]
            groups = None if self.groups is None else self.groups[known]
            penalty, held_out[known, target] = cross_validate(*given, self.seed, groups)
            penalties.append(penalty)
        return penalties, held_out

    def _ridge(self, table: Any, y: Floats, weights: Floats) -> tuple[Linear, Floats]:
        """A ridge model for each target, and its predictions in cross-validation."""
        design, scales = self._design(table)
        penalties, held_out = self._cross_validate(design, y, weights)
        intercepts, coefficients = np.zeros(y.shape[1]), np.zeros((*scales.shape, y.shape[1]))
        for target, known in enumerate(~np.isnan(y.T)):
            ridge, penalty = (
                fit_ridge(design[known], y[known, target], weights[known]),
                penalties[target],
            )
            intercepts[target] = ridge.intercepts[penalty]
            coefficients[:, :, target] = ridge.coefficients(penalty).reshape(scales.shape) * scales
        return Linear(intercepts, coefficients, Columns.of(self.vectorizer)), held_out


def _mean(values: Floats, weights: Floats) -> Floats:
    """The weighted mean of each column, over the rows that are not NaN; 0 if there are none."""
    known = weights @ ~np.isnan(values)
    means: Floats = weights @ np.nan_to_num(values) / np.where(known > 0, known, 1)
    return means


def _variance(y: Floats, weights: Floats) -> Floats:
    """To divide by: that of a constant target is 1."""
    variances = _mean((y - _mean(y, weights)) ** 2, weights)
    return np.where(variances > 0, variances, 1)
