"""Type formulas: each holds at exactly the points of one color."""

import bisect
import functools
from collections.abc import Callable

import numpy as np

from qlogic.errors import SelfCheckError
from qlogic.logic import Formula, conjunction
from qlogic.logic.simplify import Simplifier
from qlogic.model.arrays import Ints
from qlogic.semantics import shorten
from qlogic.semantics.bitsets import Bitsets, as_bits, bits_at, lowest
from qlogic.semantics.shorten import Shortener
from qlogic.wl.witness import Witnesses

__all__ = ["TypeFormulas"]

# Shortening evaluates on the whole frame. It is skipped if depth times frame size exceeds this.
MAX_SHORTENING_WORK = 5_000_000_000
REMEMBERED_BYTES = 64_000_000


class TypeFormulas:
    """Type formulas for one frame, sharing the conjuncts that recur. Sets of points are bits.

    `candidates(depth)` gives the points among which a formula of that depth is to be exact.
    """

    def __init__(self, witnesses: Witnesses, candidates: Callable[[int], Ints]) -> None:
        self._witnesses, self._frame, self._history = witnesses, witnesses.frame, witnesses.history
        self._simplified = Simplifier()
        self._bitsets = Bitsets(self._frame)
        self._conjuncts: dict[tuple[int, ...], list[Formula]] = {}
        self._shortener = Shortener(self._bitsets, self._simplified)
        size, cached = self._frame.size, functools.lru_cache
        self._colors = cached(1 + REMEMBERED_BYTES // (4 * size + 200))(self._all_colors)
        self._class = cached(1 + REMEMBERED_BYTES // (size // 8 + 200))(self._of_color)
        self._candidates = cached(1)(lambda depth: bits_at(candidates(depth), size))

    def full(self, point: int, depth: int) -> Formula:
        """For each round that split the point's class, what sets its part apart. This is quick."""
        splits = reversed(list(self._history.splits(point, depth)))
        return self._simplified(conjunction(f for split in splits for f in self._against(*split)))

    def short(self, point: int, depth: int) -> Formula:
        """A checked formula without idle parts.

        Where checking would take too long, this is `full`, which is exact by construction.
        """
        latest = (self._against(*split) for split in self._history.splits(point, depth))
        kept = list(next(filter(None, latest), []))
        if not self.can_check(conjunction(kept)):
            return self.full(point, depth)
        candidates = self._candidates(depth)
        inside = candidates & self._alike(point, depth)
        unexcluded = candidates & ~inside & self._extension(conjunction(kept))
        while unexcluded:
            closest = self._closest(point, depth, unexcluded)
            kept[:0] = self._witnesses.conjuncts(point, [closest])
            # Without the closest in any case, so that a wrong conjunct is caught and not looped on.
            unexcluded &= self._extension(kept[0]) & ~(1 << closest)

        def is_exact(extension: int) -> bool:
            return extension & candidates == inside

        if self._frame.assignments is None:
            formula = self._shortener.shorten(conjunction(kept), is_exact)
        else:
            formula = shorten(conjunction(kept), lambda f: is_exact(self._extension(f)))
        if not is_exact(self._extension(formula)):
            raise SelfCheckError(f"the model checker rejected {formula!r} as a type formula")
        return formula

    def can_check(self, formula: Formula) -> bool:
        """Whether evaluating it on the whole frame is affordable."""
        return formula.depth * (self._frame.size + self._frame.edge_count) <= MAX_SHORTENING_WORK

    def _against(self, member: int, rivals: list[int]) -> list[Formula]:
        if (key := (member, *rivals)) not in self._conjuncts:
            if self._frame.variables:  # a formula is never asked about other variables
                assigned = self._frame.assigned
                rivals = [rival for rival in rivals if assigned(rival) == assigned(member)]
            self._conjuncts[key] = self._witnesses.conjuncts(member, rivals)
        return self._conjuncts[key]

    def _extension(self, formula: Formula) -> int:
        if self._frame.assignments is None:
            return self._bitsets.value(formula)
        return as_bits(self._witnesses.truth.at_worlds(formula))

    def _closest(self, point: int, depth: int, rivals: int) -> int:
        """The first of those rivals that keep the point's color longest."""
        alike = functools.partial(self._alike, point)
        parted = bisect.bisect(range(depth), False, key=lambda d: not rivals & alike(d))
        return lowest(rivals & alike(parted - 1) if parted else rivals)

    def _alike(self, point: int, depth: int) -> int:
        return self._class(depth, self._history.color(point, depth))

    def _of_color(self, depth: int, color: int) -> int:
        return as_bits(self._colors(depth) == color)

    def _all_colors(self, depth: int) -> Ints:
        return self._history.colors(np.arange(self._frame.size), depth)
