"""Two quick ways to some formula that fits examples, given that one exists."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from qlogic.lab.formula_pool import FormulaPool
from qlogic.lab.quotient import Quotient, Truth
from qlogic.logic import FALSE, TRUE, And, Formula, Not, Or, simplify
from qlogic.model import GraphCollection
from qlogic.progress import checkpoint
from qlogic.recursion import drive
from qlogic.semantics import Checker
from qlogic.semantics.covering import Asking, Covering
from qlogic.wl import Refinement

__all__ = ["WitnessCover", "decision_tree"]

TREE_VALUES = 5_000_000  # the most truth values of the pool that the tree looks at


class WitnessCover:
    """Covers examples by Q-WL's witnesses for pairs of them. That is slow if there are many."""

    def __init__(self, refinement: Refinement, graphs: GraphCollection) -> None:
        self._refinement, self._worlds = refinement, refinement.model.worlds
        self._covering = Covering(Checker(graphs), self._depth_apart)
        self._witnesses: dict[tuple[int, int], Formula] = {}

    def __call__(self, yes: Sequence[int], no: Sequence[int]) -> Formula:
        return simplify(drive(self._covering.separating(yes, no), self._witness, self._witnesses))

    def _depth_apart(self, w: int, v: int) -> int:
        return self._refinement.parting_depth(self._worlds[w], self._worlds[v]) or 0

    def _witness(self, pair: tuple[int, int]) -> Asking[Formula]:
        yield from ()  # Q-WL needs no other pair's
        formula = self._refinement.distinguish(*(self._worlds[world] for world in pair))
        assert formula is not None
        return formula


def decision_tree(
    quotient: Quotient, pool: FormulaPool, cover: Callable[[list[int], list[int]], Formula]
) -> Formula:
    """Split the examples by the pool's formulas. Those that none splits are left to `cover`."""
    examples = np.array(quotient.positives + quotient.negatives)
    values = pool.extensions[: min(pool.count, 1 + TREE_VALUES // len(examples))].T[examples]
    members, count = np.array(quotient.members)[examples], len(quotient.positives)
    groups = [(np.arange(count), np.arange(count, len(examples)))]
    splits: dict[int, tuple[int, int]] = {}  # a group's test, and the first of its two halves
    for number, (yes, no) in enumerate(groups):
        checkpoint()
        if len(yes) and len(no) and (test := _best_test(values[yes], values[no])) is not None:
            splits[number] = test, len(groups)
            passes = values[:, test]
            groups += [(yes[side[yes]], no[side[no]]) for side in (passes, ~passes)]
    built: dict[int, Formula] = {}
    for number, (yes, no) in reversed(list(enumerate(groups))):
        if number in splits:
            test, half = splits[number]
            built[number] = _choice(pool.formula(test), built[half], built[half + 1])
        elif len(yes) and len(no):
            built[number] = cover(members[yes].tolist(), members[no].tolist())
        else:
            built[number] = TRUE if len(yes) else FALSE
    return simplify(built[0])


def _best_test(at_yes: Truth, at_no: Truth) -> int | None:
    """The first column that leaves the least Gini impurity, of those that split the rows at all."""
    yes, no = at_yes.sum(axis=0), at_no.sum(axis=0)
    splits = (yes + no > 0) & (yes + no < len(at_yes) + len(at_no))
    impurity = _impurity(yes, no) + _impurity(len(at_yes) - yes, len(at_no) - no)
    return int(np.where(splits, impurity, np.inf).argmin()) if splits.any() else None


def _impurity(yes: NDArray[np.int64], no: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.asarray(yes * no / np.maximum(yes + no, 1))


def _choice(test: Formula, then: Formula, otherwise: Formula) -> Formula:
    if then is TRUE:
        return Or(test, otherwise)
    if otherwise is TRUE:
        return Or(Not(test), then)
    return Or(And(test, then), And(Not(test), otherwise))
