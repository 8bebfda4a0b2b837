"""The shape of a round: all that decides it, and no name of a world.

Successors are *twins* if they have the same value with every successor of either pebble. The rules
look at nothing else, so a round is decided by how many successors of each pebble each set of twins
has, and by the values between the sets.
"""

from array import array
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qlogic.game.containers import members_of, slot_of
from qlogic.game.layout import Layout, degree, successor
from qlogic.game.reach import BATCH, Extent, Web
from qlogic.game.values import EITHER, NEITHER, Value
from qlogic.jit import Kernel, inline, subroutine
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint

__all__ = ["Degrees", "Shape", "Shaper"]

Degrees = tuple[int, int]

_TEXT = 1_000_000  # the numbers that a kernel writes before they are read


class Shape(NamedTuple):
    """`sizes[i]` counts the i-th set of twins at each pebble.

    `values` has the value, a round later, of each set with each, row by row. It is empty if the
    defender wins between twins and nowhere else, which is when her positions are an equivalence.
    """

    sizes: tuple[tuple[int, int], ...]
    values: bytes = b""

    @classmethod
    def read(cls, text: bytes) -> "Shape":
        """From what a `Shaper` writes: the number of sets, their sizes, and their values."""
        numbers = array("i", text).tolist()
        end = 1 + 2 * numbers[0]
        sizes = zip(numbers[1:end:2], numbers[2:end:2], strict=True)
        return cls(tuple(sizes), bytes(numbers[end:]))

    @property
    def degrees(self) -> Degrees:
        return sum([n for n, _ in self.sizes]), sum([n for _, n in self.sizes])

    @property
    def is_equivalence(self) -> bool:
        return not self.values

    @property
    def pebbles(self) -> tuple[int, ...]:
        """Those to attack at. One stands for both if the round is its own mirror image."""
        is_mirrored = sorted(self.sizes) == sorted(self.mirrored().sizes)
        return (1,) if is_mirrored and self.is_equivalence else (1, 2)

    def mirrored(self) -> "Shape":
        """The same round, with the pebbles in the other order."""
        return Shape(tuple([(m, n) for n, m in self.sizes]), self.values)

    def merged(self, part: Sequence[int]) -> "Shape":
        """The equivalence of two classes: the union of these, and the rest."""
        (n, m), (a, b) = self.degrees, Shape(tuple([self.sizes[i] for i in part])).degrees
        return Shape(((a, b), (n - a, m - b)))

    def value(self, i: int, j: int) -> Value:
        if self.is_equivalence:
            return NEITHER if i == j else EITHER
        return self.values[i * len(self.sizes) + j]

    def are_peers(self, i: int, j: int) -> bool:
        """Whether the round stays the same if these two sets of twins trade places."""
        if self.sizes[i] != self.sizes[j] or self.value(i, i) != self.value(j, j):
            return False
        others = (k for k in range(len(self.sizes)) if k not in (i, j))
        return self.is_equivalence or all(self.value(i, k) == self.value(j, k) for k in others)


class _Desk(NamedTuple):
    """Room for one encounter, whose entries are numbered from 0."""

    point: Ints  # of each entry
    table: Ints  # the value of each entry with each, in rows that are filled up to whole words
    words: Ints  # the same memory, eight values at a time
    leader: Ints  # the first entry of each set of twins
    digest: Ints  # for each set, that of its row
    at_first: Ints  # for each leader, how many of its set are successors of each pebble
    at_second: Ints
    open_pairs: Ints  # for each leader, how many values in its row are not EITHER


class Shaper:
    """Finds the shapes of encounters."""

    def __init__(self, layout: Layout, web: Web, extent: Extent) -> None:
        self._layout, self._web, self._extent = layout, web, extent
        widest = extent.widest
        point, *rest = np.empty((6, widest), np.int64)
        words = np.empty(widest * _words(widest), np.int64)
        self._desk = _Desk(point, words.view(np.int8), words, *rest)
        self._text = np.empty(min(8 * extent.pairs, _TEXT) + (widest + 1) ** 2, np.int32)
        self._ends = np.zeros(len(self._text) + 1, np.int64)

    def shapes(self, encounters: Ints, values: Ints) -> Iterator[list[bytes]]:
        """The shape of each, as `Shape.read` takes it, in batches.

        `values` has that of each position by its slot, or just one if all have the same.
        """
        while len(encounters):
            checkpoint()
            write = _write_shapes.sized(2 * self._extent.most_pairs(len(encounters)))
            room = self._desk, self._text, self._ends
            count = write(self._layout, self._web, values, encounters, *room, BATCH)
            ends = self._ends[: count + 1].tolist()
            text = self._text[: ends[-1] // self._text.itemsize].tobytes()
            yield [text[begin:end] for begin, end in pairwise(ends)]
            encounters = encounters[count:]


@Kernel
def _write_shapes(
    layout: Layout,
    web: Web,
    values: Ints,
    encounters: Ints,
    desk: _Desk,
    text: Ints,
    ends: Ints,
    budget: int,
) -> int:
    """Write some shapes, and say how many. The i-th ends at the byte `ends[i + 1]`."""
    at = 0
    for done in range(len(encounters)):
        first, second = members_of(web.encounters, encounters[done])
        size = degree(layout, first) + degree(layout, second)
        if at + (size + 1) ** 2 > len(text) or budget < 0:
            return done
        budget -= size * size
        for i in range(size):
            desk.point[i] = successor(layout, first, second, i)
        _fill_table(layout, web, values, desk, size)
        sets = 0
        for i in range(size):
            leader = _leader_of(desk, i, sets, size)
            if leader == i:
                desk.at_first[i] = desk.at_second[i] = 0
                desk.open_pairs[i] = _open_pairs(desk, i, size)
                sets += 1
            side = desk.at_first if i < degree(layout, first) else desk.at_second
            side[leader] += 1
        _sort_leaders(desk, sets)
        at = _write_shape(desk, sets, size, text, at)
        ends[done + 1] = 4 * at
    return len(encounters)


@inline
def _words(size: int) -> int:
    return (size + 7) >> 3


@subroutine
def _fill_table(layout: Layout, web: Web, values: Ints, desk: _Desk, size: int) -> None:
    row = 8 * _words(size)
    for i in range(size):
        desk.words[(i + 1) * _words(size) - 1] = 0
        w = desk.point[i]
        label = layout.label[w]
        for j in range(i + 1):
            v, value = desk.point[j], EITHER
            if label == layout.label[v]:
                value = int(values[slot_of(web.positions, w, v) if len(values) > 1 else 0])
            desk.table[i * row + j] = desk.table[j * row + i] = value


@inline
def _leader_of(desk: _Desk, i: int, sets: int, size: int) -> int:
    """The leader whose row is the same as this entry's. If there is none, it becomes one."""
    words, digest = _words(size), 0
    for j in range(words):
        digest = digest * 31 + desk.words[i * words + j]
    for k in range(sets):
        if desk.digest[k] == digest:
            leader, j = int(desk.leader[k]), 0
            while j < words and desk.words[leader * words + j] == desk.words[i * words + j]:
                j += 1
            if j == words:
                return leader
    desk.leader[sets], desk.digest[sets] = i, digest
    return i


@inline
def _open_pairs(desk: _Desk, i: int, size: int) -> int:
    count = 0
    for value in desk.table[8 * _words(size) * i :][:size]:
        count += value != EITHER
    return count


@inline
def _sort_leaders(desk: _Desk, sets: int) -> None:
    """Into an order that depends little on names, so that like rounds look alike."""
    for k in range(1, sets):
        leader = desk.leader[k]
        while k > 0 and _rank(desk, desk.leader[k - 1]) > _rank(desk, leader):
            desk.leader[k] = desk.leader[k - 1]
            k -= 1
        desk.leader[k] = leader


@inline
def _rank(desk: _Desk, leader: int) -> int:
    return int(
        (desk.at_first[leader] << 40) + (desk.at_second[leader] << 20) + desk.open_pairs[leader]
    )


@inline
def _write_shape(desk: _Desk, sets: int, size: int, text: Ints, at: int) -> int:
    text[at], is_equivalence, row = sets, True, 8 * _words(size)
    at += 1
    for k in range(sets):
        i = desk.leader[k]
        text[at], text[at + 1] = desk.at_first[i], desk.at_second[i]
        at += 2
        twins = desk.at_first[i] + desk.at_second[i]
        if desk.table[i * row + i] != NEITHER or desk.open_pairs[i] != twins:
            is_equivalence = False
    if not is_equivalence:
        for k in range(sets):
            for other in range(sets):
                text[at] = desk.table[desk.leader[k] * row + desk.leader[other]]
                at += 1
    return at
