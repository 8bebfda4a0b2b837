"""Grows one tree of a random forest on a sparse table of counts.

A type occurs in few graphs, so nearly every split sends a few rows one way and the rest the other.
The work at a node is therefore kept to the rows that have the column in question: they alone are
counted and moved, and a small node draws only from the columns that its rows have.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.jit import Kernel, inline, subroutine
from qlogic.learn.forest.trees import compressed
from qlogic.model.arrays import Ints

__all__ = ["Problem", "Workspace", "grow"]

Floats = NDArray[np.float64]

# Finding a column in a row costs about as much as scanning this many entries of the column.
_SEARCH_COST = 8


class Problem(NamedTuple):
    """The table, by row and by column, and the labels.

    A cell is one class of one target. `cells[row, target]` is the row's, or -1 if it is missing.
    """

    row_starts: Ints
    row_columns: Ints
    row_counts: Ints
    column_starts: Ints
    column_rows: Ints
    column_counts: Ints
    cells: Ints
    classes: int
    tried: int  # how many of all the columns are drawn at each node
    x_log_x: Floats

    @classmethod
    def of(cls, table: Any, codes: Ints, classes: int) -> "Problem":
        by_row, by_column = compressed(table.tocsr().sorted_indices()), compressed(table.tocsc())
        cells = np.where(codes < 0, -1, codes + classes * np.arange(codes.shape[1]))
        x = np.arange(len(codes) + 1.0)
        tried = max(1, int(np.sqrt(table.shape[1])))
        x_log_x = x * np.log(np.maximum(x, 1))
        return cls(*by_row, *by_column, cells.astype(np.int32, order="C"), classes, tried, x_log_x)


class Workspace(NamedTuple):
    """The tree being grown, and the memory that growing it needs.

    A node's rows are `order[first[node]:last[node]]`. Rows of weight 0 are out of the bag: they
    travel down the tree with the others, but count for nothing.
    """

    weights: Ints
    order: Ints
    places: Ints  # the inverse of order
    first: Ints
    last: Ints
    totals: Ints  # the weight in each cell, by node
    shares: Floats  # the totals as probabilities
    columns: Ints  # what each node tests; -1 at a leaf
    thresholds: Ints
    children: Ints
    leaves: Ints  # the node at which each row ends
    gains: Floats  # by column, summed over all trees
    all_columns: Ints
    own_columns: Ints
    is_own: Ints
    hit_rows: Ints
    hit_counts: Ints
    histogram: Ints  # the weight in each cell, by count
    count_weights: Ints
    above: Ints
    below: Ints
    random: Ints

    @classmethod
    def of(cls, problem: Problem) -> "Workspace":
        rows, columns = len(problem.cells), len(problem.column_starts) - 1
        nodes, cells = 2 * rows, problem.cells.shape[1] * problem.classes
        counts = int(problem.row_counts.max(initial=0)) + 1

        def ints(*shape: int) -> Ints:
            return np.zeros(shape, dtype=np.int32)

        return cls(
            weights=ints(rows),
            order=np.arange(rows, dtype=np.int32),
            places=np.arange(rows, dtype=np.int32),
            first=ints(nodes),
            last=ints(nodes),
            totals=ints(nodes, cells),
            shares=np.zeros((nodes, cells)),
            columns=ints(nodes),
            thresholds=ints(nodes),
            children=ints(nodes),
            leaves=ints(rows),
            gains=np.zeros(columns),
            all_columns=np.arange(columns, dtype=np.int32),
            own_columns=ints(columns + 1),
            is_own=ints(columns),
            hit_rows=ints(rows + 1),
            hit_counts=ints(rows + 1),
            histogram=ints(counts, cells),
            count_weights=ints(counts),
            above=ints(cells),
            below=ints(cells),
            random=np.ones(1, dtype=np.int64),
        )


@Kernel
def grow(p: Problem, w: Workspace) -> int:
    """Split nodes until each is pure or its rows are equal. Returns the number of nodes."""
    w.first[0], w.last[0] = 0, len(w.order)
    _add_up(p, w, 0)
    for cell in range(len(w.above)):
        w.shares[0, cell] = 1 / p.classes
    _set_shares(p, w, 0, 0)
    node, size = 0, 1
    while node < size:
        w.columns[node], w.thresholds[node] = -1, 0
        entropy = _entropy(p, w.totals[node])
        if entropy > 1e-6:
            remaining = _choose_test(p, w, node)
            if w.columns[node] >= 0:
                w.gains[w.columns[node]] += max(entropy - remaining, 0.0)
                _split(p, w, node, size)
                size += 2
        if w.columns[node] < 0:
            for place in range(w.first[node], w.last[node]):
                w.leaves[w.order[place]] = node
        node += 1
    return size


@subroutine
def _choose_test(p: Problem, w: Workspace, node: int) -> float:
    """Give the node the best test on a random draw of columns. Returns the entropy that remains.

    Drawing goes on past the quota until some column splits the node.
    """
    pool, size = w.all_columns, len(w.all_columns)
    # Listing the node's own columns reads its rows; drawing from all reads whole columns.
    if int(w.last[node] - w.first[node]) * size < p.tried * len(w.order):
        pool, size = w.own_columns, _list_own_columns(p, w, node)
    quota, best = p.tried * size / max(len(w.all_columns), 1), np.inf
    for drawn in range(size):
        if drawn >= quota and w.columns[node] >= 0:
            break
        w.random[0] = w.random[0] * 48271 % 2147483647
        pick = drawn + w.random[0] % (size - drawn)
        pool[drawn], pool[pick] = pool[pick], pool[drawn]
        hits = _find_hits(p, w, node, pool[drawn])
        if hits:
            entropy, threshold = _best_threshold(p, w, node, hits)
            if entropy < best:
                best, w.columns[node], w.thresholds[node] = entropy, pool[drawn], threshold
    return best


@subroutine
def _list_own_columns(p: Problem, w: Workspace, node: int) -> int:
    size = 0
    for place in range(w.first[node], w.last[node]):
        row = w.order[place]
        if w.weights[row]:
            for entry in range(p.row_starts[row], p.row_starts[row + 1]):
                column = p.row_columns[entry]
                w.own_columns[size] = column
                size += 1 - int(w.is_own[column])
                w.is_own[column] = 1
    for i in range(size):
        w.is_own[w.own_columns[i]] = 0
    return size


@inline
def _find_hits(p: Problem, w: Workspace, node: int, column: Any) -> int:
    """List the node's rows that have the column, with their counts. Returns how many there are."""
    first, last, hits = w.first[node], w.last[node], 0
    start, end = p.column_starts[column], p.column_starts[column + 1]
    if end - start <= _SEARCH_COST * int(last - first):
        for entry in range(start, end):
            row = p.column_rows[entry]
            w.hit_rows[hits], w.hit_counts[hits] = row, p.column_counts[entry]
            hits += int((first <= w.places[row]) & (w.places[row] < last))
        return hits
    for place in range(first, last):
        row = w.order[place]
        entry, span = p.row_starts[row], p.row_starts[row + 1] - p.row_starts[row]
        while span > 1:
            half = span >> 1
            entry += half * (p.row_columns[entry + half] <= column)
            span -= half
        if span and p.row_columns[entry] == column:
            w.hit_rows[hits], w.hit_counts[hits] = row, p.row_counts[entry]
            hits += 1
    return hits


@subroutine
def _best_threshold(p: Problem, w: Workspace, node: int, hits: int) -> tuple[float, int]:
    """The least entropy left by a test `count >= threshold` on the hits, and that threshold."""
    highest = 0
    for hit in range(hits):
        row, count = w.hit_rows[hit], int(w.hit_counts[hit])
        weight = w.weights[row]
        if weight:
            highest = max(highest, count)
            w.count_weights[count] += weight
            for cell in p.cells[row]:
                if cell >= 0:
                    w.histogram[count, cell] += weight
    for cell in range(len(w.above)):
        w.above[cell], w.below[cell] = 0, w.totals[node, cell]
    best, threshold, previous = np.inf, 0, 0
    for count in range(highest, -1, -1):
        if count and not w.count_weights[count]:
            continue
        if previous and _any(w.below):
            entropy = _entropy(p, w.above) + _entropy(p, w.below)
            if entropy < best:
                best, threshold = entropy, (count + previous) // 2 + 1
        previous, w.count_weights[count] = count, 0
        for cell in range(len(w.above)):
            w.above[cell] += w.histogram[count, cell]
            w.below[cell] -= w.histogram[count, cell]
            w.histogram[count, cell] = 0
    return best, threshold


@subroutine
def _split(p: Problem, w: Workspace, node: int, child: int) -> None:
    """Move the rows that pass the node's test to its second child, and the rest to its first."""
    middle = w.last[node]
    for hit in range(_find_hits(p, w, node, w.columns[node])):
        if w.hit_counts[hit] >= w.thresholds[node]:
            middle -= 1
            row, other = w.hit_rows[hit], w.order[middle]
            w.order[w.places[row]], w.places[other] = other, w.places[row]
            w.order[middle], w.places[row] = row, middle
    w.children[node] = child
    w.first[child], w.last[child] = w.first[node], middle
    w.first[child + 1], w.last[child + 1] = middle, w.last[node]
    _add_up(p, w, child + 1)
    for cell in range(len(w.above)):
        w.totals[child, cell] = w.totals[node, cell] - w.totals[child + 1, cell]
    _set_shares(p, w, child, node)
    _set_shares(p, w, child + 1, node)


@subroutine
def _add_up(p: Problem, w: Workspace, node: int) -> None:
    for cell in range(len(w.above)):
        w.totals[node, cell] = 0
    for place in range(w.first[node], w.last[node]):
        for cell in p.cells[w.order[place]]:
            if cell >= 0:
                w.totals[node, cell] += w.weights[w.order[place]]


@subroutine
def _set_shares(p: Problem, w: Workspace, node: int, parent: int) -> None:
    """A target that none of the node's rows has a label for keeps the parent's shares."""
    for start in range(0, len(w.above), p.classes):
        known = 0
        for cell in range(start, start + p.classes):
            known += w.totals[node, cell]
        for cell in range(start, start + p.classes):
            w.shares[node, cell] = w.totals[node, cell] / known if known else w.shares[parent, cell]


@inline
def _entropy(p: Problem, totals: Ints) -> float:
    """The entropy of each target's classes times their weight, summed over the targets."""
    entropy = 0.0
    for start in range(0, len(totals), p.classes):
        known = 0
        for cell in range(start, start + p.classes):
            known += totals[cell]
            entropy -= p.x_log_x[totals[cell]]
        entropy += p.x_log_x[known]
    return entropy


@inline
def _any(totals: Ints) -> bool:
    for total in totals:  # noqa: SIM110 - numba cannot compile a generator
        if total:
            return True
    return False
