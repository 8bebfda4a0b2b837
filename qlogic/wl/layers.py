"""The examples that a vocabulary keeps, in the form in which they are stored."""

from typing import NamedTuple

import numpy as np

from qlogic.model.arrays import Ints, offsets_of, ranges
from qlogic.wl.rows import Ragged
from qlogic.wl.tally import COLOR_BITS, COLOR_MASK

__all__ = ["Layer"]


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
