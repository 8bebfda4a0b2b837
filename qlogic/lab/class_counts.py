"""A model's plan: how many successors a world of each class has in each class."""

from typing import Any, NamedTuple

import numpy as np

from qlogic.jit import Kernel
from qlogic.logic import Logic
from qlogic.model import KripkeModel
from qlogic.model.arrays import Edges, Ints, differences, offsets_of, run_bounds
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
        return run_bounds(self.edges.offsets, self.edges.relations)

    def copies(self) -> Ints:
        """How many worlds each class needs."""
        copies, several = self.present.astype(np.int64), (self.values > 1).nonzero()[0]
        np.maximum.at(copies, self.edges.targets[several], self.values[several].astype(np.int64))
        return copies

    def with_values(self, values: Ints) -> "Counts":
        """Other counts on the same edges. An edge whose count is 0 goes."""
        if values.all():
            return self._replace(values=values)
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
    edges, size = model.adjacency, int(classes.max(initial=-1)) + 1
    least = np.full(size, 2**62)
    np.minimum.at(least, classes, differences(edges.offsets) << 32 | np.arange(len(classes)))
    room, examples = int((least >> 32).sum()), least & 0xFFFFFFFF
    offsets, found = np.zeros(size + 1, dtype=np.int64), np.empty((3, room), dtype=np.int32)
    place = np.full(size, -1, dtype=np.int32)
    seen = classes.astype(np.int32).take(edges.targets)
    _tally.sized(size + room)(edges.offsets, seen, edges.relations, examples, place, offsets, found)
    targets, relations, values = found[:, : offsets[-1]]
    return Counts(
        Edges(offsets, targets, relations, edges.names), values, np.ones(size, dtype=bool)
    )


@Kernel
def _tally(
    starts: Any,
    seen: Any,
    relation_of: Any,
    examples: Any,
    place: Any,
    offsets: Any,
    found: Any,
) -> None:
    """`found` gets a class, a relation and a count in each column. `place` is a class's latest."""
    end = 0
    for i in range(len(examples)):
        first, vector = starts[examples[i]], end
        for edge in range(first, starts[examples[i] + 1]):
            if edge > first and relation_of[edge] != relation_of[edge - 1]:
                vector = end
            c = seen[edge]
            if place[c] >= vector:
                found[2, place[c]] += 1
            else:
                found[0, end], found[1, end], found[2, end], place[c] = c, relation_of[edge], 1, end
                end += 1
        offsets[i + 1] = end


def in_least_form(counts: Counts, logic: Logic) -> Counts:
    """Capped under `basic` and `graded(c)`, in lowest terms under `ratio`, and else as they are."""
    form, cap = form_of(logic)
    if form != PROPORTIONS:
        return counts._replace(values=np.minimum(counts.values, cap))
    starts = counts.vectors()
    divisors = np.repeat(np.gcd.reduceat(counts.values, starts[:-1]), differences(starts))
    return counts._replace(values=counts.values // divisors)


def reached(offsets: Ints, targets: Ints, start: int) -> Ints:
    """The nodes that paths from the start lead to, in order."""
    seen, queue = np.zeros(len(offsets) - 1, dtype=bool), np.empty(len(offsets), dtype=np.int32)
    graph = np.array(offsets, dtype=np.int64), np.array(targets, dtype=np.int32)
    _search.sized((len(offsets) + len(targets)) // 4)(*graph, start, seen, queue)
    return seen.nonzero()[0]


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
