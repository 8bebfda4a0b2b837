"""Type formulas: each holds at exactly the worlds of one color."""

from collections.abc import Callable

import numpy as np

from qlogic.errors import SelfCheckError
from qlogic.logic import Formula, conjunction, simplify
from qlogic.semantics import Checker, shorten
from qlogic.semantics.extension import Evaluator, Mask
from qlogic.wl.witness import Witnesses

__all__ = ["TypeFormulas"]

# Shortening evaluates on the whole model. It is skipped if depth times model size exceeds this.
MAX_SHORTENING_WORK = 5_000_000_000
# The closest of this many remaining rivals is excluded next.
SAMPLED_RIVALS = 500


class TypeFormulas:
    """Type formulas for one model, sharing the conjuncts that recur."""

    def __init__(self, witnesses: Witnesses) -> None:
        self._witnesses, self._model = witnesses, witnesses.model
        self._evaluate = Evaluator(self._model)
        self._conjuncts: dict[tuple[int, ...], list[Formula]] = {}

    def full(self, world: int, depth: int) -> Formula:
        """For each round that split the world's class, what sets its part apart. This is quick."""
        splits = reversed(list(self._witnesses.history.splits(world, depth)))
        return simplify(conjunction(f for split in splits for f in self._against(*split)))

    def short(self, world: int, depth: int, inside: Mask, outside: Mask) -> Formula:
        """A checked formula without idle parts, given the worlds of the color and its rivals.

        Where checking would take too long, this is `full`, which is exact by construction.
        """
        history = self._witnesses.history
        latest = (self._against(*split) for split in history.splits(world, depth))
        kept = list(next(filter(None, latest), []))
        size = len(self._model.worlds) + self._model.edge_count
        if conjunction(kept).depth * size > MAX_SHORTENING_WORK:
            return self.full(world, depth)
        unexcluded = outside & self._evaluate(conjunction(kept))
        while len(rivals := np.flatnonzero(unexcluded)):
            sample = rivals[:: 1 + len(rivals) // SAMPLED_RIVALS].tolist()
            closest = max(sample, key=lambda rival: history.parting_depth(world, rival) or 0)
            kept[:0] = self._witnesses.conjuncts(world, [closest])
            unexcluded &= self._evaluate(kept[0])
            unexcluded[closest] = (
                False  # so that a wrong conjunct is caught below, and not looped on
            )
        is_exact = self._exactness(world, inside, outside)
        formula = shorten(conjunction(kept), is_exact)
        if not is_exact(formula):
            raise SelfCheckError(f"the model checker rejected {formula!r} as a type formula")
        return formula

    def _against(self, member: int, rivals: list[int]) -> list[Formula]:
        if (key := (member, *rivals)) not in self._conjuncts:
            self._conjuncts[key] = self._witnesses.conjuncts(member, rivals)
        return self._conjuncts[key]

    def _exactness(self, world: int, inside: Mask, outside: Mask) -> Callable[[Formula], bool]:
        checker, counterexamples = Checker(self._model), [world]

        def is_exact(formula: Formula) -> bool:
            # Most failures repeat an earlier one, which is far cheaper than the whole model.
            if any(checker.holds(formula, w) != inside[w] for w in counterexamples):
                return False
            wrong = np.flatnonzero(np.where(self._evaluate(formula), outside, inside))
            counterexamples.extend(wrong[:1].tolist())
            return not len(wrong)

        return is_exact
