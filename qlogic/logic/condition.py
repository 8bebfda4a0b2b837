"""Conditions such as `k % 3 == 1`, evaluated as written in exact arithmetic."""

import operator
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from qlogic.errors import LimitError, suggestion
from qlogic.logic.syntax import MAX_DIGITS, Grammar, SyntaxFault

if TYPE_CHECKING:
    from lark import Token

__all__ = ["MAX_WIDTH", "Cells", "Condition", "argument_size", "read_condition"]

MAX_WIDTH = 8
MAX_NESTING = 100
MAX_BITS = 100_000

# The sizes of the 2^m Venn cells. Bit i of an index says whether the cell is in argument i + 1.
Cells = Sequence[int]

_GRAMMAR = Grammar(
    "condition.lark",
    ["condition"],
    {
        "NUMBER": "a number, n or k",
        "INDEX": "the number of an argument",
        "TIMES": "an operator such as *, >= or ==",
        "_INTERSECTION": "& or |",
        "_CLOSE": "')'",
    },
)


class Condition(NamedTuple):
    text: str
    width: int
    test: Callable[[Cells], Any]


def read_condition(text: str) -> Condition:
    """Parse a condition. Its width is the highest index that it mentions, at least 1.

    >>> read_condition("n > 0 and k/n > 1/2").test((0, 0))
    False
    """
    builder = _Builder()
    term = _GRAMMAR.parse(text, "condition", builder)
    try:
        if builder.plain_k is not None and builder.width > 1:
            raise SyntaxFault.at(builder.plain_k, "k is ambiguous", "; write k1, k2, ..")
        return Condition(" ".join(text.split()), builder.width, _truth(term))
    except SyntaxFault as fault:
        raise fault.error(text) from None


def argument_size(cells: Cells, index: int) -> int:
    """How many successors satisfy the argument with this index, counted from 1."""
    return sum(size for cell, size in enumerate(cells) if cell >> (index - 1) & 1)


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


_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": lambda a, b: _small(a + b),
    "-": lambda a, b: _small(a - b),
    "*": lambda a, b: _small(a * b),
    "/": lambda a, b: _small(Fraction(a) / b),
    "//": operator.floordiv,
    "%": operator.mod,
    "**": _power,
    "<": operator.lt,
    ">": operator.gt,
    "==": operator.eq,
    **dict.fromkeys(("<=", "≤"), operator.le),
    **dict.fromkeys((">=", "≥"), operator.ge),
    **dict.fromkeys(("!=", "≠"), operator.ne),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs}


class _Term(NamedTuple):
    """Part of a condition: a function of the cell sizes or, inside count(), of one cell."""

    value: Callable[[Any], Any]
    start: int
    is_truth: bool = False
    nesting: int = 0


def _compound(value: Callable[[Any], Any], *parts: _Term, is_truth: bool = False) -> _Term:
    nesting = 1 + max(part.nesting for part in parts)
    if nesting > MAX_NESTING:
        raise LimitError(f"a condition is nested deeper than the limit of {MAX_NESTING} operators")
    return _Term(value, parts[0].start, is_truth, nesting)


def _truth(term: _Term) -> Callable[[Any], Any]:
    if not term.is_truth:
        raise SyntaxFault("expected a comparison, not a number,", term.start, hint="; try k > 0")
    return term.value


class _Builder:
    """One method for each named alternative of condition.lark."""

    def __init__(self) -> None:
        self.width = 1
        self.plain_k: Token | None = None

    def either(self, left: _Term, right: _Term) -> _Term:
        a, b = _truth(left), _truth(right)
        return _compound(lambda cells: a(cells) or b(cells), left, right, is_truth=True)

    def both(self, left: _Term, right: _Term) -> _Term:
        a, b = _truth(left), _truth(right)
        return _compound(lambda cells: a(cells) and b(cells), left, right, is_truth=True)

    def negation(self, term: _Term) -> _Term:
        a = _truth(term)
        return _compound(lambda cells: not a(cells), term, is_truth=True)

    union, intersection, complement = either, both, negation

    def comparison(self, first: _Term, *rest: Any) -> _Term:
        links = [(_OPERATORS[s], t.value) for s, t in zip(rest[::2], rest[1::2], strict=True)]

        def chain(cells: Cells) -> bool:
            left = first.value(cells)
            for compare, operand in links:
                if not compare(left, right := operand(cells)):
                    return False
                left = right
            return True

        return _compound(chain, first, *rest[1::2], is_truth=True)

    def arithmetic(self, left: _Term, symbol: "Token", right: _Term) -> _Term:
        apply, a, b = _OPERATORS[symbol], left.value, right.value
        return _compound(lambda cells: apply(a(cells), b(cells)), left, right)

    def signed(self, sign: "Token", term: _Term) -> _Term:
        return self.arithmetic(_Term(lambda _: 0, sign.start_pos or 0), sign, term)

    def number(self, token: "Token") -> _Term:
        if len(token) > MAX_DIGITS:
            raise SyntaxFault.at(token, f"a number is past the limit of {MAX_DIGITS:,} digits")
        value = Fraction(token) if "." in token else int(token)
        return _Term(lambda _: value, token.start_pos or 0)

    def variable(self, token: "Token") -> _Term:
        start = token.start_pos or 0
        if token == "n":
            return _Term(sum, start)
        if token in ("true", "false"):
            return _Term(lambda _: token == "true", start, is_truth=True)
        if token == "k":
            self.plain_k = token
            return _Term(operator.itemgetter(1), start)
        if re.fullmatch("k[0-9]+", token):
            index = self._index(token, token[1:])
            return _Term(lambda cells: argument_size(cells, index), start)
        raise SyntaxFault.at(token, f"unknown name '{token}'", "; use n, k, or k1, k2, ..")

    def call(self, name: "Token", *terms: _Term) -> _Term:
        if name not in _FUNCTIONS:
            hint = suggestion(name, [*_FUNCTIONS, "count"]) or "; use min, max, abs or count"
            raise SyntaxFault.at(name, f"unknown function '{name}'", hint)
        if (name == "abs") != (len(terms) == 1):
            wanted = "one argument" if name == "abs" else "two or more arguments"
            raise SyntaxFault.at(name, f"{name} takes {wanted}")
        function = _FUNCTIONS[name]
        return _compound(lambda cells: function(*(term.value(cells) for term in terms)), *terms)

    def count(self, region: _Term) -> _Term:
        inside = region.value
        return _compound(lambda cells: sum(s for i, s in enumerate(cells) if inside(i)), region)

    def argument(self, token: "Token") -> _Term:
        bit = self._index(token, token) - 1
        return _Term(lambda cell: cell >> bit & 1, token.start_pos or 0, is_truth=True)

    def _index(self, token: "Token", digits: str) -> int:
        if len(digits) > MAX_DIGITS or int(digits) > MAX_WIDTH:
            raise LimitError(f"width {digits[:20]} is past the limit of {MAX_WIDTH} arguments")
        if int(digits) == 0:
            raise SyntaxFault.at(token, "arguments are numbered from 1")
        self.width = max(self.width, int(digits))
        return int(digits)
