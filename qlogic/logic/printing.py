"""Writes formulas as text that parses back, in time linear in the DAG."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from qlogic.logic.builtin import SOME
from qlogic.logic.formula import (
    And,
    Box,
    Constant,
    Diamond,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Or,
    Prop,
    Scope,
)
from qlogic.logic.quantifier import Quantifier
from qlogic.logic.syntax import written_name

__all__ = ["ASCII", "UNICODE", "Notation", "modality_text", "write"]

# A formula up to this size is written out in full. A larger one names its shared parts.
PLAIN_SIZE = 200
SHARED_SIZE = 8

_TIGHTNESS: dict[type[Formula], int] = {Iff: 1, Implies: 2, Or: 3, And: 4}
_TIGHTEST = 5


@dataclass(frozen=True)
class Notation:
    """How one output language spells each part of a formula."""

    constants: tuple[str, str]
    connectives: Mapping[type[Formula], str]
    bare: Mapping[type[Formula], str]
    brackets: Mapping[type[Formula], tuple[str, str]]
    let: tuple[str, str] = ("let ", " in ")
    scope: Callable[[Scope], str] = lambda scope: str(scope.value)
    name: Callable[[str], str] = written_name
    quantifier: Callable[[Quantifier], str] = str


ASCII = Notation(
    constants=("false", "true"),
    connectives={Not: "~", And: " & ", Or: " | ", Implies: " -> ", Iff: " <-> "},
    bare={Diamond: "<>", Box: "[]"},
    brackets={Diamond: ("<", ">"), Box: ("[", "]")},
)
UNICODE = replace(
    ASCII,
    constants=("⊥", "⊤"),
    connectives={Not: "¬", And: " ∧ ", Or: " ∨ ", Implies: " → ", Iff: " ↔ "},
    bare={Diamond: "◇", Box: "□"},
    brackets={Diamond: ("⟨", "⟩"), Box: ("[", "]")},
)


def write(formula: Formula, notation: Notation) -> str:
    """The formula's text, with `let` for shared parts where the tree would be long."""
    names: dict[Formula, str] = {}
    pieces: list[str] = []
    for shared, name in _shared_parts(formula):
        text = notation.name(name)
        pieces += [notation.let[0], text, " = ", *_pieces(shared, notation, names), notation.let[1]]
        names[shared] = text
    return "".join([*pieces, *_pieces(formula, notation, names)])


def modality_text(node: Modality, notation: Notation = ASCII) -> str:
    """A modality without its arguments, such as `<atleast(2)@send>`."""
    inside = "" if node.quantifier == SOME else notation.quantifier(node.quantifier)
    if isinstance(node.relation, Scope):
        inside += "@" + notation.scope(node.relation)
    elif node.relation is not None:
        inside += "@" + notation.name(node.relation)
    left, right = notation.brackets[type(node)]
    return left + inside + right if inside else notation.bare[type(node)]


def _shared_parts(formula: Formula) -> Iterator[tuple[Formula, str]]:
    if formula.size <= PLAIN_SIZE:
        return iter(())
    order, taken = formula.subformulas(), formula.propositions
    uses = Counter(child for node in order for child in node.children)
    fresh = (name for i in itertools.count(1) if (name := f"x{i}") not in taken)
    return zip((f for f in order if uses[f] > 1 and f.size >= SHARED_SIZE), fresh, strict=False)


def _pieces(root: Formula, notation: Notation, names: Mapping[Formula, str]) -> Iterator[str]:
    # An item is text to emit, or a formula and how tightly its context binds.
    stack: list[str | tuple[Formula, int]] = [(root, 0)]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            yield item
        elif item[0] in names:
            yield names[item[0]]
        else:
            stack += reversed(_layout(*item, notation))


def _layout(node: Formula, context: int, notation: Notation) -> list[str | tuple[Formula, int]]:
    match node:
        case Constant():
            return [notation.constants[node.value]]
        case Prop():
            return [notation.name(node.name)]
        case Not():
            return [notation.connectives[Not], (node.children[0], _TIGHTEST)]
        case Modality() if len(node.children) == 1:
            return [modality_text(node, notation), (node.children[0], _TIGHTEST)]
        case Modality():
            listed = [item for child in node.children for item in (", ", (child, 0))]
            return [modality_text(node, notation), "(", *listed[1:], ")"]
    tightness, to_the_right = _TIGHTNESS[type(node)], isinstance(node, Implies | Iff)
    parts: list[str | tuple[Formula, int]] = [
        (node.children[0], tightness + to_the_right),
        notation.connectives[type(node)],
        (node.children[1], tightness + (not to_the_right)),
    ]
    return ["(", *parts, ")"] if tightness < context else parts
