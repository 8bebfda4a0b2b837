"""Builds the relations of a frame class from primitive roles.

A role is at most symmetric and transitive, and may lie inside an equivalence. The rest is made of
these, with marks, which are propositions of the prover's own:

- A reflexive relation is a role and the identity.
- In a Euclidean relation, each connected part E has at most one cluster, whose worlds are marked.
  They all see each other. The other worlds see some of them, along a role inside E; and all of
  them, if the relation is transitive.
- A union of transitive or Euclidean relations is neither. Only its loops tell: all that a Euclidean
  relation reaches has one, and so has some successor in a finite, serial and transitive relation.
- The global modality follows an equivalence that contains every role.
- To count along a union, all relations share one role, and a successor is marked with those that
  lead to it. That takes tree-like models.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from qlogic.decide.circuit import TRUE, Circuit, Role
from qlogic.decide.frames import FrameClass
from qlogic.decide.relations import parts_of
from qlogic.logic import Converse, Other, Relation, Scope, Star, Term, Union, Variable

__all__ = ["Leg", "Roles"]


class Leg(NamedTuple):
    """The edges of a role, or the loops for None, between worlds that have these literals."""

    role: Role | None
    source: int = TRUE
    target: int = TRUE

    def reversed(self) -> "Leg":
        return Leg(self.role and self.role.inverse, self.target, self.source)


class Roles:
    """Each relation as a union of legs, for a formula that follows these terms and counts on those.

    A relation's loops are its last leg. Along each relation in `serial`, every world has a
    successor with the given literal.
    """

    def __init__(
        self,
        circuit: Circuit,
        relations: Sequence[str | None],
        frame: FrameClass,
        pooled: str | None,
        followed: Collection[Relation],
        counted: Collection[Relation],
    ) -> None:
        self._frame = frame
        self._looks_back = any(isinstance(part, Converse) for part in parts_of(followed))
        self._everywhere = None
        if any(map(_is_global, followed)):
            self._everywhere = Role.new(symmetric=True, transitive=True)
        self.relations: dict[str | None, list[Leg]] = {}
        self.serial = dict.fromkeys(relations if frame.serial and not frame.reflexive else (), TRUE)
        shared = self.new() if len(relations) > 1 and self._may_share(followed, counted) else None
        for name in relations:
            mark = circuit.fresh()
            if shared:
                legs = [Leg(shared, TRUE, mark)]
            elif pooled and name == pooled:
                legs = self._union(name, mark)
            elif frame.euclidean and not frame.symmetric:
                legs = self._euclidean(mark)
            else:
                legs = [Leg(self.new(symmetric=frame.symmetric, transitive=frame.transitive))]
            self.relations[name] = [*legs, Leg(None)] if frame.reflexive else legs

    def _euclidean(self, cluster: int) -> list[Leg]:
        part = self.new(symmetric=True, transitive=True)
        if self._frame.transitive:
            return [Leg(part, TRUE, cluster), Leg(None, TRUE, cluster)]
        entry = Leg(Role.new(inside=part), -cluster, cluster)
        return [entry, Leg(part, cluster, cluster), Leg(None, TRUE, cluster)]

    def _union(self, name: str, looped: int) -> list[Leg]:
        frame, role = self._frame, self.new(symmetric=self._frame.symmetric)
        if frame.reflexive or not (frame.serial or frame.euclidean):
            return [Leg(role)]
        if frame.serial:
            self.serial[name] = looped
        source, target = (looped if holds else TRUE for holds in (frame.symmetric, frame.euclidean))
        return [Leg(role, source, target), Leg(None, looped, looped)]

    def new(self, *, symmetric: bool = False, transitive: bool = False) -> Role:
        return Role.new(symmetric=symmetric, transitive=transitive, inside=self._everywhere)

    def legs(self, relation: Relation, backward: bool = False) -> list[Leg] | None:
        """The legs of which a relation is the union, or None if it takes several steps."""
        match relation:
            case Converse():
                return self.legs(relation.of, not backward)
            case Union():
                parts = [self.legs(part, backward) for part in relation.parts]
                return None if None in parts else [leg for part in parts for leg in part or ()]
            case Other():
                names = [name for name in self.relations if name not in relation.names]
            case Term():
                return None
            case Scope.ALL_WORLDS | Variable():
                return [Leg(None), Leg(self._everywhere)]
            case Scope.ANY_EDGE:
                names = list(self.relations)
            case _:
                names = [relation]
        return [leg.reversed() if backward else leg for n in names for leg in self.relations[n]]

    def conditions(self, relation: Relation) -> FrameClass:
        """Conditions that a relation is sure to meet."""
        if _is_global(relation):
            return FrameClass(reflexive=True, euclidean=True)
        if isinstance(relation, Star):
            return FrameClass(reflexive=True, transitive=True)
        return self._frame if relation is None or isinstance(relation, str) else FrameClass()

    def counts_exactly(self, role: Role) -> bool:
        """Whether a world has no successors along the role but those that it asks for."""
        return not (self._looks_back or role.transitive or role.inverse is role)

    def _may_share(self, followed: Collection[Relation], counted: Collection[Relation]) -> bool:
        tree_like = not (
            self._looks_back
            or any(map(_is_global, counted))
            or any(isinstance(relation, Variable) for relation in followed)
            or self._frame != FrameClass(self._frame.serial, self._frame.reflexive)
        )
        unions = any(r is Scope.ANY_EDGE or isinstance(r, Union | Other) for r in counted)
        return tree_like and unions


def _is_global(relation: Relation) -> bool:
    return relation is Scope.ALL_WORLDS or isinstance(relation, Variable)
