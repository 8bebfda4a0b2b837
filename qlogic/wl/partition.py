"""A partition of the points that splits in time proportional to the marked points.

When a class splits, its largest part keeps the color. So a point changes color at most log n
times, and the colors form a tree from which every earlier round can be read.
"""

from typing import NamedTuple

import numpy as np

from qlogic.jit import inline, subroutine
from qlogic.model.arrays import Ints
from qlogic.wl.counters import Counters, counters

__all__ = ["Partition", "lay_out", "mark", "mark_all", "split"]


class Partition(NamedTuple):
    """Class c is `members[first[c]:first[c] + size[c]]`, with its marked points in front."""

    color: Ints
    members: Ints
    position: Ints  # of each point in `members`
    first: Ints
    size: Ints
    marked: Ints  # how many of each class
    parent: Ints  # the class that each one split from
    born: Ints  # and in which round
    touched: Ints  # the classes with marked points
    group: Ints  # by position: the part that a marked point goes to; unmarked points go to part 0
    fill: Ints  # scratch, by part
    sorted_members: Ints  # scratch, by position
    state: Counters  # the number of `classes`, and of `touched` ones

    @classmethod
    def of(cls, colors: Ints, count: int) -> "Partition":
        """The partition by colors 0..count-1, all of which are in use. It is yet to be laid out."""
        p = cls(*np.zeros((12, len(colors) + 1), np.int32), counters(classes=count, touched=0))  # type: ignore[call-arg]
        p.color[:-1] = colors
        return p


@subroutine
def lay_out(p: Partition) -> None:
    """Sort the points by color, unless that has been done."""
    if p.size[0] == 0:
        for point in range(len(p.color) - 1):
            p.position[point] = p.size[p.color[point]]
            p.size[p.color[point]] += 1
        for color in range(1, p.state["classes"]):
            p.first[color] = p.first[color - 1] + p.size[color - 1]
        for point in range(len(p.color) - 1):
            p.position[point] += p.first[p.color[point]]
            p.members[p.position[point]] = point


@inline
def mark(p: Partition, point: int) -> None:
    """Mark a point whose signature may have changed. A class of one point cannot split."""
    color = p.color[point]
    front = p.first[color] + p.marked[color]
    if p.size[color] > 1 and p.position[point] >= front:
        if p.marked[color] == 0:
            p.touched[p.state["touched"]] = color
            p.state["touched"] += 1
        p.marked[color] += 1
        other = p.members[front]
        p.members[p.position[point]], p.position[other] = other, p.position[point]
        p.members[front], p.position[point] = point, front


@inline
def mark_all(p: Partition) -> None:
    """Mark every point, when none is marked yet."""
    for color in range(p.state["classes"]):
        if p.size[color] > 1:
            p.marked[color], p.touched[p.state["touched"]] = p.size[color], color
            p.state["touched"] += 1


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
    # Lay the parts out from the last to the first, so that part 0 meets the unmarked points.
    largest, start = 0, first
    for part in range(parts):
        if p.fill[part] > p.fill[largest]:
            largest = part
    fresh = int(p.state["classes"])
    # A class that splits again in the round of its birth has split into more siblings.
    parent = p.parent[color] if p.born[color] == round_number else color
    for part in range(parts - 1, -1, -1):
        owner = color
        if part != largest:
            owner = p.state["classes"]
            p.state["classes"] += 1
            p.parent[owner], p.born[owner] = parent, round_number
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
    for owner in range(fresh, p.state["classes"]):
        for i in range(p.first[owner], p.first[owner] + p.size[owner]):
            p.color[p.members[i]] = owner
