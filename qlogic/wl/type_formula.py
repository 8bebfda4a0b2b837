"""Type formulas: each holds at exactly the points of one color."""

from collections.abc import Callable

import numpy as np

from qlogic.errors import SelfCheckError
from qlogic.logic import Formula, conjunction, simplify
from qlogic.semantics import shorten
from qlogic.semantics.extension import Mask
from qlogic.wl.truth import truth_on
from qlogic.wl.witness import Witnesses

__all__ = ["TypeFormulas"]

# Shortening evaluates on the whole frame. It is skipped if depth times frame size exceeds this.
MAX_SHORTENING_WORK = 5_000_000_000
# The closest of this many remaining rivals is excluded next.
SAMPLED_RIVALS = 500


class TypeFormulas:
    """Type formulas for one frame, sharing the conjuncts that recur."""

    def __init__(self, witnesses: Witnesses) -> None:
        self._witnesses, self._frame = witnesses, witnesses.frame
        self._evaluate = witnesses.truth.at_worlds
        self._conjuncts: dict[tuple[int, ...], list[Formula]] = {}

    def full(self, point: int, depth: int) -> Formula:
        """For each round that split the point's class, what sets its part apart. This is quick."""
        splits = reversed(list(self._witnesses.history.splits(point, depth)))
        return simplify(conjunction(f for split in splits for f in self._against(*split)))

    def short(self, point: int, depth: int, inside: Mask, outside: Mask) -> Formula:
        """A checked formula without idle parts, given the points of the color and its rivals.

        Where checking would take too long, this is `full`, which is exact by construction.
        """
        history = self._witnesses.history
        latest = (self._against(*split) for split in history.splits(point, depth))
        kept = list(next(filter(None, latest), []))
        if not self.can_check(conjunction(kept)):
            return self.full(point, depth)
        unexcluded = outside & self._evaluate(conjunction(kept))
        while len(rivals := np.flatnonzero(unexcluded)):
            sample = rivals[:: 1 + len(rivals) // SAMPLED_RIVALS].tolist()
            closest = max(sample, key=lambda rival: history.parting_depth(point, rival) or 0)
            kept[:0] = self._witnesses.conjuncts(point, [closest])
            unexcluded &= self._evaluate(kept[0])
            # So that a wrong conjunct is caught below, and not looped on.
            unexcluded[closest] = False
        is_exact = self._exactness(point, inside, outside)
        formula = shorten(conjunction(kept), is_exact)
        if not is_exact(formula):
            raise SelfCheckError(f"the model checker rejected {formula!r} as a type formula")
        return formula

    def can_check(self, formula: Formula) -> bool:
        """Whether evaluating it on the whole frame is affordable."""
        return formula.depth * (self._frame.size + self._frame.edge_count) <= MAX_SHORTENING_WORK

    def _against(self, member: int, rivals: list[int]) -> list[Formula]:
        if (key := (member, *rivals)) not in self._conjuncts:
            assigned = self._frame.assigned  # a formula is never asked about other variables
            alike = [rival for rival in rivals if assigned(rival) == assigned(member)]
            self._conjuncts[key] = self._witnesses.conjuncts(member, alike)
        return self._conjuncts[key]

    def _exactness(self, point: int, inside: Mask, outside: Mask) -> Callable[[Formula], bool]:
        truth, counterexamples = truth_on(self._frame), [point]

        def is_exact(formula: Formula) -> bool:
            # Most failures repeat an earlier one, which is far cheaper than the whole frame.
            if any(truth.values(formula, [p])[0] != inside[p] for p in counterexamples):
                return False
            wrong = np.flatnonzero(np.where(self._evaluate(formula), outside, inside))
            counterexamples.extend(wrong[:1].tolist())
            return not len(wrong)

        return is_exact
