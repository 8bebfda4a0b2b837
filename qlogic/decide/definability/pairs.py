"""Two vectors of counts that a quantifier tells apart and a logic does not.

z3 proposes two that agree on the logic's questions so far. If some question tells them apart, z3
learns it and proposes again. Whatever z3 is told is true of every such pair, so when it finds none,
there is none.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

import z3

from qlogic.decide.arithmetic import is_linear
from qlogic.decide.definability.asymptotics import period
from qlogic.decide.definability.questions import Counts, Pair, Question, is_own_family, separators
from qlogic.decide.definability.solver import MAX_EFFORT, CountSolver, unused_colors
from qlogic.decide.linear import whole
from qlogic.errors import UndecidedError
from qlogic.logic import Family, Logic, Quantifier
from qlogic.logic.families import Doubling, Graded, Ratio

__all__ = ["PairSearch", "WholeFamilySearch", "counted_alike", "lessons"]

MAX_LEARNED = 2_000
MAX_LEARNED_OF_OWN = 200  # a user's family has to be scanned for each one
_LESSONS_AT_ONCE = 48
_MAX_MODULUS = 12
_PROPOSALS_OUT_OF_PROPORTION = 8


def lessons(members: Iterable[Quantifier | Family], pair: Pair) -> list[Question]:
    """Some questions that tell the pair apart. The kinds that run out soonest come first."""
    quantifiers = [member for member in members if isinstance(member, Quantifier)]
    families = [member for member in members if isinstance(member, Family)]
    return (
        list(islice(separators(filter(is_linear, quantifiers), pair), 1))
        or [q for f in families for q in islice(separators([f], pair), _LESSONS_AT_ONCE)]
        or list(islice(separators((q for q in quantifiers if not is_linear(q)), pair), 1))
    )


def counted_alike(logic: Logic, a: z3.ArithRef, b: z3.ArithRef) -> Iterator[z3.BoolRef]:
    """What holds of one color's two counts if the logic's counting families see no difference."""
    for family in logic.members:
        if isinstance(family, Doubling):
            yield z3.Or(a == b, z3.And(a < 2 * b, b < 2 * a))
        elif isinstance(family, Graded):
            yield a == b if family.cap is None else z3.Or(a == b, z3.If(a < b, a, b) >= family.cap)


class PairSearch:
    """A search that learns one question at a time. The first vector has the greater sum."""

    def __init__(self, logic: Logic, width: int, effort: int = MAX_EFFORT) -> None:
        self._logic, self._solver = logic, CountSolver(2**width, effort)
        self._first, self._second = self._solver.vector(), self._solver.vector()
        self._solver.require(z3.Sum(self._first) >= z3.Sum(self._second))
        self.learned: dict[Question, None] = {}

    def find(self, quantifier: Quantifier, *assumptions: z3.BoolRef) -> Pair | None:
        """A pair, or None if there is none. Raises `UndecidedError` if neither can be shown."""
        target = Question.plain(quantifier)
        unused = unused_colors(quantifier, self._first, self._second)
        differ = z3.And(z3.Not(self._agree(target)), *unused)
        while found := self._solver.solution(differ, *assumptions):
            pair = found[0], found[1]
            for counts in pair:
                self._solver.teach(target, counts)
            if not (questions := self._lessons(target, pair)) and target.separates(pair):
                return pair
            self.learn(questions, pair)
            for special_case in self._special_cases(quantifier, pair):
                if near := self.find(quantifier, *assumptions, special_case):
                    return near
        return None

    def smallest(self, quantifier: Quantifier, pair: Pair) -> tuple[Pair, bool]:
        """A pair of least out-degree and then least sum, and whether that could be proved."""
        degree, other = z3.Sum(self._first), z3.Sum(self._second)
        pair, lowest = self._solver.least(
            degree, lambda p: sum(p[0]), lambda bound: self.find(quantifier, bound), pair
        )
        no_higher = self.within(sum(pair[0]))
        pair, fewest = self._solver.least(
            other, lambda p: sum(p[1]), lambda bound: self.find(quantifier, no_higher, bound), pair
        )
        return pair, lowest and fewest

    def within(self, degree: int) -> z3.BoolRef:
        return z3.Sum(self._first) <= whole(degree, self._solver.context)

    def learn(self, questions: Iterable[Question], examples: Iterable[Counts] = ()) -> None:
        for question in questions:
            if question not in self.learned:
                self._solver.require(self._agree(question))
                self.learned[question] = None
            for counts in examples:
                self._solver.teach(question, counts)
        most = MAX_LEARNED_OF_OWN if any(map(is_own_family, self._logic.members)) else MAX_LEARNED
        if len(self.learned) > most:
            raise UndecidedError(f"the search is past its limit of {most:,} modalities")

    def _lessons(self, target: Question, pair: Pair) -> list[Question]:
        return lessons(self._logic.members, pair)

    def _special_cases(self, quantifier: Quantifier, refuted: Pair) -> Iterable[z3.BoolRef]:
        """Constraints under which a pair may be easier to find."""
        return ()

    def _agree(self, question: Question) -> z3.BoolRef:
        first, second = (self._solver.answer(question, v) for v in (self._first, self._second))
        return first == second


class WholeFamilySearch(PairSearch):
    """A search that also knows what all the members of a built-in family say together.

    `ratio` says that one vector is a multiple of the other, which is not linear. But then both lie
    on one ray from zero, where any linear quantifier settles on one answer. To find a pair, the
    factor or the ray is fixed, which is linear. For `ratio` alone, one of the two succeeds: if a
    quantifier never changes when counts are multiplied by twice its period, it has always settled.
    """

    def __init__(self, logic: Logic, width: int, effort: int = MAX_EFFORT) -> None:
        super().__init__(logic, width, effort)
        self._has_ratio, self._patience = Ratio() in logic.members, _PROPOSALS_OUT_OF_PROPORTION
        self._columns = list(zip(self._first, self._second, strict=True))
        for a, b in self._columns:
            self._solver.require(*counted_alike(logic, a, b))
            if self._has_ratio:
                self._solver.require(z3.Or(z3.And(a == 0, b == 0), z3.And(a > b, b > 0)))

    def find(self, quantifier: Quantifier, *assumptions: z3.BoolRef) -> Pair | None:
        if self._has_ratio and is_linear(quantifier):
            target, zero = Question.plain(quantifier), (0,) * len(self._first)
            a, b = (self._solver.answer(target, zero, v) for v in (self._first, self._second))
            self._solver.require(a == b)
        return super().find(quantifier, *assumptions)

    def _special_cases(self, quantifier: Quantifier, refuted: Pair) -> Iterator[z3.BoolRef]:
        first, second = refuted
        up, down = sum(first), sum(second)
        if not self._has_ratio or all(a * down == b * up for a, b in zip(*refuted, strict=True)):
            return
        if lessons([m for m in self._logic.members if isinstance(m, Quantifier)], refuted):
            return
        yield self._on_ray(first)
        yield self._on_ray(second)
        yield self._multiple(2 * period(quantifier) if is_linear(quantifier) else 2, 1)
        yield self._multiple(up, down)
        self._patience -= 1
        if self._patience == 0:
            self._require_multiples(quantifier)

    def _require_multiples(self, quantifier: Quantifier) -> None:
        """Say just what `ratio` does. That is nonlinear arithmetic, which z3 sometimes settles."""
        members = [m for m in (quantifier, *self._logic.members) if isinstance(m, Quantifier)]
        modulus = math.lcm(*map(period, filter(is_linear, members)))
        step = self._solver.vector()
        for vector in (self._first, self._second):
            factor = z3.FreshInt(ctx=self._solver.context)
            self._solver.require(factor > 0)
            for count, unit in zip(vector, step, strict=True):
                self._solver.require(count == factor * unit)
                for rest in range(modulus if modulus <= _MAX_MODULUS else 0):  # z3 needs the hint
                    follows = (count - rest * unit) % modulus == 0
                    self._solver.require(z3.Implies(factor % modulus == rest, follows))

    def _multiple(self, up: int, down: int) -> z3.BoolRef:
        up, down = (whole(number, self._solver.context) for number in (up, down))
        return z3.And([a * down == b * up for a, b in self._columns])

    def _on_ray(self, step: Counts) -> z3.BoolRef:
        total, *units = (whole(number, self._solver.context) for number in (sum(step), *step))
        return z3.And(
            [
                count * total == unit * z3.Sum(vector)
                for vector in (self._first, self._second)
                for count, unit in zip(vector, units, strict=True)
            ]
        )
