"""A condition's value on many Venn diagrams at once, as exact fractions of 64-bit integers.

Where that could overflow or divide by zero, a row is marked as doubtful, and `exact` decides it.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.logic.exact import COMPARISONS, Term

__all__ = ["answers_and_doubts"]

_LARGEST = 2**61  # so that the sum of two products fits


class _Ratios(NamedTuple):
    """Arrays or single numbers. The denominators are positive."""

    top: Any
    bottom: Any = 1


def answers_and_doubts(term: Term, table: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each row of cells: the answer, and whether it is not to be trusted."""
    evaluation = _Evaluation(table)
    answers = np.zeros(len(table), dtype=bool) | (evaluation.value(term).top != 0)
    return answers, evaluation.doubtful


class _Evaluation:
    """All operands are evaluated, even those that "and", "or" or a chain would not get to."""

    def __init__(self, table: NDArray[Any]) -> None:
        self._cells, self.doubtful = table.T, np.zeros(len(table), dtype=bool)

    def value(self, term: Term) -> _Ratios:
        kind, value, operands = term
        if kind == "constant":
            parts = (min(x, _LARGEST) for x in Fraction(value).as_integer_ratio())  # not negative
            return _Ratios(*(self._unless(x == _LARGEST, x) for x in parts))
        if kind == "count":
            counted = [cell for cell in range(len(self._cells)) if value >> cell & 1]
            return _Ratios(self._cells[counted].sum(axis=0, dtype=np.int64))
        numbers = list(map(self.value, operands))
        if kind == "chain":
            links = zip(value, pairwise(numbers), strict=True)
            truths = (COMPARISONS[symbol](*self._numerators(*pair)) for symbol, pair in links)
            return _Ratios(np.int64(1) * reduce(np.logical_and, truths))
        if kind == "not":
            return _Ratios(1 - numbers[0].top)
        if kind == "abs":
            return _Ratios(abs(numbers[0].top), numbers[0].bottom)
        return reduce(lambda a, b: self._combined(kind, a, b), numbers)

    def _combined(self, kind: str, a: _Ratios, b: _Ratios) -> _Ratios:
        if kind in ("*", "and"):
            return _Ratios(self._times(a.top, b.top), self._times(a.bottom, b.bottom))
        if kind == "**":
            return self._power(a, b)
        left, right = self._numerators(a, b)
        if kind in ("/", "//", "%"):
            right = self._unless(right == 0, right)
        if kind == "/":
            return _Ratios(left * np.sign(right), abs(right))
        if kind == "//":
            return _Ratios(left // right)
        return _Ratios(_OVER_ONE_DENOMINATOR[kind](left, right), self._times(a.bottom, b.bottom))

    def _power(self, base: _Ratios, exponent: _Ratios) -> _Ratios:
        whole, rest = np.divmod(exponent.top, exponent.bottom)
        whole = self._unless((rest != 0) | (whole < 0) | (whole > 61), whole)
        power = _Ratios(np.int64(1))
        for bit in reversed(range(int(np.max(whole, initial=0)).bit_length())):
            factor = _Ratios(*(np.where(whole >> bit & 1, part, 1) for part in base))
            power = self._combined("*", self._combined("*", power, power), factor)
        return power

    def _numerators(self, a: _Ratios, b: _Ratios) -> tuple[Any, Any]:
        """Those of both numbers, over the product of their denominators."""
        return self._times(a.top, b.bottom), self._times(b.top, a.bottom)

    def _times(self, a: Any, b: Any) -> Any:
        if int(np.abs(a).max(initial=0)) * int(np.abs(b).max(initial=0)) < _LARGEST:
            return a * b
        is_large = np.abs(np.multiply(a, b, dtype=float)) >= _LARGEST
        return self._unless(is_large, a) * self._unless(is_large, b)

    def _unless(self, is_doubtful: Any, numbers: Any) -> Any:
        """The numbers, with a harmless 1 in place of the doubtful ones."""
        self.doubtful |= is_doubtful
        return np.where(is_doubtful, 1, numbers)


_OVER_ONE_DENOMINATOR: dict[str, Callable[[Any, Any], Any]] = {
    "+": np.add,
    "-": np.subtract,
    "%": np.mod,
    "min": np.minimum,
    "max": np.maximum,
    "or": np.maximum,
}
