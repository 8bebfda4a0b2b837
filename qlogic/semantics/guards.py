"""Turns a quantifier that an edge guards back into a modality, which counters can follow.

`<Q y>(r(x, y) & a)` is `<Q@r>` of a with x for y, if a is about y alone and Q counts only the
worlds that satisfy its argument. "a with x for y" is written `<some y>(x = y & a)`, and is moved
inward a step at a time.
"""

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
    guards = [(part, value) for part, value in parts if part.depends_on - {there}]
    if len(guards) != 1 or not guards[0][1] or guards[0][0].free_variables != {here, there}:
        return None
    guard, parts = guards[0][0], [part for part in parts if part not in guards]
    rest = conjunction(part if value else Not(part) for part, value in parts)
    found: Formula | None = None
    if isinstance(guard, Edge):
        step = guard.relation if guard.source == here else Converse(guard.relation)
        found = Diamond(quantifier, _with_x_for(there, rest), relation=step)
    elif isinstance(guard, Equal) and quantifier == SOME:
        if there == WORLD:
            found = rest
        elif type(rest) in CONNECTIVES:
            found = rest.with_children(_with_x_for(there, part) for part in rest.children)
        elif not rest.depends_on:
            found = rest
        else:
            found = unguarded(rest, there) if here == WORLD else _with_x_for(there, rest)
    return Not(found) if found is not None and negated else found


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
