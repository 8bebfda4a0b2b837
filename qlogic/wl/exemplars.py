"""One example tally for each color of each depth, which is all that a vocabulary stores."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints, offsets_of, pack_edges, pack_labels, ranges
from qlogic.wl.rows import Ragged
from qlogic.wl.tally import COLOR_BITS, COLOR_MASK

__all__ = ["ExemplarModel", "Layer"]


class Layer(NamedTuple):
    """The colors of one depth, in terms of those one depth lower.

    Color c refines `parent[c]`. Its example has `number[i]` successors of `color[i]` in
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

    def tallies(self, relation_ids: Ints) -> Ragged:
        """The examples as tallies, with their relations renumbered in the same order."""
        keys = relation_ids[self.relation].astype(np.int64) << COLOR_BITS | self.color
        pairs = np.column_stack([keys, self.number]).ravel()
        data = np.insert(pairs, 2 * self.offsets[:-1], self.parent)
        return Ragged(2 * self.offsets + np.arange(len(self.offsets)), data)


class ExemplarModel:
    """A model with a world of each color and depth, and the history that formulas are built on.

    The world of a depth-d color has its example's successors among the worlds of depth d - 1, in
    as many copies as are needed. So it agrees up to depth d with all training worlds of its color.
    """

    def __init__(
        self,
        labels: Sequence[frozenset[str]],
        relations: Sequence[str | None],
        layers: Sequence[Layer],
    ) -> None:
        sizes = [len(labels), *(len(layer.parent) for layer in layers)]
        # Colors of all depths are numbered in a row here, as types.
        self._first_type = offsets_of(sizes)
        shifts = list(zip(layers, self._first_type, strict=False))
        self._parent = _joined([np.full(sizes[0], -1), *(la.parent + at for la, at in shifts)])
        seen_type = _joined([layer.color + at for layer, at in shifts])
        count = _joined([layer.number for layer in layers])
        pairs = _joined([np.zeros(sizes[0], int), *(np.diff(layer.offsets) for layer in layers)])
        copies = np.ones(sum(sizes), dtype=np.int64)
        np.maximum.at(copies, seen_type, count)
        self._first_world = offsets_of(copies)
        self._type = np.repeat(np.arange(len(copies)), copies)
        self._depth = np.repeat(np.arange(len(sizes)), sizes)

        label = np.arange(len(copies))
        for first, last in zip(self._first_type[1:], self._first_type[2:], strict=False):
            label[first:last] = label[self._parent[first:last]]
        pair = ranges(offsets_of(pairs)[self._type], pairs[self._type])
        sources = np.repeat(np.repeat(np.arange(len(self._type)), pairs[self._type]), count[pair])
        targets = ranges(self._first_world[seen_type[pair]], count[pair])
        relation = np.repeat(_joined([layer.relation for layer in layers])[pair], count[pair])
        self.model = KripkeModel.from_packed(
            range(len(self._type)),
            pack_labels(label[self._type], labels),
            pack_edges(len(self._type), sources, targets, relation, relations),
        )
        self._by_parent = np.argsort(self._parent, kind="stable")
        self._first_child = offsets_of(np.bincount(self._parent + 1, minlength=len(copies) + 1))

    def worlds(self, depth: int) -> Ints:
        """The world of each color of a depth."""
        return self._first_world[self._first_type[depth] : self._first_type[depth + 1]]

    def color(self, world: int, depth: int) -> int:
        kind: int = self._type.item(world)
        while self._depth.item(kind) > depth:
            kind = self._parent.item(kind)
        return kind

    def parting_depth(self, first: int, second: int) -> int | None:
        a, b, depth = self._type.item(first), self._type.item(second), None
        while a != b:
            a, b, depth = self._parent.item(a), self._parent.item(b), self._depth.item(a)
        return depth

    def splits(self, world: int, depth: int) -> Iterator[tuple[int, list[int]]]:
        for kind in (self.color(world, d) for d in range(depth, -1, -1)):
            first, last = self._first_child[self._parent[kind] + 1 :][:2]
            siblings = self._by_parent[first:last]
            yield (
                self._first_world.item(kind),
                self._first_world[siblings[siblings != kind]].tolist(),
            )


def _joined(arrays: list[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, dtype=np.int64), *arrays])
