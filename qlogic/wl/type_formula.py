"""Type formulas: each holds at exactly the points of one color."""

import bisect
import copy
import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from qlogic.errors import SelfCheckError
from qlogic.logic import Formula, conjunction
from qlogic.model.arrays import Ints
from qlogic.semantics.bitsets import as_bits, bits_at, lowest
from qlogic.wl.witness import Witnesses

__all__ = ["TypeFormulas"]

# Shortening evaluates on the whole frame. It is skipped if depth times frame size exceeds this.
MAX_SHORTENING_WORK = 5_000_000_000
REMEMBERED_BYTES = 64_000_000
# So many conjuncts of each depth, of up to this size, are tried for later types too.
REUSED_TESTS, REUSED_SIZE = 32, 50
# No new one is made if one of those has this worth.
GOOD_WORTH = 0.15
HUGE_SIZE = 10**9  # sizes can outgrow a float


class _Test(NamedTuple):
    """A formula, its negation, and where it is true."""

    yes: Formula
    no: Formula
    extension: int


class _Choice(NamedTuple):
    conjunct: Formula
    extension: int
    worth: float  # how often it halves the rivals, for each of its symbols


class TypeFormulas:
    """Type formulas for one frame, sharing the conjuncts that recur. Sets of points are bits.

    `candidates(depth)` gives the points among which a formula of that depth is to be exact.
    """

    def __init__(self, witnesses: Witnesses, candidates: Callable[[int], Ints]) -> None:
        self._witnesses, self._frame, self._history = witnesses, witnesses.frame, witnesses.history
        self._truth = witnesses.truth
        self._conjuncts: dict[tuple[int, ...], list[Formula]] = {}
        self._recent: dict[int, tuple[_Test, ...]] = {}
        size, history, cached = self._frame.size, self._history, functools.lru_cache
        colors = cached(1 + REMEMBERED_BYTES // (4 * size + 200))(
            lambda depth: history.colors(np.arange(size), depth)
        )
        self._class = cached(1 + REMEMBERED_BYTES // (size // 8 + 200))(
            lambda depth, color: as_bits(colors(depth) == color)
        )
        self._candidates = cached(1)(lambda depth: bits_at(candidates(depth), size))

    def full(self, point: int, depth: int) -> Formula:
        """For each round that split the point's class, what sets its part apart. This is quick."""
        splits = reversed(list(self._history.splits(point, depth)))
        conjuncts = (f for split in splits for f in self._against(*split))
        return self._truth.simplified(conjunction(conjuncts))

    def short(self, point: int, depth: int) -> Formula:
        """A checked formula without idle parts.

        Where checking would take too long, this is `full`, which is exact by construction.
        """
        candidates = self._candidates(depth)
        inside = candidates & self._alike(point, depth)
        excluding: dict[Formula, int] = {}  # each conjunct, and the rivals that it excludes
        unexcluded = rivals = candidates & ~inside
        while unexcluded:
            if (choice := self._choose(point, *self._closest(point, depth, unexcluded))) is None:
                return self.full(point, depth)
            excluding[choice.conjunct] = rivals & ~choice.extension
            unexcluded &= choice.extension
        formula = conjunction(reversed(_needed(excluding)))

        def is_exact(extension: int) -> bool:
            return extension & candidates == inside

        formula = self._truth.shortened(formula, is_exact)
        if not is_exact(self._truth.extension(formula)):
            raise SelfCheckError(f"the model checker rejected {formula!r} as a type formula")
        return formula

    def branch(self) -> "TypeFormulas":
        """One that reuses what this has made so far, and has no effect on what this makes next."""
        other = copy.copy(self)
        other._witnesses, other._conjuncts = self._witnesses.branch(), dict(self._conjuncts)
        other._recent = dict(self._recent)
        return other

    def can_check(self, formula: Formula) -> bool:
        """Whether evaluating it on the whole frame is affordable."""
        return formula.depth * (self._frame.size + self._frame.edge_count) <= MAX_SHORTENING_WORK

    def _choose(self, point: int, depth: int, rivals: int) -> _Choice | None:
        """A conjunct against some rivals that part from the point at this depth, if one can be
        checked. A new one takes far longer than trying all recent ones, and is seldom better."""
        recent = self._recent.get(depth, ())
        known = _best(recent, point, rivals)
        if known and known.worth >= GOOD_WORTH:
            return known
        [formula] = self._witnesses.conjuncts(point, [lowest(rivals)])
        if not self.can_check(formula):
            return None
        yes, no = self._truth.simplified.value(formula)
        test = _Test(yes, no, self._truth.extension(yes))
        if (new := _best([test], point, rivals)) is None:
            raise SelfCheckError(f"the model checker rejected {yes!r} as a distinguishing formula")
        if yes.size <= REUSED_SIZE and test not in recent:
            self._recent[depth] = (*recent, test)[-REUSED_TESTS:]
        return known if known and known.worth > new.worth else new

    def _against(self, member: int, rivals: list[int]) -> list[Formula]:
        if (key := (member, *rivals[:1])) not in self._conjuncts:  # no two splits share a rival
            if self._frame.variables:  # a formula is never asked about other variables
                own = self._frame.assigned(member)
                rivals = [rival for rival in rivals if self._frame.assigned(rival) == own]
            self._conjuncts[key] = self._witnesses.conjuncts(member, rivals)
        return self._conjuncts[key]

    def _closest(self, point: int, depth: int, rivals: int) -> tuple[int, int]:
        """The last round in which any rivals part from the point, and those that do so then."""
        alike = functools.partial(self._alike, point)
        parted = bisect.bisect(range(depth), False, key=lambda d: not rivals & alike(d))
        return parted, rivals & alike(parted - 1) if parted else rivals

    def _alike(self, point: int, depth: int) -> int:
        return self._class(depth, self._history.color(point, depth))


def _best(tests: Iterable[_Test], point: int, rivals: int) -> _Choice | None:
    """The point's answer to the test that thins out the rivals most for its size, if any does."""
    best, most, count, own = None, 0.0, rivals.bit_count(), 1 << point
    for yes, no, extension in tests:
        passing = (rivals & extension).bit_count()
        answer, left = (yes, passing) if extension & own else (no, count - passing)
        symbols = answer.size + 1 if answer.size < HUGE_SIZE else HUGE_SIZE
        if left < count and (worth := math.log2((count + 1) / (left + 1)) / symbols) > most:
            best, most = _Choice(answer, extension if answer is yes else ~extension, worth), worth
    return best


def _needed(excluding: dict[Formula, int]) -> list[Formula]:
    """Drop conjuncts, the largest first, for as long as the others exclude all that they do."""
    by_size = sorted(excluding, key=lambda conjunct: conjunct.size)
    by_smaller = itertools.accumulate(map(excluding.__getitem__, by_size), operator.or_, initial=0)
    needed, by_larger = set(), 0
    for conjunct, by_others in reversed(list(zip(by_size, by_smaller, strict=False))):
        if excluding[conjunct] & ~(by_others | by_larger):
            needed.add(conjunct)
            by_larger |= excluding[conjunct]
    return [conjunct for conjunct in excluding if conjunct in needed]
