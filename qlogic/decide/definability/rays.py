"""Why an infinite logic may fail to define a quantifier, though it tells apart all that that does.

A formula has finitely many quantifiers. Suppose that two vectors grow along rays so that each
quantifier of the logic, from some point on, answers them alike, and ours does not. Then no formula
defines ours. For `even` in `graded`, the rays are 2t and 2t + 1 successors.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import z3

from qlogic.decide.arithmetic import is_linear
from qlogic.decide.definability.asymptotics import horizon, period
from qlogic.decide.definability.pairs import counted_alike, lessons
from qlogic.decide.definability.questions import (
    Pair,
    Question,
    is_own_family,
    placements,
    separators,
    share,
)
from qlogic.decide.definability.solver import CountSolver, unused_colors
from qlogic.decide.linear import whole
from qlogic.errors import SelfCheckError
from qlogic.logic import Logic, Quantifier
from qlogic.logic.families import Doubling, Ratio, above

__all__ = ["RaySearch", "Rays"]

MAX_PROPOSALS = 400


class Rays(NamedTuple):
    """Two vectors of counts that grow with t: each is its start, plus t times its step."""

    starts: Pair
    steps: Pair

    def at(self, t: int) -> Pair:
        first, second = (
            tuple(count + t * more for count, more in zip(start, step, strict=True))
            for start, step in zip(self.starts, self.steps, strict=True)
        )
        return first, second

    @property
    def size(self) -> int:
        return sum(map(sum, self.at(1)))


class RaySearch:
    """As the search for a pair, but of answers in the long run. `parallel` rays have one step."""

    @staticmethod
    def can_take(quantifier: Quantifier, logic: Logic) -> bool:
        """Whether all the quantifiers are linear, and all the families built in."""
        return all(
            is_linear(m) if isinstance(m, Quantifier) else not is_own_family(m)
            for m in (quantifier, *logic.members)
        )

    def __init__(self, quantifier: Quantifier, logic: Logic, *, parallel: bool = False) -> None:
        self._target, self._logic = Question.plain(quantifier), logic
        self._quantifiers = [m for m in logic.members if isinstance(m, Quantifier)]
        self._period = math.lcm(*map(period, [quantifier, *self._quantifiers]))
        self.learned: dict[Question, None] = {}
        self._solver = solver = CountSolver(2**quantifier.width)
        x, y, u, v = self._x, self._y, self._u, self._v = [solver.vector() for _ in range(4)]
        solver.require(solver.answer(self._target, x, u), z3.Not(solver.answer(self._target, y, v)))
        solver.require(z3.Sum(u) > 0, *unused_colors(quantifier, x, y, u, v))
        for a, b, a_step, b_step in zip(x, y, u, v, strict=True):
            solver.require((a_step > 0) == (b_step > 0))
            if parallel or Ratio() in logic.members:
                solver.require(a_step == b_step)
            solver.require(*(z3.Or(a_step > 0, alike) for alike in counted_alike(logic, a, b)))

    def find(self) -> Rays | None:
        """Small rays, with the quantifier true on the first. None does not mean there are none."""
        if (rays := self._find()) is None:
            return None
        size = z3.Sum([*self._x, *self._y, *self._u, *self._v])
        rays, _ = self._solver.least(size, lambda found: found.size, self._find, rays)
        first, second = (tuple(self._period * more for more in step) for step in rays.steps)
        return Rays(rays.starts, (first, second))

    def _find(self, *assumptions: z3.BoolRef) -> Rays | None:
        same_step: list[z3.BoolRef] = []
        for _ in range(MAX_PROPOSALS):
            if (found := self._solver.solution(*assumptions, *same_step)) is None:
                if not same_step:
                    break
                same_step = []
                continue
            rays = Rays((found[0], found[1]), (found[2], found[3]))
            if not (questions := self._lessons(rays)):
                return rays
            for question in questions:
                a = self._solver.answer(question, self._x, self._u)
                self._solver.require(a == self._solver.answer(question, self._y, self._v))
                self.learned[question] = None
            if questions[0].quantifier not in self._quantifiers:  # each step has its own thresholds
                values = (whole(more, self._solver.context) for more in rays.steps[0])
                same_step = [more == value for more, value in zip(self._u, values, strict=True)]
        return None

    def _lessons(self, rays: Rays) -> list[Question]:
        """Questions that tell the rays apart in the long run, by evaluating far along them."""
        degree = max(map(sum, rays.starts))
        settled = max(horizon(q, degree) for q in [self._target.quantifier, *self._quantifiers])
        far = rays.at(self._period * settled)
        if list(map(self._target.answer, far)) != [True, False]:
            raise SelfCheckError(f"{self._target.quantifier} does not tell apart the rays {rays}")
        return lessons(self._quantifiers, far) or [*dict.fromkeys(self._thresholds(rays, degree))]

    def _thresholds(self, rays: Rays, degree: int) -> Iterator[Question]:
        """The same for the families. What `graded` asks is all in the constraints already."""
        for family in self._logic.members:
            if isinstance(family, Doubling):
                for question in separators([family], rays.starts):
                    if question.cells(rays.steps[0])[1] == 0:
                        yield question
            elif isinstance(family, Ratio):
                # If any threshold does it, one of the first two from the lower limit does.
                for inside in placements(1, [*rays.starts, *rays.steps]):
                    first = family.threshold_from(min(share(inside, step) for step in rays.steps))
                    second = first + Fraction(1, family.steps or 1)
                    for threshold in (t for t in (first, second) if t < 1):
                        question = Question(above(threshold), inside)
                        if question.separates(rays.at(threshold.denominator * degree + 1)):
                            yield question
