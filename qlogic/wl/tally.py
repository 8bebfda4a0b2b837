"""A world's tally: how many successors it has of each color, in each relation.

A tally is a row: the world's own color, then (key, count) pairs in order of key, where a key is
a relation in the high bits and a color in the low ones. No logic can see more than this.
"""

from typing import NamedTuple

import numpy as np

from qlogic.jit import Kernel, inline
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints
from qlogic.wl.rows import Ragged, Rows, draft, intern

__all__ = ["COLOR_BITS", "COLOR_MASK", "Graph", "merge_pairs", "tally", "tally_all"]

COLOR_BITS = 32
COLOR_MASK = (1 << COLOR_BITS) - 1


class Graph(NamedTuple):
    """A model's adjacency, without the names that kernels cannot take."""

    offsets: Ints
    targets: Ints
    relations: Ints


def tally_all(model: KripkeModel, graph: Graph, colors: Ints) -> tuple[Ints, Ragged]:
    """The number of each world's tally, and the distinct tallies."""
    size = len(model.worlds)
    table = Rows.empty(size, size + 2 * model.edge_count)
    numbers = np.empty(size, dtype=np.int32)
    _tally_all.sized(size + model.edge_count)(graph, colors, table, numbers)
    return numbers, table.contents()


@inline
def tally(graph: Graph, colors: Ints, world: int, table: Rows) -> int:
    """The number of a world's tally in the table."""
    data, start = table.data, draft(table)
    data[start] = colors[world]
    end = start + 1
    for edge in range(graph.offsets[world], graph.offsets[world + 1]):
        data[end] = np.int64(graph.relations[edge]) << COLOR_BITS | colors[graph.targets[edge]]
        data[end + 1] = 1
        end += 2
    return intern(table, merge_pairs(data, start + 1, end))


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
def _tally_all(graph: Graph, colors: Ints, table: Rows, numbers: Ints) -> None:
    for world in range(len(numbers)):
        numbers[world] = tally(graph, colors, world, table)
