"""Reads a model off a finished tableau."""

from collections import defaultdict
from collections.abc import Iterator

from qlogic.decide.circuit import TRUE, Role
from qlogic.decide.counts import Counts, Kind
from qlogic.decide.roles import Leg
from qlogic.decide.tableau import World
from qlogic.decide.translation import Translation
from qlogic.errors import UndecidedError
from qlogic.progress import checkpoint

__all__ = ["merged_model", "tableau_model"]

MAX_CLOSURE = 3_000_000

# For each kind, how many worlds it sees of which kinds.
_Edges = defaultdict[int, dict[int, int]]


def tableau_model(worlds: list[World], translation: Translation) -> Counts:
    """The model with one kind for each world. It satisfies the formula unless there are gaps."""
    return _Reading({world: i for i, world in enumerate(worlds)}, translation).counts()


def merged_model(worlds: list[World], translation: Translation) -> Counts | None:
    """A guess at a far smaller model, in which worlds with the same propositions are one."""
    marks = {x for legs in translation.roles.relations.values() for leg in legs for x in leg[1:]}
    atoms = (marks - {TRUE}).union(translation.propositions.values())
    kinds: dict[frozenset[int], int] = {}
    kind_of = {w: kinds.setdefault(frozenset(atoms & w.label), len(kinds)) for w in worlds}
    return _Reading(kind_of, translation).counts() if len(kinds) <= len(worlds) // 10 else None


class _Reading:
    def __init__(self, kind_of: dict[World, int], translation: Translation) -> None:
        self._translation = translation
        self._labels = list({kind: world.label for world, kind in kind_of.items()}.values())
        self._copies = [1] * len(self._labels)
        self._asked: dict[Role, _Edges] = defaultdict(lambda: defaultdict(dict))
        for world, kind in kind_of.items():
            for role, successors in world.successors.values():
                seen = self._asked[role][kind]
                for successor, size in successors.items():
                    other = kind_of[successor]
                    seen[other] = max(size, seen.get(other, 0))
                    self._copies[other] = max(size, self._copies[other])

    def counts(self) -> Counts:
        relations = self._translation.roles.relations
        # The loops come last, since they may add copies, and before that no copies are counted.
        edges = {name: self._relation(legs) for name, legs in relations.items()}
        names = {literal: name for name, literal in self._translation.propositions.items()}
        return Counts(
            tuple(
                Kind(
                    frozenset(map(names.__getitem__, names.keys() & label)),
                    self._copies[kind],
                    {name: seen[kind] for name, seen in edges.items() if seen.get(kind)},
                )
                for kind, label in enumerate(self._labels)
            )
        )

    def _relation(self, legs: list[Leg]) -> _Edges:
        edges: _Edges = defaultdict(dict)
        for leg in sorted(legs, key=lambda leg: leg.role is None):
            loop_is_extra = bool(self._translation.circuit.counts) and self._is_tree_like(legs)
            for kind, seen in self._leg(leg):
                if self._has(kind, leg.source):
                    if leg.target != TRUE:
                        seen = {j: size for j, size in seen.items() if self._has(j, leg.target)}
                    if leg.role is None and kind in edges[kind]:
                        edges[kind][kind] += loop_is_extra
                        self._copies[kind] = max(self._copies[kind], edges[kind][kind])
                    else:
                        edges[kind].update(seen)
        return edges

    def _has(self, kind: int, literal: int) -> bool:
        return literal == TRUE or literal in self._labels[kind]

    def _is_tree_like(self, legs: list[Leg]) -> bool:
        roles = (leg.role for leg in legs if leg.role)
        return not any(role.transitive or role.inverse in self._asked for role in roles)

    def _leg(self, leg: Leg) -> Iterator[tuple[int, dict[int, int]]]:
        if leg.role is None:
            yield from ((kind, {kind: 1}) for kind in range(len(self._labels)))
        elif leg.role.within[1:2] in (
            [],
            [self._translation.roles.everywhere],
        ) and self._is_tree_like([leg]):
            yield from self._asked.get(leg.role, {}).items()
        else:
            # Seeing all copies of a kind or none keeps every frame condition.
            for kind, others in self._closure(leg.role).items():
                yield kind, {other: self._copies[other] for other in others}

    def _closure(self, role: Role) -> dict[int, set[int]]:
        """The least set of edges between kinds that has all asked for, and fits the role."""
        edges: dict[int, set[int]] = defaultdict(set)
        for inner, asked in self._asked.items():
            for kind, seen in asked.items():
                if role in inner.within:
                    edges[kind].update(seen)
                if role in inner.inverse.within:
                    for other in seen:
                        edges[other].add(kind)
        return _transitive_closure(edges) if role.transitive else edges


def _transitive_closure(edges: dict[int, set[int]]) -> dict[int, set[int]]:
    closed: dict[int, set[int]] = {}
    size = 0
    for start in sorted(edges, reverse=True):  # successors mostly come later, and are then done
        checkpoint()
        reached: set[int] = set()
        pending = list(edges[start])
        while pending:
            if (kind := pending.pop()) not in reached:
                reached.add(kind)
                if kind in closed:
                    reached |= closed[kind]
                else:
                    pending += edges.get(kind, ())
        closed[start] = reached
        if (size := size + len(reached)) > MAX_CLOSURE:
            raise UndecidedError(
                f"unknown: the model found has over {MAX_CLOSURE:,} edges, too many to check"
            )
    return closed
