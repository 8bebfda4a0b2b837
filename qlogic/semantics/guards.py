"""Turns a quantifier that an edge guards back into a modality, which counters can follow.

`<Q y>(r(x, y) & a)` is `<Q@r>` of a with x for y, if a is about y alone and Q counts only the
worlds that satisfy its argument. "a with x for y" is written `<some y>(x = y & a)`, and is moved
inward a step at a time. The guard may also be a disjunction of edges, in either direction.
"""

from collections.abc import Iterable

from qlogic.logic import (
    SOME,
    WORLD,
    And,
    Box,
    Converse,
    Diamond,
    Edge,
    Equal,
    Formula,
    Implies,
    Modality,
    Not,
    Or,
    Scope,
    Step,
    Union,
    Variable,
    conjunction,
)
from qlogic.logic.builtin import PLAIN, Builtin
from qlogic.semantics.structure import CONNECTIVES

__all__ = ["deciding_operands", "unguarded"]

_BLIND_TO_N = {"some", "atleast", "atmost", "exactly"}


def deciding_operands(node: Formula, value: bool) -> tuple[list[tuple[Formula, bool]], bool]:
    """The values of its operands that give a connective this value, and whether it takes both."""
    left, right = node.children
    operands = [(left, value != isinstance(node, Implies)), (right, value)]
    return operands, isinstance(node, And) == value


def unguarded(node: Formula, here: str = WORLD) -> Formula | None:
    """For a guarded quantifier about the variable `here`: the same about x, a step more modal.

    >>> from qlogic.logic import parse
    >>> print(unguarded(parse("<atleast(2) y>(r(y, x) & p(y))")))
    <atleast(2)@converse(r)><some y>(x = y & p(y))
    """
    if not isinstance(node, Modality) or not isinstance(node.relation, Variable):
        return None
    quantifier, there, negated = node.quantifier, node.relation.name, isinstance(node, Box)
    if not node.depends_on:  # no guard is needed to range over all worlds
        arguments = (_with_x_for(there, argument) for argument in node.children)
        return type(node)(quantifier, *arguments, relation=Scope.ALL_WORLDS)
    if quantifier == PLAIN["all"]:
        quantifier, negated = SOME, not negated
    if there == here or not isinstance(quantifier, Builtin) or quantifier.kind not in _BLIND_TO_N:
        return None
    parts = _conjuncts(node.children[0], not negated)
    outside = [part for part in parts if quantifier == SOME and part[0].depends_on == {here}]
    guards = [part for part in parts if part[0].depends_on - {there} and part not in outside]
    if len(guards) != 1 or guards[0][0].free_variables != {here, there}:
        return None
    guard, is_true = guards[0]
    rest = _all_of(part for part in parts if not part[0].depends_on - {there})
    found: Formula | None = None
    if steps := _steps(guard, is_true, here, there):
        found = Diamond(quantifier, _with_x_for(there, rest), relation=Union.of_all(steps))
    elif isinstance(guard, Equal) and is_true and quantifier == SOME:
        if there == WORLD:
            found = rest
        elif type(rest) in CONNECTIVES:
            found = rest.with_children(_with_x_for(there, part) for part in rest.children)
        elif not rest.depends_on:
            found = rest
        else:
            found = unguarded(rest, there) if here == WORLD else _with_x_for(there, rest)
    if found is not None and outside:
        found = And(_with_x_for(here, _all_of(outside)), found)
    return Not(found) if found is not None and negated else found


def _steps(guard: Formula, value: bool, here: str, there: str) -> list[Step]:
    """The guard has this value exactly if one of these leads from here to there; or none."""
    steps: list[Step] = []
    for edge, is_true in _conjuncts(guard, not value):
        if is_true or not isinstance(edge, Edge) or edge.free_variables != {here, there}:
            return []
        steps.append(edge.relation if edge.source == here else Converse(edge.relation))
    return steps


def _all_of(parts: Iterable[tuple[Formula, bool]]) -> Formula:
    return conjunction(part if value else Not(part) for part, value in parts)


def _with_x_for(variable: str, formula: Formula) -> Formula:
    if variable == WORLD:
        return formula
    return Diamond(SOME, And(Equal(WORLD, variable), formula), relation=Variable(variable))


def _conjuncts(formula: Formula, value: bool) -> list[tuple[Formula, bool]]:
    """Subformulas with values, which they all have exactly if the formula has this one."""
    parts, seen, pending = [], set(), [(formula, value)]
    while pending:
        if (part := pending.pop()) in seen:
            continue
        seen.add(part)
        node, value = part
        if isinstance(node, Not):
            pending.append((node.children[0], not value))
        elif isinstance(node, And | Or | Implies) and deciding_operands(*part)[1]:
            pending += reversed(deciding_operands(*part)[0])
        else:
            parts.append(part)
    return parts
