"""Breiman's random forest: bootstrap samples, √p columns drawn at a node, and full-grown trees."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.learn.forest.growth import Problem, Workspace, grow
from qlogic.learn.forest.trees import Forest
from qlogic.model.arrays import Ints
from qlogic.progress import task

__all__ = ["TrainedForest", "train_forest"]


class TrainedForest(NamedTuple):
    forest: Forest
    out_of_bag: NDArray[np.float64]  # by row, target and class; NaN if every tree saw the row
    importances: NDArray[np.float64]  # each column's share of the entropy that splits removed


def train_forest(table: Any, codes: Ints, classes: int, trees: int, seed: int) -> TrainedForest:
    """Train on a sparse table of counts. `codes[row, target]` is a class, or -1 if missing.

    Splits minimize entropy, summed over the targets. A missing label adds nothing to its target,
    and the row still counts for the others. Every row must have some label.
    """
    problem = Problem.of(table, codes, classes)
    work, random = Workspace.of(problem), np.random.default_rng(seed)
    rows, shape = len(codes), (-1, codes.shape[1], classes)
    grow_tree = grow.sized(10 * trees * (table.nnz + rows))
    sums, grown = np.zeros((rows, work.shares.shape[1])), []
    with task("Growing trees", trees) as progress:
        for _ in range(trees):
            work.weights[:] = np.bincount(random.integers(rows, size=rows), minlength=rows)
            work.random[0] = random.integers(1, 2**31 - 1)
            size = grow_tree(problem, work)
            tests = work.columns[:size], work.thresholds[:size], work.children[:size]
            grown.append(Forest.of_tree(*tests, work.shares[:size].reshape(shape)))
            unseen = np.flatnonzero(work.weights == 0)
            sums[unseen] += work.shares[work.leaves[unseen]]
            progress.advance()
    votes = sums.reshape(shape)
    with np.errstate(invalid="ignore"):
        out_of_bag = votes / votes.sum(axis=2, keepdims=True)
    return TrainedForest(Forest.joining(grown), out_of_bag, work.gains / (work.gains.sum() or 1))
