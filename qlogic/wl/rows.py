"""Numbers rows of integers so that equal rows, and only those, get equal numbers.

A hash says where to look. Equality is always decided by comparing the rows themselves.
"""

from typing import NamedTuple

import numpy as np

from qlogic.jit import Kernel, inline
from qlogic.model.arrays import Ints
from qlogic.wl.counters import Counters, counters

__all__ = [
    "Ragged",
    "Rows",
    "add_row",
    "add_rows",
    "clear",
    "has_room",
    "intern",
    "intern_in_run",
    "next_start",
    "start_in_run",
]

# With 0 here every row collides, which is how the tests show that no hash is trusted.
HASH_MULTIPLIER = -0x61C8864680B583EB
# So many rows are best looked up together.
RUN = 128


class Ragged(NamedTuple):
    """Row i is `data[starts[i]:starts[i + 1]]`."""

    starts: Ints
    data: Ints

    @classmethod
    def of(cls, matrix: Ints) -> "Ragged":
        starts = np.arange(len(matrix) + 1) * matrix.shape[1]
        return cls(starts, np.ascontiguousarray(matrix, dtype=np.int64).ravel())

    @property
    def size(self) -> int:
        return len(self.starts) - 1


class Rows(NamedTuple):
    """An open-addressing table of distinct rows, numbered in order of arrival.

    To look a row up, a kernel writes it into `data` from `next_start(table)` on, and calls
    `intern`. A row that was there already is overwritten by the next one.
    """

    starts: Ints
    data: Ints
    slots: Ints  # a row's number plus 1, or 0 if free
    state: Counters  # the `count` of rows; the `mask` of the slots in use; the hash's `multiplier`

    @classmethod
    def empty(cls, rows: int, items: int) -> "Rows":
        """A table with room for this many rows and items. Untouched room costs no memory."""
        slots = 1 << (2 * rows + 1).bit_length()
        return cls(
            np.zeros(rows + 1, dtype=np.int64),
            np.empty(items, dtype=np.int64),
            np.zeros(slots, dtype=np.int32),
            counters(count=0, mask=slots - 1, multiplier=HASH_MULTIPLIER, fetched=0),
        )

    @property
    def size(self) -> int:
        return int(self.state["count"])

    def contents(self) -> Ragged:
        return Ragged(self.starts[: self.size + 1], self.data[: self.starts[self.size]])

    def with_room(self, rows: int, items: int) -> "Rows":
        """This table if it has room for that much more, or else a larger copy."""
        if has_room(self, rows, items):
            return self
        held = self.contents()
        larger = Rows.empty(2 * (held.size + rows), 2 * (len(held.data) + items))
        add_rows(larger, held)
        return larger

    def copy(self) -> "Rows":
        data, end = np.empty_like(self.data), next_start(self)
        data[:end] = self.data[:end]
        return Rows(self.starts.copy(), data, self.slots.copy(), self.state.copy())


def add_rows(table: Rows, rows: Ragged) -> Ints:
    """The number of each row in a table that has room for them."""
    numbers = np.empty(rows.size, dtype=np.int32)
    if rows.size:
        _add_rows.sized(len(rows.data) // 2)(table, rows, numbers)
    return numbers


@inline
def next_start(table: Rows) -> int:
    """Where in `table.data` to write the next candidate row."""
    return int(table.starts[table.state["count"]])


@inline
def has_room(table: Rows, rows: int, items: int) -> bool:
    free_rows = len(table.starts) - 1 - table.state["count"]
    return bool(rows <= free_rows and next_start(table) + items <= len(table.data))


@inline
def add_row(table: Rows, row: Ints) -> int:
    """Its number, in a table that has room for it."""
    start = next_start(table)
    for i in range(len(row)):
        table.data[start + i] = row[i]
    return intern(table, start + len(row))


@inline
def intern(table: Rows, end: int) -> int:
    """The number of the row written from `next_start(table)` to `end`. It is kept if it is new."""
    start = next_start(table)
    return _find(table, start, end, _first_slot(table, start, end))


@inline
def start_in_run(table: Rows, row: int) -> int:
    """`next_start` for `intern_in_run`, which leaves rows where they are until their run ends."""
    return int(table.starts[table.state["count"] + row % RUN])


@inline
def intern_in_run(table: Rows, end: int, row: int, rows: int, numbers: Ints) -> None:
    """`intern` for one of so many rows, taken in order. After the last, all have their `numbers`.

    The slots of a whole run of rows are fetched first, so that the waits for memory overlap.
    """
    table.starts[table.state["count"] + row % RUN + 1] = end
    if (row + 1) % RUN == 0 or row + 1 == rows:
        _intern_run(table, numbers, row - row % RUN, row + 1)


@inline
def _intern_run(table: Rows, numbers: Ints, first: int, stop: int) -> None:
    starts, shift, fetched = table.starts, table.state["count"] - first, 0
    for row in range(first, stop):
        numbers[row] = _first_slot(table, starts[shift + row], starts[shift + row + 1])
    for row in range(first, stop):
        fetched |= table.slots[numbers[row]]
    table.state["fetched"] = fetched  # or the compiler would drop that loop
    end = next_start(table)
    for row in range(first, stop):
        start, end = end, starts[shift + row + 1]
        numbers[row] = _find(table, start, end, numbers[row])


@inline
def _first_slot(table: Rows, start: int, end: int) -> int:
    code, multiplier = np.int64(end - start), table.state["multiplier"]
    for i in range(start, end):
        code = (code ^ table.data[i] ^ (code >> 29)) * multiplier
    return int((((code ^ (code >> 32)) * multiplier) >> 32) & table.state["mask"])


@inline
def _find(table: Rows, start: int, end: int, slot: int) -> int:
    """The number of a row that was written past those that are kept."""
    starts, data, slots, state = table
    while slots[slot]:
        number = int(slots[slot]) - 1
        other = starts[number]
        if starts[number + 1] - other == end - start:
            i = start
            while i < end and data[i] == data[other + i - start]:
                i += 1
            if i == end:
                return number
        slot = (slot + 1) & state["mask"]
    gap = start - next_start(table)
    for i in range(start, end if gap else start):
        data[i - gap] = data[i]
    state["count"] += 1
    slots[slot] = state["count"]
    starts[state["count"]] = end - gap
    return int(state["count"]) - 1


@inline
def clear(table: Rows, expected: int) -> None:
    """Empty the table, at a cost that depends only on how many rows are expected next."""
    size = 4
    while size < 2 * expected:
        size *= 2
    for slot in range(size):
        table.slots[slot] = 0
    table.state["count"], table.state["mask"] = 0, size - 1


@Kernel
def _add_rows(table: Rows, rows: Ragged, numbers: Ints) -> None:
    for row in range(len(numbers)):
        numbers[row] = add_row(table, rows.data[rows.starts[row] : rows.starts[row + 1]])
