"""A point's tally: how many neighbors it has of each color, in each relation.

A tally is a row: the point's own color, then (key, count) pairs in order of key, where a key is
a relation in the high bits and a color in the low ones. No logic can see more than this.
"""

import numpy as np

from qlogic.frame import Adjacency
from qlogic.jit import Kernel, inline, subroutine
from qlogic.model.arrays import Ints, offsets_of
from qlogic.wl.rows import Ragged, Rows, add_rows, intern, intern_in_run, next_start, start_in_run

__all__ = [
    "COLOR_BITS",
    "COLOR_MASK",
    "as_tallies",
    "first_equal",
    "first_with_each",
    "key_of",
    "merge_pairs",
    "neighborhood_sizes",
    "relation_end",
    "rows_of",
    "successors_in",
    "tally",
    "tally_all",
]

COLOR_BITS = 32
COLOR_MASK = (1 << COLOR_BITS) - 1

# In a row longer than this, equal keys are added up as they come, so that fewer need sorting.
LONG_ROW = 16
# A row with more than one in so many of all colors is sorted sooner by going through them all.
DENSE_ROW = 16


def tally_all(graph: Adjacency, own_colors: Ints, colors: Ints) -> tuple[Ints, Ragged]:
    """The number of each row's tally, and the distinct tallies. `colors` are the targets'."""
    table = Rows.empty(graph.size, graph.size + 2 * len(graph.targets))
    numbers = np.empty(graph.size, dtype=np.int32)
    last_seen = np.zeros(int(colors.max(initial=0)) + 1, dtype=np.int32)
    kernel = _tally_all.sized(graph.size + len(graph.targets))
    kernel(graph, own_colors, colors, last_seen, table, numbers)
    return numbers, table.contents()


def as_tallies(counts: Ints) -> Ragged:
    """From rows with a count for each color, of one relation and one own color."""
    rows = [np.append(0, np.column_stack([np.flatnonzero(row), row[row > 0]])) for row in counts]
    return Ragged(offsets_of(list(map(len, rows))), np.concatenate(rows))


def first_equal(rows: Ragged) -> Ints:
    """For each row, the place of the first that equals it."""
    numbers = add_rows(Rows.empty(rows.size, len(rows.data)), rows)
    return first_with_each(numbers)[numbers]


def first_with_each(numbers: Ints) -> Ints:
    """The first place of each number, where they are given in order of first appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def rows_of(tallies: Ragged, chosen: Ints) -> Ragged:
    """The tallies at these increasing places."""
    lengths, is_kept = np.diff(tallies.starts), np.zeros(tallies.size, dtype=bool)
    is_kept[chosen] = True
    return Ragged(offsets_of(lengths[chosen]), tallies.data[np.repeat(is_kept, lengths)])


def neighborhood_sizes(tallies: Ragged) -> Ints:
    """The number of neighbors in each relation of each tally; and 0, if one may have none."""
    sizes = np.zeros(len(tallies.data) // 2 + 1, dtype=np.int64)
    count = _list_sizes.sized(len(sizes))(tallies, sizes)
    has_relations = tallies.data.max(initial=0) > COLOR_MASK
    return sizes[: count + int(has_relations or count < tallies.size)]


@inline
def relation_end(pairs: Ints, first: int, end: int) -> int:
    """Where the relation of the pair at `first` ends, in a tally that ends at `end`."""
    stop = first + 2
    while stop < end and pairs[stop] >> COLOR_BITS == pairs[first] >> COLOR_BITS:
        stop += 2
    return stop


@inline
def successors_in(pairs: Ints, first: int, stop: int) -> int:
    total = 0
    for i in range(first, stop, 2):
        total += pairs[i + 1]
    return total


@inline
def key_of(relation: int, color: int) -> int:
    return np.int64(relation) << COLOR_BITS | color  # type: ignore[return-value]


@inline
def tally(
    graph: Adjacency, row: int, own_color: int, colors: Ints, last_seen: Ints, table: Rows
) -> int:
    """The number of a row's tally in the table."""
    return intern(
        table, _write(graph, row, own_color, colors, last_seen, table.data, next_start(table) + 1)
    )


@inline
def _write(
    graph: Adjacency,
    row: int,
    own_color: int,
    colors: Ints,
    last_seen: Ints,
    data: Ints,
    start: int,
) -> int:
    """Write a row's tally with its pairs from `start` on, and return where it ends.

    `last_seen` is scratch: for each color, how far into some tally its last pair was written. It
    is only a guess, which is checked, so it never needs clearing.
    """
    data[start - 1] = own_color
    end = start
    is_long = graph.offsets[row + 1] - graph.offsets[row] > LONG_ROW
    for edge in range(graph.offsets[row], graph.offsets[row + 1]):
        color = colors[graph.targets[edge]]
        key = key_of(graph.relations[edge], color)
        if is_long:
            guess = start + last_seen[color]
            if guess < end and data[guess] == key:
                data[guess + 1] += 1
                continue
            last_seen[color] = end - start
        data[end], data[end + 1] = key, 1
        end += 2
    first = start if is_long else end
    while first < end:
        stop = relation_end(data, first, end)
        if (stop - first) // 2 * DENSE_ROW > len(last_seen):
            _sort_by_scanning(data, first, stop, last_seen)
        first = stop
    return merge_pairs(data, start, end)


@subroutine
def _sort_by_scanning(data: Ints, first: int, stop: int, place: Ints) -> None:
    """Sort one relation's pairs by going through all colors. `place` is scratch, by color."""
    for i in range(first, stop, 2):
        place[data[i] & COLOR_MASK] = i - first
    front = first
    for color in range(len(place)):
        i = first + place[color]
        if front <= i < stop and data[i] & COLOR_MASK == color:
            place[data[front] & COLOR_MASK] = i - first
            data[front], data[i] = data[i], data[front]
            data[front + 1], data[i + 1] = data[i + 1], data[front + 1]
            front += 2


@inline
def merge_pairs(data: Ints, start: int, end: int) -> int:
    """Sort (key, count) pairs in place, add up the counts of equal keys, and return the new end."""
    gap = end - start
    while gap > 2:  # Shell sort, which is plain insertion sort on the usual short row
        gap = 2 if gap <= 16 else gap // 9 * 4
        for i in range(start + gap, end, 2):
            key, count, j = data[i], data[i + 1], i
            while j - gap >= start and data[j - gap] > key:
                data[j], data[j + 1] = data[j - gap], data[j - gap + 1]
                j -= gap
            data[j], data[j + 1] = key, count
    kept = start
    for i in range(start, end, 2):
        if kept > start and data[kept - 2] == data[i]:
            data[kept - 1] += data[i + 1]
        else:
            data[kept], data[kept + 1] = data[i], data[i + 1]
            kept += 2
    return kept


@Kernel
def _tally_all(
    graph: Adjacency, own_colors: Ints, colors: Ints, last_seen: Ints, table: Rows, numbers: Ints
) -> None:
    for row in range(len(numbers)):
        start = start_in_run(table, row) + 1
        end = _write(graph, row, own_colors[row], colors, last_seen, table.data, start)
        intern_in_run(table, end, row, len(numbers), numbers)


@Kernel
def _list_sizes(tallies: Ragged, sizes: Ints) -> int:
    count = 0
    for row in range(len(tallies.starts) - 1):
        first, end = tallies.starts[row] + 1, tallies.starts[row + 1]
        while first < end:
            stop = relation_end(tallies.data, first, end)
            sizes[count] = successors_in(tallies.data, first, stop)
            count, first = count + 1, stop
    return count
