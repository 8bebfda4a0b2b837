"""The built-in quantifiers. Each test takes whole numbers, numpy arrays, or a solver's terms."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import QuantifierError
from qlogic.logic.quantifier import RESERVED, CellTable, Quantifier
from qlogic.logic.sums import Sum, independent

__all__ = [
    "PARAMETRIC",
    "PLAIN",
    "SOME",
    "Builtin",
    "atleast",
    "atmost",
    "exactly",
    "morethan",
    "times",
    "whole_parameter",
]


_made_once = lru_cache(maxsize=1024, typed=True)


class Builtin(Quantifier):
    """A quantifier that its text identifies. Its test takes the Venn cells, and is vectorized.

    It depends only on n and on one sum of the cells, which has the given `weights`.

    A linear test uses only sums, multiples, remainders and one comparison, so it also runs on the
    terms of a solver. For `atleast(2)`, the `kind` is "atleast" and the `parameter` is "2".
    """

    def __init__(
        self, text: str, test: Callable[..., Any], weights: Sum = (0, 1), *, is_linear: bool = True
    ) -> None:
        self.name = self.text = text
        self.kind, self.parameter = _split(text)
        self.test, self._weights, self.is_linear = test, weights, is_linear
        self.width = len(weights).bit_length() - 1
        self.condition = self.term = None
        self._definition = (text,)
        self._test = lambda cells: test(*cells)

    def holds_for_each(self, table: CellTable) -> NDArray[np.bool_]:
        columns: Any = table.T.astype(np.int64, copy=False)
        return np.asarray(self._test(columns), dtype=bool)

    @cached_property
    def sums(self) -> tuple[Sum, ...]:
        return independent([self._weights], self.width)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_text, self._definition


def _split(text: str) -> tuple[str, str]:
    kind, _, parameter = text.removesuffix(")").partition("(")
    return kind, parameter


def _counting(text: str, test: Callable[[Any, Any], Any]) -> Builtin:
    return Builtin(text, lambda outside, k: test(outside + k, k))


def times(counts: Any, factor: int) -> Any:
    """counts * factor without overflow: counts fit in 31 bits, and a larger factor goes slowly."""
    if isinstance(counts, np.ndarray) and abs(factor) >= 2**31:
        counts = counts.astype(object)
    return counts * factor


def whole_parameter(name: str, value: Fraction | int, least: int = 0) -> int:
    if value.denominator != 1 or value < least:
        raise QuantifierError(f"{name} takes a whole number, {least} or more, not {value}")
    return int(value)


@_made_once
def atleast(c: Fraction | int) -> Builtin:
    """k ≥ c."""
    bound = whole_parameter("atleast", c)
    return _counting(f"atleast({bound})", lambda n, k: k >= bound)


@_made_once
def atmost(c: Fraction | int) -> Builtin:
    """k ≤ c."""
    bound = whole_parameter("atmost", c)
    return _counting(f"atmost({bound})", lambda n, k: k <= bound)


@_made_once
def exactly(c: Fraction | int) -> Builtin:
    """k = c."""
    count = whole_parameter("exactly", c)
    return _counting(f"exactly({count})", lambda n, k: k == count)


@_made_once
def morethan(r: Fraction | int) -> Builtin:
    """k > r·n, exactly. False at a dead end.

    >>> morethan(Fraction(28, 100))(n=25, k=7)
    False
    """
    if not 0 <= r <= 1:
        hint = f"; for a percentage, write {r}%" if 1 < r <= 100 and r.denominator == 1 else ""
        raise QuantifierError(f"morethan takes a share from 0 to 1, not {r}{hint}")
    return _counting(f"morethan({r})", lambda n, k: times(k, r.denominator) > times(n, r.numerator))


def _is_prime(k: Any) -> Any:
    if not isinstance(k, np.ndarray):
        return k >= 2 and all(k % divisor for divisor in range(2, math.isqrt(k) + 1))
    return _sieve(1 << int(k.max(initial=255)).bit_length())[k]


@lru_cache(maxsize=1)
def _sieve(size: int) -> NDArray[np.bool_]:
    is_prime = np.arange(size) >= 2
    for divisor in range(2, math.isqrt(size) + 1):
        if is_prime[divisor]:
            is_prime[divisor**2 :: divisor] = False
    return is_prime


SOME = _counting("some", lambda n, k: k >= 1)

PLAIN: dict[str, Quantifier] = {
    quantifier.name: quantifier
    for quantifier in (
        SOME,
        _counting("all", lambda n, k: k == n),
        _counting("majority", lambda n, k: 2 * k > n),
        _counting("even", lambda n, k: k % 2 == 0),
        _counting("odd", lambda n, k: k % 2 == 1),
        Builtin("prime", lambda outside, k: _is_prime(k), is_linear=False),
        Builtin("more", lambda neither, first, second, both: first > second, (0, 1, -1, 0)),
        Builtin("equal", lambda neither, first, second, both: first == second, (0, 1, -1, 0)),
        Builtin("most", lambda neither, first, second, both: both > first, (0, -1, 0, 1)),
    )
}

PARAMETRIC: dict[str, Callable[[Fraction], Quantifier]] = {
    make.__name__: make for make in (atleast, atmost, exactly, morethan)
}


def _from_text(text: str) -> Quantifier:
    name, parameter = _split(text)
    return PARAMETRIC[name](Fraction(parameter)) if parameter else PLAIN[name]


RESERVED.update(dict.fromkeys([*PLAIN, *PARAMETRIC], _from_text))
