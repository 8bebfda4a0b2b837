"""Reads conditions such as `k % 3 == 1` into trees of arithmetic."""

import re
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from qlogic.errors import LimitError, suggestion
from qlogic.logic.exact import FUNCTIONS, Term
from qlogic.logic.syntax import MAX_DIGITS, Grammar, SyntaxFault

if TYPE_CHECKING:
    from lark import Token

__all__ = ["MAX_WIDTH", "Condition", "read_condition"]

MAX_WIDTH = 8
MAX_NESTING = 100

# Sets of Venn cells are bit masks, over the cells of the greatest width.
_EVERY_CELL = (1 << 2**MAX_WIDTH) - 1
_CELLS_IN = [sum(1 << c for c in range(2**MAX_WIDTH) if c >> i & 1) for i in range(MAX_WIDTH)]
_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!="}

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
    term: Term


def read_condition(text: str) -> Condition:
    """Parse a condition. Its width is the highest index that it mentions, at least 1.

    >>> read_condition("k2 >  0")[:2]
    ('k2 > 0', 2)
    """
    builder = _Builder()
    part = _GRAMMAR.parse(text, "condition", builder)
    try:
        if builder.plain_k is not None and builder.width > 1:
            raise SyntaxFault.at(builder.plain_k, "k is ambiguous", "; write k1, k2, ..")
        return Condition(" ".join(text.split()), builder.width, _truth(part).term)
    except SyntaxFault as fault:
        raise fault.error(text) from None


class _Part(NamedTuple):
    """A term, with what error messages need to know of it."""

    term: Term
    start: int
    is_truth: bool = False
    nesting: int = 0


class _Region(NamedTuple):
    cells: int
    start: int


def _leaf(kind: str, value: Any, start: int | None) -> _Part:
    return _Part(Term(kind, value), start or 0, is_truth=isinstance(value, bool))


def _compound(kind: str, *parts: _Part, value: Any = None, is_truth: bool = False) -> _Part:
    nesting = 1 + max(part.nesting for part in parts)
    if nesting > MAX_NESTING:
        raise LimitError(f"a condition is nested deeper than the limit of {MAX_NESTING} operators")
    term = Term(kind, value, tuple(part.term for part in parts))
    return _Part(term, parts[0].start, is_truth, nesting)


def _truth(part: _Part) -> _Part:
    if not part.is_truth:
        raise SyntaxFault("expected a comparison, not a number,", part.start, hint="; try k > 0")
    return part


class _Builder:
    """One method for each named alternative of condition.lark."""

    def __init__(self) -> None:
        self.width = 1
        self.plain_k: Token | None = None

    def either(self, left: _Part, right: _Part) -> _Part:
        return _compound("or", _truth(left), _truth(right), is_truth=True)

    def both(self, left: _Part, right: _Part) -> _Part:
        return _compound("and", _truth(left), _truth(right), is_truth=True)

    def negation(self, part: _Part) -> _Part:
        return _compound("not", _truth(part), is_truth=True)

    def comparison(self, first: _Part, *rest: Any) -> _Part:
        symbols = tuple(_SPELLINGS.get(symbol, str(symbol)) for symbol in rest[::2])
        return _compound("chain", first, *rest[1::2], value=symbols, is_truth=True)

    def arithmetic(self, left: _Part, symbol: "Token", right: _Part) -> _Part:
        return _compound(str(symbol), left, right)

    def signed(self, sign: "Token", part: _Part) -> _Part:
        return self.arithmetic(_leaf("constant", 0, sign.start_pos), sign, part)

    def number(self, token: "Token") -> _Part:
        if len(token) > MAX_DIGITS:
            raise SyntaxFault.at(token, f"a number is past the limit of {MAX_DIGITS:,} digits")
        return _leaf("constant", Fraction(token) if "." in token else int(token), token.start_pos)

    def variable(self, token: "Token") -> _Part:
        if token == "n":
            return _leaf("count", _EVERY_CELL, token.start_pos)
        if token in ("true", "false"):
            return _leaf("constant", token == "true", token.start_pos)
        if not re.fullmatch("k[0-9]*", token):
            raise SyntaxFault.at(token, f"unknown name '{token}'", "; use n, k, or k1, k2, ..")
        if token == "k":
            self.plain_k = token
        return self.count(self._inside(token, token[1:] or "1"))

    def call(self, name: "Token", *parts: _Part) -> _Part:
        if name not in FUNCTIONS:
            hint = suggestion(name, [*FUNCTIONS, "count"]) or "; use min, max, abs or count"
            raise SyntaxFault.at(name, f"unknown function '{name}'", hint)
        if (name == "abs") != (len(parts) == 1):
            wanted = "one argument" if name == "abs" else "two or more arguments"
            raise SyntaxFault.at(name, f"{name} takes {wanted}")
        return _compound(str(name), *parts)

    def count(self, region: _Region) -> _Part:
        return _leaf("count", region.cells, region.start)

    def union(self, left: _Region, right: _Region) -> _Region:
        return _Region(left.cells | right.cells, left.start)

    def intersection(self, left: _Region, right: _Region) -> _Region:
        return _Region(left.cells & right.cells, left.start)

    def complement(self, region: _Region) -> _Region:
        return _Region(_EVERY_CELL & ~region.cells, region.start)

    def argument(self, token: "Token") -> _Region:
        return self._inside(token, token)

    def _inside(self, token: "Token", digits: str) -> _Region:
        """The cells that lie in the argument with this number."""
        if len(digits) > MAX_DIGITS or int(digits) > MAX_WIDTH:
            raise LimitError(f"width {digits[:20]} is past the limit of {MAX_WIDTH} arguments")
        if int(digits) == 0:
            raise SyntaxFault.at(token, "arguments are numbered from 1")
        self.width = max(self.width, int(digits))
        return _Region(_CELLS_IN[int(digits) - 1], token.start_pos or 0)
