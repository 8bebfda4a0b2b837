"""What follows the `with` in a logic."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from qlogic.errors import ArgumentError, LimitError, counted
from qlogic.logic.relations import Relation, relation_text
from qlogic.logic.syntax import written_name

__all__ = ["HIDDEN", "Modalities"]

HIDDEN = ("tau", "i")
MAX_VARIABLES = 30


@dataclass(frozen=True, eq=False)
class Modalities:
    """What a logic's modalities range over, besides or instead of each relation's successors.

    `everywhere` is `global`. `hidden` is empty unless the logic is `weak`.

    >>> print(Modalities(converse=True) | Modalities(hidden=("a", "b")))
    converse, weak(a, b)
    """

    converse: bool = False
    everywhere: bool = False
    terms: tuple[Relation, ...] = ()
    hidden: tuple[str, ...] = ()
    variables: int = 0

    def __post_init__(self) -> None:
        if self.variables > MAX_VARIABLES:
            raise LimitError(f"{self.variables:,} variables are past the limit of {MAX_VARIABLES}")
        if self.variables and (self.converse or self.everywhere or self.terms or self.hidden):
            raise ArgumentError(f"variables combine with nothing else, so not 'with {self}'")

    def __or__(self, other: "Modalities") -> "Modalities":
        if self.variables and other.variables and self.variables != other.variables:
            raise ArgumentError(f"a logic has one number of variables, not {self} and {other}")
        return Modalities(
            self.converse or other.converse,
            self.everywhere or other.everywhere,
            tuple(dict.fromkeys(self.terms + other.terms)),
            tuple(dict.fromkeys(self.hidden + other.hidden)),
            self.variables or other.variables,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Modalities) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __str__(self) -> str:
        named = "" if self.hidden == HIDDEN else f"({', '.join(map(written_name, self.hidden))})"
        clauses = [
            *["converse"] * self.converse,
            *["global"] * self.everywhere,
            *["weak" + named] * bool(self.hidden),
            *("@" + relation_text(term) for term in self.terms),
            *[counted(self.variables, "variable")] * bool(self.variables),
        ]
        return ", ".join(clauses)

    @cached_property
    def _identity(self) -> Hashable:
        unordered = frozenset(self.terms), frozenset(self.hidden)
        return self.converse, self.everywhere, unordered, self.variables
