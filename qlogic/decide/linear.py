"""Translates the tree of a condition into linear integer arithmetic, where it is linear.

Every number is a quotient of two linear forms, whose denominator is positive. Comparing two of them
multiplies out, which is why `k/n > 1/2` is linear. The unknowns of the forms are the Venn cells,
and integer terms that stand for remainders, truth values and choices between two forms.
"""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import z3

from qlogic.errors import LimitError
from qlogic.logic.exact import ARITHMETIC, COMPARISONS, Term

__all__ = ["NotLinear", "Translation", "whole"]

# The coefficient of each unknown, by its place in `Translation._unknowns`. None of them is zero.
Form = dict[int, Fraction]

_UNIT = 0  # the place of the number 1
_ONE: Form = {_UNIT: Fraction(1)}


class NotLinear(Exception):
    """The condition multiplies two unknowns, or does something else that is not linear."""


class _Quotient(NamedTuple):
    top: Form
    bottom: Form = _ONE


def whole(number: int, context: z3.Context) -> z3.ArithRef:
    """A whole number as a term, however many digits it has."""
    return z3.IntVal(str(Decimal(number)), context)  # str() refuses a very long int


def _scaled(form: Form, factor: Fraction | int) -> Form:
    return {place: c * factor for place, c in form.items()} if factor else {}


def _sum(a: Form, b: Form, sign: int = 1) -> Form:
    total = {place: a.get(place, Fraction()) + sign * b.get(place, Fraction()) for place in a | b}
    return {place: c for place, c in total.items() if c}


def _constant(number: _Quotient) -> Fraction | None:
    if number.top.keys() <= {_UNIT} and number.bottom == _ONE:
        return number.top.get(_UNIT, Fraction())
    return None


def _quotient(top: Form, bottom: Form) -> _Quotient:
    """Scaled so that denominators which differ only by a factor are equal."""
    factor = 1 / abs(bottom[min(bottom)])
    return _Quotient(_scaled(top, factor), _scaled(bottom, factor))


def _scale(*forms: Form) -> int:
    """The least factor that makes all coefficients whole."""
    return math.lcm(*(c.denominator for form in forms for c in form.values()))


class Translation:
    """A condition on these cells, which are never negative. Raises `NotLinear`.

    The evaluator divides by zero exactly where one of `failures` holds. Elsewhere it answers as
    `holds` does.
    """

    def __init__(self, term: Term, cells: Sequence[z3.ArithRef]) -> None:
        self._context, self._cell_count = cells[0].ctx, len(cells)
        self._unknowns = [self._whole(1), *cells]
        self._places: dict[int, int] = {}
        self._indicated: dict[int, z3.BoolRef] = {}
        self.failures: list[z3.BoolRef] = []
        self.holds = self._truth(term, ())

    def _truth(self, term: Term, path: tuple[z3.BoolRef, ...]) -> z3.BoolRef:
        """`path` is what holds whenever the evaluator gets as far as this term."""
        kind, value, operands = term
        if kind == "constant":
            return z3.BoolVal(value, self._context)
        if kind == "chain":
            links: list[z3.BoolRef] = []
            left = self._number(operands[0], path)
            for symbol, operand in zip(value, operands[1:], strict=True):
                right = self._number(operand, (*path, *links))
                links.append(self._compared(left, symbol, right))
                left = right
            return links[0] if len(links) == 1 else z3.And(links)
        first = self._truth(operands[0], path)
        if kind == "not":
            return z3.Not(first)
        if kind == "and":
            return z3.And(first, self._truth(operands[1], (*path, first)))
        return z3.Or(first, self._truth(operands[1], (*path, z3.Not(first))))

    def _number(self, term: Term, path: tuple[z3.BoolRef, ...]) -> _Quotient:
        kind, value, operands = term
        if kind == "constant":
            return _Quotient(_scaled(_ONE, value))
        if kind == "count":
            counted = (cell for cell in range(self._cell_count) if value >> cell & 1)
            return _Quotient({cell + 1: Fraction(1) for cell in counted})
        if kind in ("chain", "and", "or", "not"):
            return _Quotient(self._choice(self._truth(term, path), _ONE, {}))
        numbers = [self._number(operand, path) for operand in operands]
        if kind == "abs":
            numbers.append(_Quotient(_scaled(numbers[0].top, -1), numbers[0].bottom))
        if kind in ("min", "max", "abs"):
            return reduce(
                lambda a, b: self._extreme(a, "<=" if kind == "min" else ">=", b), numbers
            )
        return self._arithmetic(numbers[0], kind, numbers[1], path)

    def _arithmetic(
        self, a: _Quotient, symbol: str, b: _Quotient, path: tuple[z3.BoolRef, ...]
    ) -> _Quotient:
        left, right = _constant(a), _constant(b)
        if left is not None and right is not None:
            try:
                return _Quotient(_scaled(_ONE, ARITHMETIC[symbol](left, right)))
            except ZeroDivisionError:
                return self._inverse(_Quotient({}), path)
            except (ValueError, LimitError) as error:
                raise NotLinear from error
        if symbol in ("+", "-"):
            return self._combined(a, b, lambda x, y: _sum(x, y, 1 if symbol == "+" else -1))
        if symbol == "**":
            if right not in (-1, 0, 1):
                raise NotLinear
            return self._inverse(a, path) if right == -1 else a if right else _Quotient(_ONE)
        if symbol == "*":
            return self._product(a, b)
        quotient = self._product(a, self._inverse(b, path))
        if symbol == "/":
            return quotient
        excess = self._fractional_part(quotient)
        if symbol == "%":
            return self._product(_Quotient(excess), b)
        return _Quotient(_sum(quotient.top, excess, -1))

    def _inverse(self, number: _Quotient, path: tuple[z3.BoolRef, ...]) -> _Quotient:
        top, bottom = number
        if constant := _constant(number):
            return _Quotient({_UNIT: 1 / constant})
        self.failures.append(z3.And(*path, self._compared(number, "==", _Quotient({}))))
        if not top:
            return _Quotient({})
        if max(top) <= self._cell_count and min(top.values()) > 0:
            return _quotient(bottom, top)
        positive = self._compared(number, ">", _Quotient({}))
        return _quotient(*(self._choice(positive, x, _scaled(x, -1)) for x in (bottom, top)))

    def _product(self, a: _Quotient, b: _Quotient) -> _Quotient:
        return _quotient(self._times(a.top, b.top), self._times(a.bottom, b.bottom) or _ONE)

    def _times(self, a: Form, b: Form) -> Form:
        """A product is linear if one factor consists of constants and truth values."""
        for factor, other in sorted([(a, b), (b, a)], key=lambda pair: max(pair[0], default=0)):
            if all(place == _UNIT or place in self._indicated for place in factor):
                product = _scaled(other, factor.get(_UNIT, 0))
                for place in sorted(factor.keys() - {_UNIT}):
                    part = self._choice(self._indicated[place], _scaled(other, factor[place]), {})
                    product = _sum(product, part)
                return product
        raise NotLinear

    def _numerators(self, a: _Quotient, b: _Quotient) -> tuple[Form, Form]:
        """Those of both numbers, over a common denominator."""
        if a.bottom == b.bottom:
            return a.top, b.top
        return self._times(a.top, b.bottom), self._times(b.top, a.bottom)

    def _combined(
        self, a: _Quotient, b: _Quotient, combine: Callable[[Form, Form], Form]
    ) -> _Quotient:
        bottom = a.bottom if a.bottom == b.bottom else self._times(a.bottom, b.bottom)
        return _quotient(combine(*self._numerators(a, b)), bottom or _ONE)

    def _extreme(self, a: _Quotient, symbol: str, b: _Quotient) -> _Quotient:
        left, right = _constant(a), _constant(b)
        if left is not None and right is not None:
            return a if COMPARISONS[symbol](left, right) else b
        return self._combined(a, b, lambda x, y: self._choice(self._compared(a, symbol, b), x, y))

    def _compared(self, a: _Quotient, symbol: str, b: _Quotient) -> z3.BoolRef:
        difference = _sum(*self._numerators(a, b), -1)
        return COMPARISONS[symbol](self._integer(difference, _scale(difference)), 0)

    def _fractional_part(self, number: _Quotient) -> Form:
        if number.bottom != _ONE:
            raise NotLinear
        scale = _scale(number.top)
        if scale == 1:
            return {}
        return self._unknown(self._integer(number.top, scale) % self._whole(scale), scale)

    def _choice(self, truth: z3.BoolRef, then: Form, otherwise: Form) -> Form:
        step = _sum(then, otherwise, -1)
        if step.keys() <= {_UNIT}:
            indicator = self._unknown(z3.If(truth, self._whole(1), self._whole(0)), 1)
            self._indicated[min(indicator)] = truth
            return _sum(otherwise, _scaled(indicator, step.get(_UNIT, 0)))
        scale = _scale(then, otherwise)
        options = self._integer(then, scale), self._integer(otherwise, scale)
        return self._unknown(z3.If(truth, *options), scale)

    def _unknown(self, term: z3.ArithRef, divisor: int) -> Form:
        if term.get_id() not in self._places:
            self._places[term.get_id()] = len(self._unknowns)
            self._unknowns.append(term)
        return {self._places[term.get_id()]: Fraction(1, divisor)}

    def _integer(self, form: Form, scale: int) -> z3.ArithRef:
        parts = [
            self._unknowns[place] if c == 1 else self._whole(int(c)) * self._unknowns[place]
            for place, c in sorted(_scaled(form, scale).items())
        ]
        return z3.Sum(parts) if len(parts) > 1 else parts[0] if parts else self._whole(0)

    def _whole(self, number: int) -> z3.ArithRef:
        return whole(number, self._context)
