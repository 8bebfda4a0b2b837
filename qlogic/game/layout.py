"""A frame as the solver's kernels see it: with a number for each neighborhood."""

from typing import NamedTuple

import numpy as np

from qlogic.frame import Frame
from qlogic.jit import inline
from qlogic.model.arrays import Ints, run_bounds

__all__ = ["NOWHERE", "Layout", "are_equal", "degree", "successor"]

NOWHERE = 0  # the empty neighborhood


class Layout(NamedTuple):
    """Points, the moves from them, and the neighborhoods that the moves range over.

    Point p has a move for each relation in which it has successors: those from `first_move[p]` up
    to `first_move[p + 1]`, in the order of their `relation`. Each ranges over its `neighborhood`.
    Neighborhood h has each `member` from `first_member[h]` up to `first_member[h + 1]`.
    """

    label: Ints
    first_move: Ints
    relation: Ints
    neighborhood: Ints
    first_member: Ints
    member: Ints

    @classmethod
    def of(cls, frame: Frame) -> "Layout":
        (offsets, targets, relations), shared = frame.own, frame.shared
        bounds = run_bounds(offsets, relations)
        starts = bounds[:-1]
        point = offsets.searchsorted(starts, side="right") - 1
        relation, neighborhood = relations[starts], np.arange(1, len(bounds))
        if shared.of.size:
            sharing, j = shared.members.lengths()[shared.of].nonzero()
            point = np.concatenate([point, sharing])
            relation = np.concatenate([relation, j + len(frame.own_relations)])
            neighborhood = np.concatenate([neighborhood, shared.of[sharing, j] + len(bounds)])
        order = (point * len(frame.relations) + relation).argsort(kind="stable")
        return cls(
            frame.label_of.astype(np.int32),
            point[order].searchsorted(np.arange(frame.size + 1)),
            relation[order].astype(np.int32),
            neighborhood[order].astype(np.int32),
            np.concatenate([[0], bounds, shared.members.offsets[1:] + len(targets)]),
            np.concatenate([targets, shared.members.targets]),
        )

    @property
    def points(self) -> int:
        return len(self.label)

    @property
    def neighborhoods(self) -> int:
        return len(self.first_member) - 1


@inline
def degree(layout: Layout, neighborhood: int) -> int:
    return int(layout.first_member[neighborhood + 1] - layout.first_member[neighborhood])


@inline
def successor(layout: Layout, first: int, second: int, i: int) -> int:
    """The i-th member of two neighborhoods, one after the other."""
    entry = layout.first_member[first] + i
    if entry >= layout.first_member[first + 1]:
        entry += layout.first_member[second] - layout.first_member[first + 1]
    return int(layout.member[entry])


@inline
def are_equal(layout: Layout, first: int, second: int) -> bool:
    """Whether two neighborhoods list the same members."""
    size, one, other = (
        degree(layout, first),
        layout.first_member[first],
        layout.first_member[second],
    )
    if size != degree(layout, second):
        return False
    i = 0
    while i < size and layout.member[one + i] == layout.member[other + i]:
        i += 1
    return i == size
