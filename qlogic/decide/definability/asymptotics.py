"""What a linear quantifier answers along a ray of Venn cells, start + t·step, once t is large.

Let t be a multiple of every modulus in the condition. Then each of its terms is a + t·b from some t
on: a remainder does not depend on t, and a comparison goes by the b, or on a tie by the a. So the
answer settles, and what it settles on is linear in the start and the step.
"""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

import z3

from qlogic.decide.arithmetic import condition_on
from qlogic.logic import Quantifier

__all__ = ["eventually", "horizon", "period"]

_VARIADIC = {z3.Z3_OP_AND: z3.And, z3.Z3_OP_OR: z3.Or, z3.Z3_OP_ADD: z3.Sum}


def eventually(
    condition: z3.BoolRef, cells: Sequence[z3.ArithRef], steps: Sequence[z3.ArithRef]
) -> z3.BoolRef:
    """That a condition on these unknown cells holds of cells + t·steps in the long run."""
    zero = z3.IntVal(0, condition.ctx)
    step_of = {cell.get_id(): step for cell, step in zip(cells, steps, strict=True)}
    done: dict[int, tuple[Any, Any]] = {}  # for each term, its a and its b
    for term in _bottom_up(condition):
        if not term.children():
            done[term.get_id()] = term, step_of.get(term.get_id(), zero)
            continue
        a, b = zip(*(done[child.get_id()] for child in term.children()), strict=True)
        apply = _VARIADIC.get(term.decl().kind(), term.decl())
        value, slope = apply(*a), zero
        if z3.is_bool(term) and z3.is_int(a[0]):
            value = z3.If(b[0] == b[1], value, apply(*b))
        elif z3.is_app_of(term, z3.Z3_OP_ITE):
            slope = z3.If(a[0], b[1], b[2])
        elif z3.is_mul(term):
            slope = a[0] * b[1] + b[0] * a[1]  # one factor is constant
        elif z3.is_int(term) and not z3.is_mod(term):
            slope = apply(*b)
        done[term.get_id()] = value, slope
    return z3.simplify(done[condition.get_id()][0])


def period(quantifier: Quantifier) -> int:
    """The least common multiple of a linear quantifier's moduli."""
    return _measures(quantifier)[0]


def horizon(quantifier: Quantifier, degree: int) -> int:
    """A t from which on the answer has settled, for all starts up to this out-degree."""
    return _measures(quantifier)[1] * max(degree, 1) + 1


@lru_cache(maxsize=1024)
def _measures(quantifier: Quantifier) -> tuple[int, int]:
    """The period, and a bound on the two sides of any comparison if no cell exceeds 1."""
    condition = condition_on(quantifier, z3.IntVector("cell", 2**quantifier.width, z3.Context()))
    assert condition is not None
    moduli, bounds = [], dict[int, int]()
    for term in _bottom_up(condition):
        parts = [bounds[child.get_id()] for child in term.children()]
        if z3.is_int_value(term):
            parts = [abs(int(Decimal(term.as_string())))]
        if z3.is_mod(term):
            moduli.append(parts[1])
        bounds[term.get_id()] = (math.prod if z3.is_mul(term) else sum)(parts or [1])
    return math.lcm(*moduli), max(bounds.values())


def _bottom_up(root: z3.ExprRef) -> Iterator[z3.ExprRef]:
    """Each distinct subterm once, after its own subterms."""
    seen, stack = set(), [root]
    while stack:
        if pending := [child for child in stack[-1].children() if child.get_id() not in seen]:
            stack += pending
        elif (term := stack.pop()).get_id() not in seen:
            seen.add(term.get_id())
            yield term
