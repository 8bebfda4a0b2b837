"""Formulas with variables, as tables over the variables that each subformula depends on.

The world at hand is the variable x. So `p` is `p(x)`, and a modality along a relation moves x.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, LimitError, counted
from qlogic.logic import (
    SOME,
    WORLD,
    Box,
    Fixpoint,
    Formula,
    Modality,
    Scope,
    Variable,
)
from qlogic.model.arrays import Ints, differences
from qlogic.recursion import Nested
from qlogic.semantics.counting import answers_for, venn_cells
from qlogic.semantics.graphs import Given, Graphs
from qlogic.semantics.sparse import TwoVariables, pairs_of
from qlogic.semantics.structure import CONNECTIVES, Mask

__all__ = ["Packed", "Table", "Tables", "batches", "is_first_order"]

MAX_ROWS = 250_000_000  # of a table of truth values
MAX_PACKED_ROWS = 4_000_000_000  # of one under a quantifier, with a bit for each
BATCH_ROWS = 2**24
# In a larger graph, two variables are counted along the edges, and not among all pairs.
LARGEST_DENSE = 256

_ONLY_WORLD = frozenset({WORLD})


class Table(NamedTuple):
    """Values for each graph of a batch, with one last axis for each of some sorted variables."""

    variables: tuple[str, ...]
    values: NDArray[Any]

    def over(self, variables: Sequence[str]) -> NDArray[Any]:
        """The values, ready to broadcast over more variables."""
        axes = (slice(None) if name in self.variables else None for name in variables)
        return self.values[(..., *axes)]


class Packed(NamedTuple):
    """A formula, to be evaluated with the values of one variable in the bits of words.

    The words take a first axis of their own. Only the connectives right under a quantifier have
    all its variables, so this is where a table is largest.
    """

    formula: Formula
    variable: str


def is_first_order(node: Formula) -> bool:
    """Whether it binds a variable, or is about more than the world at hand."""
    if isinstance(node, Modality) and isinstance(node.relation, Variable):
        return True
    return not node.free_variables <= _ONLY_WORLD


def _bound(node: Formula) -> str | None:
    """The variable that a quantifier over the whole graph binds."""
    if isinstance(node, Modality) and isinstance(node.relation, Variable):
        return node.relation.name
    return WORLD if isinstance(node, Modality) and node.relation is Scope.ALL_WORLDS else None


def batches(graphs: Graphs, formulas: Iterable[Formula]) -> Iterator[Ints]:
    """The graphs that have worlds, largest first, in groups of one size whose tables are small."""
    widest = max(len(node.depends_on) + (_bound(node) is not None) for node in formulas)
    sizes = differences(graphs.offsets)
    for n in sorted(set(sizes.tolist()) - {0}, reverse=True):
        group = (sizes == n).nonzero()[0]
        step = 1 if n > LARGEST_DENSE and widest > 1 else max(1, BATCH_ROWS // n**widest)
        yield from (group[i : i + step] for i in range(0, len(group), step))


class Tables:
    """The first-order clauses of the `Evaluator`, on graphs that have n worlds each.

    A subformula with no free variable but x has a `Mask` for its value, and any other a `Table`.
    """

    def __init__(
        self, graphs: Graphs, evaluate_on: Callable[[Graphs, Formula], Nested[Mask]]
    ) -> None:
        self._graphs, self._evaluate_on = graphs, evaluate_on
        self._count = len(graphs.offsets) - 1
        self._n = graphs.size // self._count
        self._word = np.dtype(f"u{min(8, 1 << ((self._n - 1) // 8).bit_length())}")
        self._all_bits = self._bits(np.ones(self._n, dtype=bool))

    def parts(self, item: Formula | Packed) -> Sequence[Formula | Packed]:
        """What its value is computed from. This refuses what is too large, before any work."""
        if isinstance(item, Packed):
            node, variable = item
            names = node.depends_on
            if type(node) in CONNECTIVES and variable in names and len(names) > 1:
                self._check_size(len(names), MAX_PACKED_ROWS)
                return [Packed(child, variable) for child in node.children]
            return [node]
        self._check_size(len(item.depends_on), MAX_ROWS)
        if (bound := _bound(item)) is not None:
            assert isinstance(item, Modality)
            if self._n > LARGEST_DENSE and (sparse := TwoVariables.of(item, bound)):
                return sparse.unary
            self._check_size(len(item.depends_on) + 1, MAX_PACKED_ROWS)
            return [Packed(child, bound) for child in item.children]
        if item.children and type(item) not in CONNECTIVES and not isinstance(item, Modality):
            kind = "a fixpoint" if isinstance(item, Fixpoint) else "an announcement"
            free = min(item.free_variables - _ONLY_WORLD)
            raise ArgumentError(f"{kind} is about one world, x, so {free} cannot be free in it")
        return item.children

    def step(self, item: Formula | Packed, parts: Sequence[Any], operands: list[Any]) -> Any:
        """Its value from those of its parts, or a computation of it."""
        tables = [self.table(*pair) for pair in zip(parts, operands, strict=True)]
        if isinstance(item, Packed):
            if not isinstance(parts[0], Packed):
                return self._pack(tables[0], item.variable)
            return _connect(item.formula, tables)
        if type(item) in CONNECTIVES:
            return _connect(item, tables)
        if not isinstance(item, Modality):
            return self._atom(item)
        if (bound := _bound(item)) is None:
            return self._move(item, tables)
        if self._n > LARGEST_DENSE and (sparse := TwoVariables.of(item, bound)):
            answers = sparse.quantify(self._graphs, [t.values[0] for t in tables])
            table = Table(tuple(item.depends_on), answers[None])
        else:
            table = self._quantify(item, tables)
        if item.free_variables <= _ONLY_WORLD:
            return table.values.ravel() if table.variables else table.values.repeat(self._n)
        return table

    def table(self, item: Formula | Packed, value: Table | Mask) -> Table:
        """Any value as a table."""
        if isinstance(value, Table):
            return value
        assert isinstance(item, Formula)
        by_graph = value.reshape(self._count, self._n)
        return Table((WORLD,), by_graph) if item.depends_on else Table((), by_graph[:, 0])

    def _check_size(self, variables: int, limit: int) -> None:
        if (rows := self._n**variables) > limit or variables > 30:
            raise LimitError(
                f"a subformula with {counted(variables, 'free variable')}, on a graph of "
                f"{counted(self._n, 'world')}, has {rows:,} assignments; the limit is {limit:,}, "
                "and 30 variables. Use fewer at once: a variable can be bound again"
            )

    def _atom(self, atom: Formula) -> Table:
        variables, n = tuple(sorted(atom.free_variables)), self._n
        if len(variables) == 1:
            return Table(variables, self._graphs.atom_everywhere(atom).reshape(-1, n))
        first, second = pairs_of(self._graphs, atom, variables[0])
        values = np.zeros((self._graphs.size, n), dtype=bool)
        values[first, second % n] = True
        return Table(variables, values.reshape(-1, n, n))

    def _bits(self, values: Mask) -> NDArray[Any]:
        """The last axis as bits, in words that go along a new first axis."""
        width = 8 * self._word.itemsize
        padded = np.zeros((*values.shape[:-1], -(-self._n // width) * width), dtype=bool)
        padded[..., : self._n] = values
        words = np.packbits(padded).view(self._word).reshape(*values.shape[:-1], -1)
        return words.transpose(-1, *range(words.ndim - 1)).copy()

    def _pack(self, table: Table, variable: str) -> Table:
        if variable not in table.variables:
            return Table(table.variables, -table.values.astype(self._word)[None])  # all bits alike
        others = tuple(name for name in table.variables if name != variable)
        axes = (1 + table.variables.index(name) for name in (*others, variable))
        return Table(others, self._bits(table.values.transpose(0, *axes)))

    def _quantify(self, node: Modality, tables: list[Table]) -> Table:
        variables = tuple(sorted(node.depends_on))
        in_use = self._all_bits.reshape(-1, *[1] * (1 + len(variables)))
        arguments = [table.over(variables) for table in tables]
        if isinstance(node, Box):
            arguments = [~arguments[0]]

        def count(words: NDArray[Any]) -> Ints:
            counts: Ints = np.bitwise_count(words & in_use).sum(axis=0, dtype=np.int32)
            return counts

        if node.quantifier == SOME:
            answers = np.bitwise_or.reduce(arguments[0] & in_use, axis=0) != 0
        elif node.quantifier.width == 1:
            counts, by_count = count(arguments[0]), np.zeros(self._n + 1, dtype=bool)
            by_count[counts] = True
            k = by_count.nonzero()[0]
            by_count[k] = node.quantifier.holds_for_each(np.array([self._n - k, k]).T)
            answers = by_count.take(counts)
        else:
            cells = [count(cell) for cell in venn_cells(arguments)]
            answers = answers_for(node.quantifier, [c.ravel() for c in cells])
            answers = answers.reshape(cells[0].shape)
        return Table(variables, ~answers if isinstance(node, Box) else answers)

    def _move(self, node: Modality, tables: list[Table]) -> Nested[Table]:
        """A modality along a relation, in one copy of the graph for each value of the others."""
        variables = tuple(sorted(node.depends_on))
        shape, axis = (self._count, *[self._n] * len(variables)), 1 + variables.index(WORLD)
        each = self._n ** (len(variables) - 1)
        if (total := each * (self._graphs.size + self._graphs.edge_count)) > MAX_ROWS // 4:
            raise LimitError(
                f"a modality over a formula with {', '.join(variables)} free would follow "
                f"{total:,} edges, and the limit is {MAX_ROWS // 4:,}"
            )
        copies, _ = self._graphs.selected(np.repeat(np.arange(self._count), each))
        arguments = (np.broadcast_to(table.over(variables), shape) for table in tables)
        given = [Given("p", np.moveaxis(values, axis, -1).ravel(), copies) for values in arguments]
        values = yield self._evaluate_on(copies, node.with_children(given))
        return Table(variables, np.moveaxis(values.reshape(shape), -1, axis))


def _connect(node: Formula, tables: list[Table]) -> Table:
    variables = tuple(sorted({name for table in tables for name in table.variables}))
    return Table(variables, CONNECTIVES[type(node)](*(table.over(variables) for table in tables)))
