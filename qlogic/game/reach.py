"""The positions that play can reach, found a round at a time, and how they hang together.

A position is a pair of points with the same propositions: all others end the play. In each
relation, its round is played on two neighborhoods, and depends on nothing else. So positions that
have this *encounter* in common share the round.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qlogic.errors import LimitError, option
from qlogic.game.arena import MAX_DEGREE, Game
from qlogic.game.containers import Lists, PairSet, add, append, members_of
from qlogic.game.copies import CopySearch, Kinds
from qlogic.game.layout import NOWHERE, Layout, entries, entry_of
from qlogic.jit import Kernel, subroutine
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint

__all__ = ["Extent", "Reach", "Web"]

MAX_POSITIONS = 10_000_000
MAX_PAIRS = 2_000_000_000

# Copies are looked for once a game takes so much work, counted in pairs of successors; and the
# search handles at most so many entries, of which five take about as long as one such pair.
MERGE_FROM, _MERGE_BUDGET = 1_000_000, 300_000_000
# So many pairs of successors are handled between two looks at the clock.
_BATCH = 20_000_000
_PAIRS, _WIDEST, _DEGREE = range(3)


class Web(NamedTuple):
    """The positions and encounters found so far."""

    positions: PairSet
    encounters: PairSet
    played_from: Lists  # for each encounter, its positions
    part_of: Lists  # for each neighborhood, its encounters
    holding: Lists  # for each point, the neighborhoods that have it and are part of an encounter
    tally: Ints  # as in `Extent`: _PAIRS, _WIDEST and _DEGREE

    @classmethod
    def empty(cls, layout: Layout, capacity: int) -> "Web":
        return cls(
            PairSet.empty(layout.points, capacity),
            PairSet.empty(layout.neighborhoods, capacity),
            Lists.empty(capacity, capacity),
            Lists.empty(layout.neighborhoods, 2 * capacity),
            Lists.empty(layout.points, len(layout.member)),
            np.zeros(3, np.int64),
        )


class Extent(NamedTuple):
    """How much a game of some length needs. It is what comes first in the `Web`."""

    positions: int = 0
    encounters: int = 0
    pairs: int = 0  # of the entries of an encounter's neighborhoods, summed over the encounters
    widest: int = 0  # the most entries in one encounter
    degree: int = 0  # the most worlds in one neighborhood

    def batches(self, begin: int, end: int) -> Iterator[tuple[int, int, int]]:
        """A range of encounters in parts, each with about how many pairs it has."""
        step = max(1, _BATCH // (1 + self.widest**2))
        for low in range(begin, end, step):
            checkpoint()
            high = min(low + step, end)
            yield low, high, (high - low) * (1 + self.pairs // (self.encounters or 1))


class Reach:
    """`extents[d]` is what the game of d rounds needs: all within d - 1 rounds of the start.

    With `may_merge`, a game that grows large goes on between the `kinds` of its points. At first,
    each point is a kind of its own.
    """

    def __init__(self, game: Game, may_merge: bool) -> None:
        self._game, self._may_merge = game, may_merge
        self._search: CopySearch | None = None
        self._refusal: LimitError | None = None
        points = np.arange(game.frame.size)
        self._begin(Layout.of(game.frame), Kinds(points, points))

    @property
    def rounds(self) -> int:
        return len(self.extents) - 1

    def extent(self, rounds: float) -> Extent:
        return self.extents[int(min(rounds, self.rounds))]

    def cover(self, rounds: int) -> None:
        """Find what the game of so many rounds needs. After a `LimitError`, the extents hold."""
        while self.rounds < rounds and not self.closed:
            if self._refusal is not None:
                raise self._refusal
            try:
                self._extend()
            except LimitError as error:
                self._refusal = error

    def _begin(self, layout: Layout, kinds: Kinds) -> None:
        self.layout, self.kinds, self.extents = layout, kinds, [Extent()]
        self.closed = False  # whether longer games need no more than the last extent
        all_pairs = layout.points * len(layout.relation) + 2
        self._allocate(min(all_pairs, 4 * len(layout.member) + 4096, MAX_POSITIONS))

    def _extend(self) -> None:
        last = self.extents[-1]
        while (extent := self._following(self.rounds)) is None:
            is_full = self._capacity == MAX_POSITIONS
            if self._merge(MAX_PAIRS if is_full else 10 * self._capacity):
                return
            if is_full:
                each = ", counted once in each relation" * (len(self._game.frame.relations) > 1)
                raise self._too_large(f"more than {MAX_POSITIONS:,} positions{each}")
            self._allocate(min(4 * self._capacity, MAX_POSITIONS))
            for rounds in range(self.rounds):
                self._following(rounds)
        if extent.degree > MAX_DEGREE:
            for position in range(last.positions, extent.positions):
                for kind in members_of(self.web.positions, position):
                    self._game.neighborhoods(self.kinds.example.item(kind))  # refuses a wide one
        if self._merge(extent.pairs + 10 * extent.positions):
            return
        if extent.pairs > MAX_PAIRS:
            raise self._too_large(f"rounds with more than {MAX_PAIRS:,} pairs of successors in all")
        if extent.positions == last.positions:
            self.closed = True
        else:
            self.extents.append(extent)

    def _merge(self, work: int) -> bool:
        """Begin again on the kinds of the points, if that takes less than the game's work."""
        if not self._may_merge or work < MERGE_FROM:
            return False
        self._search = self._search or CopySearch(self.layout)
        if (found := self._search.run(min(5 * work, _MERGE_BUDGET))) is not None:
            self._may_merge = False
            self._begin(*found)
        return found is not None

    def _too_large(self, excess: str) -> LimitError:
        fewer = " or for fewer variables" if self._game.frame.variables else ""
        return LimitError(
            f"play can reach {excess}, which is the game's limit; ask for at most "
            f"{option('rounds', str(self.rounds))}{fewer}, or use compare"
        )

    def _allocate(self, capacity: int) -> None:
        self._capacity, self.web = capacity, Web.empty(self.layout, capacity)
        add(self.web.positions, *map(self.kinds.of.item, self._game.start))

    def _following(self, rounds: int) -> Extent | None:
        """The extent after that of so many rounds; None if the web has no room for it."""
        layout, web = self.layout, self.web
        before, last = self.extents[max(rounds - 1, 0)], self.extents[rounds]
        for low, high, pairs in last.batches(before.encounters, last.encounters):
            if not _add_positions.sized(pairs)(layout, web, low, high):
                return None
        count = web.positions.used.item()
        add_encounters = _add_encounters.sized(10 * (count - last.positions))
        if not add_encounters(layout, web, last.positions, count):
            return None
        return Extent(count, web.encounters.used.item(), *web.tally.tolist())


@Kernel
def _add_positions(layout: Layout, web: Web, begin: int, end: int) -> bool:
    """Add the positions on which these encounters can end. Returns whether there was room."""
    positions = web.positions
    for encounter in range(begin, end):
        first, second = members_of(web.encounters, encounter)
        for i in range(entries(layout, first) + entries(layout, second)):
            w = layout.member[entry_of(layout, first, second, i)]
            for j in range(i + 1):
                v = layout.member[entry_of(layout, first, second, j)]
                if layout.label[w] == layout.label[v]:
                    if positions.used[0] == len(positions.keys):
                        return False
                    add(positions, w, v)
    return True


@Kernel
def _add_encounters(layout: Layout, web: Web, begin: int, end: int) -> bool:
    """Add the encounters of these positions. Returns whether there was room."""
    for position in range(begin, end):
        w, v = members_of(web.positions, position)
        at_w, at_v = layout.first_move[w], layout.first_move[v]
        w_end, v_end = layout.first_move[w + 1], layout.first_move[v + 1]
        while at_w < w_end or at_v < v_end:  # through the relations in which either has a move
            in_w = at_v == v_end or (
                at_w < w_end and layout.relation[at_w] <= layout.relation[at_v]
            )
            in_v = at_w == w_end or (
                at_v < v_end and layout.relation[at_v] <= layout.relation[at_w]
            )
            first = layout.neighborhood[at_w] if in_w else NOWHERE
            second = layout.neighborhood[at_v] if in_v else NOWHERE
            at_w, at_v = at_w + in_w, at_v + in_v
            if web.played_from.used[0] == len(web.encounters.keys):
                return False
            known = web.encounters.used[0]
            encounter = add(web.encounters, first, second)
            append(web.played_from, encounter, position)
            if encounter == known:
                _take_part(layout, web, first, encounter)
                _take_part(layout, web, second, encounter)
                size = entries(layout, first) + entries(layout, second)
                web.tally[_PAIRS] += size * (size + 1) // 2
                web.tally[_WIDEST] = max(web.tally[_WIDEST], size)
    return True


@subroutine
def _take_part(layout: Layout, web: Web, neighborhood: int, encounter: int) -> None:
    if web.part_of.length[neighborhood] == 0:
        degree = 0
        for entry in range(
            layout.first_member[neighborhood], layout.first_member[neighborhood + 1]
        ):
            append(web.holding, layout.member[entry], neighborhood)
            degree += layout.copies[entry]
        web.tally[_DEGREE] = max(web.tally[_DEGREE], degree)
    append(web.part_of, neighborhood, encounter)
