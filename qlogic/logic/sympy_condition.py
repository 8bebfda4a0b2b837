"""Writes a sympy condition as the text of one of ours, so that it is evaluated exactly."""

import math
from typing import Any

import sympy

from qlogic.errors import QuantifierError

__all__ = ["condition_text"]

_INFIX = {
    sympy.Add: " + ",
    sympy.Mul: " * ",
    sympy.Pow: " ** ",
    sympy.Mod: " % ",
    sympy.And: " and ",
    sympy.Or: " or ",
}
_CALLS = {sympy.Min: "min", sympy.Max: "max", sympy.Abs: "abs"}
# Arithmetic on floats may have spoiled so many of their last bits.
_DOUBTFUL_BITS = 7


def condition_text(expression: Any) -> str:
    """The text of a sympy expression. A float stands for the fraction that was meant.

    >>> n, k = sympy.symbols("n k")
    >>> condition_text(k > 0.28 * n)
    '(k > ((7/25) * n))'
    """
    kind = type(expression)
    if expression in (sympy.true, sympy.false):
        return str(expression).lower()
    if isinstance(expression, sympy.Symbol):
        return str(expression.name)
    if isinstance(expression, sympy.Rational | sympy.Float):
        number = _meant(expression) if expression.is_Float else expression
        return str(number) if number.is_Integer and number >= 0 else f"({number})"
    if kind in (sympy.Xor, sympy.Implies, sympy.Equivalent, sympy.ITE):
        return condition_text(expression.to_nnf(simplify=False))
    if kind is sympy.Pow and expression.exp.is_number and not expression.exp.is_Integer:
        raise QuantifierError(f"{expression} is not exact; raise both sides to a power instead")
    arguments = expression.args
    if kind in (sympy.And, sympy.Or):  # sympy sorts them, and may put a guard after its division
        arguments = sorted(arguments, key=_divisions)
    parts = [condition_text(argument) for argument in arguments]
    if kind in _INFIX:
        return f"({_INFIX[kind].join(parts)})"
    if kind in _CALLS:
        return f"{_CALLS[kind]}({', '.join(parts)})"
    if isinstance(expression, sympy.Rel):
        return f"({parts[0]} {expression.rel_op} {parts[1]})"
    if kind is sympy.Not:
        return f"(not {parts[0]})"
    if kind is sympy.floor:
        return f"({parts[0]} // 1)"
    if kind is sympy.ceiling:
        return f"(-(-{parts[0]} // 1))"
    raise QuantifierError(
        f"a condition cannot use {expression}; write it with arithmetic and comparisons, "
        "or pass a Python function"
    )


def _meant(number: Any) -> Any:
    """A fraction that is too simple to lie so near by chance, or else the decimal as printed.

    >>> [_meant(sympy.Float(x)) for x in (2 / 3, 0.1 * 3, 0.123456789)]
    [2/3, 3/10, 123456789/1000000000]
    """
    exact = sympy.Rational(number)
    error = abs(exact) / 2 ** max(number._prec - _DOUBTFUL_BITS, 0)
    # Fractions with denominators up to d lie about 1/d² apart.
    most = math.isqrt(int(1 / (1000 * error))) if error else 0
    if most and abs((simple := exact.limit_denominator(most)) - exact) <= error:
        return simple
    return sympy.Rational(str(number))


def _divisions(expression: Any) -> int:
    divisors = [power.base for power in expression.atoms(sympy.Pow) if power.exp.is_negative]
    divisors += [remainder.args[1] for remainder in expression.atoms(sympy.Mod)]
    return sum(not divisor.is_number for divisor in divisors)
