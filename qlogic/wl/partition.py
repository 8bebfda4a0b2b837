"""A partition of the worlds that splits in time proportional to the marked worlds.

When a class splits, its largest part keeps the color. So a world changes color at most log n
times, and the colors form a tree from which every earlier round can be read.
"""

from typing import NamedTuple

import numpy as np

from qlogic.jit import inline
from qlogic.model.arrays import Ints, offsets_of

__all__ = ["CLASSES", "TOUCHED", "Partition", "mark", "mark_all", "split"]

CLASSES, TOUCHED = range(2)


class Partition(NamedTuple):
    """Class c is `members[first[c]:first[c] + size[c]]`, with its marked worlds in front."""

    color: Ints
    members: Ints
    position: Ints  # of each world in `members`
    first: Ints
    size: Ints
    marked: Ints  # how many of each class
    parent: Ints  # the class that each one split from
    born: Ints  # and in which round
    touched: Ints  # the classes with marked worlds
    group: Ints  # by position: the part that a marked world goes to; unmarked worlds go to part 0
    fill: Ints  # scratch, by part
    sorted_members: Ints  # scratch, by position
    counts: Ints  # indexed by CLASSES and TOUCHED

    @classmethod
    def of(cls, colors: Ints, count: int) -> "Partition":
        """The partition by colors 0..count-1, all of which are in use."""
        n = len(colors)
        p = cls(*np.zeros((12, n + 1), dtype=np.int32), np.array([count, 0]))  # type: ignore[call-arg]
        p.color[:n] = colors
        p.members[:n] = np.argsort(colors.astype(np.min_scalar_type(count)), kind="stable")
        p.position[p.members[:n]] = np.arange(n)
        p.size[:count] = np.bincount(colors)
        p.first[:count] = offsets_of(p.size[:count])[:-1]
        return p


@inline
def mark(p: Partition, world: int) -> None:
    """Mark a world whose signature may have changed. A class of one world cannot split."""
    color = p.color[world]
    front = p.first[color] + p.marked[color]
    if p.size[color] > 1 and p.position[world] >= front:
        if p.marked[color] == 0:
            p.touched[p.counts[TOUCHED]] = color
            p.counts[TOUCHED] += 1
        p.marked[color] += 1
        other = p.members[front]
        p.members[p.position[world]], p.position[other] = other, p.position[world]
        p.members[front], p.position[world] = world, front


@inline
def mark_all(p: Partition) -> None:
    """Mark every world, when none is marked yet."""
    for color in range(p.counts[CLASSES]):
        if p.size[color] > 1:
            p.marked[color], p.touched[p.counts[TOUCHED]] = p.size[color], color
            p.counts[TOUCHED] += 1


@inline
def split(p: Partition, color: int, round_number: int) -> None:
    """Split a class by `group`, and unmark it."""
    first, size, marked = int(p.first[color]), int(p.size[color]), int(p.marked[color])
    p.marked[color] = 0
    parts = 1
    for i in range(first, first + marked):
        p.fill[p.group[i]] += 1
        parts = max(parts, p.group[i] + 1)
    p.fill[0] += size - marked
    # Lay the parts out from the last to the first, so that part 0 meets the unmarked worlds.
    largest, start = 0, first
    for part in range(parts):
        if p.fill[part] > p.fill[largest]:
            largest = part
    fresh = int(p.counts[CLASSES])
    for part in range(parts - 1, -1, -1):
        owner = color
        if part != largest:
            owner = p.counts[CLASSES]
            p.counts[CLASSES] += 1
            p.parent[owner], p.born[owner] = color, round_number
        p.first[owner], p.size[owner] = start, p.fill[part]
        p.fill[part] = start
        start += p.size[owner]
    for i in range(first, first + marked):
        p.sorted_members[p.fill[p.group[i]]] = p.members[i]
        p.fill[p.group[i]] += 1
    for i in range(first, first + marked):
        p.members[i], p.position[p.sorted_members[i]] = p.sorted_members[i], i
    for part in range(parts):
        p.fill[part] = 0
    for owner in range(fresh, p.counts[CLASSES]):
        for i in range(p.first[owner], p.first[owner] + p.size[owner]):
            p.color[p.members[i]] = owner
