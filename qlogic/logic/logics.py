"""A logic: the quantifiers that its formulas may use, and what they range over."""

import functools
import operator
from collections.abc import Iterable
from typing import TypeAlias

from qlogic.errors import ArgumentError, QuantifierError
from qlogic.logic.builtin import Builtin
from qlogic.logic.families import Doubling, Family, Graded, Ratio, distinctly_named
from qlogic.logic.modalities import Modalities
from qlogic.logic.parser import parse_logic
from qlogic.logic.quantifier import Quantifier

__all__ = ["Logic", "LogicLike"]

LogicLike: TypeAlias = "Logic | Quantifier | Family | Modalities | str | Iterable[LogicLike]"


class Logic:
    """Propositions, the Boolean connectives, and <Q> for each listed quantifier and relation.

    A `with` says what else the modalities range over: `converse`, `global`, `@term`, `weak`, or
    `k variables`. It can be part of the text, an item of a list, or the argument `with_`.

    >>> logic = Logic("graded(2), majority")
    >>> print(*logic.representation(max_degree=5))
    some atleast(2) majority
    >>> Logic(logic, with_="converse")
    Logic('graded(2), majority with converse')
    """

    members: tuple[Quantifier | Family, ...]
    modalities = Modalities()
    _clauses: tuple[Modalities, ...] = ()  # the same, in the order given

    def __init__(self, members: LogicLike, with_: str | Modalities = "") -> None:
        if isinstance(members, Logic) and not with_:
            vars(self).update(vars(members))
            return
        if isinstance(with_, str) and with_.strip():
            with_ = "with " + with_.strip().removeprefix("with ")
        parts = _parts_of([members, with_] if with_ else members)
        self.members = distinctly_named(p for p in parts if not isinstance(p, Modalities))
        if not self.members:
            raise QuantifierError("a logic needs at least one quantifier")
        if clauses := [p for p in parts if isinstance(p, Modalities) and p != Logic.modalities]:
            self._clauses = tuple(dict.fromkeys(clauses))
            self.modalities = functools.reduce(operator.or_, self._clauses)

    def representation(self, max_degree: int) -> tuple[Quantifier, ...]:
        """Finitely many of its quantifiers that suffice wherever out-degrees are at most this."""
        found: list[Quantifier] = []
        for member in self.members:
            found += member.representation(max_degree) if isinstance(member, Family) else [member]
        return tuple(dict.fromkeys(found))

    @property
    def is_plain(self) -> bool:
        """Whether it has no `with`."""
        return not self._clauses

    @property
    def is_fixed(self) -> bool:
        """Whether it has no function or family of a user's, whose answers may change."""
        return all(
            isinstance(member, Builtin | Graded | Doubling | Ratio)
            or (isinstance(member, Quantifier) and member.condition is not None)
            for member in self.members
        )

    @property
    def plain(self) -> "Logic":
        """The same quantifiers, without the `with`."""
        return self if self.is_plain else Logic(self.members)

    def with_members(self, members: LogicLike) -> "Logic":
        """Other quantifiers, with the same `with`."""
        logic = Logic(members).plain
        logic.modalities, logic._clauses = self.modalities, self._clauses
        return logic

    def require_plain(self, what: str) -> None:
        """Refuse this logic if it has a `with`, which the search named `what` cannot take."""
        if not self.is_plain:
            raise ArgumentError(
                f"{what} cannot take a logic 'with {self.modalities}': it knows only modalities "
                f"over a world's successors, as in '{self.plain}'"
            )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Logic):
            return False
        return set(self.members) == set(other.members) and self.modalities == other.modalities

    def __hash__(self) -> int:
        return hash((frozenset(self.members), self.modalities))

    def __str__(self) -> str:
        members, clauses = (", ".join(map(str, part)) for part in (self.members, self._clauses))
        return f"{members} with {clauses}" if clauses else members

    def __repr__(self) -> str:
        return f"Logic({str(self)!r})"


def _parts_of(given: LogicLike) -> list[Quantifier | Family | Modalities]:
    if isinstance(given, Logic):
        return [*given.members, *given._clauses]
    if isinstance(given, str):
        return parse_logic(given)
    if isinstance(given, Quantifier | Family | Modalities):
        return [given]
    if isinstance(given, Iterable):
        return [part for item in given for part in _parts_of(item)]
    raise QuantifierError(f"a logic is text such as 'graded', or a list of quantifiers: {given!r}")
