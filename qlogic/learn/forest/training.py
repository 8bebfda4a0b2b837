"""Breiman's random forest: bootstrap samples, √p columns drawn at a node, and full-grown trees."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.jit import Kernel
from qlogic.learn.forest.binning import Binned
from qlogic.learn.forest.growth import grow
from qlogic.learn.forest.layout import Labels, Table, Workspace
from qlogic.learn.forest.trees import Forest
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import task

__all__ = ["TrainedForest", "train_forest"]

# Shuffling the columns costs about as much as growing a tree.
_TREES_PER_SHUFFLE = 10


class TrainedForest(NamedTuple):
    forest: Forest
    out_of_bag: NDArray[np.float64]  # by row, target and class; NaN if every tree saw the row
    importances: NDArray[np.float64]  # each column's share of the loss that splits removed


class _Tally(NamedTuple):
    """Over the trees so far: by row, the shares of those that did not see it, and their number; and
    by column, the loss that its tests removed."""

    sums: NDArray[np.float64]
    votes: NDArray[np.float64]
    gains: NDArray[np.float64]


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
    effort, drawn = 10 * trees * by_column.nnz, max(1, drawn or math.isqrt(columns))
    grow_tree, record = grow.sized(effort), _record.sized(effort)
    tally = _Tally(np.zeros((rows, len(work.above))), np.zeros((rows, 1)), np.zeros(columns))
    grown, sizes, nodes, leaves = [], np.zeros(rows, dtype=np.int32), 0, 0
    chances = weights / weights.sum() if weights is not None and np.ptp(weights) else None
    groups = None if groups is None else np.unique(groups, return_inverse=True)[1]
    with task("Growing trees", trees) as progress:
        for tree in range(trees):
            if tree % _TREES_PER_SHUFFLE == 0:
                order = random.permutation(columns)
                shuffled = Table.of(by_column[:, order], highest[order])
            work.weights[:], is_unseen = _sample(random, rows, chances, groups)
            work.random[0] = random.integers(1, 2**31 - 1)
            size = grow_tree(shuffled, labels, work, drawn)
            count = record(work, size, order, is_unseen, tally, sizes, nodes, leaves)
            by_node = (
                each[:size].copy() for each in (work.columns, work.thresholds, work.children)
            )
            shares = labels.outputs(work.shares[:count]).astype(np.float32)
            grown.append((*by_node, shares, sizes[:count].copy()))
            nodes, leaves = nodes + size, leaves + count
            progress.advance()
    roots = offsets_of([len(tree[0]) for tree in grown])[:-1].astype(np.int32)
    tested, counts, *rest = map(np.concatenate, zip(*grown, strict=True))
    forest = Forest(roots, tested, binned.thresholds(tested, counts), *rest)
    with np.errstate(invalid="ignore"):
        out_of_bag = labels.outputs(tally.sums / tally.votes)
    return TrainedForest(forest, out_of_bag, tally.gains / (tally.gains.sum() or 1))


@Kernel
def _record(
    w: Workspace,
    size: int,
    order: Ints,
    is_unseen: Any,
    tally: _Tally,
    sizes: Ints,
    nodes: int,
    leaves: int,
) -> int:
    """Tally a grown tree, and lay it out as in a `Forest` that has so many nodes and leaves.

    Returns the number of its own leaves, whose `sizes` it writes and whose shares it moves up.
    """
    for row in range(len(is_unseen)):
        if is_unseen[row]:
            tally.votes[row, 0] += 1
            for cell in range(len(w.above)):
                tally.sums[row, cell] += w.shares[w.leaves[row], cell]
    leaf = 0
    for node in range(size):
        if w.columns[node] >= 0:
            w.columns[node], w.children[node] = order[w.columns[node]], nodes + w.children[node]
            tally.gains[w.columns[node]] += w.gains[node]
            continue
        w.children[node], sizes[leaf] = leaves + leaf, 0
        for row in w.order[w.first[node] : w.last[node]]:
            sizes[leaf] += w.weights[row]
        for cell in range(len(w.above)):
            w.shares[leaf, cell] = w.shares[node, cell]
        leaf += 1
    return leaf


def _sample(
    random: np.random.Generator, rows: int, chances: Any, groups: Ints | None
) -> tuple[Ints, NDArray[np.bool_]]:
    """How often each row is drawn for a tree, and which rows the tree knows nothing of.

    The groups are numbered from 0.
    """
    if groups is None or (count := groups.max() + 1) < 2:
        times = np.bincount(random.choice(rows, rows, p=chances), minlength=rows)
        return times, times == 0
    is_out = np.bincount(random.permutation(count)[::3], minlength=count).astype(bool)[groups]
    chances = ~is_out * (1 if chances is None else chances)
    times = np.bincount(random.choice(rows, rows, p=chances / chances.sum()), minlength=rows)
    return times, is_out
