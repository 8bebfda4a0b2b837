"""The history of a refinement, in linear space."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from qlogic.model.arrays import Ints, offsets_of

__all__ = ["SplitTree"]


class SplitTree:
    """Class c split from `parent[c]` in round `born[c]`; world w ended in class `final[w]`.

    Classes are numbered in order of birth. A path to a root has at most log n steps. `rounds` is
    how many rounds were run, or None if no further round would split anything.
    """

    def __init__(self, final: Ints, parent: Ints, born: Ints, rounds: int | None) -> None:
        self._final, self._parent, self._born, self.rounds = final, parent, born, rounds
        self.depth = int(born[-1]) if len(born) else 0

    def count(self, depth: int) -> int:
        return int(np.searchsorted(self._born, min(depth, self.depth), side="right"))

    def counts(self) -> list[int]:
        counts: list[int] = np.cumsum(np.bincount(self._born, minlength=1)).tolist()
        return counts

    def colors(self, depth: int) -> Ints:
        """Every world's color in a round; they are 0..count(depth)-1."""
        count, ancestor = self.count(depth), np.arange(len(self._born), dtype=np.int32)
        while len(late := np.flatnonzero(ancestor >= count)):
            ancestor[late] = self._parent[ancestor[late]]
        return ancestor[self._final]

    def color(self, world: int, depth: int) -> int:
        color: int = self._final.item(world)
        while self._born.item(color) > depth:
            color = self._parent.item(color)
        return color

    def parting_depth(self, first: int, second: int) -> int | None:
        """The first round in which two worlds have different colors, if there is one."""
        a, b, depth = self._final.item(first), self._final.item(second), None
        while a != b and depth != 0:
            younger, b = max(a, b), min(a, b)
            a, depth = self._parent.item(younger), self._born.item(younger)
        return depth

    def splits(self, world: int, depth: int) -> Iterator[tuple[int, list[int]]]:
        """For each split of the world's class, the latest first: it, and one of each sibling."""
        member, roots = self._members, self.count(0)
        offsets, children = self._children
        color = self.color(world, depth)
        while True:
            parts: dict[int, list[int]] = {}
            for child in reversed(children[offsets[color] : offsets[color + 1]].tolist()):
                if self._born.item(child) <= depth:
                    parts.setdefault(self._born.item(child), [color]).append(child)
            for born, siblings in parts.items():
                own = self.color(world, born)
                yield world, [member[c] for c in siblings if c != own]
            if color < roots:
                break
            color, depth = self._parent.item(color), self._born.item(color)
        yield world, [member[c] for c in range(roots) if c != color]

    @cached_property
    def _members(self) -> list[int]:
        """A world of each class that never leaves it."""
        members: list[int] = np.unique(self._final, return_index=True)[1].tolist()
        return members

    @cached_property
    def _children(self) -> tuple[Ints, Ints]:
        roots = self.count(0)
        parents = self._parent[roots:]
        offsets = offsets_of(np.bincount(parents, minlength=len(self._born)))
        return offsets, roots + np.argsort(parents, kind="stable")
