"""Asks the model checker about a frame's points, while a formula is being built."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from qlogic.frame import Frame
from qlogic.logic import Formula
from qlogic.semantics import Checker
from qlogic.semantics.extension import Evaluator, Mask

__all__ = ["Truth", "truth_on"]


def truth_on(frame: Frame) -> "Truth":
    return Truth(frame) if frame.assignments is None else _UnderAssignments(frame)


class Truth:
    """Evaluates on the frame itself."""

    def __init__(self, frame: Frame) -> None:
        self._checker = Checker(frame)

    def values(self, formula: Formula, points: Sequence[int]) -> list[bool]:
        return self._checker.values(formula, points)

    def at_worlds(self, formula: Formula) -> Mask:
        """A value for each point, which is the formula's at those that stand for worlds."""
        return self._checker.evaluator(formula)


class _UnderAssignments(Truth):
    """Evaluates on the graphs, where a subformula needs a table only over its free variables."""

    def __init__(self, frame: Frame) -> None:
        assert frame.graphs is not None and frame.assignments is not None
        self._frame, self._assignments = frame, frame.assignments
        self._on_all = Evaluator(graphs := frame.graphs)
        self._on_one = cache(lambda number: Evaluator(graphs[number]))

    def values(self, formula: Formula, points: Sequence[int]) -> list[bool]:
        graphs, worlds = self._assignments.decode(np.array(points, dtype=np.int64))
        values = np.empty(len(points), dtype=bool)
        for graph in np.bincount(graphs).nonzero()[0].tolist():
            is_here = graphs == graph
            here = {variable: indices[is_here] for variable, indices in worlds.items()}
            values[is_here] = self._on_one(graph).under(formula, here)
        return list(values.tolist())

    def at_worlds(self, formula: Formula) -> Mask:
        values = np.zeros(self._frame.size, dtype=bool)
        values[self._frame.point_of] = self._on_all(formula)
        return values
