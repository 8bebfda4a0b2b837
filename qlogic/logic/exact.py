"""A condition as a tree of arithmetic, and its value: as written, in exact fractions."""

import operator
from collections.abc import Callable
from fractions import Fraction
from itertools import compress, pairwise
from typing import Any, NamedTuple

from qlogic.errors import LimitError
from qlogic.logic.venn import Cells

__all__ = ["ARITHMETIC", "COMPARISONS", "FUNCTIONS", "Term", "comparisons_in", "evaluator"]

MAX_BITS = 100_000


class Term(NamedTuple):
    """A node of a condition. A truth value may be used as the number 0 or 1.

    Its kind is a key of ARITHMETIC or FUNCTIONS, "and", "or", "not", or one of these:

    - "constant": `value` is a number or a truth value;
    - "count": the total size of the cells whose bits are set in `value`;
    - "chain": `value` lists the COMPARISONS between neighboring operands.

    As in Python, "and", "or" and chains stop at the first operand that settles them.
    """

    kind: str
    value: Any = None
    operands: tuple["Term", ...] = ()


def comparisons_in(term: Term) -> list[Term]:
    """The single comparisons that a condition is a Boolean combination of."""
    if term.kind == "chain":
        links = zip(term.value, pairwise(term.operands), strict=True)
        return [Term("chain", (symbol,), sides) for symbol, sides in links]
    return [comparison for operand in term.operands for comparison in comparisons_in(operand)]


def _small(value: Any) -> Any:
    _check_bits(_bits(value))
    return value


def _bits(value: Any) -> int:
    return int(max(abs(value.numerator), value.denominator).bit_length())


def _check_bits(bits: int) -> None:
    if bits > MAX_BITS:
        raise LimitError(f"it needs a number of more than {MAX_BITS:,} bits, which is the limit")


def _power(base: Any, exponent: Any) -> Any:
    if exponent.denominator != 1:
        raise ValueError(f"the exponent {exponent} is not whole, so the power is not exact")
    _check_bits((_bits(base) - 1) * abs(exponent))
    return _small(Fraction(base) ** exponent.numerator)


ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": lambda a, b: _small(a + b),
    "-": lambda a, b: _small(a - b),
    "*": lambda a, b: _small(a * b),
    "/": lambda a, b: _small(Fraction(a) / b),
    "//": operator.floordiv,
    "%": operator.mod,
    "**": _power,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs}


def evaluator(term: Term, width: int) -> Callable[[Cells], Any]:
    """The term as a function of the cells. It recurses, since a condition's nesting is limited."""
    kind, value, operands = term
    if kind == "constant":
        return lambda cells: value
    if kind == "count":
        counted = [value >> cell & 1 for cell in range(2**width)]
        return sum if all(counted) else lambda cells: sum(compress(cells, counted))
    parts = [evaluator(operand, width) for operand in operands]
    first, last = parts[0], parts[-1]
    if kind == "not":
        return lambda cells: not first(cells)
    if kind == "and":
        return lambda cells: first(cells) and last(cells)
    if kind == "or":
        return lambda cells: first(cells) or last(cells)
    if kind in ARITHMETIC:
        apply = ARITHMETIC[kind]
        return lambda cells: apply(first(cells), last(cells))
    if kind in FUNCTIONS:
        return lambda cells: FUNCTIONS[kind](*(part(cells) for part in parts))
    links = [(COMPARISONS[symbol], part) for symbol, part in zip(value, parts[1:], strict=True)]

    def chain(cells: Cells) -> bool:
        left = first(cells)
        for compare, part in links:
            if not compare(left, right := part(cells)):
                return False
            left = right
        return True

    return chain
