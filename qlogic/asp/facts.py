"""Writes Python values as clingo's facts."""

import operator
from collections.abc import Iterable
from typing import Any

from qlogic.errors import LimitError, SelfCheckError
from qlogic.progress import checkpoint

__all__ = ["Fact", "write_facts"]

# A predicate and its arguments, such as ("edge", 1, 2). An argument is an integer, the name of a
# constant, a tuple of arguments or a clingo symbol. Users' text never is: number it first.
Fact = tuple[Any, ...]


def write_facts(facts: Iterable[Fact]) -> str:
    """Facts as clingo reads them, one to a line.

    >>> print(write_facts([("edge", 1, (2, "left")), ("done",)]))
    edge(1,(2,left)).
    done.
    """
    lines = []
    for fact in facts:
        lines.append(f"{_write_atom(fact)}.")
        if len(lines) % 8192 == 0:
            checkpoint()
    return "\n".join(lines)


def _write_atom(fact: Fact) -> str:
    return f"{_term(fact[0])}({','.join(map(_term, fact[1:]))})" if fact[1:] else _term(fact[0])


def _term(value: Any) -> str:
    if type(value) is not int:
        if isinstance(value, str):
            if not (value.isascii() and value.isidentifier() and value[0].islower()):
                raise SelfCheckError(f"{value!r} cannot name a constant in clingo")
            return value
        if isinstance(value, tuple):
            return f"({','.join(map(_term, value))}{',' if len(value) == 1 else ''})"
        if type(value).__module__ == "clingo.symbol":
            return str(value)
        value = int(operator.index(value))
    if not -(2**31) <= value < 2**31:
        raise LimitError(f"{value:,} is past clingo's limit of 32 bits for an integer")
    return str(value)
