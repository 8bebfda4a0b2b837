"""Type formulas: each holds at exactly the points of one color."""

import bisect
import functools
import itertools
import operator
from collections.abc import Callable

import numpy as np

from qlogic.errors import SelfCheckError
from qlogic.logic import Formula, conjunction
from qlogic.model.arrays import Ints
from qlogic.semantics.bitsets import as_bits, bits_at, lowest
from qlogic.semantics.shorten import has_few_parts
from qlogic.wl.witness import Witnesses

__all__ = ["TypeFormulas"]

# Shortening evaluates on the whole frame. It is skipped if depth times frame size exceeds this.
MAX_SHORTENING_WORK = 5_000_000_000
FEW_RIVALS = 500  # points in a class's last split. Against more, conjuncts are found one by one.
REMEMBERED_BYTES = 64_000_000


class TypeFormulas:
    """Type formulas for one frame, sharing the conjuncts that recur. Sets of points are bits.

    `candidates(depth)` gives the points among which a formula of that depth is to be exact.
    """

    def __init__(self, witnesses: Witnesses, candidates: Callable[[int], Ints]) -> None:
        self._witnesses, self._frame, self._history = witnesses, witnesses.frame, witnesses.history
        self._truth = witnesses.truth
        self._conjuncts: dict[tuple[int, ...], list[Formula]] = {}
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
        kept: list[tuple[Formula, int]] = []  # each conjunct, and the rivals that it excludes
        unexcluded = rivals = candidates & ~inside
        while unexcluded:
            closest = self._closest(point, depth, unexcluded)
            if kept or closest.bit_count() > FEW_RIVALS:
                conjuncts = self._witnesses.conjuncts(point, [lowest(closest)])
            else:  # against all parts of the last split at once, which tends to be shorter
                latest = (self._against(*split) for split in self._history.splits(point, depth))
                conjuncts = next(filter(None, latest))
            if not all(map(self.can_check, conjuncts)):
                return self.full(point, depth)
            for conjunct in reversed(conjuncts):
                kept.append((conjunct, rivals & ~self._truth.extension(conjunct)))
                unexcluded &= ~kept[-1][1]
            # So that a wrong conjunct is caught below, and not looped on.
            unexcluded &= ~(1 << lowest(closest))
        formula = conjunction(conjunct for conjunct, _ in reversed(kept))
        if not has_few_parts(formula):
            formula = conjunction(reversed(_needed(dict(kept))))

        def is_exact(extension: int) -> bool:
            return extension & candidates == inside

        formula = self._truth.shortened(formula, is_exact)
        if not is_exact(self._truth.extension(formula)):
            raise SelfCheckError(f"the model checker rejected {formula!r} as a type formula")
        return formula

    def can_check(self, formula: Formula) -> bool:
        """Whether evaluating it on the whole frame is affordable."""
        return formula.depth * (self._frame.size + self._frame.edge_count) <= MAX_SHORTENING_WORK

    def _against(self, member: int, rivals: list[int]) -> list[Formula]:
        if (key := (member, *rivals[:1])) not in self._conjuncts:  # no two splits share a rival
            if self._frame.variables:  # a formula is never asked about other variables
                own = self._frame.assigned(member)
                rivals = [rival for rival in rivals if self._frame.assigned(rival) == own]
            self._conjuncts[key] = self._witnesses.conjuncts(member, rivals)
        return self._conjuncts[key]

    def _closest(self, point: int, depth: int, rivals: int) -> int:
        """Those rivals that keep the point's color longest."""
        alike = functools.partial(self._alike, point)
        parted = bisect.bisect(range(depth), False, key=lambda d: not rivals & alike(d))
        return rivals & alike(parted - 1) if parted else rivals

    def _alike(self, point: int, depth: int) -> int:
        return self._class(depth, self._history.color(point, depth))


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
