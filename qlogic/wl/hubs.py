"""Tallies of only what changed, for worlds with many successors.

Two hubs over a long chain would be tallied anew in every round, in quadratic time. Under `graded`
and its capped forms, worlds of one class already agree on all counts that did not change, so the
changed counts are enough. To have those at hand, a hub's edges are kept in bundles, one for each
relation and color, in the manner of Paige and Tarjan's counters.
"""

from typing import NamedTuple

import numpy as np

from qlogic.jit import inline, subroutine
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints, offsets_of, ranges
from qlogic.wl.partition import Partition
from qlogic.wl.rows import Rows, draft, intern
from qlogic.wl.tally import COLOR_BITS, merge_pairs

__all__ = ["Hubs", "follow_class", "tally_changes"]

HUB_DEGREE = 64


class Hubs(NamedTuple):
    """The bundles of a model's hubs. Each hub has a linked list of those changed in a round."""

    degree: int  # a hub has more edges than this
    incoming: Ints  # offsets, by target, into `bundle`
    bundle: Ints  # of each edge that leaves a hub
    owner: Ints
    relation: Ints
    color: Ints
    size: Ints
    leaving: Ints  # scratch: how many of a bundle's edges go to the new class
    heir: Ints  # scratch: the bundle that they go to
    listed_in: Ints  # the round for which a bundle was last listed
    next_listed: Ints
    head: Ints  # by world: its last listed bundle, valid if that was listed in this round
    used: Ints  # how many bundles there are. Bundle 0 holds no edges, and ends each list

    @classmethod
    def of(cls, model: KripkeModel, wanted: bool) -> "Hubs":
        """One bundle for each hub and relation. Unless `wanted`, no world counts as a hub."""
        offsets, targets, relations, _ = model.adjacency
        degree, degrees = HUB_DEGREE if wanted else model.edge_count, np.diff(offsets)
        hubs = np.flatnonzero(degrees > degree)
        edges, sources = ranges(offsets[hubs], degrees[hubs]), np.repeat(hubs, degrees[hubs])
        keys = sources << COLOR_BITS | relations[edges]
        bundle = np.cumsum(np.diff(keys, prepend=-1) != 0, dtype=np.int32)
        worlds = len(model.worlds) if len(hubs) else 0
        owner, relation, color, size, *scratch = np.zeros((8, len(edges) + 1), dtype=np.int32)
        owner[bundle], relation[bundle] = sources, relations[edges]
        size[:] = np.bincount(bundle, minlength=len(size))
        return cls(
            degree,
            offsets_of(np.bincount(targets[edges], minlength=worlds)),
            bundle[np.argsort(targets[edges])],
            *(owner, relation, color, size, *scratch),
            np.zeros(worlds, dtype=np.int32),
            np.array([bundle.max(initial=0) + 1], dtype=np.int64),
        )  # type: ignore[call-arg]


@subroutine
def follow_class(hubs: Hubs, p: Partition, color: int, round_number: int) -> None:
    """Give the edges into a new class bundles of their own, and list what changed."""
    first, last = p.first[color], p.first[color] + p.size[color]
    for i in range(first, last):
        for edge in range(hubs.incoming[p.members[i]], hubs.incoming[p.members[i] + 1]):
            hubs.leaving[hubs.bundle[edge]] += 1
    for i in range(first, last):
        for edge in range(hubs.incoming[p.members[i]], hubs.incoming[p.members[i] + 1]):
            old = heir = int(hubs.bundle[edge])
            if hubs.leaving[old]:
                if hubs.leaving[old] < hubs.size[old]:
                    heir = hubs.used[0]
                    hubs.used[0] += 1
                    hubs.owner[heir], hubs.relation[heir] = hubs.owner[old], hubs.relation[old]
                    hubs.size[heir] = hubs.leaving[old]
                    hubs.size[old] -= hubs.leaving[old]
                hubs.heir[old], hubs.color[heir], hubs.leaving[old] = heir, color, 0
                _list(hubs, old, round_number)
                _list(hubs, heir, round_number)
            hubs.bundle[edge] = hubs.heir[old]


@inline
def _list(hubs: Hubs, bundle: int, round_number: int) -> None:
    if hubs.listed_in[bundle] != round_number:
        head = hubs.head[hubs.owner[bundle]]
        hubs.next_listed[bundle] = head if hubs.listed_in[head] == round_number else 0
        hubs.listed_in[bundle], hubs.head[hubs.owner[bundle]] = round_number, bundle


@subroutine
def tally_changes(hubs: Hubs, world: int, round_number: int, table: Rows) -> int:
    """Like `tally`, but of the counts that changed for this round; none, for an unmarked world."""
    start = draft(table)
    table.data[start] = 0
    end, bundle = start + 1, hubs.head[world]
    while hubs.listed_in[bundle] == round_number:
        table.data[end] = np.int64(hubs.relation[bundle]) << COLOR_BITS | hubs.color[bundle]
        table.data[end + 1] = hubs.size[bundle]
        end, bundle = end + 2, hubs.next_listed[bundle]
    return intern(table, merge_pairs(table.data, start + 1, end))
