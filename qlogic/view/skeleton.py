"""What a layout asks of a graph's shape. Names, propositions and the start play no part in it."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qlogic.view.geometry import Reals

__all__ = ["Matrix", "Skeleton"]

Matrix = NDArray[np.bool_]

MAX_TWO_RINGS = 16


class Skeleton:
    """A small directed graph without loops, as its adjacency matrix."""

    def __init__(self, arrows: Matrix) -> None:
        self.arrows, self.lines = arrows, arrows | arrows.T
        self.degrees = self.lines.sum(axis=1)

    def __len__(self) -> int:
        return len(self.arrows)

    @cached_property
    def distances(self) -> Reals:
        """The fewest lines between each two nodes, in either direction."""
        return _distances(self.lines)

    @cached_property
    def edges(self) -> NDArray[np.intp]:
        """Each pair of neighbors, once."""
        return np.argwhere(np.triu(self.lines))

    @property
    def is_tree(self) -> bool:
        """Whether it is one, given that it is connected."""
        return len(self.edges) == len(self) - 1

    def components(self) -> Iterator[NDArray[np.intp]]:
        least = np.isfinite(self.distances).argmax(axis=1)
        return (np.flatnonzero(least == node) for node in dict.fromkeys(least.tolist()))

    @cached_property
    def covers(self) -> Matrix | None:
        """The arrows that no longer path implies, or None if there is a cycle."""
        reaches = np.isfinite(_distances(self.arrows)) & ~np.eye(len(self), dtype=bool)
        if (reaches & reaches.T).any():
            return None
        covers: Matrix = self.arrows & ~(self.arrows @ reaches)
        return covers

    def outward(self) -> Matrix:
        """The lines that lead away from the first node or, if that is a leaf, from the center."""
        root = 0 if self.degrees[0] > 1 else self.distances.max(axis=1).argmin()
        depth = self.distances[root]
        outward: Matrix = self.lines & (depth[:, None] < depth)
        return outward

    def sides(self) -> Matrix | None:
        """The lines from one side to the other, if it is complete bipartite and no tree."""
        far = self.lines[0]
        across: Matrix = ~far[:, None] & far
        return across if (self.lines == across | across.T).all() and not self.is_tree else None

    def walk(self, first: int = 0) -> list[int]:
        """All nodes in depth-first order, along the arrows where there is a choice."""
        order, pending = dict[int, None](), [*reversed(range(len(self))), first]
        while pending:
            if (node := pending.pop()) not in order:
                order[node] = None
                for neighbors in (self.lines[node], self.arrows[node]):
                    pending += reversed(np.flatnonzero(neighbors).tolist())
        return list(order)

    def two_rings(self) -> tuple[list[int], list[int]] | None:
        """The outer cycle and its spokes' ends, if it is a generalized Petersen graph or prism."""
        if len(self) > MAX_TWO_RINGS or (self.degrees != 3).any():
            return None
        neighbors, paths = [np.flatnonzero(row).tolist() for row in self.lines], [[0]]
        for _ in range(len(self) // 2 - 1):
            paths = [[*path, v] for path in paths for v in neighbors[path[-1]] if v not in path]
        for outer in paths:
            inner = [v for u in outer for v in neighbors[u] if v not in outer]
            if 0 in neighbors[outer[-1]] and len(set(inner)) == len(outer):
                among = self.lines[np.ix_(inner, inner)]
                if (among == np.roll(among, 1, axis=(0, 1))).all():
                    return outer, inner
        return None


def _distances(steps: Matrix) -> Reals:
    distances = np.where(steps, 1.0, np.inf)
    np.fill_diagonal(distances, 0)
    for middle in range(len(steps)):
        np.minimum(distances, distances[:, middle, None] + distances[middle], out=distances)
    return distances
