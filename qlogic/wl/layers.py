"""The examples that a vocabulary keeps, in the form in which they are stored."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from qlogic.model.arrays import Ints, offsets_of, ranges
from qlogic.wl.rows import Ragged
from qlogic.wl.tally import COLOR_BITS, COLOR_MASK

__all__ = ["Layer"]

T = TypeVar("T")


class Layer(NamedTuple):
    """The colors that one step of a round gave, each with an example tally.

    Color c refines `parent[c]`. Its example has `number[i]` neighbors of `color[i]` in
    `relation[i]`, for i from `offsets[c]` to `offsets[c + 1]`.
    """

    parent: Ints
    offsets: Ints
    relation: Ints
    color: Ints
    number: Ints

    @classmethod
    def of(cls, tallies: Ragged) -> "Layer":
        starts = tallies.starts
        pairs = np.delete(tallies.data, starts[:-1])
        columns = pairs[::2] >> COLOR_BITS, pairs[::2] & COLOR_MASK, pairs[1::2]
        offsets = (starts - np.arange(len(starts))) // 2
        parent = tallies.data[starts[:-1]].astype(np.int32)
        return cls(parent, offsets, *(column.astype(np.int32) for column in columns))

    def tallies(self) -> Ragged:
        keys = self.relation.astype(np.int64) << COLOR_BITS | self.color
        pairs = np.column_stack([keys, self.number]).ravel()
        data = np.insert(pairs, 2 * self.offsets[:-1], self.parent)
        return Ragged(2 * self.offsets + np.arange(len(self.offsets)), data)

    def rows(self, colors: Ints) -> "Layer":
        """The examples of these colors, in this order. They may repeat."""
        lengths = np.diff(self.offsets)[colors]
        pairs = ranges(self.offsets[colors], lengths)
        columns = self.relation[pairs], self.color[pairs], self.number[pairs]
        return Layer(self.parent[colors], offsets_of(lengths), *columns)

    def neighbors(self, color: int, relations: Sequence[T]) -> dict[T, dict[int, int]]:
        """In each relation where one example has neighbors, how many it has of each color."""
        span = slice(self.offsets[color], self.offsets[color + 1])
        found: dict[int, dict[int, int]] = {}
        for relation, kind, number in zip(*(c[span].tolist() for c in self[2:]), strict=True):
            found.setdefault(relation, {})[kind] = number
        return {relations[relation]: counts for relation, counts in found.items()}

    def has_at_most(self, colors: float) -> NDArray[np.bool_]:
        """Which examples have no more colors than that in any one relation."""
        lengths = np.diff(self.offsets)
        result: NDArray[np.bool_] = np.full(len(lengths), colors >= 0)
        if 0 < colors < lengths.max(initial=0):
            rows, step = np.arange(len(lengths)).repeat(lengths), int(colors)
            is_alike = rows[step:] == rows[:-step]
            is_alike &= self.relation[step:] == self.relation[:-step]
            result[rows[step:][is_alike]] = False
        return result

    def check(self, parents: int, colors: int, relations: int, max_degree: int) -> None:
        """Raise ValueError unless the arrays fit together, and into these bounds."""

        def within(array: Ints, low: int, high: int) -> bool:
            return array.ndim == 1 and bool(((low <= array) & (array < high)).all())

        pairs = len(self.color)
        if not (
            within(self.parent, 0, parents)
            and within(self.color, 0, colors)
            and within(self.relation, 0, relations)
            and within(self.number, 1, max_degree + 1)
            and within(np.diff(self.offsets), 0, max_degree * relations + 1)
            and (len(self.relation), len(self.number)) == (pairs, pairs)
            and (len(self.offsets), *self.offsets[[0, -1]]) == (len(self.parent) + 1, 0, pairs)
        ):
            raise ValueError("its arrays do not fit together")
