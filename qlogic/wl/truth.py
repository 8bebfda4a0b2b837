"""Asks the model checker about a frame's points, while a formula is built and shortened."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from qlogic.frame import Frame
from qlogic.logic import Formula
from qlogic.logic.simplify import Simplifier
from qlogic.semantics import Checker
from qlogic.semantics.bitsets import Bitsets, as_bits
from qlogic.semantics.extension import Evaluator, Mask
from qlogic.semantics.shorten import Limits, Shortener, shorten, shorten_separator

__all__ = ["Truth", "truth_on"]


def truth_on(frame: Frame) -> "Truth":
    return Truth(frame) if frame.assignments is None else _UnderAssignments(frame)


class Truth:
    """Evaluates on the frame itself. An extension has a bit for each point."""

    def __init__(self, frame: Frame) -> None:
        self._frame, self._checker, self.simplified = frame, Checker(frame), Simplifier()

    def values(self, formula: Formula, points: Sequence[int]) -> list[bool]:
        return self._checker.values(formula, points)

    def at_worlds(self, formula: Formula) -> Mask:
        """A value for each point, which is the formula's at those that stand for worlds."""
        return self._checker.evaluator(formula)

    def extension(self, formula: Formula) -> int:
        """`at_worlds`, as bits."""
        return self._bitsets.value(formula)

    def shortened(self, formula: Formula, works: Callable[[int], bool]) -> Formula:
        """As short as it gets while its extension `works`."""
        return Shortener(self._bitsets, self.simplified).shorten(formula, works)

    def separating(self, formula: Formula, first: int, second: int, limits: Limits) -> Formula:
        """As short as it gets while it is true at the first point and false at the second."""
        return shorten_separator(formula, self._frame, [first], [second], limits)

    @cached_property
    def _bitsets(self) -> Bitsets:
        return Bitsets(self._frame, self._checker.evaluator)


class _UnderAssignments(Truth):
    """Evaluates on the graphs, where a subformula needs a table only over its free variables."""

    def __init__(self, frame: Frame) -> None:
        assert frame.graphs is not None and frame.assignments is not None
        self._frame, self._assignments, self.simplified = frame, frame.assignments, Simplifier()
        self._on_all = Evaluator(graphs := frame.graphs)
        self._on_one = cache(lambda number: Evaluator(graphs[number]))

    def values(self, formula: Formula, points: Sequence[int]) -> list[bool]:
        return self._asking(points)(formula)

    def at_worlds(self, formula: Formula) -> Mask:
        values = np.zeros(self._frame.size, dtype=bool)
        values[self._frame.point_of] = self._on_all(formula)
        return values

    def extension(self, formula: Formula) -> int:
        return as_bits(self.at_worlds(formula))

    def shortened(self, formula: Formula, works: Callable[[int], bool]) -> Formula:
        return shorten(formula, lambda f: works(self.extension(f)))

    def separating(self, formula: Formula, first: int, second: int, limits: Limits) -> Formula:
        values = self._asking([first, second])
        return shorten(formula, lambda f: values(f) == [True, False], limits)

    def _asking(self, points: Sequence[int]) -> Callable[[Formula], list[bool]]:
        graphs, worlds = self._assignments.decode(np.array(points, dtype=np.int64))
        questions = []
        for graph in np.bincount(graphs).nonzero()[0].tolist():
            is_here = graphs == graph
            here = {variable: indices[is_here] for variable, indices in worlds.items()}
            questions.append((self._on_one(graph), is_here, here))

        def values(formula: Formula) -> list[bool]:
            found = np.empty(len(points), dtype=bool)
            for evaluator, is_here, here in questions:
                found[is_here] = evaluator.under(formula, here)
            return list(found.tolist())

        return values
