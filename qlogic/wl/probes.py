"""A hash of what a logic sees of a tally: tallies that it cannot tell apart get the same one.

A probe is a walk along a line, through the choices of a step for each color. It starts with all
colors on one step. While the answer is the one that it started with, it moves the next color to
another step; otherwise it moves the earliest back. So it stays where answers change, and it notes
the colors at which they do. It never looks at a count, and a color that does not matter leaves
no trace. Later probes hold some random colors on random steps.
"""

from typing import NamedTuple

import numpy as np

from qlogic.jit import Kernel, inline
from qlogic.model.arrays import Ints
from qlogic.wl import rows
from qlogic.wl.lines import NO_TABLE, Tables, table_start
from qlogic.wl.rows import Ragged
from qlogic.wl.tally import COLOR_BITS, relation_end, successors_in

__all__ = ["probe"]

PLAIN_PROBES = 4  # these hold no colors
ONE_IN = (2, 2, 4, 16, 64)  # the others hold one color in so many, in turn


class _Probing(NamedTuple):
    tables: Tables
    multiplier: int
    moves: Ints  # scratch: what moving each color adds to the sum


def probe(tables: Tables, tallies: Ragged, chosen: Ints, probes: range, codes: Ints) -> None:
    """Mix what these probes find in each chosen tally into its code."""
    lengths = tallies.starts[chosen + 1] - tallies.starts[chosen]
    probing = _Probing(tables, rows.HASH_MULTIPLIER, np.empty(lengths.max(), dtype=np.int64))
    kernel = _probe.sized(int(lengths.sum()) * len(probes) * tables.steps.size)
    kernel(probing, tallies, chosen, probes.start, probes.stop, codes)


@Kernel
def _probe(
    probing: _Probing, tallies: Ragged, chosen: Ints, first_probe: int, end_probe: int, codes: Ints
) -> None:
    for i in range(len(chosen)):
        first, end = tallies.starts[chosen[i]] + 1, tallies.starts[chosen[i] + 1]
        while first < end:
            stop = relation_end(tallies.data, first, end)
            n = successors_in(tallies.data, first, stop)
            for line in range(len(probing.tables.spans) - 1):
                for number in range(first_probe, end_probe):
                    codes[i] = _walk(probing, line, number, tallies.data, first, stop, n, codes[i])
            first = stop


@inline
def _walk(
    probing: _Probing, line: int, number: int, pairs: Ints, first: int, stop: int, n: int, code: int
) -> int:
    """The code after one probe of one relation. It stays as it is for one like a dead end's."""
    tables, moves = probing.tables, probing.moves
    steps = tables.steps.data[tables.steps.starts[line] : tables.steps.starts[line + 1]]
    origin = steps[number % len(steps)]
    goal = steps[(number + 1 + number // len(steps) % (len(steps) - 1)) % len(steps)]
    place = table_start(tables, line, n)
    for i in range(first, stop, 2):
        step, move = origin, goal - origin
        if number >= PLAIN_PROBES:
            coin = _mixed(probing, _mixed(probing, pairs[i], number), 0) >> 40 & 0xFFFFF
            if coin & (ONE_IN[number % len(ONE_IN)] - 1) == 0:
                step, move = steps[(coin >> 8) % len(steps)], 0
        place += step * pairs[i + 1]
        moves[i - first] = move * pairs[i + 1]
    at_start = answer = tables.answer[place]
    if tables.first[0] == NO_TABLE or answer != tables.answer[table_start(tables, line, 0)]:
        code = _mixed(probing, _mixed(probing, code, pairs[first] >> COLOR_BITS), answer)
        code = _mixed(probing, code, number)
    head = tail = first
    while head < stop or answer != at_start:
        if answer == at_start:
            moved, place, head = head, place + moves[head - first], head + 2
        else:
            moved, place, tail = tail, place - moves[tail - first], tail + 2
        if tables.answer[place] != answer:
            answer = tables.answer[place]
            code = _mixed(probing, code + answer + (number << 16), pairs[moved])
    return code


@inline
def _mixed(probing: _Probing, code: int, value: int) -> int:
    return ((code ^ (code >> 29)) + value + 1) * probing.multiplier
