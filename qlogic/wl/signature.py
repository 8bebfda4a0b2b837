"""The signature: a tally, less everything that the logic cannot see.

Two worlds keep one color in the next round exactly if their signatures are equal. Both drivers,
the loop in `splitting` and the plain rounds in `vocabulary`, get theirs from `sign_rows`.

A signature has a tally's layout, with each count replaced by a value:

    graded, graded(c), basic   the count, capped
    ratio                      the count over the gcd of its relation's counts
    any other logic            the root of the relation's decision diagram. Inessential colors are
                               left out, and so is a relation that looks like a dead end's.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from qlogic.errors import LimitError
from qlogic.jit import Kernel, inline, subroutine
from qlogic.logic import SOME, Logic
from qlogic.logic.families import Graded, Ratio
from qlogic.model import KripkeModel
from qlogic.model.arrays import MAX_WORLDS, Ints
from qlogic.wl.diagram import Diagrams, DiagramTooLarge
from qlogic.wl.observer import Observer
from qlogic.wl.rows import COUNT, Ragged, Rows, draft, intern
from qlogic.wl.tally import COLOR_BITS, COLOR_MASK

__all__ = ["CAPPED", "WHOLE", "Signer", "Signing", "blame", "form_of", "sign_rows"]

# The forms of signature. WHOLE keeps the tally as it is.
WHOLE, CAPPED, PROPORTIONS, DIAGRAM = range(4)
NO_COLOR = COLOR_MASK
NO_ROOT = -1


def form_of(logic: Logic) -> tuple[int, int]:
    """The form of a logic's signatures, and its cap if it has one."""
    if Graded() in logic.members:  # graded refines every logic
        return WHOLE, MAX_WORLDS
    caps = [m.cap or 1 for m in logic.members if isinstance(m, Graded)]
    if len(caps) + (SOME in logic.members) == len(logic.members):
        return CAPPED, min(max(caps, default=1), MAX_WORLDS)
    return (PROPORTIONS if logic.members == (Ratio(),) else DIAGRAM), MAX_WORLDS


class Signing(NamedTuple):
    """All that a kernel needs to sign tallies."""

    form: int
    cap: int
    dead_end: int  # the root of a dead end's diagram
    vectors: Rows  # the count vectors met so far
    roots: Ints  # their roots; vectors past its end wait for `Signer.catch_up`
    essential: Ints  # for each count in `vectors.data`, whether its color matters


class Signer:
    """Holds a logic's `Signing`, and builds the diagrams that kernels ask for."""

    def __init__(self, logic: Logic, max_degree: int, dead_ends: bool = True) -> None:
        form, cap = form_of(logic)
        dead_end = NO_ROOT
        if form == DIAGRAM:
            self._diagrams = Diagrams(Observer(logic, max_degree))
            if dead_ends:  # a test need not be defined at n = 0 if that never occurs
                dead_end = int(self._diagrams.roots(Ragged.of(np.zeros((1, 0), int)))[0][0])
        self._longest = max_degree
        self.signing = Signing(
            form,
            cap,
            dead_end,
            Rows.empty(1024, 8192 + max_degree),
            np.zeros(0, dtype=np.int32),
            np.zeros(0, dtype=np.int8),
        )

    def number(self, tallies: Ragged) -> Ints:
        """Number the tallies' signatures in order of first appearance."""
        numbers = np.empty(tallies.size, dtype=np.int32)
        while True:
            table = Rows.empty(tallies.size, len(tallies.data))
            if _sign_all.sized(len(tallies.data))(self.signing, tallies, table, numbers):
                return numbers
            self.catch_up()

    def catch_up(self) -> None:
        """Build the diagrams of the waiting count vectors, and make room for more."""
        vectors, roots, essential = self.signing[3:]
        starts, data = vectors.contents()
        done = len(essential)
        new_roots, new_essential = self._diagrams.roots(
            Ragged(starts[len(roots) :] - done, data[done:])
        )
        self.signing = self.signing._replace(
            vectors=vectors.with_room(3 * vectors.size, 3 * len(data) + self._longest),
            roots=np.concatenate([roots, new_roots]),
            essential=np.concatenate([essential, new_essential]),
        )


def blame(error: DiagramTooLarge, model: KripkeModel, colors: Ints) -> LimitError:
    """The error, naming a world that has those counts."""
    suspects = np.flatnonzero(np.diff(model.adjacency.offsets) >= sum(error.counts)).tolist()
    for world in suspects:
        for successors in model.neighborhood_at(world).values():
            if sorted(Counter(colors[successors].tolist()).values()) == sorted(error.counts):
                return error.at(model.worlds[world])
    return error.at("(one of the training data)")


@subroutine
def sign_rows(signing: Signing, tallies: Ragged, count: int, table: Rows, numbers: Ints) -> bool:
    """Number the signatures of the first `count` tallies. False if diagrams are missing."""
    complete = True
    for row in range(count):
        first, last = tallies.starts[row], tallies.starts[row + 1]
        end = draft(table) + 1
        table.data[end - 1] = tallies.data[first]
        first += 1
        while first < last and end > 0:
            stop = first + 2
            while stop < last and (tallies.data[stop] ^ tallies.data[first]) >> COLOR_BITS == 0:
                stop += 2
            end = _sign_relation(signing, tallies.data, first, stop, table.data, end)
            first = stop
        if end == 0:
            complete = False  # go on, to learn of all missing diagrams in one pass
        elif complete:
            numbers[row] = intern(table, end)
    return complete


@inline
def _sign_relation(
    signing: Signing, pairs: Ints, first: int, stop: int, out: Ints, end: int
) -> int:
    """Append the signature of one relation's pairs. Returns the new end, or 0 if it must wait."""
    if signing.form == DIAGRAM:
        return _sign_by_diagram(signing, pairs, first, stop, out, end)
    divisor = 1
    if signing.form == PROPORTIONS:
        divisor = 0
        for i in range(first, stop, 2):
            rest = pairs[i + 1]
            while rest:
                divisor, rest = rest, divisor % rest
    for i in range(first, stop, 2):
        out[end] = pairs[i]
        out[end + 1] = min(pairs[i + 1], signing.cap) if divisor == 1 else pairs[i + 1] // divisor
        end += 2
    return end


@inline
def _sign_by_diagram(
    signing: Signing, pairs: Ints, first: int, stop: int, out: Ints, end: int
) -> int:
    vectors, length = signing.vectors, (stop - first) // 2
    at = draft(vectors)
    if vectors.state[COUNT] + 1 == len(vectors.starts) or at + length > len(vectors.data):
        return 0
    for i in range(length):
        vectors.data[at + i] = pairs[first + 2 * i + 1]
    vector = intern(vectors, at + length)
    if vector >= len(signing.roots):
        return 0
    root, start = signing.roots[vector], end
    for i in range(length):
        if signing.essential[vectors.starts[vector] + i]:
            out[end], out[end + 1] = pairs[first + 2 * i], root
            end += 2
    if end == start and root != signing.dead_end:
        out[end], out[end + 1] = pairs[first] | NO_COLOR, root
        end += 2
    return end


@Kernel
def _sign_all(signing: Signing, tallies: Ragged, table: Rows, numbers: Ints) -> bool:
    return sign_rows(signing, tallies, len(numbers), table, numbers)
