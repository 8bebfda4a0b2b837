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
    return _Reader({world: i for i, world in enumerate(worlds)}, translation).counts()


def merged_model(worlds: list[World], translation: Translation) -> Counts | None:
    """A guess at a far smaller model, in which worlds with the same propositions are one."""
    marks = {leg.target for legs in translation.roles.relations.values() for leg in legs}
    atoms = (marks - {TRUE}).union(translation.propositions.values())
    kinds: dict[frozenset[int], int] = {}
    kind_of = {w: kinds.setdefault(frozenset(atoms & w.label), len(kinds)) for w in worlds}
    return _Reader(kind_of, translation).counts() if len(kinds) <= len(worlds) // 10 else None


class _Reader:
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
        """The edges of all the legs, of which the loops come last."""
        edges: _Edges = defaultdict(dict)
        # Where a world counted successors of its own kind, it did not count itself among them.
        loop_is_extra = bool(self._translation.circuit.counts) and all(
            self._is_as_asked(leg.role) for leg in legs if leg.role
        )
        for role, source, target in legs:
            for kind, seen in self._edges(role):
                if source != TRUE and source not in self._labels[kind]:
                    continue
                if role is None and kind in edges[kind]:
                    edges[kind][kind] += loop_is_extra
                    self._copies[kind] = max(self._copies[kind], edges[kind][kind])
                elif target == TRUE:
                    edges[kind].update(seen)
                else:
                    edges[kind].update({j: n for j, n in seen.items() if target in self._labels[j]})
        return edges

    def _is_as_asked(self, role: Role) -> bool:
        return not role.transitive and role.inverse not in self._asked

    def _edges(self, role: Role | None) -> Iterator[tuple[int, dict[int, int]]]:
        if role is None:
            yield from ((kind, {kind: 1}) for kind in range(len(self._labels)))
        elif self._is_as_asked(role):
            yield from self._asked.get(role, {}).items()
        else:
            # Seeing all copies of a kind or none keeps every frame condition.
            for kind, others in self._closure(role).items():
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
