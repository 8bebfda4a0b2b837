"""Equal rows, and the equivalence that pairs generate. All is exact: nothing is hashed."""

import math
from typing import Any, NamedTuple

import numpy as np

from qlogic.jit import Kernel, inline
from qlogic.model.arrays import Ints, owners, run_bounds

__all__ = ["Generated", "distinct_rows", "generated", "neighbors_in_class", "runs"]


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
    order = keys.argsort(kind="stable")
    bounds, number = runs(keys[order]), np.empty_like(order)
    number[order] = owners(bounds)
    return order[bounds[:-1]], number


def runs(values: Ints) -> Ints:
    """Where each run of equal values begins, and where the last one ends."""
    return run_bounds(np.array([0, len(values)]), values)


def neighbors_in_class(classes: Ints) -> tuple[Ints, Ints]:
    """Pairs that generate a partition: each point, after the one before it in its class."""
    keys = np.sort(classes.astype(np.int64) << 32 | np.arange(len(classes)))
    points, classes = keys.astype(np.int32), keys >> 32
    before = np.full(len(points), -1, dtype=np.int32)
    before[points[1:]] = np.where(classes[1:] == classes[:-1], points[:-1], -1)
    later = (before >= 0).nonzero()[0]
    return before[later], later


class Generated(NamedTuple):
    """The equivalence that pairs generate, one pair after another.

    A class is known by its lightest point. The pairs at `places` do not follow from earlier ones,
    and each joined the classes then known by `left` and `right`.
    """

    classes: Ints
    places: Ints
    left: Ints
    right: Ints


def generated(weights: Ints, left: Ints, right: Ints) -> Generated:
    """There is a weight for each point.

    >>> found = generated(np.array([5, 1, 5, 5]), np.array([0, 0, 2]), np.array([1, 2, 1]))
    >>> [array.tolist() for array in found]
    [[1, 1, 1, 3], [0, 1], [0, 1], [1, 2]]
    """
    left, right = left.astype(np.int32), right.astype(np.int32)
    classes = np.arange(len(weights), dtype=np.int32)
    _join.sized(len(weights) + len(left))(left, right, np.asarray(weights, np.int64), classes)
    places = (left != right).nonzero()[0]
    return Generated(classes, places, left[places], right[places])


@Kernel
def _join(left: Any, right: Any, weights: Any, parent: Any) -> None:
    """Union-find. It replaces each pair by its roots, and ends with every parent a root."""
    for i in range(len(left)):
        a = left[i] = _root(parent, left[i])
        b = right[i] = _root(parent, right[i])
        if weights[b] < weights[a]:
            a, b = b, a
        parent[b] = a
    for point in range(len(parent)):
        parent[point] = _root(parent, point)


@inline
def _root(parent: Any, point: Any) -> Any:
    while parent[point] != point:
        parent[point] = parent[parent[point]]
        point = parent[point]
    return point
