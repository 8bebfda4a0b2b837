"""Solves all positions within reach, for one round, then for two, and so on.

An encounter is solved for one round, and again only after a position that it can end on has changed
hands. In a game of d rounds, what lies k rounds from the start is solved for up to d - k.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from qlogic.game.containers import END, members_of, slot_of
from qlogic.game.reach import Reach, Web
from qlogic.game.shapes import Shaper
from qlogic.game.values import NEITHER, Value, Values, wins
from qlogic.jit import Kernel, inline
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint

__all__ = ["solve_positions"]

_NEVER_AGAIN = 2**31 - 1
_CHANGES_AT_ONCE = 2_000


class _Agenda(NamedTuple):
    """The numbers that are due in some round, each listed once."""

    numbers: Ints
    listed_in: Ints  # for each number, the last round in which it was due

    @classmethod
    def of_all(cls, count: int) -> "_Agenda":
        """All are due in the first round."""
        return cls(np.arange(count, dtype=np.int32), np.ones(count, np.int32))


class _Standing(NamedTuple):
    """Who wins with the number of rounds that was solved last."""

    value: Ints  # of each position, by its slot
    outcome: Ints  # for each encounter, the players who win by attacking in it, as in a value
    won_by_1: Ints  # for each position, how many of its encounters Player 1 wins so
    won_by_2: Ints
    positions: _Agenda
    encounters: _Agenda
    all_due_in: Ints  # for each neighborhood, the last round in which all its encounters were due
    changed: Ints  # the keys of the positions that have just changed ...
    changed_to: Ints  # ... and their values


def solve_positions(
    reach: Reach,
    outcomes: Mapping[bytes, Value],
    unfinished: Value,
    rounds: float,
    until_won: bool,
    wins_last: bool,
    report: Callable[[int], None],
) -> tuple[Values, float]:
    """The values for a game of so many rounds, and the length up to which games are then solved.

    `outcomes` says who wins by attacking in a round of each shape. With `until_won`, the work ends
    with the shortest game that Player 1 wins. With `wins_last`, a won encounter is left alone.
    """
    web, whole = reach.web, reach.extent(rounds)
    values = Values(reach.layout.label, unfinished)
    shaper = Shaper(reach.layout, web, whole)
    standing = _Standing(
        np.full(len(web.positions.slots), unfinished, np.int8),
        np.zeros(whole.encounters, np.int8),
        np.zeros(whole.positions, np.int32),
        np.zeros(whole.positions, np.int32),
        _Agenda.of_all(whole.positions),
        _Agenda.of_all(whole.encounters),
        np.zeros(reach.layout.neighborhoods, np.int32),
        np.empty(whole.positions, np.int64),
        np.empty(whole.positions, np.int8),
    )
    start = slot_of(web.positions, *members_of(web.positions, 0))
    # Under a variant the values need not come to rest, but each round is a function of the last.
    # So once they are again what they were at a mark, they repeat. This is Brent's method.
    mark, marked, astray = 0, standing.value.copy(), 0
    left, due = 0, whole.encounters
    is_closed = reach.closed and rounds > reach.rounds  # not if only a longer game found that out
    while left < rounds:
        left += 1
        report(left)
        needed = reach.extent(rounds - left + 1)
        found = bytearray()
        before = standing.value if left > 1 else standing.value[:1]
        for shapes in shaper.shapes(standing.encounters.numbers[:due], before):
            found.extend(map(outcomes.__getitem__, shapes))
        count, strayed = _record.sized(10 * due)(
            web, standing, np.frombuffer(found, np.int8), marked, needed.positions, left, wins_last
        )
        values.changes.append((standing.changed[:count].copy(), standing.changed_to[:count].copy()))
        astray += strayed
        if is_closed and needed is whole and not (astray and count):
            values.period = left - mark if count else 1
            return values, math.inf
        if until_won and wins(standing.value.item(start), 1):
            return values, left
        if not count or left == rounds:
            break
        if left > 2 * mark:
            mark, marked, astray = left, standing.value.copy(), 0
        due, needed = 0, reach.extent(rounds - left)
        for low in range(0, count, _CHANGES_AT_ONCE):
            checkpoint()
            high = min(low + _CHANGES_AT_ONCE, count)
            wake = _wake.sized(needed.most_pairs(high - low))
            due = wake(web, standing, low, high, needed.encounters, left + 1, due)
    return values, rounds


@inline
def _put(agenda: _Agenda, count: int, number: int, needed: int, left: int) -> int:
    """Make a number due, if it is among the `needed`. Returns how many are due then."""
    if number >= needed or agenda.listed_in[number] >= left:
        return count
    agenda.listed_in[number], agenda.numbers[count] = left, number
    return count + 1


@Kernel
def _record(
    web: Web,
    standing: _Standing,
    outcomes: Ints,
    marked: Ints,
    needed: int,
    left: int,
    wins_last: bool,
) -> tuple[int, int]:
    """Take in the outcomes of the encounters that were due, with so many rounds `left`.

    A player wins by attacking from a position if he does so in one of its encounters. Returns how
    many positions change, and by how many more than before the values differ from the `marked`.
    """
    due = needed if left == 1 else 0
    for i in range(len(outcomes)):
        encounter = standing.encounters.numbers[i]
        old, new = standing.outcome[encounter], outcomes[i]
        standing.outcome[encounter] = new
        if wins_last and new:
            standing.encounters.listed_in[encounter] = _NEVER_AGAIN
        cell = web.played_from.head[encounter] if new != old else END
        while cell != END:
            position = web.played_from.item[cell]
            if position < needed:
                standing.won_by_1[position] += (new & 1) - (old & 1)
                standing.won_by_2[position] += (new >> 1) - (old >> 1)
                due = _put(standing.positions, due, position, needed, left)
            cell = web.played_from.tail[cell]
    count = strayed = 0
    for i in range(due):
        position = standing.positions.numbers[i]
        w, v = members_of(web.positions, position)
        slot, value = slot_of(web.positions, w, v), NEITHER
        value += 1 if standing.won_by_1[position] else 0
        value += 2 if standing.won_by_2[position] else 0
        if value != standing.value[slot]:
            strayed += int(value != marked[slot]) - int(standing.value[slot] != marked[slot])
            standing.value[slot] = standing.changed_to[count] = value
            standing.changed[count] = web.positions.keys[position]
            count += 1
    return count, strayed


@Kernel
def _wake(
    web: Web, standing: _Standing, begin: int, end: int, needed: int, left: int, due: int
) -> int:
    """Make the encounters due that can end on these changed positions. Returns how many are due.

    Such an encounter has one point in a neighborhood, and the other in that or in its partner.
    """
    holding, part_of, base = web.holding, web.part_of, web.positions.base
    for i in range(begin, end):
        w, v = standing.changed[i] // base, standing.changed[i] % base
        if holding.length[w] > holding.length[v]:
            w, v = v, w
        at_w = holding.head[w]
        while at_w != END:
            first, at_w = holding.item[at_w], holding.tail[at_w]
            if standing.all_due_in[first] == left:
                continue
            # To make too many due does no harm, and here it takes less time than to look for them.
            all_due = part_of.length[first] <= holding.length[v]
            at_v = holding.head[v]
            while at_v != END and not all_due:
                second, at_v = holding.item[at_v], holding.tail[at_v]
                all_due = second == first
                found = web.encounters.slots[slot_of(web.encounters, first, second)]
                if found:
                    due = _put(standing.encounters, due, found - 1, needed, left)
            if all_due:
                standing.all_due_in[first], cell = left, part_of.head[first]
                while cell != END:
                    due = _put(standing.encounters, due, part_of.item[cell], needed, left)
                    cell = part_of.tail[cell]
    return due
