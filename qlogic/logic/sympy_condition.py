"""Writes a sympy condition as the text of one of ours, so that it is evaluated exactly."""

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


def condition_text(expression: Any) -> str:
    """The text of a sympy expression. A float stands for the decimal that it prints as.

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
        number = sympy.Rational(str(expression))
        return str(number) if number.is_Integer and number >= 0 else f"({number})"
    if kind in (sympy.Xor, sympy.Implies, sympy.Equivalent, sympy.ITE):
        return condition_text(expression.to_nnf(simplify=False))
    if kind is sympy.Pow and expression.exp.is_number and not expression.exp.is_Integer:
        raise QuantifierError(f"{expression} is not exact; raise both sides to a power instead")
    parts = [condition_text(argument) for argument in expression.args]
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
