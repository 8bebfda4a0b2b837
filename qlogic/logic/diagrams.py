"""A quantifier's answers for all Venn diagrams at some out-degrees."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import LimitError
from qlogic.logic.quantifier import CellTable, Quantifier
from qlogic.progress import checkpoint

__all__ = ["MAX_CELLS", "Diagrams", "cell_count", "diagrams", "spread_table"]

MAX_CELLS = 20_000_000  # of all the diagrams together
_FEW_CELLS = 20_000

_Rows = NDArray[np.signedinteger[Any]]


class Diagrams:
    """Each diagram is a row of the `table`, and has its place in `answers`.

    A column of `alike` has diagrams that agree on all successors but one, and `alike[c]` has those
    in which that one is in cell c.

    >>> found = Diagrams(Quantifier(None, "k > 1"), (2,))
    >>> found.table.tolist(), found.answers.tolist(), found.alike.tolist()
    ([[0, 2], [1, 1], [2, 0]], [True, False, False], [[2, 1], [1, 0]])
    """

    def __init__(self, quantifier: Quantifier, degrees: tuple[int, ...]) -> None:
        cells = 2**quantifier.width
        count = sum(_counts(cells, degrees))
        if count * cells > MAX_CELLS:
            raise LimitError(
                f"to see whether {quantifier} is monotone at out-degrees up to {max(degrees):,} "
                f"takes {count:,} Venn diagrams, and the limit is {MAX_CELLS // cells:,}"
            )
        layout = (_shared_layout if count * cells <= _FEW_CELLS else _Layout)(cells, degrees)
        self.table, self.alike, self.rows = layout.table, layout.alike, layout.rows
        self.answers = np.zeros(count, dtype=bool)
        for start in range(0, count, batch := 100_000):
            checkpoint()
            part = slice(start, start + batch)
            self.answers[part] = quantifier.holds_for_each(self.table[part])


class _Layout:
    """What `Diagrams` has that is the same for all quantifiers of one width."""

    def __init__(self, cells: int, degrees: tuple[int, ...]) -> None:
        counts = _counts(cells, degrees)
        self._first_rows = np.zeros(max(degrees, default=0) + 1, dtype=np.int64)
        self._first_rows[list(degrees)] = np.cumsum(counts) - counts
        self.table = np.zeros((sum(counts), cells), dtype=np.int32)
        alike = [np.empty((cells, 0), dtype=np.int32)]
        for n in filter(None, degrees):
            others = spread_table(n - 1, cells)[::-1]
            alike.append(np.empty((cells, len(others)), dtype=np.int32))
            for cell, one in enumerate(np.eye(cells, dtype=np.int32)):
                checkpoint()
                alike[-1][cell] = rows = self.rows(others + one)
                self.table[rows] = others + one
        self.alike = np.hstack(alike)

    def rows(self, table: CellTable) -> _Rows:
        """The rows of these diagrams: by out-degree, then in the combinatorial number system."""
        *walls, degrees = np.cumsum(table, axis=1).T
        rows: _Rows = self._first_rows[degrees]
        binomials = np.arange(degrees.max(initial=0) + 1)
        for wall in walls:
            rows, binomials = rows + binomials[wall], binomials.cumsum()
        return rows


diagrams = functools.lru_cache(maxsize=2)(Diagrams)
_shared_layout = functools.lru_cache(maxsize=128)(_Layout)


def cell_count(quantifier: Quantifier, degrees: tuple[int, ...]) -> int:
    """The size of its `diagrams`."""
    cells = 1 << quantifier.width
    return cells * sum(_counts(cells, degrees))


def _counts(cells: int, degrees: tuple[int, ...]) -> list[int]:
    """How many diagrams there are at each out-degree."""
    return [math.comb(n + cells - 1, n) for n in degrees]


def spread_table(n: int, cells: int) -> CellTable:
    """A row for each way to spread n successors over the cells, in dictionary order.

    >>> spread_table(2, 2).tolist()
    [[0, 2], [1, 1], [2, 0]]
    """
    table = np.zeros((1, cells), dtype=np.int32)
    table[0, -1] = n
    for cell in range(cells - 1):  # it takes any number of those in the last cell
        checkpoint()
        choices = table[:, -1] + 1
        table = table.repeat(choices, axis=0)
        table[:, cell] = np.arange(len(table)) - (choices.cumsum() - choices).repeat(choices)
        table[:, -1] -= table[:, cell]
    return table
