"""Equal rows, and the equivalence that pairs generate. All is exact: nothing is hashed."""

import math
from typing import Any

import numpy as np

from qlogic.jit import Kernel
from qlogic.model.arrays import Ints

__all__ = ["distinct_rows", "generated", "neighbors_in_class", "run_starts"]


def distinct_rows(table: Ints) -> tuple[Ints, Ints]:
    """The place of the first of each distinct row, and which of those each row equals.

    The entries must not be negative.
    """
    bounds = (table.max(axis=0, initial=0) + 1).tolist()
    keys: Any
    if len(bounds) < 32 and math.prod(bounds) < 2**63:
        keys = np.ravel_multi_index(tuple(table.T), bounds)
    else:
        keys = np.ascontiguousarray(table).view(f"V{table.itemsize * len(bounds)}").ravel()
    _, first, number = np.unique(keys, return_index=True, return_inverse=True)
    return first, number


def run_starts(values: Ints) -> Ints:
    """Where each run of equal values begins."""
    is_new = np.ones(len(values), dtype=bool)
    is_new[1:] = values[1:] != values[:-1]
    return np.flatnonzero(is_new)


def neighbors_in_class(classes: Ints) -> tuple[Ints, Ints]:
    """Pairs that generate a partition: each point, after the one before it in its class."""
    keys = np.sort(classes.astype(np.int64) << 32 | np.arange(len(classes)))
    points, classes = keys.astype(np.int32), keys >> 32
    before = np.full(len(points), -1, dtype=np.int32)
    before[points[1:]] = np.where(classes[1:] == classes[:-1], points[:-1], -1)
    later = np.flatnonzero(before >= 0)
    return before[later], later


def generated(size: int, left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Each point's class in the equivalence that pairs generate; and the places of the pairs that
    do not follow from earlier ones.

    >>> [a.tolist() for a in generated(4, np.array([0, 1, 2]), np.array([1, 2, 0]))]
    [[0, 0, 0, 3], [0, 1]]
    """
    classes, is_new = np.arange(size, dtype=np.int32), np.zeros(len(left), dtype=bool)
    _join.sized((size + len(left)) // 2)(
        left.astype(np.int32), right.astype(np.int32), classes, is_new
    )
    return classes, np.flatnonzero(is_new)


@Kernel
def _join(left: Any, right: Any, parent: Any, is_new: Any) -> None:
    """Union-find, where a parent is never greater than its child. It ends with parents as roots."""
    for i in range(len(left)):
        a, b = left[i], right[i]
        while parent[a] != a:
            parent[a] = parent[parent[a]]
            a = parent[a]
        while parent[b] != b:
            parent[b] = parent[parent[b]]
            b = parent[b]
        is_new[i] = a != b
        parent[max(a, b)] = min(a, b)
    for point in range(len(parent)):
        parent[point] = parent[parent[point]]
