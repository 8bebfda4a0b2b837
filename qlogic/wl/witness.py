"""Builds distinguishing formulas of least depth from the history of a refinement.

If two points part in round d + 1, some quantifier and sets of round-d colors show it. The
arguments need only be right on the two points' neighbors, which part by round d.
"""

import copy
from collections.abc import Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from qlogic.errors import SelfCheckError
from qlogic.frame import Frame
from qlogic.logic import Diamond, Formula, Logic, Not, Relation, Term, conjunction, simplify
from qlogic.progress import task
from qlogic.recursion import drive
from qlogic.semantics.covering import Asking, Covering
from qlogic.semantics.shorten import Limits, has_few_parts
from qlogic.wl.coarse_cuts import coarse_cut
from qlogic.wl.cut_choice import Contrast, CutChooser
from qlogic.wl.cuts import Cut, CutFinder
from qlogic.wl.decision_diagram import DiagramTooLarge
from qlogic.wl.history import History
from qlogic.wl.places import place_of
from qlogic.wl.truth import truth_on

__all__ = ["Witnesses"]

# Neighborhoods larger than this, such as a whole graph, are looked at only if no other will do.
LARGE = 1000
# An argument is built color by color only if it has to take in, or leave out, at most this many.
NAMED_COLORS = 20
# Each attempt to shorten a formula looks at all that lies within its depth. So one of few parts is
# shortened to the end if it is at most this deep, or its depth times the frame's size is within
# the work. Any other gets that work, in points and edges: about half a second.
NEAR_DEPTH = 20
SHORTENING_WORK = 150_000_000
STEP_OVERHEAD = 5_000

T = TypeVar("T")
_NOBODY = np.zeros(0, dtype=np.int32)


class Witnesses:
    """Makes formulas for one frame and logic, sharing the parts that recur."""

    def __init__(self, frame: Frame, logic: Logic, history: History) -> None:
        self.frame, self.history, self.truth = frame, history, truth_on(frame)
        self._finder = CutFinder(logic, frame.max_degree)
        self._chooser = CutChooser(frame, history, self._finder)
        self._covering = Covering(self.truth, partial(_depth_apart, history))
        self._by_colors: dict[tuple[int, int, int], Formula] = {}

    def conjuncts(self, point: int, rivals: Sequence[int]) -> list[Formula]:
        """Formulas that are true at a point and together exclude all rivals. Each is needed."""
        return self._run(self._covering.conjuncts(point, rivals))

    def arguments(self, contrast: Contrast, finder: CutFinder) -> list[Formula]:
        """Formulas about which some quantifier of the finder's tells two neighborhoods apart."""
        best = CutChooser(self.frame, self.history, finder).best([contrast])
        assert best is not None
        return self._run(self._arguments(*best, finder))[1]

    def short(self, first: int, second: int) -> Formula:
        """A formula of least depth, true at the first and false at the second, and shortened."""
        frame, formula = self.frame, simplify(conjunction(self.conjuncts(first, [second])))
        size = frame.size + frame.edge_count
        is_near = formula.depth <= max(NEAR_DEPTH, SHORTENING_WORK / size)
        work = SHORTENING_WORK / (size + STEP_OVERHEAD)
        steps = None if is_near and has_few_parts(formula) else work
        limits = Limits(keep_depth=True, steps=steps)
        if not formula.depth or not limits.allow(formula):
            return formula
        return self.truth.separating(formula, first, second, limits)

    def branch(self) -> "Witnesses":
        """One that reuses what this has made so far, and has no effect on what this makes next."""
        other = copy.copy(self)
        other._by_colors = dict(self._by_colors)
        return other

    def _run(self, computation: Asking[T]) -> T:
        with task("building a formula"):
            return drive(computation, self._distinguishing, {})

    def _distinguishing(self, pair: tuple[int, int]) -> Asking[Formula]:
        first, second = pair
        depth = _depth_apart(self.history, first, second)
        ours, theirs = self.history.color(first, depth), self.history.color(second, depth)
        if (depth, theirs, ours) in self._by_colors:
            return Not(self._by_colors[depth, theirs, ours])
        if (formula := self._by_colors.get((depth, ours, theirs))) is not None:
            return formula
        if depth == 0:
            formula = self.frame.literal(first, second)
        else:
            contrast, cut = self._best_cut(first, second, depth - 1)
            cut, arguments = yield from self._arguments(contrast, cut, self._finder)
            formula = Diamond(cut.quantifier, *arguments, relation=contrast.relation)
            formula = formula if cut.at_first else Not(formula)
        self._by_colors[depth, ours, theirs] = formula
        return formula

    def _arguments(
        self, contrast: Contrast, cut: Cut, finder: CutFinder
    ) -> Asking[tuple[Cut, list[Formula]]]:
        """Formulas for a cut's arguments; or, if those would be long, another cut with its own."""
        is_long = any(min(map(len, sides)) > NAMED_COLORS for sides in cut.arguments)
        if is_long and (coarse := (yield from coarse_cut(contrast, finder, self.truth))):
            return coarse
        arguments = []
        for inside, outside in contrast.sides(cut):
            arguments.append((yield from self._covering.separating(inside, outside)))
        return cut, arguments

    def _best_cut(self, first: int, second: int, depth: int) -> tuple[Contrast, Cut]:
        ours, theirs = self.frame.neighborhoods_at(first), self.frame.neighborhoods_at(second)
        both = [
            (relation, ours.get(relation, _NOBODY), theirs.get(relation, _NOBODY))
            for relation in sorted({*ours, *theirs}, key=_plainest_first)
        ]
        for large in (False, True):
            contrasts = [
                Contrast.of(relation, here, there, self.history, depth)
                for relation, here, there in both
                if (len(here) + len(there) > LARGE) == large
            ]
            try:
                if best := self._chooser.best(contrasts):
                    return best
            except DiagramTooLarge as error:
                widest = max(contrasts, key=lambda contrast: len(contrast.examples))
                raise error.at(place_of(self.frame, first, widest.relation)) from None
        raise SelfCheckError("two worlds parted, but no quantifier tells them apart now")


def _depth_apart(history: History, first: int, second: int) -> int:
    depth = history.parting_depth(first, second)
    assert depth is not None
    return depth


def _plainest_first(relation: Relation) -> tuple[bool, int, str]:
    is_stored = relation is None or isinstance(relation, str)
    return not is_stored, relation.size if isinstance(relation, Term) else 0, str(relation)
