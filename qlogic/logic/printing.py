"""Writes formulas as text that parses back, in time linear in the DAG."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from qlogic.logic.builtin import SOME
from qlogic.logic.formula import (
    And,
    AnnouncedBox,
    AnnouncedDiamond,
    Announcement,
    Constant,
    Diamond,
    Edge,
    Equal,
    Fixpoint,
    Formula,
    Iff,
    Implies,
    Modality,
    Mu,
    Not,
    Nu,
    Or,
    Predicate,
    Prop,
    SetVariable,
)
from qlogic.logic.relations import Relation, Variable, relation_text
from qlogic.logic.syntax import written_name

__all__ = ["ASCII", "UNICODE", "Notation", "ascii_text", "unicode_text", "write"]

# A formula up to this size is written out in full. A larger one names its shared parts.
PLAIN_SIZE = 200
SHARED_SIZE = 8

_TIGHTNESS: dict[type[Formula], int] = {Iff: 1, Implies: 2, Or: 3, And: 4}
_EQUATION = 5
_TIGHTEST = 6


@dataclass(frozen=True)
class Notation:
    """How one output language spells each part of a formula."""

    constants: tuple[str, str]
    connectives: Mapping[type[Formula], str]
    brackets: Mapping[type[Formula], tuple[str, str]]  # around an announcement or a bound variable
    unequal: str
    modality: Callable[[Modality, "Notation"], str]
    let: tuple[str, str] = ("let ", " in ")
    shared: str = ""  # the stem of the names that `let` binds, if not the usual one
    name: Callable[[str], str] = written_name
    relation: Callable[[Relation, Callable[[str], str]], str] = relation_text


def _modality(diamond: str, angles: str, box: str, node: Modality, notation: Notation) -> str:
    inside = "" if node.quantifier == SOME else str(node.quantifier)
    if isinstance(node.relation, Variable):
        inside = f"{node.quantifier} {node.relation}"
    elif node.relation is not None:
        inside += "@" + relation_text(node.relation, notation.name)
    bare, brackets = (diamond, angles) if isinstance(node, Diamond) else (box, "[]")
    return brackets[0] + inside + brackets[1] if inside else bare


ASCII = Notation(
    constants=("false", "true"),
    connectives={Not: "~", And: " & ", Or: " | ", Implies: " -> ", Iff: " <-> "},
    brackets={
        AnnouncedDiamond: ("<!", ">"),
        AnnouncedBox: ("[!", "]"),
        Mu: ("mu ", ". "),
        Nu: ("nu ", ". "),
    },
    unequal=" != ",
    modality=functools.partial(_modality, "<>", "<>", "[]"),
)
UNICODE = replace(
    ASCII,
    constants=("⊥", "⊤"),
    connectives={Not: "¬", And: " ∧ ", Or: " ∨ ", Implies: " → ", Iff: " ↔ "},
    brackets={
        AnnouncedDiamond: ("⟨!", "⟩"),
        AnnouncedBox: ("[!", "]"),
        Mu: ("μ", ". "),
        Nu: ("ν", ". "),
    },
    unequal=" ≠ ",
    modality=functools.partial(_modality, "◇", "⟨⟩", "□"),
)


def write(formula: Formula, notation: Notation) -> str:
    """The formula's text, with `let` for shared parts where the tree would be long."""
    return "".join(_Writer(formula, notation).pieces())


def ascii_text(formula: Formula) -> str:
    return write(formula, ASCII)


def unicode_text(formula: Formula) -> str:
    return write(formula, UNICODE)


# Text to emit; a formula and how tightly its context binds; or something to do on getting there.
_Item = str | tuple[Formula, int] | Callable[[], object]


class _Writer:
    """Writes one formula. A shared part is named just inside the last fixpoint that it needs."""

    def __init__(self, root: Formula, notation: Notation) -> None:
        self._root, self._notation = root, notation
        self._names: list[dict[Formula, str]] = [{}]  # at the top, then in each open fixpoint
        self._levels: dict[str, list[int]] = {}  # the open fixpoints that bind each variable
        self._fresh = _fresh_names(root, notation.shared)

    def pieces(self) -> Iterator[str]:
        stack = self._with_lets(self._root, None)[::-1]
        while stack:
            item = stack.pop()
            if isinstance(item, str):
                yield item
            elif not isinstance(item, tuple):
                item()
            elif name := self._names[self._level(item[0])].get(item[0]):
                yield name
            else:
                stack += reversed(self._layout(*item))

    def _level(self, node: Formula) -> int:
        if not node.free_set_variables:
            return 0
        return max((self._levels.get(name) or [0])[-1] for name in node.free_set_variables)

    def _with_lets(self, body: Formula, variable: str | None) -> list[_Item]:
        """The whole formula, or a fixpoint's body, after the shared parts that belong to it."""
        if body.size <= PLAIN_SIZE:
            return [(body, 0)]

        def inside(node: Formula) -> bool:
            return variable is None or variable in node.free_set_variables

        order = list(filter(inside, body.subformulas(inside)))
        uses = Counter(child for node in order for child in node.children)
        items: list[_Item] = []
        for node in order:
            in_scope = node.free_set_variables <= body.free_set_variables
            if uses[node] > 1 and node.size >= SHARED_SIZE and in_scope:
                name, (let, then) = self._notation.name(next(self._fresh)), self._notation.let
                define = functools.partial(self._names[-1].__setitem__, node, name)
                items += [let, name, " = ", (node, 0), then, define]
        return [*items, (body, 0)]

    def _fixpoint(self, node: Fixpoint) -> list[_Item]:
        levels = self._levels.setdefault(node.variable, [])
        levels.append(len(self._names))
        self._names.append({})
        word, dot = self._notation.brackets[type(node)]
        body = self._with_lets(node.body, node.variable)
        return [word, self._notation.name(node.variable), dot, *body, levels.pop, self._names.pop]

    def _layout(self, node: Formula, context: int) -> list[_Item]:
        notation, name = self._notation, self._notation.name
        parts: list[_Item]
        match node:
            case Constant():
                return [notation.constants[node.value]]
            case SetVariable():
                return [name(node.name)]
            case Prop() | Predicate():
                quote = '"' if self._levels.get(node.name) else ""  # or it is a fixpoint's variable
                of = f"({name(node.variable)})" if isinstance(node, Predicate) else ""
                return [quote + name(node.name) + quote + of]
            case Edge():
                ends = f"({name(node.source)}, {name(node.target)})"
                return [notation.relation(node.relation, name), ends]
            case Equal():
                tightness, parts = _EQUATION, [name(node.left), " = ", name(node.right)]
            case Not(children=(Equal(left=left, right=right),)):
                tightness, parts = _EQUATION, [name(left), notation.unequal, name(right)]
            case Not():
                return [notation.connectives[Not], (node.children[0], _TIGHTEST)]
            case Modality() if len(node.children) == 1:
                return [notation.modality(node, notation), (node.children[0], _TIGHTEST)]
            case Modality():
                listed = [item for child in node.children for item in (", ", (child, 0))]
                return [notation.modality(node, notation), "(", *listed[1:], ")"]
            case Announcement():
                before, after = notation.brackets[type(node)]
                return [before, (node.children[0], 0), after, (node.children[1], _TIGHTEST)]
            case Fixpoint():
                tightness, parts = 0, self._fixpoint(node)
            case _:
                tightness, to_the_right = _TIGHTNESS[type(node)], isinstance(node, Implies | Iff)
                parts = [
                    (node.children[0], tightness + to_the_right),
                    notation.connectives[type(node)],
                    (node.children[1], tightness + (not to_the_right)),
                ]
        return ["(", *parts, ")"] if tightness < context else parts


def _fresh_names(formula: Formula, stem: str) -> Iterator[str]:
    order = formula.subformulas()
    taken = {f.name for f in order if isinstance(f, Prop | Predicate | SetVariable)}
    taken |= {f.variable for f in order if isinstance(f, Fixpoint)}
    # Beside variables, x1 would look like one of them.
    stem = stem or ("f" if any(f.free_variables for f in order) else "x")
    yield from (name for i in itertools.count(1) if (name := f"{stem}{i}") not in taken)
