"""Refuses formulas that parse, but are not what their writer meant or their reader can take."""

from collections.abc import Container

from qlogic.errors import ArgumentError
from qlogic.logic.formula import (
    Announcement,
    Edge,
    Equal,
    Fixpoint,
    Formula,
    Modality,
    Predicate,
    Prop,
    SetVariable,
)
from qlogic.logic.relations import Term, Variable

__all__ = ["beyond_modal", "check_constants", "require_modal"]


def check_constants(formula: Formula, known: Container[str] = ()) -> None:
    """Refuse a proposition that is spelled like a constant, unless it is one of those `known`."""
    for node in formula.subformulas():
        if isinstance(node, Prop) and node.name not in known:
            constant = node.name.lower()
            if constant in ("true", "false") and constant != node.name:
                raise ArgumentError(
                    f"{node.name} would be read as a proposition; the constant is {constant}"
                )


def beyond_modal(formula: Formula) -> str | None:
    """What a formula has besides propositions, connectives, and modalities along @r, @_ or @*.

    >>> from qlogic.logic import parse
    >>> beyond_modal(parse("<@a*>p")), beyond_modal(parse("<@a>p"))
    ('the relation term @a*', None)
    """
    for node in formula.subformulas():
        match node:
            case Fixpoint() | SetVariable():
                return "a fixpoint"
            case Announcement():
                return "an announcement"
            case Predicate() | Edge() | Equal() | Modality(relation=Variable()):
                return "variables"
            case Modality(relation=Term()):
                return f"the relation term @{node.relation}"
    return None


def require_modal(formula: Formula, what: str) -> None:
    """Refuse a formula that is `beyond_modal`, which the search named `what` cannot take."""
    if extra := beyond_modal(formula):
        raise ArgumentError(f"{what} cannot take a formula with {extra}")
