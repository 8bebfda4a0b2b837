"""A model, or a collection of graphs, as the model checker sees it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from qlogic.errors import ArgumentError
from qlogic.logic import (
    Converse,
    Edge,
    Equal,
    Formula,
    Other,
    Predicate,
    Prop,
    Relation,
    Scope,
    Step,
    Term,
    Union,
    Variable,
)
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import Ints, distinct_pairs, owners, ranges
from qlogic.model.indexes import Groups, Propositions
from qlogic.semantics.structure import Mask, Structure
from qlogic.semantics.terms import Paths, is_single_step

__all__ = ["Given", "Graphs", "as_structure"]


class Graphs:
    """The `Structure` of a model. Graph i is its worlds from `offsets[i]` to `offsets[i + 1]`."""

    def __init__(self, model: KripkeModel, offsets: Ints | None = None) -> None:
        self.model, self.size, self.edge_count = model, len(model.worlds), model.edge_count
        self.offsets = np.array([0, self.size]) if offsets is None else offsets
        self._origin: tuple[Graphs, Ints] | None = None  # what it was cut from, and where
        self._propositions = Propositions(*model.labels)
        self._paths: dict[Term, Paths] = {}

    def atom_at(self, atom: Formula, point: int) -> bool:
        if isinstance(atom, Given):
            return bool(self._given(atom)[point])
        if isinstance(atom, Prop | Predicate):
            return atom.name in self.model.propositions_at(point)
        return not isinstance(atom, Edge) or point in self.neighborhood(point, atom.relation)

    def atom_everywhere(self, atom: Formula) -> Mask:
        """Where an atom holds if all its variables stand for one world."""
        if isinstance(atom, Given):
            return self._given(atom)
        if isinstance(atom, Prop | Predicate):
            return self._propositions.holding(atom.name)
        holds = np.full(self.size, isinstance(atom, Equal))
        if isinstance(atom, Edge):
            sources, targets = self.edges(atom.relation)
            holds[sources[sources == targets]] = True
        return holds

    def neighborhood(self, point: int, relation: Relation) -> Sequence[int]:
        if relation is None or isinstance(relation, str):
            return self.model.successors_at(point, relation)
        if relation is Scope.ANY_EDGE:
            return sorted(set().union(*self.model.neighborhood_at(point).values()))
        if isinstance(relation, Term):
            return self.paths(relation).reached(point)
        graph = np.searchsorted(self.offsets, point, side="right") - 1
        return range(*self.offsets[graph : graph + 2])

    def neighborhoods(self, relation: Relation) -> tuple[Ints, Ints, Ints | None]:
        if relation is Scope.ALL_WORLDS or isinstance(relation, Variable):
            return self.offsets, np.arange(self.size, dtype=np.int32), owners(self.offsets)
        if isinstance(relation, Term) and not is_single_step(relation):
            return self.paths(relation).neighborhoods()
        names = self.model.relations
        if len(names) == 1 and relation in (names[0], Scope.ANY_EDGE):
            return *self.model.adjacency[:2], None
        return *distinct_pairs(self.size, *self.edges(relation)), None

    def edges(self, step: Step | None) -> tuple[Ints, Ints]:
        """The sources and the targets of a single step. A pair may come more than once."""
        forward, backward = map(self._edges_in, self.followed(step))
        sources, targets = self._sources, self.model.adjacency.targets
        return (
            np.concatenate([sources[forward], targets[backward]]),
            np.concatenate([targets[forward], sources[backward]]),
        )

    def followed(self, step: Step | None) -> Mask:
        """The relations that a single step follows: a row for forward, and one for backward."""
        followed = np.zeros((2, len(self.model.relations)), dtype=bool)
        self._mark(step, followed)
        return followed

    def paths(self, term: Term) -> Paths:
        if term not in self._paths:
            if len(self._paths) * (self.size + self.edge_count) > 1_000_000:
                self._paths.clear()
            self._paths[term] = Paths(term, self.size, self.edges)
        return self._paths[term]

    def restricted(self, kept: Mask) -> "Graphs":
        """The same graphs, with only these worlds."""
        worlds = np.flatnonzero(kept)
        part = Graphs(self.model.submodel(worlds), np.searchsorted(worlds, self.offsets))
        part._origin = self, worlds
        return part

    def selected(self, graphs: Ints) -> "tuple[Graphs, Ints]":
        """These graphs, which may repeat; and the world that each of their worlds is a copy of."""
        chosen = GraphCollection(self.model, self.offsets)[graphs]
        part, worlds = (
            Graphs(chosen.union, chosen.offsets),
            ranges(self.offsets[graphs], chosen.sizes),
        )
        part._origin = self, worlds
        return part, worlds

    @cached_property
    def _sources(self) -> Ints:
        return self.model.adjacency.sources()

    @cached_property
    def _by_relation(self) -> Groups:
        return Groups(self.model.adjacency.relations, len(self.model.relations))

    def _edges_in(self, relations: Mask) -> Ints | slice:
        if len(numbers := relations.nonzero()[0]) in (0, len(relations)):
            return slice(None if len(numbers) else 0)
        return self._by_relation.places(numbers)

    def _mark(self, step: Step | None, followed: Mask) -> None:
        numbers = self.model.relation_ids
        if isinstance(step, Converse):
            self._mark(step.of, followed[::-1])
        elif isinstance(step, Union):
            for part in step.parts:
                self._mark(part, followed)
        elif isinstance(step, Other):
            others = np.ones(len(numbers), dtype=bool)
            others[[numbers[name] for name in step.names if name in numbers]] = False
            followed[0] |= others
        elif step is Scope.ANY_EDGE:
            followed[0] = True
        elif (step is None or isinstance(step, str)) and step in numbers:
            followed[0, numbers[step]] = True

    def _given(self, atom: "Given") -> Mask:
        cuts, graphs = [], self
        while graphs is not atom.owner and graphs._origin is not None:
            graphs, worlds = graphs._origin
            cuts.append(worlds)
        holds = atom.holds
        for worlds in reversed(cuts):
            holds = holds[worlds]
        return holds


class Given(Prop):
    """A proposition that holds at the given worlds of a model, and is equal to no other.

    A set variable gets its value by being replaced with one. So every formula that is evaluated
    means one thing, and its value can be remembered.
    """

    __slots__ = ("holds", "owner")

    holds: Mask
    owner: Graphs | None  # whose worlds those are, if not the whole model's

    def __new__(cls, name: str, holds: Mask, owner: Graphs | None = None) -> Self:
        atom = cls._intern((name, object()), ())
        object.__setattr__(atom, "holds", holds)
        object.__setattr__(atom, "owner", owner)
        return atom


def as_structure(given: KripkeModel | GraphCollection | Structure) -> Structure:
    if isinstance(given, GraphCollection):
        return Graphs(given.union, given.offsets)
    if isinstance(given, KripkeModel):
        return Graphs(given)
    if not hasattr(given, "atom_everywhere"):
        raise ArgumentError(f"expected a KripkeModel, not a {type(given).__name__}")
    return given
