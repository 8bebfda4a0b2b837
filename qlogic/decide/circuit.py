"""The prover's form of a formula: a shared circuit over literals, which are signed integers."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from qlogic.logic import Quantifier
from qlogic.logic.builtin import Builtin
from qlogic.logic.monotonicity import trend

__all__ = ["FALSE", "TRUE", "UNREAD", "Circuit", "Count", "Role"]

TRUE, FALSE = 1, -1
UNREAD = 0  # in place of a literal


class Role:
    """A primitive relation, in one direction.

    A world that has a literal of `boxes` hands the listed literals to each successor. So does one
    with a literal of `barriers`, but only to the successors that it asked for itself.
    """

    def __init__(self, *, transitive: bool = False, inverse: "Role | None" = None) -> None:
        self.transitive = transitive
        self.inverse = inverse or self
        self.within: list[Role] = [self]  # the roles that contain this one
        self.boxes: dict[int, tuple[int, ...]] = {}
        self.barriers: dict[int, int] = {}

    @classmethod
    def new(
        cls, *, symmetric: bool = False, transitive: bool = False, inside: "Role | None" = None
    ) -> "Role":
        """A role with its inverse. The role that it lies `inside` is symmetric."""
        role = cls(transitive=transitive)
        if not symmetric:
            role.inverse = cls(transitive=transitive, inverse=role)
        for direction in {role, role.inverse}:
            direction.within += inside.within if inside else []
        return role


class Count(NamedTuple):
    """That a quantifier gives the answer `truth` about a world's successors.

    `overlaps[i]` holds at the successors that are counted and satisfy all the arguments whose bits
    are set in i. It is UNREAD if their number does not matter. If the world itself is counted as
    well, `own` lists the arguments.
    """

    quantifier: Quantifier
    truth: bool
    overlaps: tuple[int, ...]
    own: tuple[int, ...] = ()

    @property
    def risks(self) -> list[int]:
        """The literals that could make it false, if the world that counts itself had them."""
        risks, sign = [], 1 if self.truth else -1
        for i, argument in enumerate(self.own):
            is_known = isinstance(self.quantifier, Builtin)
            rises, falls = trend(self.quantifier, i, list)[:2] if is_known else (True, True)
            risks += [-sign * argument] * rises + [sign * argument] * falls
        return [literal for literal in risks if abs(literal) != TRUE]

    @property
    def is_upper_bound(self) -> bool:
        """Whether it is known to stay true when successors are taken away."""
        bound = "atmost(" if self.truth else "atleast("
        return isinstance(self.quantifier, Builtin) and self.quantifier.text.startswith(bound)


class Circuit:
    """Literals, each built once, and what each one asks of a world that has it.

    A literal asks for all of its `needs`, for one of its `choices`, and if it has a role among the
    `demands`, for successors: one with the argument of a diamond, or as many as a count takes.
    """

    def __init__(self) -> None:
        self.needs: dict[int, tuple[int, ...]] = {}
        self.choices: dict[int, tuple[int, ...]] = {}
        self.demands: dict[int, Role] = {}
        self.diamonds: dict[int, int] = {}
        self.counts: dict[int, Count] = {}
        self.depth = {TRUE: 0, FALSE: 0}  # the nesting of modalities, which only guides the search
        self._built: dict[Hashable, int] = {}

    def fresh(self, depth: int = 0) -> int:
        """A new variable, which asks for nothing."""
        literal = len(self.depth) // 2 + 1
        self.depth[literal] = self.depth[-literal] = depth
        return literal

    def all_of(self, literals: Iterable[int]) -> int:
        parts = set(literals) - {TRUE}
        if FALSE in parts or any(-part in parts for part in parts):
            return FALSE
        if len(parts) <= 1:
            return parts.pop() if parts else TRUE
        key = tuple(sorted(sorted(parts), key=self.depth.__getitem__))
        if (gate := self._built.get(key)) is None:
            gate = self._built[key] = self.fresh(self.depth[key[-1]])
            self.needs[gate], self.choices[-gate] = key, tuple([-part for part in key])
        return gate

    def any_of(self, literals: Iterable[int]) -> int:
        return -self.all_of([-literal for literal in literals])

    def iff(self, left: int, right: int) -> int:
        if (left < 0) != (right < 0):  # so that a negated side gives the negated literal
            return -self.iff(-left, right)
        left, right = abs(left), abs(right)
        return self.all_of([self.any_of([-left, right]), self.any_of([left, -right])])

    def decided(self, literal: int) -> int:
        """A truth that has a world take the literal or its negation."""
        if abs(literal) == TRUE:
            return TRUE
        if (gate := self._built.get(key := ("decided", abs(literal)))) is None:
            gate = self._built[key] = self.fresh(self.depth[literal])
            self.choices[gate] = literal, -literal
        return gate

    def require(self, literal: int, consequence: int) -> None:
        """Have a literal ask for something that follows from it."""
        self.needs[literal] = (*self.needs.get(literal, ()), consequence)

    def box(self, role: Role, argument: int) -> int:
        """That every successor satisfies the argument."""
        if argument == TRUE:
            return TRUE
        if (box := self._built.get((role, argument))) is None:
            box = self._built[role, argument] = self.fresh(self.depth[argument] + 1)
            role.boxes[box] = (argument, box) if role.transitive else (argument,)
            self.demands[-box], self.diamonds[-box] = role, -argument
        return box

    def count(self, role: Role, count: Count) -> int:
        if (atom := self._built.get((role, count))) is None:
            depth = max(self.depth[x] for x in count.overlaps + count.own if x != UNREAD) + 1
            atom = self._built[role, count] = self.fresh(depth)
            self.counts[atom], self.counts[-atom] = count, count._replace(truth=not count.truth)
            for literal in (atom, -atom):
                self.demands[literal] = role
                # Deciding a modal argument would decide those in it, to the bottom of the formula.
                risks = self.counts[literal].risks
                urgent = (x for x in risks if -x in risks or not self.depth[x])
                self.needs[literal] = tuple(map(self.decided, urgent))
                # A successor sees no more than this world does, and in a cluster, the same.
                if role.transitive and (
                    role.inverse is role or self.counts[literal].is_upper_bound
                ):
                    role.boxes[literal] = (literal,)
        return atom
