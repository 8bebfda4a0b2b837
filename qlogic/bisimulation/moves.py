"""Forth and back: each move of one point has an answer at the other, and their ends are a pair."""

from typing import NamedTuple

import numpy as np

from qlogic.bisimulation.equality import distinct_rows
from qlogic.bisimulation.neighborhoods import Sets
from qlogic.logic import Relation
from qlogic.model.arrays import Ints, offsets_of, ranges
from qlogic.progress import checkpoint
from qlogic.semantics.structure import Mask

__all__ = ["Move", "first_unanswered"]

BATCH = 2_000_000


class Move(NamedTuple):
    """At the pair with this place, the first point (side 0) or the second has this move."""

    place: int
    side: int
    relation: Relation
    target: int


def first_unanswered(sets: Sets, left: Ints, right: Ints, count: int) -> Move | None:
    """The first failure among the first `count` pairs. Any pair may serve as an answer."""
    rows = np.column_stack([sets.rows(left[:count]), sets.rows(right[:count])])
    places = np.arange(count) if sets.of is None else np.sort(distinct_rows(rows)[0])
    groups, group_of = np.unique(sets.groups(), return_inverse=True)
    # One sorted array holds two kinds of sets: a row's members in a relation; a point's partners.
    partners = len(groups) + 1
    owners = np.concatenate([group_of, left + partners, right + partners], dtype=np.int64)
    table = np.sort(owners << 32 | np.concatenate([sets.members, right, left]))

    rows, relations = rows[places], len(sets.names)
    lengths = np.diff(sets.offsets)[rows]
    work, first = offsets_of(lengths.sum(axis=1)), 0
    while first < len(rows):
        last = int(np.searchsorted(work, work[first] + BATCH))
        movers, answerers, sizes = (a[first:last].ravel() for a in (rows, rows[:, ::-1], lengths))
        moves, mover = ranges(sets.offsets[movers], sizes), np.repeat(np.arange(len(sizes)), sizes)
        relation = groups[group_of[moves]] % relations
        wanted = answerers[mover].astype(np.int64) * relations + relation
        answers = np.searchsorted(groups, wanted)
        answers[groups.take(answers, mode="clip") != wanted] = len(groups)  # an empty set
        met = _meet(table, answers, sets.members[moves].astype(np.int64) + partners)
        if not met.all():
            i = int(np.argmin(met))
            pair, side = divmod(int(mover[i]), 2)
            name, target = sets.names[relation[i]], int(sets.members[moves[i]])
            return Move(int(places[first + pair]), side, name, target)
        first = last
    return None


def _meet(table: Ints, first: Ints, second: Ints) -> Mask:
    """Whether each two sets share a member. The table holds `set << 32 | member`, in order.

    The members of the smaller one are looked up, ever more at a time, until one is found.
    """
    both = np.array([first, second])
    starts = np.searchsorted(table, both << 32)
    sizes = np.searchsorted(table, (both + 1) << 32) - starts
    smaller, each = sizes.argmin(axis=0), np.arange(len(first))
    start, size, other = starts[smaller, each], sizes[smaller, each], both[1 - smaller, each]
    met, tried = np.zeros(len(first), dtype=bool), 0
    while len(each := each[~met[each] & (size[each] > tried)]):
        checkpoint()
        step = max(1, min(tried, BATCH // len(each)))
        lengths = np.minimum(size[each] - tried, step)
        asker = np.repeat(each, lengths)
        keys = other[asker] << 32 | table[ranges(start[each] + tried, lengths)] & 0xFFFFFFFF
        met[asker[table.take(np.searchsorted(table, keys), mode="clip") == keys]] = True
        tried += step
    return met
