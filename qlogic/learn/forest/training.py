"""Breiman's random forest: bootstrap samples, √p columns drawn at a node, and full-grown trees."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    importances: NDArray[np.float64]  # each column's share of the entropy that splits removed


def train_forest(
    table: Any,
    codes: Ints,
    classes: int,
    trees: int,
    seed: int,
    weights: NDArray[np.float64] | None = None,
) -> TrainedForest:
    """Train on a sparse table of counts. `codes[row, target]` is a class, or -1 if missing.

    Splits minimize entropy, summed over the targets. A missing label adds nothing to its target,
    and the row still counts for the others. Every row must have some label. A row is drawn into
    a tree's sample with a chance in proportion to its weight.
    """
    by_column, (rows, columns) = table.tocsc().astype(np.int32), table.shape
    highest = np.zeros(columns, dtype=np.int32)
    np.maximum.at(highest, table.tocsr().indices, table.tocsr().data.astype(np.int32))
    labels, random = Labels.of(codes, classes), np.random.default_rng(seed)
    work, grow_tree = Workspace.of(labels, table.nnz, highest), grow.sized(10 * trees * table.nnz)
    shape, drawn = (-1, labels.targets, classes), max(1, math.isqrt(columns))
    sums, gains, grown = np.zeros((rows, len(work.above))), np.zeros(columns + 1), []
    chances = weights / weights.sum() if weights is not None and np.ptp(weights) else None
    with task("Growing trees", trees) as progress:
        for tree in range(trees):
            if tree % _TREES_PER_SHUFFLE == 0:
                order = random.permutation(columns)
                shuffled = Table.of(by_column[:, order], highest[order])
                unshuffled = np.append(order, -1)
            work.weights[:] = np.bincount(random.choice(rows, rows, p=chances), minlength=rows)
            work.random[0] = random.integers(1, 2**31 - 1)
            size = grow_tree(shuffled, labels, work, drawn)
            tested = unshuffled[work.columns[:size]]
            np.add.at(gains, tested, work.gains[:size])
            shares = work.shares[:size].reshape(shape)
            grown.append(
                Forest.of_tree(tested, work.thresholds[:size], work.children[:size], shares)
            )
            unseen = np.flatnonzero(work.weights == 0)
            sums[unseen] += work.shares[work.leaves[unseen]]
            progress.advance()
    votes = sums.reshape(shape)
    with np.errstate(invalid="ignore"):
        out_of_bag = votes / votes.sum(axis=2, keepdims=True)
    return TrainedForest(Forest.joining(grown), out_of_bag, gains[:-1] / (gains.sum() or 1))
