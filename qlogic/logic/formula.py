"""Formulas as an interned DAG: each is built once, so equality is identity."""

import enum
import functools
import threading
import weakref
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, QuantifierError
from qlogic.logic.quantifier import Quantifier

__all__ = [
    "FALSE",
    "TRUE",
    "And",
    "Box",
    "Constant",
    "Diamond",
    "Formula",
    "Iff",
    "Implies",
    "Modality",
    "Not",
    "Or",
    "Prop",
    "Relation",
    "Scope",
    "conjunction",
    "disjunction",
    "fold",
]

T = TypeVar("T")


class Scope(enum.Enum):
    """What a modality can range over besides one relation. Both are outside every logic."""

    ANY_EDGE = "_"
    ALL_WORLDS = "*"


# A relation's name, a scope, or None for a model's unnamed edges.
Relation = str | Scope | None

_interned: "weakref.WeakValueDictionary[tuple[Any, ...], Any]" = weakref.WeakValueDictionary()
_interning = threading.RLock()


class Formula(Displayed):
    """An immutable formula. Combine formulas with ~, &, | and >> (implies).

    `depth` is the nesting of modalities, and `size` the number of nodes in the syntax tree.

    >>> f = ~Prop("p") & (Prop("q") | TRUE)
    >>> print(f, f.size, f.depth)
    ~p & (q | true) 6 0
    """

    __slots__ = ("__weakref__", "_fields", "children", "depth", "size")

    children: "tuple[Formula, ...]"
    depth: int
    size: int
    _fields: tuple[Any, ...]

    @classmethod
    def _intern(cls, fields: tuple[Any, ...], children: "tuple[Formula, ...]") -> Self:
        key = (cls, fields, children)
        node: Self | None
        with _interning:
            if (node := _interned.get(key)) is None:
                depth = size = 0
                for child in children:
                    if not isinstance(child, Formula):
                        raise ArgumentError(f"expected a formula, not {child!r}")
                    depth, size = max(depth, child.depth), size + child.size
                node = _interned[key] = object.__new__(cls)
                store = object.__setattr__
                store(node, "_fields", fields)
                store(node, "children", children)
                store(node, "depth", depth + issubclass(cls, Modality))
                store(node, "size", size + 1)
        return node

    def with_children(self, children: "Iterable[Formula]") -> Self:
        """The same connective or modality over other operands."""
        return self._intern(self._fields, tuple(children))

    def subformulas(self) -> "list[Formula]":
        """Each distinct subformula once, children before parents. Every walk is built on this."""
        order, seen = [], {self}
        stack = [(self, iter(self.children))]
        while stack:
            node, pending = stack[-1]
            for child in pending:
                if child not in seen:
                    seen.add(child)
                    stack.append((child, iter(child.children)))
                    break
            else:
                order.append(node)
                stack.pop()
        return order

    @property
    def propositions(self) -> frozenset[str]:
        """The names of the propositions that occur."""
        return frozenset(node.name for node in self.subformulas() if isinstance(node, Prop))

    @property
    def quantifiers(self) -> frozenset[Quantifier]:
        """The quantifiers that occur, as `parse` needs them to read `str(formula)` back."""
        return frozenset(f.quantifier for f in self.subformulas() if isinstance(f, Modality))

    @property
    def relations(self) -> frozenset[Relation]:
        """What the modalities range over."""
        return frozenset(f.relation for f in self.subformulas() if isinstance(f, Modality))

    def unicode(self) -> str:
        """The formula in logical symbols. It parses back, like `str`."""
        from qlogic.logic.printing import UNICODE, write

        return write(self, UNICODE)

    def latex(self) -> str:
        """The formula for LaTeX's math mode, with amsmath and amssymb."""
        from qlogic.logic.latex import LATEX
        from qlogic.logic.printing import write

        return write(self, LATEX)

    def iff(self, other: "Formula | str") -> "Formula":
        """This formula <-> the other."""
        return Iff(self, _operand(other))

    def __invert__(self) -> "Formula":
        return Not(self)

    def __and__(self, other: "Formula | str") -> "Formula":
        return And(self, _operand(other))

    def __or__(self, other: "Formula | str") -> "Formula":
        return Or(self, _operand(other))

    def __rand__(self, other: str) -> "Formula":
        return And(_operand(other), self)

    def __ror__(self, other: str) -> "Formula":
        return Or(_operand(other), self)

    def __rshift__(self, other: "Formula | str") -> "Formula":
        return Implies(self, _operand(other))

    def __str__(self) -> str:
        from qlogic.logic.printing import ASCII, write

        return write(self, ASCII)

    def __repr__(self) -> str:
        if self.size > 300:
            return f"<Formula of depth {self.depth:,} with {len(self.subformulas()):,} subformulas>"
        return f"parse({str(self)!r})"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Formula is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, so that pickle does not recurse; and rebuilt by interning.
        place = {node: i for i, node in enumerate(self.subformulas())}
        return _rebuild, ([(type(f), f._fields, [place[c] for c in f.children]) for f in place],)


class Constant(Formula):
    __slots__ = ()

    def __new__(cls, value: bool) -> Self:
        return cls._intern((bool(value),), ())

    @property
    def value(self) -> bool:
        value: bool = self._fields[0]
        return value


class Prop(Formula):
    """The proposition of a given name."""

    __slots__ = ()

    def __new__(cls, name: str) -> Self:
        return cls._intern((str(name),), ())

    @property
    def name(self) -> str:
        name: str = self._fields[0]
        return name


class Not(Formula):
    __slots__ = ()

    def __new__(cls, operand: Formula) -> Self:
        return cls._intern((), (operand,))


class _Binary(Formula):
    __slots__ = ()

    def __new__(cls, left: Formula, right: Formula) -> Self:
        return cls._intern((), (left, right))


class And(_Binary):
    __slots__ = ()


class Or(_Binary):
    __slots__ = ()


class Implies(_Binary):
    __slots__ = ()


class Iff(_Binary):
    __slots__ = ()


class Modality(Formula):
    """A quantifier, applied to its arguments over the successors in a relation."""

    __slots__ = ()

    def __new__(
        cls, quantifier: Quantifier, *arguments: Formula, relation: Relation = None
    ) -> Self:
        if cls is Box and quantifier.width != 1:
            raise QuantifierError(f"[Q] needs width 1, and {quantifier} has {quantifier.width}")
        if len(arguments) != quantifier.width:
            wanted = "1 argument" if quantifier.width == 1 else f"{quantifier.width} arguments"
            raise QuantifierError(f"{quantifier} takes {wanted}, not {len(arguments)}")
        name = relation if relation is None or isinstance(relation, Scope) else str(relation)
        return cls._intern((quantifier, name), arguments)

    @property
    def quantifier(self) -> Quantifier:
        quantifier: Quantifier = self._fields[0]
        return quantifier

    @property
    def relation(self) -> Relation:
        relation: Relation = self._fields[1]
        return relation


class Diamond(Modality):
    """<Q>(a1, .., am): Q holds of the successors and their subsets that satisfy a1, .., am."""

    __slots__ = ()


class Box(Modality):
    """[Q]a, which is ~<Q>~a."""

    __slots__ = ()


TRUE: Formula = Constant(True)
FALSE: Formula = Constant(False)


def conjunction(formulas: Iterable[Formula]) -> Formula:
    """a & b & .., or true if there are none."""
    return functools.reduce(And, list(formulas) or [TRUE])


def disjunction(formulas: Iterable[Formula]) -> Formula:
    """a | b | .., or false if there are none."""
    return functools.reduce(Or, list(formulas) or [FALSE])


def fold(root: Formula, step: Callable[[Formula, list[T]], T]) -> T:
    """Apply `step` once to each distinct subformula and its children's results.

    A result is dropped after its last use, so a deep fold over large arrays stays small.
    """
    order = root.subformulas()
    last_use = {child: node for node in order for child in node.children}
    results: dict[Formula, T] = {}
    for node in order:
        results[node] = step(node, [results[child] for child in node.children])
        for child in node.children:
            if last_use[child] is node:
                results.pop(child, None)
    return results[root]


def _operand(value: Formula | str) -> Formula:
    from qlogic.logic.parser import parse

    return parse(value)


def _rebuild(nodes: list[tuple[type[Formula], tuple[Any, ...], list[int]]]) -> Formula:
    built: list[Formula] = []
    for kind, fields, children in nodes:
        built.append(kind._intern(fields, tuple(built[i] for i in children)))
    return built[-1]
