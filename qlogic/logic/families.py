"""Effectively finite families of quantifiers."""

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from typing import Any, TypeVar

from qlogic import hooks
from qlogic.errors import LimitError, QLogicError, QuantifierError
from qlogic.logic.builtin import SOME, atleast, morethan, whole_parameter
from qlogic.logic.quantifier import RESERVED, Quantifier, is_reserved, unreserved
from qlogic.progress import checkpoint

__all__ = [
    "FAMILIES",
    "Doubling",
    "Family",
    "Graded",
    "Ratio",
    "above",
    "at_least",
    "distinctly_named",
]

MAX_REPRESENTATION = 200_000


Member = TypeVar("Member", bound="Quantifier | Family")


def distinctly_named(members: Iterable[Member]) -> tuple[Member, ...]:
    """The members without repeats. Two of one name are refused: their formulas would read alike."""
    by_name: dict[str, Member] = {}
    for member in members:
        if by_name.setdefault(member.name, member) != member:
            raise QuantifierError(f"two different quantifiers are named {member.name!r}")
    return tuple(by_name.values())


class Family:
    """A set of quantifiers, possibly infinite, given by its finite representations.

    `representation(N)` lists members, as quantifiers or as text, that separate the same worlds as
    the whole family does wherever out-degrees are at most N.

    >>> squares = Family("squares", lambda N: [f"exactly({i * i})" for i in range(N + 1)])
    >>> print(*squares.representation(2))
    exactly(0) exactly(1) exactly(4)
    """

    def __init__(
        self, name: str, representation: Callable[[int], Iterable[Quantifier | str]]
    ) -> None:
        if not isinstance(name, str) or not name or not callable(representation):
            raise QuantifierError("a family takes a name, and a function of the largest out-degree")
        if is_reserved(name) and not isinstance(self, _BuiltinFamily):
            raise QuantifierError(
                f"the name {name!r} is taken by a built-in, and a logic with it would be read back "
                f"as that; choose another, such as {unreserved(name)!r}"
            )
        self.name, self._list_members = name, representation
        self._representations: dict[int, tuple[Quantifier, ...]] = {}

    def representation(self, max_degree: int) -> tuple[Quantifier, ...]:
        """The members that suffice up to this out-degree, simplest first."""
        if max_degree not in self._representations:
            self._representations[max_degree] = self._represent(max_degree)
        return self._representations[max_degree]

    def _represent(self, max_degree: int) -> tuple[Quantifier, ...]:
        members: list[Quantifier] = []
        try:
            for member in self._list_members(max_degree):
                checkpoint()
                members.append(hooks.as_quantifier(member))
                if len(members) > MAX_REPRESENTATION:
                    raise LimitError(
                        f"at out-degree {max_degree:,}, the family {self} needs more than "
                        f"{MAX_REPRESENTATION:,} quantifiers, which is the limit"
                    )
        except QLogicError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            message = f"the family {self} failed at out-degree {max_degree}: {cause}"
            raise QuantifierError(message) from error
        return distinctly_named(members)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Family {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Family, (self.name, self._list_members)

    @property
    def _identity(self) -> Hashable:
        return self.name, self._list_members


class _BuiltinFamily(Family):
    def __init__(self, name: str, *arguments: Any) -> None:
        super().__init__(name, self._members)
        self._arguments = arguments

    def _members(self, max_degree: int) -> Iterable[Quantifier]:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    @property
    def _identity(self) -> Hashable:
        return self.name


def at_least(c: int) -> Quantifier:
    """atleast(c), under its simplest name."""
    return SOME if c == 1 else atleast(c)


def above(share: Fraction) -> Quantifier:
    """morethan(share), under its simplest name."""
    return SOME if share == 0 else morethan(share)


class Graded(_BuiltinFamily):
    """atleast(1), atleast(2), .. up to atleast(cap), or without end. With cap 1 it is `basic`."""

    def __init__(self, cap: Fraction | int | None = None, name: str | None = None) -> None:
        self.cap = None if cap is None else whole_parameter("graded", cap, least=1)
        super().__init__(name or ("graded" if cap is None else f"graded({cap})"), cap, name)

    def _members(self, max_degree: int) -> Iterable[Quantifier]:
        enough = max(max_degree, 1)
        return map(at_least, range(1, min(self.cap or enough, enough) + 1))


class Doubling(_BuiltinFamily):
    """atleast(1), atleast(2), atleast(4), .."""

    def __init__(self) -> None:
        super().__init__("doubling")

    def _members(self, max_degree: int) -> Iterable[Quantifier]:
        return (at_least(2**i) for i in range(max(max_degree, 1).bit_length()))


class Ratio(_BuiltinFamily):
    """morethan(i/steps) for 0 ≤ i < steps or, without steps, for every rational below 1."""

    def __init__(self, steps: Fraction | int | None = None) -> None:
        self.steps = None if steps is None else whole_parameter("ratio", steps, least=1)
        super().__init__("ratio" if steps is None else f"ratio({steps})", steps)

    def _members(self, max_degree: int) -> Iterable[Quantifier]:
        degree = max(max_degree, 1)
        if self.steps is not None and self.steps <= degree**2:
            shares: Iterable[Fraction] = (Fraction(i, self.steps) for i in range(self.steps))
            return map(above, shares)
        # A threshold matters only if it lies next above a share k/n that can occur.
        shares = (
            Fraction(k, n)
            for n in range(1, degree + 1)
            for k in range(n)
            if Fraction(k, n).denominator == n
        )
        return (above(self.threshold_from(share)) for share in shares)

    def threshold_from(self, share: Fraction) -> Fraction:
        """The least of this family's thresholds that is not below the share."""
        return share if self.steps is None else Fraction(-(-share * self.steps // 1), self.steps)


FAMILIES: dict[str, Callable[..., Family]] = {
    "basic": lambda: Graded(1, "basic"),
    "graded": Graded,
    "doubling": Doubling,
    "ratio": Ratio,
}
RESERVED.update(dict.fromkeys(FAMILIES))
