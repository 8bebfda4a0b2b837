"""The arrays in which a tree is grown: the table with its columns shuffled, and working memory."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.model.arrays import Ints, offsets_of

__all__ = ["Labels", "Table", "Workspace"]

Floats = NDArray[np.float64]
# numba checks every signed index for being negative, which shows in the innermost loops.
Indices = NDArray[np.uint32]


class Table(NamedTuple):
    """A table of counts, by row and by column. The count k in column c is bin `first_bins[c] + k`.

    Bins rise along a row, so a run of columns is one slice of each row, and one of `column_rows`.
    """

    row_starts: Ints
    row_bins: Indices
    column_starts: Ints
    column_rows: Indices
    column_bins: Indices
    first_bins: Ints
    column_of_bin: Indices

    @classmethod
    def of(cls, by_column: Any, highest: Ints) -> "Table":
        """The layout of a CSC table, given the highest count in each column."""
        first_bins, starts = offsets_of(highest + 1), by_column.indptr.astype(np.int64)
        bins = by_column.copy()
        bins.data = (np.repeat(first_bins[:-1], np.diff(starts)) + bins.data).astype(np.uint32)
        by_row = bins.tocsr()
        return cls(
            row_starts=by_row.indptr.astype(np.int64),
            row_bins=by_row.data,
            column_starts=starts,
            column_rows=bins.indices.astype(np.uint32),
            column_bins=bins.data,
            first_bins=first_bins,
            column_of_bin=np.repeat(np.arange(len(highest), dtype=np.uint32), highest + 1),
        )


class Labels(NamedTuple):
    """What a row adds to the sums of a node, which are called cells.

    It adds its weight to `cells[row, target]`: the cell of its class, or a spare if it has none. A
    measured target t has two cells: 2t for the weight, and 2t + 1 for weight times `amounts`.
    Those are whole numbers, so that sums are exact, and each target's vary as much as any other's.
    """

    cells: Indices
    targets: int
    classes: int
    x_log_x: Floats
    is_measured: bool
    amounts: Ints
    units: Floats  # by target, what an amount of 1 measures

    @classmethod
    def of(cls, codes: Ints, classes: int) -> "Labels":
        rows, targets = codes.shape
        cells = np.where(codes < 0, targets * classes, codes + classes * np.arange(targets))
        x, no_amounts = np.arange(rows + 1.0), np.zeros((0, targets), dtype=np.int32)
        cells, x_log_x = cells.astype(np.uint32, order="C"), x * np.log(x.clip(1))
        return cls(cells, targets, classes, x_log_x, False, no_amounts, np.ones(targets))

    @classmethod
    def of_measurements(cls, values: Floats) -> "Labels":
        """The values should lie around 0. NaN is a missing one."""
        is_missing, filled = np.isnan(values), np.nan_to_num(values)
        spread = np.sqrt((filled**2).sum(axis=0) / (~is_missing).sum(axis=0).clip(1))
        units = np.where(spread > 0, spread, 1) / 2**24
        amounts = np.rint(filled / units).astype(np.int64, order="C")
        labels = cls.of(np.where(is_missing, -1, 0), 2)
        return labels._replace(is_measured=True, amounts=amounts, units=units)

    def outputs(self, shares: Floats) -> Floats:
        """Rows of a workspace's shares, by target: each class's probability, or the one mean."""
        by_target = shares.reshape(len(shares), self.targets, self.classes)
        return by_target[:, :, 1:] * self.units[:, None] if self.is_measured else by_target


class Workspace(NamedTuple):
    """The tree being grown, and the memory that growing it needs.

    A node's rows are `order[first[node]:last[node]]`. Rows of weight 0 are out of the bag: they
    travel down the tree with the others, but count for nothing.
    """

    weights: Ints
    order: Indices
    places: Ints  # the inverse of order
    first: Ints
    last: Ints
    totals: Ints  # the sum in each cell, by node
    shares: Floats  # the totals over their target's weight
    columns: Ints  # what each node tests; -1 at a leaf
    thresholds: Ints
    children: Ints
    gains: Floats  # the loss that each node's test removes
    leaves: Ints  # the node at which each row ends
    hit_rows: Indices
    hit_bins: Indices
    histogram: Ints  # the sum in each cell, by bin
    bin_weights: Ints
    top_bins: Indices  # by column, the highest bin with any weight, or 0
    touched: Indices  # the columns that have one
    above: Ints
    random: Ints

    @classmethod
    def of(cls, labels: Labels, entries: int, highest: Ints) -> "Workspace":
        rows, bins = len(labels.cells), int((highest + 1).sum())
        nodes, cells = 2 * rows, labels.targets * labels.classes

        def ints(*shape: int) -> Ints:
            return np.zeros(shape, dtype=np.int32)

        def sums(*shape: int) -> Ints:
            return np.zeros(shape, dtype=labels.amounts.dtype)

        return cls(
            weights=ints(rows),
            order=np.arange(rows, dtype=np.uint32),
            places=np.arange(rows, dtype=np.int32),
            first=ints(nodes),
            last=ints(nodes),
            totals=sums(nodes, cells + 1),
            shares=np.zeros((nodes, cells)),
            columns=ints(nodes),
            thresholds=ints(nodes),
            children=ints(nodes),
            gains=np.zeros(nodes),
            leaves=ints(rows),
            hit_rows=np.zeros(entries + 1, dtype=np.uint32),
            hit_bins=np.zeros(entries + 1, dtype=np.uint32),
            histogram=sums(bins, cells + 1),
            bin_weights=ints(bins),
            top_bins=np.zeros(len(highest), dtype=np.uint32),
            touched=np.zeros(len(highest) + 1, dtype=np.uint32),
            above=sums(cells),
            random=np.ones(1, dtype=np.int64),
        )
