"""Grows one tree of a random forest on a sparse table of counts.

A type occurs in few graphs, so most splits send a few rows one way and the rest the other. The
work at a node is therefore kept to the entries of its drawn columns. The columns come shuffled, so
a random draw is a run of them, whose entries lie side by side.

A test is chosen to leave the least loss: the entropy of classes, or the squared error of
measurements. Both depend only on sums over the rows, which `Labels` lays out as cells.
"""

import numpy as np

from qlogic.jit import Kernel, inline, subroutine
from qlogic.learn.forest.layout import Labels, Table, Workspace
from qlogic.model.arrays import Ints

__all__ = ["grow"]

# Finding a run of columns in a row costs about as much as scanning this many of their entries.
_SEARCH_COST = 8
# A node with fewer measurements is a leaf, as in Breiman's forest.
_FEWEST_MEASUREMENTS = 5


@Kernel
def grow(t: Table, y: Labels, w: Workspace, drawn: int) -> int:
    """Split nodes until each is pure or its rows are equal. Returns the number of nodes."""
    w.first[0], w.last[0] = 0, len(w.order)
    _add_up(y, w, 0)
    for cell in range(len(w.above)):
        w.shares[0, cell] = 0 if y.is_measured else 1 / y.classes
    _set_shares(y, w, 0, 0)
    node, size = 0, 1
    while node < size:
        w.columns[node], w.thresholds[node], w.gains[node] = -1, 0, 0
        loss = _loss_after(y, w, node)
        if _varies(y, w, node) if y.is_measured else loss > 1e-6:
            w.gains[node] = max(loss - _choose_test(t, y, w, node, drawn), 0.0)
        if w.columns[node] >= 0:
            _split(t, y, w, node, size)
            size += 2
        else:
            for row in w.order[w.first[node] : w.last[node]]:
                w.leaves[row] = node
        node += 1
    return size


@subroutine
def _choose_test(t: Table, y: Labels, w: Workspace, node: int, drawn: int) -> float:
    """Give the node the best test on `drawn` random columns, or on more if none of them splits it.

    Returns the loss that the test leaves.
    """
    columns, best = len(w.top_bins), np.inf
    w.random[0] = w.random[0] * 48271 % 2147483647
    start, tried = int(w.random[0]) * columns >> 31, 0
    while tried < columns and (tried < drawn or w.columns[node] < 0):
        run = min(drawn - tried if tried < drawn else drawn, columns - start, columns - tried)
        for column in w.touched[: _tally(t, y, w, _find_hits(t, w, node, start, start + run, 1))]:
            loss, threshold = _best_threshold(t, y, w, node, column)
            if loss < best:
                best, w.columns[node], w.thresholds[node] = loss, column, threshold
        start, tried = (start + run) % columns, tried + run
    return best


@inline
def _find_hits(t: Table, w: Workspace, node: int, start: int, end: int, least: int) -> int:
    """List the entries in a run of columns of the node's rows that have the `least` weight or more.

    Returns their number.
    """
    first, last, hits = int(w.first[node]), int(w.last[node]), 0
    low, high = t.column_starts[start], t.column_starts[end]
    if high - low <= _SEARCH_COST * (last - first):
        rows, bins = t.column_rows[low:high], t.column_bins[low:high]
        for i in range(len(rows)):
            place = w.places[rows[i]]
            w.hit_rows[hits], w.hit_bins[hits] = rows[i], bins[i]
            hits += int((first <= place) & (place < last) & (w.weights[rows[i]] >= least))
        return hits
    low, high = t.first_bins[start], t.first_bins[end]
    for row in w.order[first:last]:
        if w.weights[row] < least:
            continue
        entry, stop = t.row_starts[row], t.row_starts[row + 1]
        span = stop - entry
        while span > 0:
            entry += (t.row_bins[entry + (span >> 1)] < low) * (span - (span >> 1))
            span >>= 1
        while entry < stop and t.row_bins[entry] < high:
            w.hit_rows[hits], w.hit_bins[hits] = row, t.row_bins[entry]
            entry, hits = entry + 1, hits + 1
    return hits


@inline
def _tally(t: Table, y: Labels, w: Workspace, hits: int) -> int:
    """Add the hits to the histogram. Returns how many columns they touched."""
    touched = 0
    for hit in range(hits):
        row, bin_ = w.hit_rows[hit], w.hit_bins[hit]
        weight, column = w.weights[row], t.column_of_bin[bin_]
        w.touched[touched] = column
        touched += int(w.top_bins[column] == 0)
        w.top_bins[column] = max(w.top_bins[column], bin_)
        w.bin_weights[bin_] += weight
        _add_row(y, row, weight, w.histogram, bin_)
    return touched


@inline
def _best_threshold(t: Table, y: Labels, w: Workspace, node: int, column: int) -> tuple[float, int]:
    """The least loss left by a test `count >= threshold`, and that threshold.

    It clears the column's histogram.
    """
    zero, bin_ = t.first_bins[column], np.int64(w.top_bins[column])
    best, threshold = np.inf, 0
    while bin_ > zero:
        rows_left = False
        for cell in range(len(w.above)):
            w.above[cell] += w.histogram[bin_, cell]
            w.histogram[bin_, cell] = 0
            rows_left |= w.above[cell] < w.totals[node, cell]
        w.histogram[bin_, len(w.above)], w.bin_weights[bin_], lower = 0, 0, bin_ - 1
        while lower > zero and not w.bin_weights[lower]:
            lower -= 1
        loss = _loss_after(y, w, node)
        if rows_left and loss < best:
            best, threshold = loss, (lower + bin_) // 2 + 1 - zero
        bin_ = lower
    w.top_bins[column] = 0
    for cell in range(len(w.above)):
        w.above[cell] = 0
    return best, threshold


@inline
def _loss_after(y: Labels, w: Workspace, node: int) -> float:
    """The loss, summed over the targets and over the two parts of the node: the sums in `above`,
    and the rest."""
    return _error_after(y, w, node) if y.is_measured else _entropy_after(y, w, node)


@inline
def _error_after(y: Labels, w: Workspace, node: int) -> float:
    """The squared error around each part's mean, less the sum of squares, which no test changes."""
    error = 0.0
    for cell in range(0, 2 * y.targets, 2):
        weight, amount = w.above[cell], float(w.above[cell + 1])
        error -= amount**2 / max(weight, 1)
        error -= (w.totals[node, cell + 1] - amount) ** 2 / max(w.totals[node, cell] - weight, 1)
    return error


@subroutine
def _varies(y: Labels, w: Workspace, node: int) -> bool:
    """Whether some target that the node has enough measurements of differs among its rows."""
    for target in range(y.targets):
        weight, amount = w.totals[node, 2 * target], w.totals[node, 2 * target + 1]
        if weight >= _FEWEST_MEASUREMENTS:
            for row in w.order[w.first[node] : w.last[node]]:
                is_counted = w.weights[row] > 0 and y.cells[row, target] == 2 * target
                if is_counted and y.amounts[row, target] * weight != amount:
                    return True
    return False


@inline
def _entropy_after(y: Labels, w: Workspace, node: int) -> float:
    """The entropy of the classes times their weight."""
    entropy = 0.0
    for target in range(y.targets):
        above, below = 0, 0
        for cell in range(target * y.classes, (target + 1) * y.classes):
            part, rest = w.above[cell], w.totals[node, cell] - w.above[cell]
            entropy -= y.x_log_x[part] + y.x_log_x[rest]
            above, below = above + part, below + rest
        entropy += y.x_log_x[above] + y.x_log_x[below]
    return entropy


@subroutine
def _split(t: Table, y: Labels, w: Workspace, node: int, child: int) -> None:
    """Move the rows that pass the node's test to its second child, and the rest to its first."""
    column, middle = w.columns[node], w.last[node]
    for hit in range(_find_hits(t, w, node, column, column + 1, 0)):
        if w.hit_bins[hit] >= t.first_bins[column] + w.thresholds[node]:
            middle -= 1
            row, other = w.hit_rows[hit], w.order[middle]
            w.order[w.places[row]], w.places[other] = other, w.places[row]
            w.order[middle], w.places[row] = row, middle
    w.children[node] = child
    w.first[child], w.last[child] = w.first[node], middle
    w.first[child + 1], w.last[child + 1] = middle, w.last[node]
    _add_up(y, w, child + 1)
    for cell in range(len(w.above)):
        w.totals[child, cell] = w.totals[node, cell] - w.totals[child + 1, cell]
    _set_shares(y, w, child, node)
    _set_shares(y, w, child + 1, node)


@inline
def _add_up(y: Labels, w: Workspace, node: int) -> None:
    for cell in range(len(w.above) + 1):
        w.totals[node, cell] = 0
    for row in w.order[w.first[node] : w.last[node]]:
        _add_row(y, row, w.weights[row], w.totals, node)


@inline
def _add_row(y: Labels, row: int, weight: int, sums: Ints, place: int) -> None:
    for target in range(y.targets):
        sums[place, y.cells[row, target]] += weight
    if y.is_measured:
        for target in range(y.targets):
            sums[place, 2 * target + 1] += weight * y.amounts[row, target]


@inline
def _set_shares(y: Labels, w: Workspace, node: int, parent: int) -> None:
    """A target that none of the node's rows has a label for keeps the parent's shares."""
    for target in range(y.targets):
        known, start = 0, target * y.classes
        for cell in range(start, start + (1 if y.is_measured else y.classes)):
            known += w.totals[node, cell]
        for cell in range(start, start + y.classes):
            w.shares[node, cell] = w.totals[node, cell] / known if known else w.shares[parent, cell]
