"""Points that are copies of one another, so that a large game is solved on one of each.

Sort the points into kinds such that two of a kind have the same propositions and, in each relation,
equally many successors of each kind. Then the value of a pair depends only on its two kinds. With
no round left, the rules look only at the propositions. With one more, they look at the successors
only through the values of their pairs, and so two pairs of the same kinds have the same round but
for names. This holds under every variant of the rules, and says nothing of who wins: the game
between two points of one kind is solved like any other.

The kinds are guessed by hashing, and the condition is then checked exactly.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.game.layout import Layout
from qlogic.model.arrays import Ints, offsets_of, ranges
from qlogic.progress import checkpoint

__all__ = ["CopySearch", "Kinds"]

Digests = NDArray[np.uint64]

_PASS_COST = 5000  # that of a pass over nothing, in entries


class Kinds(NamedTuple):
    """Each thing's kind, and an example of each kind."""

    of: Ints
    example: Ints

    @classmethod
    def by(cls, digests: Digests) -> "Kinds":
        _, example, kind = np.unique(digests, return_index=True, return_inverse=True)
        return cls(kind, example)

    def agree_on(self, offsets: Ints, entries: Ints) -> bool:
        """Whether each thing has the same row of entries as its example."""
        lengths, example = np.diff(offsets), self.example[self.of]
        return np.array_equal(lengths, lengths[example]) and np.array_equal(
            entries, entries[ranges(offsets[example], lengths)]
        )


class CopySearch:
    """It takes a pass over the layout for each step of depth, so it goes on only as paid for."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._digests = layout, _mixed(layout.label.astype(np.uint64))
        self._distinct = self._spent = 0

    def run(self, budget: int) -> tuple[Layout, Kinds] | None:
        """The layout of the kinds, if it is found before so many entries are handled in all."""
        layout = self._layout
        cost = len(layout.member) + 2 * len(layout.relation) + 2 * layout.points + _PASS_COST
        while self._spent + cost <= budget and self._distinct < layout.points:
            checkpoint()
            self._spent += cost
            neighborhoods = _sums(self._digests[layout.member], layout.first_member)
            moves = _mixed(neighborhoods[layout.neighborhood] + layout.relation.astype(np.uint64))
            self._digests = _mixed(self._digests + _sums(moves, layout.first_move))
            distinct = 1 + np.count_nonzero(np.diff(np.sort(self._digests)))
            if distinct <= self._distinct:
                self._distinct = layout.points
                return _merged(layout, Kinds.by(self._digests), Kinds.by(neighborhoods))
            self._distinct = int(distinct)
        return None


def _merged(layout: Layout, points: Kinds, neighborhoods: Kinds) -> tuple[Layout, Kinds] | None:
    """None if things of a kind are not alike after all."""
    count, sizes = len(points.example), np.diff(layout.first_member)
    holder = np.arange(layout.neighborhoods).repeat(sizes)
    members = np.sort(holder * count + points.of[layout.member]) % count
    targets = neighborhoods.of[layout.neighborhood]
    if not (
        np.array_equal(layout.label, layout.label[points.example[points.of]])
        and points.agree_on(layout.first_move, layout.relation)
        and points.agree_on(layout.first_move, targets)
        and neighborhoods.agree_on(layout.first_member, members)
    ):
        return None
    degrees = np.diff(layout.first_move)[points.example]
    moves = ranges(layout.first_move[points.example], degrees)
    kept = ranges(layout.first_member[neighborhoods.example], sizes[neighborhoods.example])
    entries = neighborhoods.of[holder[kept]] * count + members[kept]
    entries, copies = np.unique(entries, return_counts=True)
    merged = Layout(
        layout.label[points.example],
        offsets_of(degrees),
        layout.relation[moves],
        targets[moves].astype(np.int32),  # NOWHERE has the least digest, so it keeps its number
        entries.searchsorted(np.arange(len(neighborhoods.example) + 1) * count),
        (entries % count).astype(np.int32),
        copies.astype(np.int32),
    )
    return merged, points


def _mixed(digests: Digests) -> Digests:
    for factor in 0xD6E8FEB86659FD93, 0x9E3779B97F4A7C15:
        digests = (digests + np.uint64(1)) * np.uint64(factor)
        digests ^= digests >> np.uint64(32)
    return digests


def _sums(digests: Digests, offsets: Ints) -> Digests:
    totals = np.zeros(len(digests) + 1, np.uint64)
    np.cumsum(digests, out=totals[1:])
    return np.diff(totals[offsets])
