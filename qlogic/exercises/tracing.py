"""Finds the condition that a Python function computes, so that the prover can speak of it.

The function is run on symbols. Each comparison is answered both ways in turn, and the condition
says that the counts take one of the paths on which it returns true.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partialmethod
from typing import Any, NoReturn

from qlogic.errors import LimitError, QuantifierError
from qlogic.logic import Quantifier
from qlogic.logic.venn import spreads

__all__ = ["traced"]

MAX_PATHS, MAX_COMPARISONS = 64, 24
# The condition is held against the function up to this out-degree, by width.
_COMPARED_DEGREE = {1: 30, 2: 8, 3: 3}


def traced(quantifier: Quantifier) -> Quantifier:
    """The same test as a condition in exact arithmetic, or itself if none is found.

    >>> few = traced(Quantifier("few", lambda k: 0 < k < 3))
    >>> few.condition is not None, few(n=9, k=2)
    (True, True)
    """
    if quantifier.term is not None or quantifier.width not in _COMPARED_DEGREE:
        return quantifier
    try:
        found = Quantifier("traced", _condition(quantifier), quantifier.width)
        degrees = range(_COMPARED_DEGREE[quantifier.width] + 1)
        small = (cells for n in degrees for cells in spreads(n, 2**quantifier.width))
        return found if all(found.holds(c) == quantifier.holds(c) for c in small) else quantifier
    except (LimitError, QuantifierError, TypeError):
        return quantifier


def _condition(quantifier: Quantifier) -> str:
    bits = range(quantifier.width)
    regions = [
        " & ".join(f"{'' if cell >> bit & 1 else '~'}{bit + 1}" for bit in bits)
        for cell in range(2**quantifier.width)
    ]
    accepted: list[str] = []
    pending: list[dict[str, bool]] = [{}]

    def decide(comparison: str) -> bool:
        if comparison not in path:
            if len(path) == MAX_COMPARISONS:
                raise LimitError("it makes too many comparisons")
            pending.append({**path, comparison: False})
        return path.setdefault(comparison, True)

    cells: Any = tuple(_Symbol(f"count({region})", decide) for region in regions)
    for _ in range(MAX_PATHS):
        path = pending.pop()
        if quantifier.holds(cells):
            taken = [test if answer else f"not {test}" for test, answer in path.items()]
            accepted.append(f"({' and '.join(taken) or 'true'})")
        if len(path) == MAX_COMPARISONS:  # the function may have caught the error
            break
        if not pending:
            return " or ".join(accepted) or "false"
    raise LimitError("it has too many paths")


class _Symbol:
    """A number that is known by its text. What a condition cannot say is a TypeError."""

    def __init__(self, text: str, decide: Callable[[str], bool]) -> None:
        self.text, self.decide = text, decide

    def apply(self, sign: str, other: object) -> "_Symbol":
        return _Symbol(f"({self.text} {sign} {_text(other)})", self.decide)

    def apply_reflected(self, sign: str, other: object) -> "_Symbol":
        return _Symbol(_text(other), self.decide).apply(sign, self)

    def compare(self, sign: str, other: object) -> bool:
        return self.decide(f"{self.text} {sign} {_text(other)}")

    def __bool__(self) -> bool:
        return self.compare("!=", 0)

    def __neg__(self) -> "_Symbol":
        return self.apply_reflected("-", 0)

    def __abs__(self) -> "_Symbol":
        return _Symbol(f"abs({self.text})", self.decide)

    def __floor__(self) -> "_Symbol":
        return self.apply("//", 1)

    def __ceil__(self) -> "_Symbol":
        return -(-self).__floor__()

    def __repr__(self) -> NoReturn:
        raise TypeError("a symbol has no digits")

    def __hash__(self) -> NoReturn:
        raise TypeError("a symbol cannot be looked up")


_ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"}
_COMPARISONS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "ge": ">=", "gt": ">"}
for _name, _sign in _ARITHMETIC.items():
    setattr(_Symbol, f"__{_name}__", partialmethod(_Symbol.apply, _sign))
    setattr(_Symbol, f"__r{_name}__", partialmethod(_Symbol.apply_reflected, _sign))
for _name, _sign in _COMPARISONS.items():
    setattr(_Symbol, f"__{_name}__", partialmethod(_Symbol.compare, _sign))


def _text(number: object) -> str:
    if isinstance(number, _Symbol):
        return number.text
    if not isinstance(number, int | float | Fraction):
        raise TypeError("a condition has only numbers")
    # Python has rounded a constant such as 2/3.
    simple = Fraction(number).limit_denominator(10**6)
    exact = simple if float(simple) == number else Fraction(number)
    return f"({exact})"
