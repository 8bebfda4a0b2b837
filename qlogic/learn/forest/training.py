"""Breiman's random forest: bootstrap samples, √p columns drawn at a node, and full-grown trees."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.learn.forest.binning import Binned
from qlogic.learn.forest.growth import grow
from qlogic.learn.forest.layout import Labels, Table, Workspace
from qlogic.learn.forest.trees import Forest
from qlogic.model.arrays import Ints
from qlogic.progress import task

__all__ = ["TrainedForest", "train_forest"]

# Shuffling the columns costs about as much as growing a tree.
_TREES_PER_SHUFFLE = 10


class TrainedForest(NamedTuple):
    forest: Forest
    out_of_bag: NDArray[np.float64]  # by row, target and class; NaN if every tree saw the row
    importances: NDArray[np.float64]  # each column's share of the loss that splits removed


def train_forest(
    table: Any,
    y: NDArray[Any],
    classes: int | None,
    trees: int,
    seed: int,
    weights: NDArray[np.float64] | None = None,
    drawn: int | None = None,
    groups: Ints | None = None,
) -> TrainedForest:
    """Train on a table of finite numbers, sparse or dense. `y[row, target]` is a class, or -1 if
    missing. If `classes` is None, it is a measurement, or NaN if missing.

    Splits minimize entropy or squared error, summed over the targets. A missing label adds nothing
    to its target, and the row still counts for the others. Every row must have some label. A row
    is drawn into a tree's sample with a chance in proportion to its weight. A node tries `drawn`
    columns, by default the square root of their number. With `groups`, each tree leaves out a third
    of them, and only their rows are out of its bag.
    """
    binned, (rows, columns) = Binned.of(table), table.shape
    by_column, highest = binned.counts, np.zeros(columns, dtype=np.int32)
    np.maximum.at(highest, np.repeat(np.arange(columns), np.diff(by_column.indptr)), by_column.data)
    labels = Labels.of_measurements(y) if classes is None else Labels.of(y, classes)
    work, random = Workspace.of(labels, by_column.nnz, highest), np.random.default_rng(seed)
    grow_tree, drawn = grow.sized(10 * trees * by_column.nnz), max(1, drawn or math.isqrt(columns))
    sums, votes = np.zeros((rows, len(work.above))), np.zeros((rows, 1))
    gains, grown = np.zeros(columns + 1), []
    chances = weights / weights.sum() if weights is not None and np.ptp(weights) else None
    with task("Growing trees", trees) as progress:
        for tree in range(trees):
            if tree % _TREES_PER_SHUFFLE == 0:
                order = random.permutation(columns)
                shuffled = Table.of(by_column[:, order], highest[order])
                unshuffled = np.append(order, -1)
            work.weights[:], unseen = _sample(random, rows, chances, groups)
            work.random[0] = random.integers(1, 2**31 - 1)
            size = grow_tree(shuffled, labels, work, drawn)
            tested = unshuffled[work.columns[:size]]
            np.add.at(gains, tested, work.gains[:size])
            thresholds = binned.thresholds(tested, work.thresholds[:size])
            shares = labels.outputs(work.shares[:size])
            sizes = np.bincount(work.leaves, work.weights, size)
            grown.append(Forest.of_tree(tested, thresholds, work.children[:size], shares, sizes))
            sums[unseen] += work.shares[work.leaves[unseen]]
            votes[unseen] += 1
            progress.advance()
    with np.errstate(invalid="ignore"):
        out_of_bag = labels.outputs(sums / votes)
    return TrainedForest(Forest.joining(grown), out_of_bag, gains[:-1] / (gains.sum() or 1))


def _sample(
    random: np.random.Generator, rows: int, chances: Any, groups: Ints | None
) -> tuple[Ints, Ints]:
    """How often each row is drawn for a tree, and the rows that the tree knows nothing of."""
    if groups is None or len(names := np.unique(groups)) < 2:
        times = np.bincount(random.choice(rows, rows, p=chances), minlength=rows)
        return times, np.flatnonzero(times == 0)
    is_out = np.isin(groups, random.permutation(names)[::3])
    chances = ~is_out * (1 if chances is None else chances)
    times = np.bincount(random.choice(rows, rows, p=chances / chances.sum()), minlength=rows)
    return times, np.flatnonzero(is_out)
