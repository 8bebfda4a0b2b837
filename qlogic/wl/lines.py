"""A logic's answers as plain tables, along lines through the Venn diagrams of each size.

On a line, a successor's cell counts for a whole number of steps, and the answers depend only on
the number n of successors and the sum of their steps. At width 1 the steps are 0 and 1, and the sum
is k. Under `more` they are 0, 1 and 2, and the sum is n + k1 - k2.

A quantifier that depends on one sum has one line, which shows all that it sees. For any other,
each line uses just two cells. Those lines can show a difference, but not that there is none.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from qlogic.jit import Kernel, inline
from qlogic.logic.sums import cells_by_weight, diagrams_with
from qlogic.model.arrays import Ints, offsets_of
from qlogic.wl.observer import Observer
from qlogic.wl.rows import Ragged, Rows, add_rows

__all__ = ["NO_TABLE", "Lines", "Tables", "table_start"]

MAX_STEP = 31  # a line with a larger one would have too long a table
NO_TABLE = -1
_ANSWERS_AT_ONCE = 2**16


class Tables(NamedTuple):
    """For each size n that was asked for, each line's table: an entry for each sum."""

    steps: Ragged  # of each line, rising from 0
    spans: Ints  # by line: the total of the largest steps of those before it
    first: Ints  # by n: where its tables begin, or NO_TABLE
    answer: Ints
    steady: Ints  # by how much the sum can grow before the answer changes
    fold: Ints  # a sum, no larger, from which on the answers are the same: under `even`, 0 or 1


@inline
def table_start(tables: Tables, line: int, n: int) -> int:
    return int(tables.first[n] + n * tables.spans[line] + line)


class _Line(NamedTuple):
    observer: Observer
    cells: dict[int, int]  # a cell for each step, in rising order


class Lines:
    """Holds the `tables`, and fills them for the sizes that come up.

    If they are `complete`, neighborhoods that agree on all lines agree under the logic.
    """

    def __init__(self, observer: Observer) -> None:
        self._lines, self.complete = list[_Line](), True
        for part in observer.parts():
            weights, *others = part.sums
            if not others and max(weights) <= MAX_STEP:
                self._lines.append(_Line(part, cells_by_weight(weights)))
            else:
                corners = [0, *(1 << i for i in range(part.widths[-1])), len(weights) - 1]
                self._lines += (_Line(part, {0: a, 1: b}) for a, b in combinations(corners, 2))
                self.complete = False
        steps = [list(line.cells) for line in self._lines]
        self._codes = Rows.empty(0, 0)  # the observations so far, which `answer` numbers
        self.tables = Tables(
            Ragged(offsets_of(list(map(len, steps))), np.concatenate(steps)),
            offsets_of(list(map(max, steps))),
            np.full(1, NO_TABLE),
            *np.zeros((3, 0), dtype=np.int32),
        )

    def cells(self, line: int) -> list[int]:
        """The cell of each of a line's steps."""
        return list(self._lines[line].cells.values())

    def fill(self, sizes: Ints) -> None:
        """Add the tables for neighborhoods of these sizes, where they are lacking."""
        old = self.tables
        if (lacking := sizes.max(initial=0) + 1 - len(old.first)) > 0:
            old = old._replace(first=np.append(old.first, np.full(lacking, NO_TABLE)))
        if not len(sizes := np.unique(sizes[old.first[sizes] == NO_TABLE])):
            return
        lengths = sizes[:, None] * np.diff(old.spans) + 1  # by size and line
        starts, count = offsets_of(lengths.ravel()), len(self._lines)
        answer, steady, fold = np.empty((3, starts[-1]), dtype=np.int32)
        for i, line in enumerate(self._lines):
            for rows, sums in _in_batches(lengths[:, i]):
                answer[starts[rows * count + i] + sums] = self._answers(line, sizes[rows], sums)
        _describe.sized(len(answer))(starts, answer, steady, fold)
        first = old.first.copy()
        first[sizes] = len(old.answer) + starts[:-1:count]
        grown = map(np.concatenate, zip(old[3:], (answer, steady, fold), strict=True))
        self.tables = Tables(old.steps, old.spans, first, *grown)

    def _answers(self, line: _Line, n: Ints, sums: Ints) -> Ints:
        """A number for each observation. Most are the same as the one before."""
        observed = line.observer.observe(
            diagrams_with(line.cells, 2 ** line.observer.widths[-1], n, sums)
        )
        is_new = np.append(True, (observed[1:] != observed[:-1]).any(axis=1))
        new = observed[is_new]
        self._codes = self._codes.with_room(len(new), new.size)
        numbers: Ints = add_rows(self._codes, Ragged.of(new))[np.cumsum(is_new) - 1]
        return numbers


def _in_batches(lengths: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Each place in rows of these lengths, as its row and how far into that it is."""
    offsets = offsets_of(lengths)
    for start in range(0, offsets[-1], _ANSWERS_AT_ONCE):
        within = np.clip(offsets, start, start + _ANSWERS_AT_ONCE)
        rows = np.repeat(np.arange(len(lengths)), np.diff(within))
        yield rows, np.arange(start, within[-1]) - offsets[rows]


@Kernel
def _describe(starts: Ints, answer: Ints, steady: Ints, fold: Ints) -> None:
    """Work out `steady` and `fold` for each table.

    The longest end of a table that also occurs earlier is found as by Knuth, Morris and Pratt, on
    the table read backwards. Meanwhile `fold` holds the lengths of the borders.
    """
    for table in range(len(starts) - 1):
        start, last = starts[table], starts[table + 1] - 1
        steady[last] = fold[last] = border = longest = period = 0
        for i in range(last - 1, start - 1, -1):
            steady[i] = steady[i + 1] + 1 if answer[i] == answer[i + 1] else 0
            while border and answer[i] != answer[last - border]:
                border = fold[last - border + 1]
            if answer[i] == answer[last - border]:
                border += 1
            fold[i] = border
            if border > longest:
                longest, period = border, last - i + 1 - border
        for i in range(start, last + 1):
            fold[i] = fold[i - period] if i > last - longest else i - start
