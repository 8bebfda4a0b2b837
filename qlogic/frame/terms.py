"""The neighborhoods along a relation term, by sparse Boolean matrices."""

import itertools
from functools import reduce
from typing import NamedTuple

import numpy as np

from qlogic.frame.matrices import function_of, matrix_of, product, strong_components
from qlogic.frame.neighborhoods import Adjacency, Block, stacked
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
from qlogic.model.arrays import Ints, encode

__all__ = ["Sets", "TermSets"]


class Sets(NamedTuple):
    """A set of worlds in each row of a matrix. World w has the row `row_of[w]`, or else row w.

    Whether rows are shared depends on the term alone: they are if it has a * in it.
    """

    matrix: Adjacency
    row_of: Ints | None = None

    def rows(self) -> Ints:
        """Each world's."""
        return np.arange(self.matrix.size) if self.row_of is None else self.row_of

    def block(self, relation: Relation) -> Block:
        return Block([relation], *self)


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

    def product(self, left: Adjacency, right: Adjacency, columns: int | None = None) -> Adjacency:
        """The Boolean product, whose columns are the worlds unless their number is given."""
        return product(left, right, self._size if columns is None else columns, self._text)

    def _steps(self, term: Relation, backward: bool) -> Adjacency:
        """The matrix of a term that is one edge of any of certain relations."""
        edges = self._model.adjacency
        names = set(relation_names(term))
        listed = np.array([name in names for name in edges.names], dtype=bool)
        if isinstance(term, Other) or term is Scope.ANY_EDGE:
            listed = ~listed
        kept = listed[edges.relations]
        tails, heads = edges.sources()[kept], edges.targets[kept]
        return matrix_of(*((heads, tails) if backward else (tails, heads)), self._size)

    def _composed(self, first: Sets, second: Sets) -> Sets:
        if second.row_of is None:
            return Sets(self.product(first.matrix, second.matrix), first.row_of)
        # Rows that lead to the same shared sets end up as one.
        middle = self.product(first.matrix, function_of(second.row_of), second.matrix.size)
        middle = matrix_of(middle.sources(), middle.targets, middle.size)
        spans = itertools.pairwise(middle.offsets.tolist())
        numbers, _ = encode(middle.targets[start:end].tobytes() for start, end in spans)
        distinct = middle.rows(np.unique(numbers, return_index=True)[1])
        return Sets(self.product(distinct, second.matrix), numbers[first.rows()])

    def _united(self, first: Sets, second: Sets) -> Sets:
        pairs, row_of = np.column_stack([first.rows(), second.rows() + first.matrix.size]), None
        if first.row_of is not None or second.row_of is not None:
            keys = pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1]
            _, examples, row_of = np.unique(keys, return_index=True, return_inverse=True)
            pairs = pairs[examples]
        both = Adjacency.of(2 * np.arange(len(pairs) + 1), pairs.ravel())
        return Sets(self.product(both, stacked([first.matrix, second.matrix])), row_of)

    def _closed(self, step: Sets) -> Sets:
        """A strongly connected component has one row. Rows are in order of their first worlds."""
        graph, size = step.matrix, self._size
        if step.row_of is not None:  # the shared sets become nodes, after the worlds
            graph = stacked([function_of(step.row_of + size), graph])
        count, component = strong_components(graph)
        between = matrix_of(component[graph.sources()], component[graph.targets], count)
        members = matrix_of(component[:size], np.arange(size), count)
        firsts = np.sort(members.targets[members.offsets[:-1][members.lengths() > 0]])
        row = np.empty(count, dtype=np.int64)
        row[component[firsts]] = np.arange(len(firsts))
        reached = product(function_of(component[firsts]), between, count, self._text, star=True)
        return Sets(self.product(reached, members), row[component[:size]])
