"""What a modality ranges over: a relation, a term built from relations, or a variable."""

import enum
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from qlogic.errors import ArgumentError, LimitError
from qlogic.logic.syntax import written_name

__all__ = [
    "WORLD",
    "Composition",
    "Converse",
    "Other",
    "Relation",
    "Scope",
    "Star",
    "Step",
    "Term",
    "Union",
    "Variable",
    "relation_names",
    "relation_text",
    "variable_names",
    "variable_text",
]

# Below these limits, code may recurse on a term's parts.
MAX_NESTING = 100
MAX_TERM_SIZE = 1_000_000

# The variable that stands for the world at hand.
WORLD = "x"


class Scope(enum.Enum):
    """Two ranges that need no name: the successors along any edge, and all worlds of the graph."""

    ANY_EDGE = "_"
    ALL_WORLDS = "*"


@dataclass(frozen=True)
class Variable:
    """The range of `<Q x>`: every value of x, while the other variables keep theirs."""

    name: str

    def __str__(self) -> str:
        return variable_text(self.name)


class Term:
    """An immutable relation term. It gives each world a set of worlds.

    Its `parts` are terms, names of relations, and `Scope.ANY_EDGE`.

    >>> print(Composition(Star(Union("a", "b")), Converse(Scope.ANY_EDGE)))
    (a|b)*;converse(_)
    """

    __slots__ = ("_hash", "nesting", "parts", "size")

    parts: "tuple[Step, ...]"
    nesting: int
    size: int
    _hash: int

    def __init__(self, *parts: "Step") -> None:
        nesting = size = 0
        for part in parts:
            if isinstance(part, Term):
                nesting, size = max(nesting, part.nesting), size + part.size
            elif isinstance(part, str) or part is Scope.ANY_EDGE:
                size += 1
            else:
                raise ArgumentError(f"a term is built from names, terms and _, not from {part!r}")
        if nesting >= MAX_NESTING:
            raise LimitError(f"a relation term is nested past the limit of {MAX_NESTING} levels")
        if size > MAX_TERM_SIZE:
            raise LimitError(f"a relation term is past the limit of {MAX_TERM_SIZE:,} names")
        parts = tuple(str(part) if isinstance(part, str) else part for part in parts)
        store = object.__setattr__
        store(self, "parts", parts)
        store(self, "nesting", nesting + 1)
        store(self, "size", size)
        store(self, "_hash", hash((type(self).__name__, parts)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and type(self) is type(other) and self.parts == other.parts

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        return relation_text(self)

    def __repr__(self) -> str:
        return f"parse_relation({str(self)!r})"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Term is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.parts


# What a term is built from.
Step: TypeAlias = str | Scope | Term
# None is a model's unnamed edges.
Relation: TypeAlias = str | Scope | Term | Variable | None


class _Unary(Term):
    __slots__ = ()
    __match_args__ = ("of",)

    def __init__(self, of: Step) -> None:
        super().__init__(of)

    @property
    def of(self) -> Step:
        return self.parts[0]


class Converse(_Unary):
    """converse(t): the worlds from which t leads here."""

    __slots__ = ()


class Star(_Unary):
    """t*: the worlds that zero or more steps along t lead to."""

    __slots__ = ()


class _Associative(Term):
    """Its `parts` are flat, however it was bracketed. `first` and `second` are their halves."""

    __slots__ = ()
    __match_args__ = ("first", "second")

    def __init__(self, first: Step, second: Step, *more: Step) -> None:
        flat: list[Step] = []
        for part in (first, second, *more):
            flat += part.parts if isinstance(part, type(self)) else [part]
        super().__init__(*flat)

    @classmethod
    def of_all(cls, parts: Iterable[Step]) -> Step:
        """The term of one or more parts. A single part is itself."""
        first, *rest = parts
        return cls(first, *rest) if rest else first

    @property
    def first(self) -> Step:
        return self.of_all(self.parts[: (len(self.parts) + 1) // 2])

    @property
    def second(self) -> Step:
        return self.of_all(self.parts[(len(self.parts) + 1) // 2 :])


class Composition(_Associative):
    """t;u: a step along t, and then one along u."""

    __slots__ = ()


class Union(_Associative):
    """t|u: a step along either."""

    __slots__ = ()


class Other(Term):
    """!r or !(r|s): an edge of any relation but these."""

    __slots__ = ()
    __match_args__ = ("names",)

    def __init__(self, names: Iterable[str]) -> None:
        distinct = {names} if isinstance(names, str) else set(names)
        if not distinct or not all(isinstance(name, str) for name in distinct):
            raise ArgumentError("! takes the names of relations, as in !r or !(r|s)")
        super().__init__(*sorted(distinct))

    @property
    def names(self) -> tuple[str, ...]:
        return self.parts  # type: ignore[return-value]

    def __reduce__(self) -> tuple[Any, ...]:
        return Other, (self.parts,)


def relation_text(relation: Relation, name: Callable[[str], str] = written_name) -> str:
    """What follows the @ in a modality. It is empty for unnamed edges, and a variable is its name.

    >>> relation_text(Star(Other(["send", "put(1)"])))
    '!("put(1)"|send)*'
    """

    def operand(part: Step, *looser: type[Term]) -> str:
        text = relation_text(part, name)
        return f"({text})" if isinstance(part, looser) else text

    match relation:
        case str():
            return name(relation)
        case Scope():
            return str(relation.value)
        case Converse():
            return f"converse({operand(relation.of)})"
        case Other():
            return "!" + operand(Union.of_all(relation.names), Union)
        case Star():
            return operand(relation.of, Union, Composition) + "*"
        case Composition():
            return ";".join(operand(part, Union) for part in relation.parts)
        case Union():
            return "|".join(map(operand, relation.parts))
        case Variable():
            return variable_text(relation.name)
    return ""


def relation_names(relation: Relation) -> Iterator[str]:
    """The names of the relations that occur in it."""
    if isinstance(relation, str):
        yield relation
    elif isinstance(relation, Term):
        for part in relation.parts:
            yield from relation_names(part)


def variable_text(name: str) -> str:
    """A variable as formulas spell it. After a quantifier, a bare `with` would begin a clause."""
    return '"with"' if name == "with" else written_name(name)


def variable_names(count: int) -> tuple[str, ...]:
    """The variables of a logic that has this many.

    >>> variable_names(5)
    ('x', 'y', 'z', 'x4', 'x5')
    """
    return tuple("xyz"[i] if i < 3 else f"x{i + 1}" for i in range(count))
