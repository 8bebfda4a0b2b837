"""The history of a refinement, in linear space."""

import bisect
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from qlogic.jit import Kernel
from qlogic.model.arrays import Ints, offsets_of

__all__ = ["SplitTree"]


class SplitTree:
    """Class c split from `parent[c]` in round `born[c]`; point w ended in class `final[w]`.

    Classes are numbered in order of birth. A path to a root has at most log n steps. `rounds` is
    how many rounds were run, or None if no further round would split anything.
    """

    def __init__(self, final: Ints, parent: Ints, born: Ints, rounds: int | None) -> None:
        self.final, self._parent, self.born, self.rounds = final, parent, born, rounds
        self.depth = int(born[-1]) if len(born) else 0

    def colors(self, points: Ints | slice, depth: int) -> Ints:
        """The colors of many points in a round. Do not change the array."""
        count, colors = self._count(depth), self.final[points]
        if count == len(self.born):
            return colors
        by_class = len(colors) > len(self.born)  # then it is quicker to climb from each class
        ancestor = np.arange(len(self.born), dtype=np.int32) if by_class else colors.copy()
        while len(late := (ancestor >= count).nonzero()[0]):
            ancestor[late] = self._parent[ancestor[late]]
        return ancestor[colors] if by_class else ancestor

    def numbered_colors(self, points: Ints | slice, depth: int) -> Ints:
        """The same, numbered by first appearance."""
        colors, count = self.final[points].astype(np.int64), self._count(depth)
        _number.sized(len(colors) // 2)(colors, self._parent, np.zeros(count, dtype=np.int32))
        return colors

    def color(self, point: int, depth: int) -> int:
        color: int = self.final.item(point)
        while self.born.item(color) > depth:
            color = self._parent.item(color)
        return color

    def parting_depth(self, first: int, second: int) -> int | None:
        """The first round in which two points have different colors, if there is one."""
        a, b, depth = self.final.item(first), self.final.item(second), None
        while a != b and depth != 0:
            if a < b:  # the younger climbs
                a, b = b, a
            a, depth = self._parent.item(a), self.born.item(a)
        return depth

    def last_split(self, point: int, depth: int) -> int:
        """The first round in which the point's class is what it is in this one."""
        (offsets, children), color = self._children, self.color(point, depth)
        younger = children[offsets[color] : offsets[color + 1]]
        split_off = bisect.bisect_left(younger, self._count(depth))
        return int(self.born[younger[split_off - 1] if split_off else color])

    def splits(self, point: int, depth: int) -> Iterator[tuple[int, list[int]]]:
        """For each split of the point's class, the latest first: it, and one of each sibling."""
        member, roots = self._members, self._count(0)
        offsets, children = self._children
        color = self.color(point, depth)
        while True:
            parts: dict[int, list[int]] = {}
            for child in reversed(children[offsets[color] : offsets[color + 1]].tolist()):
                if self.born.item(child) <= depth:
                    parts.setdefault(self.born.item(child), [color]).append(child)
            for born, siblings in parts.items():
                own = self.color(point, born)
                yield point, [member[c] for c in siblings if c != own]
            if color < roots:
                break
            color, depth = self._parent.item(color), self.born.item(color)
        yield point, [member[c] for c in range(roots) if c != color]

    def _count(self, depth: int) -> int:
        """The number of classes in a round. They are the first so many."""
        return bisect.bisect(self.born, depth)

    @cached_property
    def _members(self) -> list[int]:
        """A point of each class that never leaves it."""
        first = np.full(len(self.born), len(self.final))
        np.minimum.at(first, self.final, np.arange(len(self.final)))
        return list(first.tolist())

    @cached_property
    def _children(self) -> tuple[Ints, Ints]:
        roots = self._count(0)
        parents = self._parent[roots:]
        offsets = offsets_of(np.bincount(parents, minlength=len(self.born)))
        return offsets, roots + parents.argsort(kind="stable")


@Kernel
def _number(colors: Ints, parent: Ints, numbers: Ints) -> None:
    """Replace each class by the number of its ancestor among the first `len(numbers)`."""
    count = 0
    for i in range(len(colors)):
        color = colors[i]
        while color >= len(numbers):
            color = parent[color]
        if not numbers[color]:
            numbers[color] = count = count + 1
        colors[i] = numbers[color] - 1
