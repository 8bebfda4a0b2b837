"""The positions that play can reach, found a round at a time, and how they hang together.

A position is a pair of points with the same propositions: all others end the play. In each
relation, its round is played on two neighborhoods, and depends on nothing else. So positions that
have this *encounter* in common share the round. Neighborhoods with the same members count as one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from qlogic.errors import LimitError, option
from qlogic.game.arena import MAX_DEGREE, Game
from qlogic.game.containers import END, Lists, PairSet, add, append, members_of, room
from qlogic.game.layout import NOWHERE, Layout, are_equal, degree, successor
from qlogic.jit import Kernel, inline, subroutine
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint

__all__ = ["BATCH", "Extent", "Reach", "Web", "reach_of"]

MAX_POSITIONS = 3_000_000
MAX_MOVES = 200_000_000  # positions, each counted once in every relation where it has a move
MAX_ENCOUNTERS = 20_000_000
# Of successors, summed over the encounters. A game is refused only if it is past both.
MAX_SUCCESSORS, MAX_PAIRS = 20_000_000, 2_000_000_000

_FIRST_CAPACITY = 4096
_KEPT_UP_TO = 100_000  # points, edges and pairs of successors
# A kernel returns after so many pairs of successors, for a look at the clock.
BATCH = 20_000_000
_SUCCESSORS, _PAIRS, _WIDEST, _DEGREE = range(4)


class Web(NamedTuple):
    """The positions and encounters found so far."""

    positions: PairSet
    encounters: PairSet
    played_from: Lists  # for each encounter, its positions
    part_of: Lists  # for each neighborhood, its encounters
    holding: Lists  # for each point, the neighborhoods that have it and are part of an encounter
    original: Ints  # for each neighborhood met, the first one met with its members; or NOWHERE
    tally: Ints  # as in `Extent`: _SUCCESSORS, _PAIRS, _WIDEST and _DEGREE

    @classmethod
    def empty(cls, layout: Layout, capacity: int) -> "Web":
        return cls(
            PairSet.empty(layout.points, min(capacity, MAX_POSITIONS + 1)),
            PairSet.empty(layout.neighborhoods, capacity),
            Lists.empty(capacity, capacity),
            Lists.empty(layout.neighborhoods, 2 * capacity),
            Lists.empty(layout.points, len(layout.member)),
            np.zeros(layout.neighborhoods, np.int32),
            np.zeros(4, np.int64),
        )

    def with_room(self, moves: int) -> "Web":
        """The same, with room for one more position that has so many moves."""
        positions, encounters, played_from, part_of = self[:4]
        if not room(positions):
            positions = positions.grown(min(4 * len(positions.keys), MAX_POSITIONS + 1))
        if room(encounters) < moves:
            capacity = min(4 * len(encounters.keys), MAX_ENCOUNTERS) + moves
            encounters = encounters.grown(capacity)
            played_from = played_from.grown(capacity, played_from.capacity)
            part_of = part_of.grown(len(part_of.head), 2 * capacity)
        if played_from.capacity - played_from.used[0] < moves:
            capacity = min(4 * played_from.capacity, MAX_MOVES) + moves
            played_from = played_from.grown(len(played_from.head), capacity)
        return self._replace(
            positions=positions, encounters=encounters, played_from=played_from, part_of=part_of
        )


class Extent(NamedTuple):
    """How much a game of some length needs. It is what comes first in the `Web`."""

    positions: int = 0
    encounters: int = 0
    successors: int = 0  # of both pebbles, summed over the encounters
    pairs: int = 0  # of these, summed likewise
    widest: int = 0  # the most successors in one encounter
    degree: int = 0  # the most in one neighborhood

    def most_pairs(self, encounters: int) -> int:
        """The most pairs that so many encounters can have."""
        return min(self.pairs, encounters * self.widest**2)


class Reach:
    """`extents[d]` is what the game of d rounds needs: all within d - 1 rounds of the start."""

    def __init__(self, game: Game) -> None:
        self._game, self._most_moves = game, 2 * len(game.frame.relations)
        self._refusal: LimitError | None = None
        self.layout, self.extents = Layout.of(game.frame), [Extent()]
        self.closed = False  # whether longer games need no more than the last extent
        self.web = Web.empty(self.layout, min(self.layout.points**2 + 8, _FIRST_CAPACITY))
        add(self.web.positions, *game.start)

    @property
    def rounds(self) -> int:
        return len(self.extents) - 1

    def extent(self, rounds: float) -> Extent:
        return self.extents[int(min(rounds, self.rounds))]

    def is_near_limit(self, rounds: int) -> bool:
        return 2 * self.extent(rounds).positions > MAX_POSITIONS

    def cover(self, rounds: int) -> None:
        """Find what the game of so many rounds needs. After a `LimitError`, the extents hold."""
        while self.rounds < rounds and not self.closed:
            if self._refusal is not None:
                raise self._refusal
            try:
                self._extend()
            except LimitError as error:
                self._refusal = error

    def _extend(self) -> None:
        before, last = self.extents[max(self.rounds - 1, 0)], self.extents[-1]
        self._fill(
            _add_positions.sized(last.pairs - before.pairs), before.encounters, last.encounters
        )
        count = self.web.positions.used.item()
        if count == last.positions:
            self.closed = True
            return
        self._fill(_add_encounters.sized(10 * (count - last.positions)), last.positions, count)
        self.extents.append(
            Extent(count, self.web.encounters.used.item(), *self.web.tally.tolist())
        )

    def _fill(self, kernel: Callable[..., int], low: int, high: int) -> None:
        while low < high:
            checkpoint()
            self.web = self.web.with_room(self._most_moves)
            low = kernel(self.layout, self.web, low, high, BATCH)
            self._check_limits()

    def _check_limits(self) -> None:
        web, game = self.web, self._game
        successors, pairs, _, most_successors = web.tally.tolist()
        if most_successors > MAX_DEGREE:
            for point in self._points_with_wide_neighborhoods():
                game.neighborhoods(point)  # refuses it by name
        if web.positions.used.item() > MAX_POSITIONS:
            excess = f"more than {MAX_POSITIONS:,} positions"
        elif web.played_from.used.item() > MAX_MOVES:
            excess = f"more than {MAX_MOVES:,} positions, counted once in each relation"
        elif web.encounters.used.item() > MAX_ENCOUNTERS:
            excess = f"more than {MAX_ENCOUNTERS:,} different pairs of neighborhoods"
        elif successors > MAX_SUCCESSORS and pairs > MAX_PAIRS:
            excess = f"rounds with more than {MAX_PAIRS:,} pairs of successors in all"
        else:
            return
        fewer = " or for fewer variables" if game.frame.variables else ""
        raise LimitError(
            f"play can reach {excess}, which is the game's limit; ask for at most "
            f"{option('rounds', str(self.rounds))}{fewer}, or use compare"
        )

    def _points_with_wide_neighborhoods(self) -> list[int]:
        layout, positions = self.layout, self.web.positions
        [wide] = (np.diff(layout.first_member)[layout.neighborhood] > MAX_DEGREE).nonzero()
        reached = np.divmod(positions.keys[: positions.used.item()], positions.base)
        owners = layout.first_move.searchsorted(wide, side="right") - 1
        return list(map(int, owners[np.isin(owners, reached)]))


_last: dict[Game, Reach] = {}


@contextmanager
def reach_of(game: Game) -> Iterator[Reach]:
    """A small one is kept for the next solution of this game, unless the work is cut short."""
    reach = _last.pop(game, None) or Reach(game)
    yield reach
    _last.clear()
    if reach.layout.points + len(reach.layout.member) + reach.extents[-1].pairs <= _KEPT_UP_TO:
        _last[game] = reach


@Kernel
def _add_positions(layout: Layout, web: Web, begin: int, end: int, budget: int) -> int:
    """Add the positions on which these encounters can end. Returns the first that is left."""
    positions = web.positions
    for encounter in range(begin, end):
        if budget < 0:
            return encounter
        first, second = members_of(web.encounters, encounter)
        for i in range(degree(layout, first) + degree(layout, second)):
            budget -= i + 1
            w = successor(layout, first, second, i)
            for j in range(i + 1):
                v = successor(layout, first, second, j)
                if layout.label[w] == layout.label[v]:
                    if not room(positions):
                        return encounter
                    add(positions, w, v)
    return end


@Kernel
def _add_encounters(layout: Layout, web: Web, begin: int, end: int, budget: int) -> int:
    """Add the encounters of these positions. Returns the first that is left."""
    for position in range(begin, end):
        w, v = members_of(web.positions, position)
        at_w, at_v = layout.first_move[w], layout.first_move[v]
        w_end, v_end = layout.first_move[w + 1], layout.first_move[v + 1]
        cells = len(web.played_from.item) - 1 - web.played_from.used[0]
        moves = w_end - at_w + v_end - at_v
        if min(room(web.encounters), cells) < moves or budget < 0:
            return position
        budget -= 10 * (1 + moves)
        while at_w < w_end or at_v < v_end:  # through the relations in which either has a move
            in_w = at_v == v_end or (
                at_w < w_end and layout.relation[at_w] <= layout.relation[at_v]
            )
            in_v = at_w == w_end or (
                at_v < v_end and layout.relation[at_v] <= layout.relation[at_w]
            )
            first = _original(layout, web, layout.neighborhood[at_w]) if in_w else NOWHERE
            second = _original(layout, web, layout.neighborhood[at_v]) if in_v else NOWHERE
            at_w, at_v = at_w + in_w, at_v + in_v
            known = web.encounters.used[0]
            encounter = add(web.encounters, first, second)
            append(web.played_from, encounter, position)
            if encounter == known:
                append(web.part_of, first, encounter)
                append(web.part_of, second, encounter)
                size = degree(layout, first) + degree(layout, second)
                web.tally[_SUCCESSORS] += size
                web.tally[_PAIRS] += size * (size + 1) // 2
                web.tally[_WIDEST] = max(web.tally[_WIDEST], size)
    return end


@inline
def _original(layout: Layout, web: Web, neighborhood: int) -> int:
    """The first neighborhood that play met with these members."""
    if web.original[neighborhood] == NOWHERE:
        web.original[neighborhood] = _meet(layout, web, neighborhood)
    return int(web.original[neighborhood])


@subroutine
def _meet(layout: Layout, web: Web, neighborhood: int) -> int:
    """An equal neighborhood among those that hold its rarest member; or else this, which is new."""
    begin, end = layout.first_member[neighborhood], layout.first_member[neighborhood + 1]
    holding, rarest = web.holding, layout.member[begin]
    for entry in range(begin, end):
        if holding.length[layout.member[entry]] < holding.length[rarest]:
            rarest = layout.member[entry]
    cell = holding.head[rarest]
    while cell != END:
        if are_equal(layout, holding.item[cell], neighborhood):
            return int(holding.item[cell])
        cell = holding.tail[cell]
    for entry in range(begin, end):
        append(holding, layout.member[entry], neighborhood)
    web.tally[_DEGREE] = max(web.tally[_DEGREE], end - begin)
    return int(neighborhood)
