"""Quantifiers that are not linear, as functions that z3 may choose until it is corrected."""

import math
from collections.abc import Iterator, Sequence

import z3

from qlogic.decide.arithmetic import value_in
from qlogic.decide.linear import NotLinear, Translation
from qlogic.decide.venn import inputs_of
from qlogic.logic import Quantifier
from qlogic.logic.builtin import PLAIN
from qlogic.logic.exact import Term

__all__ = ["OpaqueQuantifiers"]

# So many wrong solutions are corrected, if they have no more than so many successors.
MAX_CORRECTIONS = 50
MAX_DEGREE = 10**10
# Up to this out-degree, a correction at width 1 gives the answers for every k.
MAX_ROW = 16


class OpaqueQuantifiers:
    """Each is some function of the sizes that it reads, so "unsatisfiable" is still a proof."""

    def __init__(self) -> None:
        self._functions: dict[Quantifier, z3.FuncDeclRef] = {}
        self._corrections = 0

    def answer(self, quantifier: Quantifier, cells: Sequence[z3.ArithRef]) -> z3.BoolRef:
        context = cells[0].ctx
        inputs = [_total(cells, chosen) for chosen in inputs_of(quantifier)]
        if quantifier not in self._functions:
            sorts = [z3.IntSort(context)] * len(inputs) + [z3.BoolSort(context)]
            self._functions[quantifier] = z3.Function(f"quantifier{len(self._functions)}", *sorts)
        return self._functions[quantifier](*inputs)

    def lessons(
        self, model: z3.ModelRef, uses: Sequence[tuple[Quantifier, Sequence[z3.ArithRef]]]
    ) -> list[z3.BoolRef] | None:
        """Truths that rule out a solution, if it has an answer wrong. None is giving up."""
        lessons: list[z3.BoolRef] = []
        for quantifier, cells in uses:
            sizes = [value_in(model, cell) for cell in cells]
            if sum(sizes) > MAX_DEGREE:
                return None
            guess = z3.is_true(model.eval(self.answer(quantifier, cells), model_completion=True))
            if guess != quantifier.holds(sizes):
                slices = list(self._slices(quantifier, cells, sizes))
                row = quantifier.width == 1 and not slices and (n := sum(sizes)) <= MAX_ROW
                for diagram in [[n - k, k] for k in range(n + 1)] if row else [sizes]:
                    values = [z3.IntVal(size, model.ctx) for size in diagram]
                    lessons.append(self.answer(quantifier, values) == quantifier.holds(diagram))
                lessons += (z3.Implies(*pair) for pair in slices)
        self._corrections += bool(lessons)
        return None if lessons and self._corrections > MAX_CORRECTIONS else lessons

    def nearby(
        self, model: z3.ModelRef, uses: Sequence[tuple[Quantifier, Sequence[z3.ArithRef]]]
    ) -> list[z3.BoolRef]:
        """That each condition stays in a slice through this solution, where its answer is known."""
        known = (
            [inside for inside, _ in self._slices(q, cells, [value_in(model, c) for c in cells])]
            for q, cells in uses
        )
        return [z3.Or(slices) for slices in known if slices]

    def _slices(
        self, quantifier: Quantifier, cells: Sequence[z3.ArithRef], sizes: list[int]
    ) -> Iterator[tuple[z3.BoolRef, z3.BoolRef]]:
        """Linear sets that contain this diagram, each with the answers on it.

        A condition may be linear once one of its inputs is fixed, and `prime` is on multiples.
        """
        if quantifier == PLAIN["prime"] and sizes[1] > 1:
            divisors = (d for d in range(2, math.isqrt(sizes[1]) + 1) if sizes[1] % d == 0)
            d = next(divisors, sizes[1])
            yield cells[1] % d == 0, self.answer(quantifier, cells) == (cells[1] == d)
        if quantifier.term is None:
            return
        for chosen in inputs_of(quantifier):
            value = sum(size for cell, size in enumerate(sizes) if chosen >> cell & 1)
            try:
                linear = Translation(_fixed(quantifier.term, chosen, value), cells)
            except NotLinear:
                continue
            inside = z3.And(_total(cells, chosen) == value, *map(z3.Not, linear.failures))
            yield inside, self.answer(quantifier, cells) == linear.holds


def _total(cells: Sequence[z3.ArithRef], chosen: int) -> z3.ArithRef:
    zero = z3.IntVal(0, cells[0].ctx)
    return z3.Sum([size for cell, size in enumerate(cells) if chosen >> cell & 1] or [zero])


def _fixed(term: Term, chosen: int, value: int) -> Term:
    if term.kind == "count" and term.value == chosen:
        return Term("constant", value)
    return term._replace(operands=tuple(_fixed(part, chosen, value) for part in term.operands))
