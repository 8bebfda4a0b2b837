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
MAX_SHORTENING_WORK = 1_000_000_000


class TypeFormulas:
    """Type formulas for one model, sharing the conjuncts that recur."""

    def __init__(self, witnesses: Witnesses) -> None:
        self._witnesses, self._model = witnesses, witnesses.model
        self._evaluate = Evaluator(self._model)
        self._conjuncts: dict[tuple[int, ...], list[Formula]] = {}

    def full(self, world: int, depth: int) -> Formula:
        """For each round that split the world's class, what sets its part apart. This is quick."""
        return simplify(conjunction(self._all_conjuncts(world, depth)))

    def short(self, world: int, depth: int, inside: Mask, outside: Mask) -> Formula:
        """A checked formula without idle parts, given the worlds of the color and its rivals."""
        if depth * (len(self._model.worlds) + self._model.edge_count) > MAX_SHORTENING_WORK:
            return self.full(world, depth)
        kept, unexcluded = [], outside
        for conjunct in reversed(self._all_conjuncts(world, depth)):
            if not unexcluded.any():
                break
            remaining = unexcluded & self._evaluate(conjunct)
            if not np.array_equal(remaining, unexcluded):
                kept.append(conjunct)
                unexcluded = remaining
        is_exact = self._exactness(world, inside, outside)
        formula = shorten(conjunction(reversed(kept)), is_exact)
        if not is_exact(formula):
            raise SelfCheckError(f"the model checker rejected {formula!r} as a type formula")
        return formula

    def _all_conjuncts(self, world: int, depth: int) -> list[Formula]:
        found: list[Formula] = []
        for member, rivals in self._witnesses.history.splits(world, depth):
            if (key := (member, *rivals)) not in self._conjuncts:
                self._conjuncts[key] = self._witnesses.conjuncts(member, rivals)
            found += self._conjuncts[key]
        return found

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
