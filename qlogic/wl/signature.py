"""The signature: a tally, less everything that the logic cannot see.

Two points keep one color in the next round exactly if their signatures are equal. Both drivers,
the loop in `splitting` and the plain rounds in `plain_rounds`, go by `sign_rows` and a `Signer`.

A signature has a tally's layout, with each count replaced by a value:

    WHOLE        graded             the count
    CAPPED       graded(c), basic   the count, capped
    PROPORTIONS  ratio              the count over the gcd of its relation's counts
    DIAGRAM      any other logic    the root of the relation's decision diagram. Colors that the
                                    diagram does not depend on are left out, and so is a relation
                                    that looks like a dead end's.

Kernels cannot build decision diagrams. They list the count vectors that they lack, and leave those
tallies to `Signer.number`. It builds the diagrams if they are cheap, as those of small
neighborhoods are. Otherwise it needs no signatures, and groups the tallies by `pairwise`.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qlogic.frame import Frame
from qlogic.jit import Kernel, inline, subroutine
from qlogic.logic import SOME, Logic
from qlogic.logic.families import Graded, Ratio
from qlogic.model.arrays import MAX_WORLDS, Ints
from qlogic.wl.decision_diagram import DecisionDiagrams
from qlogic.wl.observer import Observer
from qlogic.wl.pairwise import Pairwise
from qlogic.wl.rows import Ragged, Rows, intern, intern_in_run, next_start, start_in_run
from qlogic.wl.tally import COLOR_MASK, first_with_each, relation_end, rows_of

__all__ = ["CAPPED", "DIAGRAM", "WHOLE", "Signer", "Signing", "form_of", "sign_rows"]

WHOLE, CAPPED, PROPORTIONS, DIAGRAM = range(4)

NO_COLOR = COLOR_MASK
NO_ROOT = -1
# In place of the end of a signature: its diagram has not been built, or cannot even be asked for.
MISSING, NO_ROOM = -1, -2

# What `pairwise` costs, in steps of a diagram: to set up, for each call, and for each integer.
FIRST_CREDIT, CALL_CREDIT, ITEM_CREDIT = 50_000, 2_000, 0.25
# Tables with room for up to so many integers are kept for later calls.
SHARED_SIZE = 2**16

_GRADED, _RATIO = Graded(), Ratio()


def form_of(logic: Logic) -> tuple[int, int]:
    """The form of a logic's signatures, and its cap if it has one."""
    if _GRADED in logic.members:  # graded refines every logic
        return WHOLE, MAX_WORLDS
    caps = [m.cap or 1 for m in logic.members if isinstance(m, Graded)]
    if len(caps) + (SOME in logic.members) == len(logic.members):
        return CAPPED, min(max(caps, default=1), MAX_WORLDS)
    return (PROPORTIONS if logic.members == (_RATIO,) else DIAGRAM), MAX_WORLDS


class Signing(NamedTuple):
    """All that a kernel needs to sign tallies. Only the form DIAGRAM uses the last four."""

    form: int
    cap: int
    dead_end: int = NO_ROOT  # the root of a dead end's diagram
    vectors: Rows = Rows.empty(0, 0)  # the count vectors met so far
    # Of their diagrams. Vectors past its end are the missing ones.
    roots: Ints = np.zeros(0, dtype=np.int32)
    # For each count in `vectors.data`, whether the diagram depends on its color.
    essential: Ints = np.zeros(0, dtype=np.int8)


class Signer:
    """Holds a logic's `Signing`, and numbers the tallies that kernels cannot sign."""

    _diagrams: DecisionDiagrams

    def __init__(self, logic: Logic, max_degree: int, dead_ends: bool = True) -> None:
        form, cap = form_of(logic)
        self.signing, self._max_degree = Signing(form, cap), max_degree
        if form == DIAGRAM:
            self._observer, self._credit = Observer.of(logic, max_degree), float(FIRST_CREDIT)
            self._diagrams, signing = self._observer.diagrams or _with_no_diagrams(self._observer)
            vectors = signing.vectors.copy().with_room(256, max_degree)
            self.signing = signing._replace(vectors=vectors)
            # A test need not be defined at n = 0 if that never occurs.
            if dead_ends and signing.dead_end == NO_ROOT:
                root, _ = self._roots(Ragged.of(np.zeros((1, 0), dtype=np.int64)))
                self._adopt(self.signing._replace(dead_end=root.item()))

    @classmethod
    def of(cls, logic: Logic, frame: Frame) -> "Signer":
        """For a frame's neighborhoods. Only diagrams depend on how large those are."""
        if form_of(logic)[0] != DIAGRAM:
            return cls(logic, 0)
        return cls(logic, frame.max_degree, frame.has_dead_end)

    def number(self, tallies: Ragged) -> Ints:
        """Number the tallies in order of first appearance, alike where the logic sees no more."""
        if (numbers := self._by_signatures(tallies, if_cheap=True)) is not None:
            return numbers
        leaders = self._pairwise.leaders(tallies)
        if not self._pairwise.is_complete:
            leaders = self._confirmed(tallies, leaders)
        return (np.cumsum(leaders == np.arange(len(leaders)), dtype=np.int32) - 1)[leaders]

    @cached_property
    def _pairwise(self) -> Pairwise:
        return Pairwise(self._observer)

    def _confirmed(self, tallies: Ragged, leaders: Ints) -> Ints:
        """The true leaders, from those that `pairwise` suspects."""
        originals, own = self._pairwise.sure_leaders(tallies), np.arange(tallies.size)
        distinct = np.flatnonzero(originals == own)
        suspects = distinct[np.bincount(leaders[distinct])[leaders[distinct]] > 1]
        numbers = self._by_signatures(rows_of(tallies, suspects), if_cheap=False)
        assert numbers is not None
        own[suspects] = suspects[first_with_each(numbers)][numbers]
        return own[originals]

    def _by_signatures(self, tallies: Ragged, *, if_cheap: bool) -> Ints | None:
        """The numbers; or None, if diagrams are missing that would cost more than they save.

        Doing without them has a cost each time. Diagrams may take as much as that has in all.
        """
        numbers = np.empty(tallies.size, dtype=np.int32)
        if self.signing.form == DIAGRAM:
            self._credit += CALL_CREDIT + ITEM_CREDIT * len(tallies.data)
        while True:
            if (missing := self._missing()).size:
                if if_cheap and not self._pay(self._diagrams.costs(missing).sum()):
                    self._forget_missing()
                    return None
                self._build(missing)
            table = Rows.empty(tallies.size, len(tallies.data))
            if _sign_all.sized(len(tallies.data))(self.signing, tallies, table, numbers):
                return numbers

    def _pay(self, cost: float) -> bool:
        if is_affordable := cost <= self._credit:
            self._credit -= cost
        return is_affordable

    def _missing(self) -> Ragged:
        """The count vectors that a kernel has listed, and that have no diagram yet."""
        (starts, counts), first = self.signing.vectors.contents(), len(self.signing.essential)
        return Ragged(starts[len(self.signing.roots) :] - first, counts[first:])

    def _forget_missing(self) -> None:
        """They came last, so no other vector's slot depends on theirs."""
        vectors, count = self.signing.vectors, len(self.signing.roots)
        vectors.slots[vectors.slots > count], vectors.state["count"] = 0, count

    def _build(self, missing: Ragged) -> None:
        """Build their diagrams, and make room for more."""
        old, (roots, essential) = self.signing, self._roots(missing)
        items = 3 * (len(old.essential) + len(essential)) + self._max_degree
        new = old._replace(
            vectors=old.vectors.with_room(3 * old.vectors.size, items),
            roots=np.concatenate([old.roots, roots]),
            essential=np.concatenate([old.essential, essential]),
        )
        self._adopt(new)

    def _roots(self, vectors: Ragged) -> tuple[Ints, Ints]:
        if self._diagrams.capacity <= SHARED_SIZE:  # then other signers may have them too
            self._diagrams = self._diagrams.copy()
        return self._diagrams.roots(vectors)

    def _adopt(self, signing: Signing) -> None:
        """Go on with it. While it is small, later signers of the same logic begin with it."""
        self.signing = signing
        if max(self._diagrams.capacity, len(signing.vectors.data)) <= SHARED_SIZE:
            kept = signing._replace(vectors=signing.vectors.copy())
            self._observer.diagrams = self._diagrams, kept


def _with_no_diagrams(observer: Observer) -> tuple[DecisionDiagrams, Signing]:
    return DecisionDiagrams(observer), Signing(DIAGRAM, MAX_WORLDS, vectors=Rows.empty(512, 8192))


@subroutine
def sign_rows(signing: Signing, tallies: Ragged, count: int, table: Rows, numbers: Ints) -> bool:
    """Number the signatures of the first `count` tallies. False if diagrams are missing."""
    complete = True
    for row in range(count):
        start = start_in_run(table, row)
        end = _write_signature(signing, tallies, row, table, start)
        if end == NO_ROOM:
            return False
        if end == MISSING:  # go on, to learn of all missing diagrams in one pass
            complete, end = False, start
        intern_in_run(table, end, row, count, numbers)
    return complete


@inline
def _write_signature(signing: Signing, tallies: Ragged, row: int, table: Rows, start: int) -> int:
    """Write a tally's signature into the table from `start` on, and return where it ends."""
    pairs, first, tally_end = tallies.data, tallies.starts[row] + 1, tallies.starts[row + 1]
    table.data[start], end = pairs[first - 1], start + 1  # the own color
    while first < tally_end and end >= 0:
        stop = relation_end(pairs, first, tally_end)
        if signing.form == DIAGRAM:
            end = _append_by_diagram(signing, pairs, first, stop, table.data, end)
        else:
            end = _append_reduced(signing, pairs, first, stop, table.data, end)
        first = stop
    return end


@inline
def _append_reduced(
    signing: Signing, pairs: Ints, first: int, stop: int, out: Ints, end: int
) -> int:
    """Append one relation's pairs with their counts capped or divided. Returns the new end."""
    divisor = 1
    if signing.form == PROPORTIONS:
        divisor = 0
        for i in range(first, stop, 2):
            divisor = math.gcd(divisor, pairs[i + 1])
    for i in range(first, stop, 2):
        out[end] = pairs[i]
        out[end + 1] = min(pairs[i + 1], signing.cap) if divisor == 1 else pairs[i + 1] // divisor
        end += 2
    return end


@inline
def _append_by_diagram(
    signing: Signing, pairs: Ints, first: int, stop: int, out: Ints, end: int
) -> int:
    """Append one relation's essential keys, each with the diagram's root. Returns the new end."""
    vectors, length = signing.vectors, (stop - first) // 2
    start = next_start(vectors)
    if vectors.state["count"] + 1 == len(vectors.starts) or start + length > len(vectors.data):
        return NO_ROOM
    for i in range(length):
        vectors.data[start + i] = pairs[first + 2 * i + 1]
    vector = intern(vectors, start + length)
    if vector >= len(signing.roots):
        return MISSING
    root, old_end = signing.roots[vector], end
    for i in range(length):
        if signing.essential[vectors.starts[vector] + i]:
            out[end], out[end + 1] = pairs[first + 2 * i], root
            end += 2
    if end == old_end and root != signing.dead_end:  # constant answers, but not a dead end's
        out[end], out[end + 1] = pairs[first] | NO_COLOR, root
        end += 2
    return end


@Kernel
def _sign_all(signing: Signing, tallies: Ragged, table: Rows, numbers: Ints) -> bool:
    return sign_rows(signing, tallies, len(numbers), table, numbers)
