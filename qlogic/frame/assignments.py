"""First-order logic with k variables, as modal logic on partial assignments.

A point gives some of the variables a world of one graph, and is labeled by the atoms that are true
of those. Its neighborhood for x is the n assignments that give x a value and agree with it on the
other variables. So `<Q x>` is an ordinary modality, and n + 1 points share each neighborhood.
"""

import bisect
import itertools
from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qlogic.errors import LimitError, counted
from qlogic.frame.neighborhoods import Adjacency, Shared
from qlogic.logic import variable_names
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints, offsets_of, ranges
from qlogic.progress import checkpoint

__all__ = ["Assignments", "Batch"]

MAX_MEMBERS = 150_000_000  # k times the number of assignments, which sets the memory needed


class Batch(NamedTuple):
    """The graphs of one size. Their assignments are consecutive, and make one array with an axis
    for the graph and one for each variable. On those, 0 is no value and u + 1 is the u-th world."""

    worlds: Ints  # by graph and u
    points: slice
    shape: tuple[int, ...]


class Assignments:
    """Numbers the partial assignments of some graphs. A graph's first is the empty one."""

    def __init__(self, graphs: GraphCollection, count: int) -> None:
        self._repeats = Counter(sorted(graphs.sizes.tolist()))  # of each size
        _check_size(self._repeats, count)
        self.variables, self.graphs = tuple(variable_names(count)), graphs
        self._by_size = np.argsort(graphs.sizes, kind="stable")
        self._starts = offsets_of((graphs.sizes[self._by_size] + 1) ** count)
        self.size = int(self._starts[-1])
        self.empty = np.empty(len(graphs), dtype=np.int64)
        self.empty[self._by_size] = self._starts[:-1]

    def of_worlds(self) -> Ints:
        """For each world, the assignment of it to x alone."""
        sizes = self.graphs.sizes
        stride = np.repeat((sizes + 1) ** (len(self.variables) - 1), sizes)
        points: Ints = np.repeat(self.empty, sizes) + ranges(np.ones_like(sizes), sizes) * stride
        return points

    def graph(self, point: int) -> int:
        """The number of the graph that an assignment is in."""
        return int(self._by_size[bisect.bisect(self._starts, point) - 1])

    def values(self, point: int) -> dict[str, int]:
        """The index of the world of each variable that has one."""
        first, last = self.graphs.offsets[(graph := self.graph(point)) :][:2].tolist()
        rest, digits = point - self.empty.item(graph), []
        for _ in self.variables:
            rest, digit = divmod(rest, last - first + 1)
            digits.append(digit)
        return {x: first + d - 1 for x, d in zip(self.variables, digits[::-1], strict=True) if d}

    def decode(self, points: Ints) -> tuple[Ints, dict[str, Ints]]:
        """The graph of each assignment, and each variable's world within it; -1 for no value."""
        graphs = self._by_size[np.searchsorted(self._starts, points, side="right") - 1]
        rest, base = points - self.empty[graphs], self.graphs.sizes[graphs] + 1
        worlds = {}
        for variable in reversed(self.variables):
            rest, worlds[variable] = rest // base, rest % base - 1
        return graphs, worlds

    def neighborhoods(self) -> Shared:
        """For each variable in turn, a neighborhood for each assignment to the others."""
        count = len(self.variables)
        sizes = self.graphs.sizes[self._by_size]
        lengths = np.repeat(sizes, (sizes + 1) ** (count - 1))
        members = np.empty(count * int(lengths.sum()), dtype=np.int32)
        of = np.empty((self.size, count), dtype=np.int32)
        numbered = filled = 0
        for axis, batch in itertools.product(range(1, count + 1), self.batches):
            checkpoint()
            order = [*range(axis), *range(axis + 1, count + 1), axis]
            points = np.arange(batch.points.start, batch.points.stop, dtype=np.int32)
            lines = points.reshape(batch.shape).transpose(order)
            valued = lines[..., 1:]
            members[filled : filled + valued.size].reshape(valued.shape)[...] = valued
            numbers = np.arange(numbered, numbered + lines[..., 0].size, dtype=np.int32)
            of_lines = of[batch.points, axis - 1].reshape(batch.shape).transpose(order)
            of_lines[...] = numbers.reshape(*lines.shape[:-1], 1)
            numbered, filled = numbered + numbers.size, filled + valued.size
        first = np.arange(count + 1) * len(lengths)
        return Shared(of, first, Adjacency.of(offsets_of(np.tile(lengths, count)), members))

    @cached_property
    def batches(self) -> list[Batch]:
        spans = itertools.pairwise(itertools.accumulate(self._repeats.values(), initial=0))
        return [
            Batch(
                self.graphs.offsets[self._by_size[a:b], None] + np.arange(size),
                slice(self._starts.item(a), self._starts.item(b)),
                (b - a, *[size + 1] * len(self.variables)),
            )
            for size, (a, b) in zip(self._repeats, spans, strict=True)
        ]


def _check_size(repeats: Counter[int], count: int) -> None:
    total = sum(r * (n + 1) ** min(count, 64) for n, r in repeats.items())
    if total > (limit := MAX_MEMBERS // count):
        graphs = counted(repeats.total(), "graph") if repeats.total() > 1 else "a graph"
        most = f"{'up to ' * (len(repeats) > 1)}{counted(max(repeats), 'world')}"
        size = f"{total:,}" if total < 10**15 else f"over 10^{len(str(total)) - 1}"
        raise LimitError(
            f"{count} variables have {size} assignments on {graphs} of {most}, and the limit is "
            f"{limit:,}. Use fewer variables, or smaller or fewer graphs"
        )
