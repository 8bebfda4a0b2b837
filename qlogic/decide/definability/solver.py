"""z3, with vectors of successor counts for unknowns and questions about them for constraints."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar

import z3

from qlogic.decide.arithmetic import check, condition_on, is_linear, value_in
from qlogic.decide.definability.asymptotics import eventually
from qlogic.decide.definability.questions import Counts, Question
from qlogic.decide.linear import whole
from qlogic.errors import LimitError, UndecidedError
from qlogic.logic import Quantifier
from qlogic.logic.syntax import MAX_DIGITS
from qlogic.logic.venn import grown

__all__ = ["MAX_EFFORT", "CountSolver", "representatives", "unused_colors"]

T = TypeVar("T")
Unknowns = Sequence[z3.ArithRef]

# In z3's own measure of work, which unlike a time limit gives one answer on all machines.
MAX_EFFORT = 20_000_000
MAX_FACTS = 200
MAX_BISECTIONS = 64
# A test that is not linear is run on the counts that z3 proposes, and may take time or memory.
MAX_NONLINEAR_DEGREE = 10**9


class CountSolver:
    """A quantifier that is not linear is some function, of which z3 knows what `teach` told it."""

    def __init__(self, colors: int, effort: int = MAX_EFFORT) -> None:
        self.context, self._colors, self._effort = z3.Context(), colors, effort
        self._solver = z3.SimpleSolver(self.context)
        self._vectors: list[Unknowns] = []
        self._templates: dict[tuple[Quantifier, int], tuple[Unknowns, z3.BoolRef]] = {}
        self._taught: set[tuple[Quantifier, Counts]] = set()

    def vector(self) -> Unknowns:
        counts: Unknowns = z3.IntVector(f"count{len(self._vectors)}", self._colors, self.context)
        self._vectors.append(counts)
        self.require(*(count >= 0 for count in counts))
        return counts

    def require(self, *constraints: z3.BoolRef) -> None:
        self._solver.add(*constraints)

    def answer(self, question: Question, *vectors: Unknowns | Counts) -> z3.BoolRef:
        """The answer at one vector or, given a start and a step, in the long run on that ray."""
        variables, template = self._template(question.quantifier, len(vectors))
        sizes = [size for vector in vectors for size in question.cells(vector)]
        terms = [whole(size, self.context) if isinstance(size, int) else size for size in sizes]
        return z3.substitute(template, *zip(variables, terms, strict=True))

    def teach(self, question: Question, counts: Counts) -> None:
        """Tell z3 the true answer here, unless it can work that out."""
        if is_linear(question.quantifier):
            return
        if len(self._taught) > MAX_FACTS or sum(counts) > MAX_NONLINEAR_DEGREE:
            raise UndecidedError(f"the quantifier {question.quantifier} is not linear")
        self._taught.add((question.quantifier, tuple(question.cells(counts))))
        self.require(self.answer(question, counts) == question.answer(counts))

    def solution(self, *assumptions: z3.BoolRef) -> tuple[Counts, ...] | None:
        """Values for all the vectors, or None if there are none.

        Small values come first, so a search that rules out one after another misses none.
        """
        if not self._check(*assumptions):
            return None
        found, bound = self._values(), 3
        while bound < max(map(sum, found)):
            small = (z3.Sum(vector) <= whole(bound, self.context) for vector in self._vectors)
            if self._check(*assumptions, *small):
                return self._values()
            bound *= bound
        return found

    def least(
        self, term: z3.ArithRef, measure: Callable[[T], int], find: Callable[..., T | None], best: T
    ) -> tuple[T, bool]:
        """The result of `find` whose term is least, and whether that could be proved."""
        low, bound = 0, measure(best) - 1  # the first result is often the least
        with suppress(UndecidedError, LimitError):
            for _ in range(MAX_BISECTIONS):
                if low == measure(best):
                    break
                if (found := find(term <= whole(bound, self.context))) is None:
                    low = bound + 1
                else:
                    best = found
                bound = (low + measure(best)) // 2
        return best, low == measure(best)

    def _check(self, *assumptions: z3.BoolRef) -> bool:
        spent = int(getattr(self._solver.statistics(), "rlimit_count", 0))
        try:
            return check(self._solver, *assumptions, effort=max(self._effort - spent, 1))
        except UndecidedError as error:
            raise UndecidedError("the arithmetic was too hard for z3") from error

    def _values(self) -> tuple[Counts, ...]:
        model = self._solver.model()
        values = tuple(tuple(value_in(model, count) for count in v) for v in self._vectors)
        if max(map(max, values)) > 10**MAX_DIGITS:  # no formula could name it
            raise LimitError(f"a count is past the limit of {MAX_DIGITS:,} digits")
        return values

    def _template(self, quantifier: Quantifier, vectors: int) -> tuple[Unknowns, z3.BoolRef]:
        if (quantifier, vectors) not in self._templates:
            size = 2**quantifier.width
            variables = z3.IntVector("cell", size * vectors, self.context)
            cells, steps = variables[:size], variables[size:]
            condition = condition_on(quantifier, cells)
            if condition is None:
                sorts = [*(cell.sort() for cell in cells), z3.BoolSort(self.context)]
                condition = z3.Function(f"test{len(self._templates)}", *sorts)(*cells)
            elif steps:
                condition = eventually(condition, cells, steps)
            self._templates[quantifier, vectors] = variables, condition
        return self._templates[quantifier, vectors]


@lru_cache(maxsize=256)
def representatives(quantifier: Quantifier) -> tuple[int, ...]:
    """For each Venn cell, the first that the quantifier treats just as it does this one.

    Merging such cells loses nothing, and a wide quantifier is often left with only a few.
    """
    cells = range(2**quantifier.width)
    if quantifier.width <= 2 or not is_linear(quantifier):
        return tuple(cells)
    solver, question = CountSolver(len(cells)), Question.plain(quantifier)
    counts = solver.vector()
    answers: dict[int, z3.BoolRef] = {}  # for each representative, with one more successor there
    firsts = []
    for cell in cells:
        answer = solver.answer(question, grown(counts, cell))
        firsts.append(next((c for c in answers if not solver.solution(answers[c] != answer)), cell))
        answers.setdefault(firsts[-1], answer)
    return tuple(firsts)


def unused_colors(quantifier: Quantifier, *vectors: Unknowns) -> list[z3.BoolRef]:
    """That the vectors have only colors that are `representatives`."""
    merged = [cell for cell, first in enumerate(representatives(quantifier)) if cell != first]
    return [vector[cell] == 0 for vector in vectors for cell in merged]
