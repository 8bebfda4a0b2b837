"""The neighborhoods along a relation term, by sparse Boolean matrices."""

import itertools
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from qlogic.frame.neighborhoods import MAX_MEMBERS, Adjacency, Block, check_members, check_sample
from qlogic.frame.reachability import reachable_sets
from qlogic.logic import (
    Composition,
    Converse,
    Other,
    Relation,
    Scope,
    Star,
    Union,
    relation_names,
    relation_text,
)
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints, encode, offsets_of
from qlogic.progress import checkpoint

__all__ = ["Sets", "TermSets", "matrix_of", "strong_components"]

STEPS_PER_BATCH = 20_000_000


class Sets(NamedTuple):
    """A set of worlds in each row of a matrix. World w has the row `row_of[w]`, or else row w.

    Whether rows are shared depends on the term alone: they are if it has a * in it.
    """

    matrix: Any
    row_of: Ints | None = None

    def selector(self) -> Any:
        """The matrix that leads from each world to its row."""
        rows = self.matrix.shape[0]
        return _function(np.arange(rows) if self.row_of is None else self.row_of, rows)

    def block(self, relation: Relation) -> Block:
        return Block([relation], Adjacency.of(self.matrix.indptr, self.matrix.indices), self.row_of)


class TermSets:
    """Works out one term, and its parts, on a model."""

    def __init__(self, model: KripkeModel, term: Relation) -> None:
        self._model = model
        self._size, self._text = len(self._model.worlds), f"@{relation_text(term)}"

    def along(self, term: Relation, backward: bool = False) -> Sets:
        match term:
            case Converse():
                return self.along(term.of, not backward)
            case Composition():
                parts = term.parts[::-1] if backward else term.parts
                return reduce(self._composed, (self.along(part, backward) for part in parts))
            case Union() if not all(isinstance(part, str) for part in term.parts):
                return reduce(self._united, (self.along(part, backward) for part in term.parts))
            case Star():
                return self._closed(self.along(term.of, backward))
        return Sets(self._steps(term, backward))

    def product(self, left: Any, right: Any) -> Any:
        """The Boolean product. One that would be too large is refused on a sample of its rows."""
        steps = offsets_of(np.diff(right.indptr)[left.indices])[left.indptr]
        if steps[-1] <= STEPS_PER_BATCH:
            return left @ right
        if steps[-1] > MAX_MEMBERS:
            check_sample(
                left.shape[0], lambda rows: np.diff((left[rows] @ right).indptr), self._text
            )
        cuts = np.searchsorted(steps, np.arange(0, steps[-1], STEPS_PER_BATCH))
        parts = []
        for first, last in itertools.pairwise(np.unique([*cuts, left.shape[0]])):
            checkpoint()
            parts.append(left[first:last] @ right)
            if (found := sum(part.nnz for part in parts)) > MAX_MEMBERS:
                check_members(found * steps[-1] / steps[last], self._text, estimated=True)
        return sparse.vstack(parts, format="csr")

    def _steps(self, term: Relation, backward: bool) -> Any:
        """The matrix of a term that is one edge of any of certain relations."""
        edges = self._model.adjacency
        names = set(relation_names(term))
        listed = np.array([name in names for name in edges.names], dtype=bool)
        if isinstance(term, Other) or term is Scope.ANY_EDGE:
            listed = ~listed
        kept = listed[edges.relations]
        ends = edges.sources()[kept], edges.targets[kept]
        return matrix_of(*(ends[::-1] if backward else ends), (self._size, self._size))

    def _composed(self, first: Sets, second: Sets) -> Sets:
        if second.row_of is None:
            return Sets(self.product(first.matrix, second.matrix), first.row_of)
        # Rows that lead to the same shared sets end up as one.
        middle = first.matrix @ second.selector()
        middle.sort_indices()
        spans = itertools.pairwise(middle.indptr.tolist())
        numbers, _ = encode(middle.indices[start:end].tobytes() for start, end in spans)
        distinct = middle[np.unique(numbers, return_index=True)[1]]
        row_of = numbers if first.row_of is None else numbers[first.row_of]
        return Sets(self.product(distinct, second.matrix), row_of)

    def _united(self, first: Sets, second: Sets) -> Sets:
        both_rows = sparse.hstack([first.selector(), second.selector()], format="csr")
        all_sets = sparse.vstack([first.matrix, second.matrix], format="csr")
        if first.row_of is None and second.row_of is None:
            return Sets(self.product(both_rows, all_sets))
        pairs = both_rows.indices.reshape(-1, 2).astype(np.int64)
        keys = pairs.min(axis=1) << 32 | pairs.max(axis=1)
        _, examples, row_of = np.unique(keys, return_index=True, return_inverse=True)
        return Sets(self.product(both_rows[examples], all_sets), row_of)

    def _closed(self, step: Sets) -> Sets:
        """The worlds of a strongly connected component share what they reach."""
        graph = step.matrix
        if step.row_of is not None:  # the shared sets become nodes, after the worlds
            graph = sparse.block_array([[None, step.selector()], [graph, None]], format="csr")
        count, component = strong_components(graph)
        into = _function(component, count)
        between = (into.T @ graph @ into).tocsr()
        starts, row_of = np.unique(component[: self._size], return_inverse=True)
        reached = reachable_sets(Adjacency.of(between.indptr, between.indices), starts, self._text)
        entries = np.ones(len(reached.targets), dtype=bool), reached.targets, reached.offsets
        components = sparse.csr_array(entries, shape=(len(starts), count))
        return Sets(self.product(components, into[: self._size].T.tocsr()), row_of)


def matrix_of(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Any:
    """The Boolean matrix that is true at these places."""
    return sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape)


def strong_components(graph: Any) -> tuple[int, Ints]:
    """How many strongly connected components a matrix has, and each node's."""
    places = graph.indices.astype(np.int32), graph.indptr.astype(np.int32)  # as csgraph needs them
    narrow = sparse.csr_array((graph.data, *places), shape=graph.shape)
    count, component = connected_components(narrow, connection="strong")
    return count, component


def _function(values: Ints, columns: int) -> Any:
    entries = np.ones(len(values), dtype=bool), values, np.arange(len(values) + 1)
    return sparse.csr_array(entries, shape=(len(values), columns))
