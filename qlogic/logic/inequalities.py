"""Conditions made of linear inequalities, whose coefficients show where they are monotone."""

import functools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from qlogic.logic.exact import Term
from qlogic.logic.quantifier import Quantifier
from qlogic.logic.sums import linear_form

__all__ = ["Inequality", "Junction", "inequalities_in", "linear_condition"]

_OPPOSITE = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}


class Inequality(NamedTuple):
    """The sizes of the Venn cells, each times its weight, add up to `least` or more."""

    weights: tuple[int, ...]
    least: int

    def gains(self, argument: int) -> list[int]:
        """For each cell, what the sum gains when a member of it comes to satisfy the argument."""
        weights, bit = self.weights, 1 << argument
        return [weights[cell | bit] - weights[cell & ~bit] for cell in range(len(weights))]


class Junction(NamedTuple):
    """All of the parts hold, or some part does."""

    needs_all: bool
    parts: "tuple[Junction | Inequality, ...]"


@functools.lru_cache(maxsize=256)
def linear_condition(quantifier: Quantifier, answer: bool) -> Junction | None:
    """When the quantifier gives this answer, if its condition can be put so.

    >>> linear_condition(Quantifier(None, "k1 > k2 / 2"), False).parts
    (Inequality(weights=(0, -2, 1, -1), least=0),)
    """
    return quantifier.term and _junction(quantifier.term, answer, quantifier.width)


def inequalities_in(condition: Junction | Inequality) -> Iterator[Inequality]:
    if isinstance(condition, Inequality):
        yield condition
    else:
        for part in condition.parts:
            yield from inequalities_in(part)


def _junction(term: Term, answer: bool, width: int) -> Junction | None:
    """It recurses, since a condition's nesting is limited."""
    kind, value, operands = term
    if kind == "constant":
        return Junction(value == answer, ())
    if kind == "not":
        return _junction(operands[0], not answer, width)
    parts: list[Junction | Inequality | None]
    if kind == "chain":
        symbols = value if answer else map(_OPPOSITE.__getitem__, value)
        links = zip(symbols, operands, operands[1:], strict=False)
        parts = [_comparison(*link, width) for link in links]
    else:
        parts = [_junction(operand, answer, width) for operand in operands]
    if None in parts:
        return None
    return Junction((kind != "or") == answer, tuple(filter(None, parts)))


def _comparison(symbol: str, left: Term, right: Term, width: int) -> Junction | Inequality | None:
    if (form := linear_form(Term("-", None, (left, right)), width, [])) is None:
        return None
    if symbol in ("==", "!="):
        is_strict = symbol == "!="
        return Junction(not is_strict, tuple(_above_zero(form, s, is_strict) for s in (1, -1)))
    return _above_zero(form, 1 if ">" in symbol else -1, "=" not in symbol)


def _above_zero(form: list[Fraction], sign: int, strictly: bool) -> Junction | Inequality:
    scale = sign * math.lcm(*(number.denominator for number in form))
    *weights, constant = (int(number * scale) for number in form)
    least = strictly - constant
    # No cell is negative, so half of `count(1 & ~2) == 0` says nothing.
    if min(weights) >= 0 >= least or max(weights) <= 0 < least:
        return Junction(least <= 0, ())
    divisor = math.gcd(*weights)
    return Inequality(tuple(weight // divisor for weight in weights), -(-least // divisor))
