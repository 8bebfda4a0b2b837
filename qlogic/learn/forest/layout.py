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
    """A cell is one class of one target. `cells[row, target]` is the row's, or else a spare."""

    cells: Indices
    targets: int
    classes: int
    x_log_x: Floats

    @classmethod
    def of(cls, codes: Ints, classes: int) -> "Labels":
        rows, targets = codes.shape
        cells = np.where(codes < 0, targets * classes, codes + classes * np.arange(targets))
        x = np.arange(rows + 1.0)
        return cls(cells.astype(np.uint32, order="C"), targets, classes, x * np.log(x.clip(1)))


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
    totals: Ints  # the weight in each cell, by node
    shares: Floats  # the totals as probabilities
    columns: Ints  # what each node tests; -1 at a leaf
    thresholds: Ints
    children: Ints
    gains: Floats  # the entropy that each node's test removes
    leaves: Ints  # the node at which each row ends
    hit_rows: Indices
    hit_bins: Indices
    histogram: Ints  # the weight in each cell, by bin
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

        return cls(
            weights=ints(rows),
            order=np.arange(rows, dtype=np.uint32),
            places=np.arange(rows, dtype=np.int32),
            first=ints(nodes),
            last=ints(nodes),
            totals=ints(nodes, cells + 1),
            shares=np.zeros((nodes, cells)),
            columns=ints(nodes),
            thresholds=ints(nodes),
            children=ints(nodes),
            gains=np.zeros(nodes),
            leaves=ints(rows),
            hit_rows=np.zeros(entries + 1, dtype=np.uint32),
            hit_bins=np.zeros(entries + 1, dtype=np.uint32),
            histogram=ints(bins, cells + 1),
            bin_weights=ints(bins),
            top_bins=np.zeros(len(highest), dtype=np.uint32),
            touched=np.zeros(len(highest) + 1, dtype=np.uint32),
            above=ints(cells),
            random=np.ones(1, dtype=np.int64),
        )
