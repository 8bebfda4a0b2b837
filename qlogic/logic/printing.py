"""Writes formulas as text that parses back, in time linear in the DAG."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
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

__all__ = ["ASCII", "UNICODE", "Notation", "Printer", "ascii_text", "unicode_text", "write"]

# A formula up to this size is written out in full. A larger one names its shared parts.
PLAIN_SIZE = 200
SHARED_SIZE = 8

_TIGHTNESS: dict[type[Formula], int] = {Iff: 1, Implies: 2, Or: 3, And: 4}
_LOOSE = {**_TIGHTNESS, Mu: 0, Nu: 0, Equal: 5}  # all that may need parentheses
_TIGHTEST = 6
_size = operator.attrgetter("size")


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
    return Printer(notation).text(formula)


def ascii_text(formula: Formula) -> str:
    return write(formula, ASCII)


def unicode_text(formula: Formula) -> str:
    return write(formula, UNICODE)


# Text to emit; a formula; one that needs parentheses unless it has a name, in a tuple; or something
# to do on getting there.
_Item = str | Formula | tuple[Formula] | Callable[[], object]


class Printer:
    """Writes many formulas as `write` does, and a part that they share only once.

    A part with a `let` is named just inside the last fixpoint that it needs. So what is in a
    fixpoint reads differently from place to place, and is not remembered.

    `texts` has those of the formulas that are written out in full. One that is put there stands.
    """

    def __init__(self, notation: Notation = ASCII) -> None:
        self._notation = notation
        self.texts: dict[Formula, str] = {}
        self._layouts: dict[Formula, list[_Item]] = {}  # of the others
        self._met: set[Formula] = set()  # the parts that `_fresh_names` has looked at
        self._clashing: dict[Formula, list[Formula]] = {}  # what in them a name must avoid
        # For the formula at hand:
        self._names: list[dict[Formula, str]] = []  # at the top, then in each open fixpoint
        self._levels: dict[str, list[int]] = {}  # the open fixpoints that bind each variable
        self._fresh: Iterator[str] = iter(())

    def text(self, formula: Formula, lets: bool = True) -> str:
        texts, layouts = self.texts, self._layouts
        names: dict[Formula, str] = {}
        self._names, self._levels = [names], {}
        stack: list[_Item] = self._with_lets(formula, None)[::-1] if lets else [formula]
        pieces: list[str] = []
        plain_size = PLAIN_SIZE if len(stack) == 1 else SHARED_SIZE - 1

        def remember(node: Formula, start: int) -> None:
            pieces[start:] = [texts.setdefault(node, "".join(pieces[start:]))]

        while stack:
            item = stack.pop()
            if isinstance(item, str):
                pieces.append(item)
            elif isinstance(item, tuple):
                (node,) = item
                stack += [node] if node in self._names_for(node) else [")", node, "("]
            elif not isinstance(item, Formula):
                item()
            elif len(self._names) > 1 or isinstance(item, Fixpoint):
                name = self._names_for(item).get(item)
                stack += [name] if name else reversed(self._layout(item))
            elif item.size <= plain_size:
                if (text := texts.get(item)) is not None:
                    pieces.append(text)
                else:
                    stack.append(functools.partial(remember, item, len(pieces)))
                    stack += reversed(self._layout(item))
            elif item in names:
                pieces.append(names[item])
            else:
                if (layout := layouts.get(item)) is None:
                    layout = layouts[item] = self._layout(item)[::-1]
                stack += layout
        return "".join(pieces)

    def conjunction_text(self, conjuncts: Sequence[Formula]) -> str:
        """Their `conjunction`, without building it. A `let` could hide a name in `texts`, so it
        has none."""
        texts = [self.texts.get(each) or self.text(each, lets=False) for each in conjuncts]
        for i, conjunct in enumerate(conjuncts if len(conjuncts) > 1 else ()):
            if _LOOSE.get(type(conjunct), _TIGHTEST) < _TIGHTNESS[And] + (i > 0):
                texts[i] = f"({texts[i]})"
        return self._notation.connectives[And].join(texts)

    def _names_for(self, node: Formula) -> dict[Formula, str]:
        if not node.free_set_variables:
            return self._names[0]
        levels = ((self._levels.get(name) or [0])[-1] for name in node.free_set_variables)
        return self._names[max(levels)]

    def _with_lets(self, body: Formula, variable: str | None) -> list[_Item]:
        """The whole formula, or a fixpoint's body, after the shared parts that belong to it."""
        if body.size <= PLAIN_SIZE:
            return [body]
        items: list[_Item] = []
        let, then = self._notation.let
        parts, shared = _parts_of(body, variable)
        if variable is None:
            self._fresh = self._fresh_names(parts)
        for node in shared:
            name = next(self._fresh)
            define = functools.partial(self._names[-1].__setitem__, node, name)
            items += [f"{let}{name} = ", node, then, define]
        return [*items, body]

    def _fixpoint(self, node: Fixpoint) -> list[_Item]:
        levels = self._levels.setdefault(node.variable, [])
        levels.append(len(self._names))
        self._names.append({})
        word, dot = self._notation.brackets[type(node)]
        body = self._with_lets(node.body, node.variable)
        return [word, self._notation.name(node.variable), dot, *body, levels.pop, self._names.pop]

    def _layout(self, node: Formula) -> list[_Item]:
        notation, name, children = self._notation, self._notation.name, node.children
        if tightness := _TIGHTNESS.get(type(node)):
            to_the_right = isinstance(node, Implies | Iff)
            return [
                _operand(children[0], tightness + to_the_right),
                notation.connectives[type(node)],
                _operand(children[1], tightness + (not to_the_right)),
            ]
        match node:
            case Modality() if len(children) == 1:
                return [notation.modality(node, notation), _operand(children[0], _TIGHTEST)]
            case Modality():
                listed = [item for child in children for item in (", ", child)]
                return [notation.modality(node, notation), "(", *listed[1:], ")"]
            case Not(children=(Equal(left=left, right=right),)):
                return [name(left), notation.unequal, name(right)]
            case Not():
                return [notation.connectives[Not], _operand(children[0], _TIGHTEST)]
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
                return [name(node.left), " = ", name(node.right)]
            case Announcement():
                before, after = notation.brackets[type(node)]
                return [before, children[0], after, _operand(children[1], _TIGHTEST)]
        assert isinstance(node, Fixpoint)
        return self._fixpoint(node)

    def _fresh_names(self, parts: Set[Formula]) -> Iterator[str]:
        """Names for `let` that none of these parts uses."""
        for part in itertools.filterfalse(self._met.__contains__, parts):
            within = part.subformulas() if part.size < SHARED_SIZE else [part]
            if clashing := list(filter(_may_clash, within)):
                self._clashing[part] = clashing
            self._met.add(part)
        near = [node for part in parts & self._clashing.keys() for node in self._clashing[part]]
        taken = set(map(_name_in, near))
        # Beside variables, x1 would look like one of them.
        stem = self._notation.shared or ("f" if any(f.free_variables for f in near) else "x")
        names = (name for i in itertools.count(1) if (name := f"{stem}{i}") not in taken)
        return map(self._notation.name, names)


def _name_in(node: Formula) -> str:
    if isinstance(node, Prop | Predicate | SetVariable):
        return node.name
    return node.variable if isinstance(node, Fixpoint) else ""


def _may_clash(node: Formula) -> bool:
    """Whether it has a name like x1, which is one letter and a number, or has a variable."""
    return _name_in(node)[1:].isdigit() or bool(node.free_variables and not node.children)


def _parts_of(body: Formula, variable: str | None) -> tuple[Set[Formula], list[Formula]]:
    """Its subformulas, down to the small ones; and those that get a name, the smallest first.

    In a fixpoint, only those with its variable are looked into, or get a name.
    """
    parts: dict[Formula, bool] = {body: False}  # whether each has been met twice
    inner = [body] if not variable or variable in body.free_set_variables else []
    for node in inner:  # which grows meanwhile
        for child in node.children:
            if child in parts:
                parts[child] = True
                continue
            parts[child] = False
            if child.size >= SHARED_SIZE and (not variable or variable in child.free_set_variables):
                inner.append(child)
    shared = [f for f in inner if parts[f] and f.free_set_variables <= body.free_set_variables]
    return parts.keys(), sorted(shared, key=_size)


def _operand(node: Formula, context: int) -> _Item:
    """A subformula, in a place that binds so tightly."""
    kind = type(node)
    if kind is Not and type(node.children[0]) is Equal:
        kind = Equal
    return (node,) if _LOOSE.get(kind, _TIGHTEST) < context else node
