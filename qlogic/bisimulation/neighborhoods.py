"""What a logic's modalities range over at worlds, from the model checker's reading of terms."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from qlogic.bisimulation.equality import runs
from qlogic.errors import LimitError
from qlogic.frame import frame_of
from qlogic.logic import Composition, Converse, Logic, Relation, Scope, Star, Step, Union
from qlogic.logic.modalities import Modalities
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import (
    Edges,
    Ints,
    differences,
    entries_of,
    offsets_of,
    owners,
    pack_edges,
)
from qlogic.progress import checkpoint
from qlogic.semantics.graphs import Graphs
from qlogic.semantics.structure import Mask

__all__ = ["Sets", "Worlds", "is_hidden"]

MAX_WEAK_STEPS = 200_000_000
STEPS_PER_PRODUCT = 20_000_000


class Sets(NamedTuple):
    """Neighborhoods in some relations. Row i is `members[offsets[i]:offsets[i + 1]]`.

    A point has the row `of[point]`, or without `of`, the row of its own number. Entry e is in the
    relation `names[relations[e]]`, and those rise within a row. One relation needs no `relations`.
    """

    names: Sequence[Relation]
    offsets: Ints
    members: Ints
    of: Ints | None = None
    relations: Ints | None = None

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def rows(self, points: Ints) -> Ints:
        return points if self.of is None else self.of[points]

    def selected(self, rows: Ints) -> tuple[Ints, Ints]:
        """The offsets and members of these rows, in this order."""
        entries, lengths = entries_of(self.offsets, rows)
        return offsets_of(lengths), self.members[entries]

    def groups(self) -> Ints:
        """For each entry, its row times the number of relations, plus its relation."""
        rows = owners(self.offsets).astype(np.int64)
        return rows if self.relations is None else rows * len(self.names) + self.relations

    def max_degree(self) -> int:
        return int(differences(runs(self.groups())).max(initial=0))


class Worlds:
    """The points of a logic without variables."""

    def __init__(self, graphs: GraphCollection, modalities: Modalities) -> None:
        self._graphs, self._model, self._modalities = graphs, graphs.union, modalities
        self.offsets, self._size = graphs.offsets, len(graphs.union.worlds)

    def unlike(self, left: Ints, right: Ints) -> Mask:
        """Which pairs differ in an atom."""
        return np.not_equal(self._model.labels.ids[left], self._model.labels.ids[right])

    def atoms(self, point: int) -> frozenset[str]:
        return self._model.propositions_at(point)

    def neighborhoods(self, wanted: Sequence[Ints]) -> Iterator[Sets]:
        """All relations of the logic. Only the rows of the wanted points need be right."""
        modalities, edges = self._modalities, self._model.adjacency
        for backward in (False, True) if modalities.converse else (False,):
            if backward:
                edges = pack_edges(self._size, edges.targets, edges.sources(), *edges[2:])
            if modalities.hidden:
                yield from self._weak(edges, backward, np.concatenate(wanted))
            else:
                names = [Converse(_step(name)) if backward else name for name in edges.names]
                relations = edges.relations if len(names) > 1 else None
                yield Sets(names, edges.offsets, edges.targets, None, relations)
        for term in (*[Scope.ALL_WORLDS] * modalities.everywhere, *modalities.terms):
            yield self._along(term)

    def _along(self, term: Relation) -> Sets:
        try:
            return Sets([term], *Graphs(self._model, self.offsets).neighborhoods(term))
        except LimitError:  # the model checker searches from each world, where a frame multiplies
            frame = frame_of(self._graphs, Logic("basic", Modalities(terms=(term,))))
            return Sets([term], *frame.neighborhoods(term))

    def _weak(self, edges: Edges, backward: bool, wanted: Ints) -> Iterator[Sets]:
        """h*, and then h*;a;h* for all visible a at once, as a system may have thousands."""
        silent = Star(Union.of_all(self._modalities.hidden))
        yield (closure := self._along(Converse(silent) if backward else silent))

        size, visible = self._size, ~is_hidden(self._model, self._modalities.hidden)
        steps = visible[edges.relations].nonzero()[0]
        rows, row_of_wanted = np.unique(closure.rows(wanted), return_inverse=True)
        # An arrival is a visible relation, with the row of the closure in which its step ends.
        keys = edges.relations[steps].astype(np.int64) << 32 | closure.rows(edges.targets[steps])
        arrivals, arrival = np.unique(keys, return_inverse=True)
        arrives = _matrix(steps.searchsorted(edges.offsets), arrival, len(arrivals))
        offsets, after = closure.selected(arrivals & 0xFFFFFFFF)
        keys = (arrivals >> 32 << 32).repeat(differences(offsets)) | after
        ends, end = np.unique(keys, return_inverse=True)
        reach, goes_on = _matrix(*closure.selected(rows), size), _matrix(offsets, end, len(ends))
        weak = _product(_product(reach, arrives), goes_on).tocsc().tocsr()  # sorted

        of = np.zeros(size, dtype=np.int32)
        of[wanted] = row_of_wanted
        terms = [Composition(silent, _step(name), silent) for name in edges.names]
        names = [Converse(term) if backward else term for term in terms]
        entries = ends[weak.indices]
        yield Sets(names, weak.indptr, entries & 0xFFFFFFFF, of, entries >> 32)


def is_hidden(model: KripkeModel, hidden: Sequence[str]) -> Mask:
    """For each relation."""
    return np.array([name in hidden for name in model.relations], dtype=bool)


def _matrix(offsets: Ints, members: Ints, columns: int) -> Any:
    """The sparse Boolean matrix with these rows."""
    from scipy.sparse import csr_array

    entries = np.ones(len(members), dtype=bool), members.astype(np.int32), offsets.astype(np.int32)
    return csr_array(entries, shape=(len(offsets) - 1, columns))


def _product(left: Any, right: Any) -> Any:
    """Some rows at a time, so that one that is too large is refused before it fills memory."""
    from scipy.sparse import vstack

    work = offsets_of(differences(right.indptr)[left.indices])[left.indptr]
    if work[-1] <= STEPS_PER_PRODUCT:
        return left @ right
    parts, first, found = [], 0, 0
    while first < left.shape[0]:
        checkpoint()
        last = int(np.searchsorted(work, work[first] + STEPS_PER_PRODUCT))
        parts.append(left[first:last] @ right)
        first, found = last, found + parts[-1].nnz
        if found > MAX_WEAK_STEPS:
            raise LimitError(
                f"these worlds have more than {MAX_WEAK_STEPS:,} weak steps, the limit"
            )
    return vstack(parts, format="csr")


def _step(name: str | None) -> Step:
    return Scope.ANY_EDGE if name is None else name
