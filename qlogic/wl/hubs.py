"""Tallies of only what changed, for points with many neighbors.

Two hubs over a long chain would be tallied anew in every round, in quadratic time. Under `graded`
and its capped forms, points of one class already agree on all counts that did not change, so the
changed counts are enough. To have those at hand, a hub's edges are kept in bundles, one for each
relation and color, in the manner of Paige and Tarjan's counters.
"""

import functools
from typing import NamedTuple

import numpy as np

from qlogic.frame import NO_ROWS, Adjacency
from qlogic.jit import inline, subroutine
from qlogic.model.arrays import Ints, offsets_of, ranges
from qlogic.wl.counters import Counters, counters
from qlogic.wl.partition import Partition
from qlogic.wl.rows import Rows, intern, next_start
from qlogic.wl.tally import COLOR_BITS, key_of, merge_pairs

__all__ = ["Hubs", "follow_class", "tally_changes"]

HUB_DEGREE = 64


class Hubs(NamedTuple):
    """The bundles of a graph's hubs. Each hub has a linked list of those changed in a round."""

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
    head: Ints  # by point: its last listed bundle, valid if that was listed in this round
    state: Counters  # how many `bundles` there are. Bundle 0 holds no edges, and ends a list

    @classmethod
    @functools.cache
    def none(cls) -> "Hubs":
        """No bundles. Nothing ever changes these."""
        return cls.of(NO_ROWS, 0)

    @classmethod
    def of(cls, graph: Adjacency, target_count: int) -> "Hubs":
        """One bundle for each hub and relation, as if all targets had one color."""
        degrees = graph.lengths()
        hubs = np.flatnonzero(degrees > HUB_DEGREE)
        edges, sources = ranges(graph.offsets[hubs], degrees[hubs]), np.repeat(hubs, degrees[hubs])
        targets, relations = graph.targets[edges], graph.relations[edges]
        bundle = np.cumsum(np.diff(sources << COLOR_BITS | relations, prepend=-1) != 0)

        def by_bundle(values: Ints | int = 0) -> Ints:
            array = np.zeros(len(edges) + 1, dtype=np.int32)
            array[bundle] = values
            return array

        return cls(
            degree=HUB_DEGREE,
            incoming=offsets_of(np.bincount(targets, minlength=target_count if len(hubs) else 0)),
            bundle=bundle[np.argsort(targets)].astype(np.int32),
            owner=by_bundle(sources),
            relation=by_bundle(relations),
            color=by_bundle(),
            size=by_bundle(np.bincount(bundle)[bundle]),
            leaving=by_bundle(),
            heir=by_bundle(),
            listed_in=by_bundle(),
            next_listed=by_bundle(),
            head=np.zeros(graph.size if len(hubs) else 0, dtype=np.int32),
            state=counters(bundles=bundle.max(initial=0) + 1),
        )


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
                    heir = hubs.state["bundles"]
                    hubs.state["bundles"] += 1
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
def tally_changes(hubs: Hubs, point: int, round_number: int, table: Rows) -> int:
    """Like `tally`, but of the counts that changed for this round; none, for an unmarked point."""
    start = next_start(table)
    table.data[start] = 0
    end, bundle = start + 1, hubs.head[point]
    while hubs.listed_in[bundle] == round_number:
        table.data[end] = key_of(hubs.relation[bundle], hubs.color[bundle])
        table.data[end + 1] = hubs.size[bundle]
        end, bundle = end + 2, hubs.next_listed[bundle]
    return intern(table, merge_pairs(table.data, start + 1, end))
