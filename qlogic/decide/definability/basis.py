"""Finitely many questions of a logic that fix a quantifier's answer, and the proof of a formula."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import z3

from qlogic.decide.definability.pairs import PairSearch, lessons
from qlogic.decide.definability.questions import Counts, Pair, Question
from qlogic.decide.definability.rays import Rays, RaySearch
from qlogic.decide.definability.solver import CountSolver, representatives
from qlogic.errors import UndecidedError
from qlogic.logic import (
    And,
    Box,
    Constant,
    Formula,
    Iff,
    Implies,
    Logic,
    Modality,
    Not,
    Or,
    Prop,
    Quantifier,
)
from qlogic.logic.families import Doubling, Graded, Ratio

__all__ = ["Basis", "counterexample", "find_basis"]

_ENDLESS = (Graded(), Doubling(), Ratio())
_CONNECTIVES: dict[type[Formula], tuple[Any, Any]] = {  # on truth values, and on z3's terms
    Not: (operator.not_, z3.Not),
    And: (operator.and_, z3.And),
    Or: (operator.or_, z3.Or),
    Implies: (operator.le, z3.Implies),
    Iff: (operator.eq, operator.eq),
}


class Basis(NamedTuple):
    """Vectors that agree on all these `questions` agree on the quantifier.

    `examples` are the vectors that showed the need for them.
    """

    questions: list[Question]
    examples: list[Counts]


def find_basis(quantifier: Quantifier, logic: Logic) -> Basis | Rays:
    """A basis, or rays that rule one out; otherwise `UndecidedError` is raised.

    This is for a logic that has not been found to miss a pair that the quantifier tells apart.
    """
    search = _BasisSearch(logic, quantifier.width)
    is_endless = any(family in logic.members for family in _ENDLESS)
    if is_endless and RaySearch.can_take(quantifier, logic):
        ray_search = RaySearch(quantifier, logic)
        if rays := ray_search.find():
            return rays
        search.learn(ray_search.learned)
    if search.find(quantifier):
        raise UndecidedError(f"{logic} seems to miss a pair that could not be confirmed")
    firsts = representatives(quantifier)
    questions = (Question(q, tuple(way[first] for first in firsts)) for q, way in search.learned)
    return Basis(list(dict.fromkeys(questions)), list(dict.fromkeys(search.examples)))


def counterexample(quantifier: Quantifier, formula: Formula, names: Sequence[str]) -> Counts | None:
    """Counts at which a formula differs from the quantifier applied to the propositions named.

    None proves them equivalent. The formula has depth 1, and no proposition outside a modality.
    """
    solver, target = CountSolver(2**quantifier.width), Question.plain(quantifier)
    unknowns = solver.vector()
    questions = {
        node: _question(node, names) for node in formula.subformulas() if isinstance(node, Modality)
    }
    terms = {node: solver.answer(question, unknowns) for node, question in questions.items()}
    solver.require(_value(formula, terms, solver.context) != solver.answer(target, unknowns))
    while found := solver.solution():
        [counts] = found
        answers = {node: question.answer(counts) for node, question in questions.items()}
        if _value(formula, answers) != target.answer(counts):
            return counts
        for question in (target, *questions.values()):
            solver.teach(question, counts)
    return None


class _BasisSearch(PairSearch):
    def __init__(self, logic: Logic, width: int) -> None:
        super().__init__(logic, width)
        self.examples: list[Counts] = []

    def _lessons(self, target: Question, pair: Pair) -> list[Question]:
        """Those of two neighbors are preferred, since they name the very threshold that counts."""
        near = _neighbors(target, pair) if target.separates(pair) else pair
        self.examples += [*pair, *near]
        useful = [q for q in lessons(self._logic.members, near) if q.separates(pair)]
        return useful or super()._lessons(target, pair)


def _neighbors(target: Question, pair: Pair) -> Pair:
    """Two vectors between these that the target still tells apart, and that differ by one."""
    first, second = pair
    for color in range(len(first)):
        moved = (*first[:color], second[color], *first[color + 1 :])
        if target.separates((first, moved)):
            second = moved
            break
        first = moved
    while max(abs(a - b) for a, b in zip(first, second, strict=True)) > 1:
        middle = tuple((a + b) // 2 for a, b in zip(first, second, strict=True))
        first, second = (first, middle) if target.separates((first, middle)) else (middle, second)
    return first, second


def _question(modality: Modality, names: Sequence[str]) -> Question:
    """What <Q>(a, ..) asks. For [Q]a, it is <Q>~a."""
    placement = []
    for color in range(2 ** len(names)):
        valuation: dict[Formula, bool] = {Prop(p): color >> i & 1 == 1 for i, p in enumerate(names)}
        inside = [_value(a, valuation) != isinstance(modality, Box) for a in modality.children]
        placement.append(sum(flag << i for i, flag in enumerate(inside)))
    return Question(modality.quantifier, tuple(placement))


def _value(formula: Formula, atoms: Mapping[Any, Any], context: z3.Context | None = None) -> Any:
    """The truth value, or with a context the term, given those of propositions or of questions."""
    values: dict[Formula, Any] = {}
    for node in formula.subformulas(enter=lambda node: not isinstance(node, Modality)):
        kind, operands = type(node), [values.get(child) for child in node.children]
        if isinstance(node, Box):
            kind, operands = Not, [atoms[node]]
        if isinstance(node, Constant):
            values[node] = node.value if context is None else z3.BoolVal(node.value, context)
        elif kind in _CONNECTIVES:
            values[node] = _CONNECTIVES[kind][context is not None](*operands)
        else:
            values[node] = atoms[node]
    return values[formula]
