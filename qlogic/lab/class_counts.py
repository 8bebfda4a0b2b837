"""A model's plan: how many successors a world of each class has in each class."""

from typing import Any, NamedTuple

import numpy as np

from qlogic.jit import Kernel
from qlogic.logic import Logic
from qlogic.model import KripkeModel
from qlogic.model.arrays import Edges, Ints, offsets_of, ranges
from qlogic.semantics.structure import Mask
from qlogic.wl.signature import PROPORTIONS, form_of

__all__ = ["Counts", "counts_of_classes", "in_least_form", "reached"]


class Counts(NamedTuple):
    """`edges` between classes, each with a positive count in `values`. Only `present` classes get
    worlds. A *vector* is the run of counts of one class in one relation."""

    edges: Edges
    values: Ints
    present: Mask

    def vectors(self) -> Ints:
        """Where each vector starts, and where the last one ends."""
        offsets, _, relations, _ = self.edges
        boundary = np.zeros(len(self.values) + 1, dtype=bool)
        boundary[1:-1] = relations[1:] != relations[:-1]
        boundary[offsets] = True
        return np.flatnonzero(boundary)

    def copies(self) -> Ints:
        """How many worlds each class needs."""
        copies, several = self.present.astype(np.int64), np.flatnonzero(self.values > 1)
        np.maximum.at(copies, self.edges.targets[several], self.values[several])
        return copies

    def with_values(self, values: Ints) -> "Counts":
        """Other counts on the same edges. An edge whose count is 0 goes."""
        (offsets, targets, relations, names), kept = self.edges, np.flatnonzero(values)
        edges = Edges(offsets_of(values != 0)[offsets], targets[kept], relations[kept], names)
        return Counts(edges, values[kept], self.present)

    def from_root(self, root: int | None) -> "Counts":
        """Without the classes that the root, if there is one, does not reach."""
        if root is None:
            return self
        present = np.zeros_like(self.present)
        present[reached(*self.edges[:2], root)] = True
        values = self.values * present[self.edges.sources()]
        return self.with_values(values)._replace(present=present)


def counts_of_classes(model: KripkeModel, classes: Ints) -> Counts:
    """For each class, the counts of its world with the fewest edges."""
    offsets, targets, relations, names = model.adjacency
    size, degrees = int(classes.max(initial=-1)) + 1, np.diff(offsets)
    least = np.full(size, 2**62)
    np.minimum.at(least, classes, degrees << 32 | np.arange(len(classes)))
    entries = ranges(offsets[least & 0xFFFFFFFF], least >> 32)
    relations = relations[entries]
    unmerged = Edges(offsets_of(least >> 32), entries, relations, names)
    starts = Counts(unmerged, entries, np.ones(size, dtype=bool)).vectors()
    keys = np.repeat(np.arange(len(starts) - 1) << 32, np.diff(starts)) | classes[targets[entries]]
    keys.sort()
    first = np.flatnonzero(np.diff(keys, prepend=-1))
    values = np.zeros(len(keys), dtype=np.int64)
    values[first] = np.diff(first, append=len(keys))
    edges = unmerged._replace(targets=keys.astype(np.int32))
    return Counts(edges, values, np.ones(size, dtype=bool)).with_values(values)


def in_least_form(counts: Counts, logic: Logic) -> Counts:
    """Capped under `basic` and `graded(c)`, in lowest terms under `ratio`, and else as they are."""
    form, cap = form_of(logic)
    if form != PROPORTIONS:
        return counts._replace(values=np.minimum(counts.values, cap))
    starts = counts.vectors()
    divisors = np.repeat(np.gcd.reduceat(counts.values, starts[:-1]), np.diff(starts))
    return counts._replace(values=counts.values // divisors)


def reached(offsets: Ints, targets: Ints, start: int) -> Ints:
    """The nodes that paths from the start lead to, in order."""
    seen, queue = np.zeros(len(offsets) - 1, dtype=bool), np.empty(len(offsets), dtype=np.int32)
    graph = np.array(offsets, dtype=np.int64), np.array(targets, dtype=np.int32)
    _search.sized((len(offsets) + len(targets)) // 4)(*graph, start, seen, queue)
    return np.flatnonzero(seen)


@Kernel
def _search(offsets: Any, targets: Any, start: int, seen: Any, queue: Any) -> None:
    queue[0], seen[start] = start, True
    done, found = 0, 1
    while done < found:
        for edge in range(offsets[queue[done]], offsets[queue[done] + 1]):
            if not seen[targets[edge]]:
                queue[found], seen[targets[edge]] = targets[edge], True
                found += 1
        done += 1
