"""The modal operators that rules may use: a logic's quantifiers, each on one argument."""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.logic import FALSE, SOME, TRUE, Box, Diamond, Formula, Logic, Not, Quantifier, Relation
from qlogic.logic.builtin import atleast, exactly
from qlogic.logic.families import at_least
from qlogic.model.arrays import Ints, offsets_of, ranges

__all__ = ["Operator", "Operators"]

MAX_OPERATORS = 10
MAX_THRESHOLD = 32  # a family is represented as at this out-degree, or below
MAX_EXACTLY = 2

# The arguments a, false, true and ~a, by their values where a fails and where it holds.
_ARGUMENTS = ((0, 1), (0, 0), (1, 1), (1, 0))


class Operator(NamedTuple):
    """<Q>(..), or its negation, where each argument is a, ~a, true or false for one formula a."""

    quantifier: Quantifier
    arguments: tuple[tuple[int, int], ...]
    negated: bool

    def formula(self, body: Formula, relation: Relation) -> Formula:
        opposite = body.children[0] if isinstance(body, Not) else ~body
        if self.negated and self.quantifier == SOME and opposite.size < body.size:
            return Box(SOME, opposite, relation=relation)
        forms = dict(zip(_ARGUMENTS, (body, FALSE, TRUE, opposite), strict=True))
        arguments = map(forms.__getitem__, self.arguments)
        diamond = Diamond(self.quantifier, *arguments, relation=relation)
        return ~diamond if self.negated else diamond

    def answers(self, n: Ints, k: Ints) -> NDArray[np.bool_]:
        """Whether it holds where k of n successors satisfy a."""
        cells = np.zeros((len(n), 2**self.quantifier.width), dtype=np.int64)
        for holds, count in enumerate((n - k, k)):
            cells[:, sum(values[holds] << i for i, values in enumerate(self.arguments))] += count
        answers: NDArray[np.bool_] = self.quantifier.holds_for_each(cells) ^ self.negated
        return answers


class Operators:
    """A few operators that differ at the given out-degrees, and a table of their answers.

    Operator i holds where k of n successors satisfy the argument iff `answers[i, starts[n] + k]`.
    Those in `defined` are exact counts that the logic has only by definition.
    """

    def __init__(self, logic: Logic, degrees: Ints) -> None:
        self.starts = np.zeros(degrees.max(initial=0) + 1, dtype=np.int32)
        self.starts[degrees] = offsets_of(degrees + 1)[:-1]
        n, k = np.repeat(degrees, degrees + 1), ranges(0 * degrees, degrees + 1)
        own = list(_all_operators(logic, min(len(self.starts) - 1, MAX_THRESHOLD)))
        own = _spread(_distinct(own, n, k))
        chosen = _distinct([*own, *_exact_counts(logic)], n, k)
        self.defined = {i for i in range(2 * len(chosen)) if i % len(chosen) >= len(own)}
        self.operators = chosen + [operator._replace(negated=True) for operator in chosen]
        self.first_negated = len(chosen)
        self.answers = [operator.answers(n, k) for operator in self.operators]


def _all_operators(logic: Logic, max_degree: int) -> Iterator[Operator]:
    for quantifier in logic.representation(max_degree):
        if quantifier.width == 1:
            yield Operator(quantifier, _ARGUMENTS[:1], False)
        else:
            for arguments in islice(product(_ARGUMENTS, repeat=quantifier.width), 64):
                yield Operator(quantifier, arguments, False)


def _exact_counts(logic: Logic) -> Iterator[Operator]:
    """<exactly(c)>a where it is short for <atleast(c)>a & ~<atleast(c + 1)>a of the logic.

    The search could not reach the long form, in which it would have to grow a twice, in step.
    """
    members = set(logic.representation(MAX_EXACTLY + 1))
    for c in range(1, MAX_EXACTLY + 1):
        if members & {at_least(c), atleast(c)} and atleast(c + 1) in members:
            yield Operator(exactly(c), _ARGUMENTS[:1], False)


def _distinct(operators: list[Operator], n: Ints, k: Ints) -> list[Operator]:
    """Those that are not constant, and neither an earlier one nor its negation."""
    distinct: dict[bytes, Operator] = {}
    for operator in operators:
        answers = operator.answers(n, k)
        if answers.any() and not answers.all() and (~answers).tobytes() not in distinct:
            distinct.setdefault(answers.tobytes(), operator)
    return list(distinct.values())


def _spread(operators: list[Operator]) -> list[Operator]:
    """The first few, which are the simplest, and then ever fewer of the later ones."""
    if len(operators) <= MAX_OPERATORS:
        return operators
    later = np.geomspace(4, len(operators), MAX_OPERATORS - 3).round().astype(int) - 1
    return [operators[i] for i in sorted({0, 1, 2, *later.tolist()})]
