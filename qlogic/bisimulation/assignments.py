"""The points of a logic with k variables: partial assignments, with their atoms and neighborhoods.

A graph's assignments make an array with an axis for each variable, on which 0 is no value and
u + 1 is the u-th world. They are numbered in that array's order, graph after graph.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from qlogic.bisimulation.equality import distinct_rows, runs
from qlogic.bisimulation.neighborhoods import Sets
from qlogic.errors import LimitError
from qlogic.logic import Edge, Equal, Formula, Predicate, Scope, Variable, variable_names
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints, differences, offsets_of
from qlogic.progress import checkpoint
from qlogic.semantics.structure import Mask

__all__ = ["Assignments", "count_assignments", "values_of"]

MAX_MEMBERS = 150_000_000  # k times the number of assignments
_ALL = slice(None)


def count_assignments(worlds: int, variables: int) -> int:
    count: int = (worlds + 1) ** variables
    if count * variables > MAX_MEMBERS:
        raise LimitError(
            f"{variables} variables on {worlds:,} worlds have more assignments than the limit of "
            f"{MAX_MEMBERS // variables:,}"
        )
    return count


def values_of(number: int, worlds: int, variables: int) -> dict[str, int]:
    """The world of each variable that has one, under a graph's assignment with this number."""
    digits = np.unravel_index(number, (worlds + 1,) * variables)
    return {x: int(d) - 1 for x, d in zip(variable_names(variables), digits, strict=True) if d}


class Assignments:
    """The assignments of a few graphs."""

    def __init__(self, graphs: GraphCollection, count: int) -> None:
        self._graphs, self._count, self._sizes = graphs, count, graphs.sizes.tolist()
        self.offsets = offsets_of([count_assignments(n, count) for n in self._sizes])

    def unlike(self, left: Ints, right: Ints) -> Mask:
        """Which pairs differ in an atom. An atom speaks of one variable or of two."""
        found = np.zeros(len(left), dtype=bool)
        tables = self._atoms_of_two() if self._count > 1 else self._atoms_of_one()
        for axes in itertools.combinations(range(self._count), min(self._count, 2)):
            checkpoint()
            atoms = np.empty(self.offsets[-1], dtype=np.int64)
            for table, own in zip(tables, self._of_graphs(atoms), strict=True):
                own[...] = table[tuple(_ALL if i in axes else None for i in range(self._count))]
            found |= atoms[left] != atoms[right]
        return found

    def atoms(self, point: int) -> frozenset[str]:
        graph = int(np.searchsorted(self.offsets, point, side="right")) - 1
        values = values_of(point - self.offsets[graph], self._sizes[graph], self._count)
        model, found = self._graphs[graph], list[Formula]()
        for x, w in values.items():
            found += [Predicate(name, x) for name in model.propositions_at(w)]
            for y, v in values.items():
                found += [Equal(x, y)] * (w == v)
                names = [name for name, there in model.neighborhood_at(w).items() if v in there]
                found += [Edge(Scope.ANY_EDGE if name is None else name, x, y) for name in names]
        return frozenset(map(str, found))

    def neighborhoods(self, wanted: Sequence[Ints]) -> Iterator[Sets]:
        """For each variable, the lines along its axis, less the point where it has no value."""
        lines = [(n + 1) ** (self._count - 1) for n in self._sizes]
        offsets, firsts = offsets_of(np.repeat(self._sizes, lines)), offsets_of(lines).tolist()
        everything = self._of_graphs(np.arange(self.offsets[-1], dtype=np.int32))
        for axis, name in enumerate(variable_names(self._count)):
            members, of = [], np.empty(self.offsets[-1], dtype=np.int32)
            order = [*range(axis), *range(axis + 1, self._count), axis]
            for points, own, first in zip(everything, self._of_graphs(of), firsts, strict=False):
                members.append(points.transpose(order)[..., 1:])
                rows = np.arange(first, first + points.size // len(points), dtype=np.int32)
                own.transpose(order)[...] = rows.reshape(*points.shape[1:], 1)
            yield Sets([Variable(name)], offsets, np.concatenate(members, axis=None), of)

    def _of_graphs(self, values: Ints) -> list[Ints]:
        """From a value for each point, each graph's array of those. They share its memory."""
        spans = zip(itertools.pairwise(self.offsets.tolist()), self._sizes, strict=True)
        return [values[a:b].reshape((n + 1,) * self._count) for (a, b), n in spans]

    def _atoms_of_one(self) -> list[Ints]:
        """For each graph, a number for what is true of a variable at each place on its axis."""
        model = self._graphs.union
        sources, targets, relations = self._links
        loops = np.zeros(len(model.worlds), dtype=np.int64)
        loops[sources[sources == targets]] = relations[sources == targets]
        kinds = 1 + distinct_rows(np.column_stack([model.labels.ids, loops]))[1]
        return [np.append(0, part) for part in np.split(kinds, self._graphs.offsets[1:-1])]

    def _atoms_of_two(self) -> list[Ints]:
        """The same for two variables."""
        sources, targets, relations = self._links
        alone, bound = self._atoms_of_one(), int(relations.max(initial=0)) + 2
        kinds, tables = max(int(own.max()) for own in alone) + 1, []
        for own, first, n in zip(alone, self._graphs.offsets.tolist(), self._sizes, strict=False):
            inside = (first <= sources) & (sources < first + n)
            forth = np.zeros((n + 1, n + 1), dtype=np.int64)
            forth[sources[inside] - first + 1, targets[inside] - first + 1] = relations[inside]
            np.fill_diagonal(forth, bound - 1)  # equality
            tables.append(forth * kinds + own[:, None])
        # Without gaps, so that two halves fit in one number.
        used = np.unique(np.concatenate(tables, axis=None)) if bound * kinds >= 2**31 else None
        halves = tables if used is None else [np.searchsorted(used, half) for half in tables]
        return [half << 31 | half.T for half in halves]

    @cached_property
    def _links(self) -> tuple[Ints, Ints, Ints]:
        """The pairs of worlds with an edge, and a positive number for each set of relations."""
        edges = self._graphs.union.adjacency
        keys = edges.sources().astype(np.int64) << 32 | edges.targets
        order = np.argsort(keys, kind="stable")
        bounds = runs(keys[order])
        starts, lengths = bounds[:-1], differences(bounds)
        numbers = np.zeros(len(starts), dtype=np.int64)
        for length in np.unique(lengths).tolist():
            chosen = np.flatnonzero(lengths == length)
            sets = edges.relations[order[starts[chosen, None] + np.arange(length)]]
            numbers[chosen] = numbers.max() + 1 + distinct_rows(sets)[1]
        pairs = keys[order[starts]]
        return pairs >> 32, pairs & 0xFFFFFFFF, numbers
