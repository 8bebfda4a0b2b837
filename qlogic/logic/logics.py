"""A logic: the set of quantifiers that its formulas may use."""

from collections.abc import Iterable
from typing import TypeAlias

from qlogic.errors import QuantifierError
from qlogic.logic.families import Family, distinctly_named
from qlogic.logic.parser import parse_members
from qlogic.logic.quantifier import Quantifier

__all__ = ["Logic", "LogicLike"]

LogicLike: TypeAlias = "Logic | Quantifier | Family | str | Iterable[LogicLike]"


class Logic:
    """Propositions, the Boolean connectives, and <Q> for each listed quantifier and relation.

    >>> logic = Logic("graded(2), majority")
    >>> print(*logic.representation(max_degree=5))
    some atleast(2) majority
    """

    members: tuple[Quantifier | Family, ...]

    def __init__(self, members: LogicLike) -> None:
        self.members = distinctly_named(_members_of(members))
        if not self.members:
            raise QuantifierError("a logic needs at least one quantifier")

    def representation(self, max_degree: int) -> tuple[Quantifier, ...]:
        """Finitely many of its quantifiers that suffice wherever out-degrees are at most this."""
        found: list[Quantifier] = []
        for member in self.members:
            found += member.representation(max_degree) if isinstance(member, Family) else [member]
        return tuple(dict.fromkeys(found))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Logic) and set(self.members) == set(other.members)

    def __hash__(self) -> int:
        return hash(frozenset(self.members))

    def __str__(self) -> str:
        return ", ".join(map(str, self.members))

    def __repr__(self) -> str:
        return f"Logic({str(self)!r})"


def _members_of(given: LogicLike) -> Iterable[Quantifier | Family]:
    if isinstance(given, Logic):
        return given.members
    if isinstance(given, Quantifier | Family):
        return [given]
    if isinstance(given, str):
        return parse_members(given)
    if isinstance(given, Iterable):
        return [member for item in given for member in _members_of(item)]
    raise QuantifierError(f"a logic is text such as 'graded', or a list of quantifiers: {given!r}")
