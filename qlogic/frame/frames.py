"""A frame: labeled points, each with a neighborhood in each relation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qlogic.frame.assignments import Assignments
from qlogic.frame.atomic_types import atom_of, atom_text
from qlogic.frame.neighborhoods import Adjacency, Shared
from qlogic.logic import Equal, Formula, Not, Prop, Relation, Scope, Variable
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints, differences, run_bounds
from qlogic.model.indexes import SPARSE, Groups, Propositions

__all__ = ["Frame", "assigned_in"]


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """All that an engine needs to know of some graphs under a logic.

    The points are 0..size-1. Usually they are the worlds. With variables they are `assignments`,
    and under `basic` one point may stand for several equivalent worlds.

    Each of `relations` is what a modality writes after its @. The last few have their
    neighborhoods in `shared`, and the others in `own`, where a point's entries of one relation are
    adjacent. Point p satisfies the atoms named in `labels[label_of[p]]`.
    """

    label_of: Ints
    labels: Sequence[frozenset[str]]
    relations: tuple[Relation, ...]
    own: Adjacency
    shared: Shared
    variables: tuple[str, ...] = ()
    graphs: GraphCollection | None = None  # what it was built from, if not from a table of types
    point_of: Ints | None = None  # for each world, unless it is the point of the same number
    assignments: Assignments | None = None

    @property
    def size(self) -> int:
        return len(self.label_of)

    @property
    def edge_count(self) -> int:
        """The size of the frame as stored, where a shared neighborhood counts once."""
        return len(self.own.targets) + self.shared.of.size + len(self.shared.members.targets)

    @cached_property
    def own_relations(self) -> tuple[Relation, ...]:
        return self.relations[: len(self.relations) - self.shared.of.shape[1]]

    @property
    def shared_relations(self) -> tuple[Relation, ...]:
        return self.relations[len(self.own_relations) :]

    @property
    def whole_graph(self) -> Relation:
        """What a sentence ranges over, to speak of the points of all worlds of a graph."""
        return Variable(self.variables[0]) if self.variables else Scope.ALL_WORLDS

    @cached_property
    def max_degree(self) -> int:
        """The size of the largest neighborhood."""
        _, largest = self._own_neighborhoods
        return int(self.shared.members.lengths().max(initial=largest))

    @property
    def has_dead_end(self) -> bool:
        """Whether a neighborhood is empty."""
        filled, _ = self._own_neighborhoods
        own = filled < self.size * len(self.own_relations)
        return bool(own or not self.shared.members.lengths().all())

    @cached_property
    def _own_neighborhoods(self) -> tuple[int, int]:
        """How many are not empty, and the size of the largest."""
        degrees = differences(run_bounds(self.own.offsets, self.own.relations))
        return len(degrees), int(degrees.max(initial=0))

    def point(self, world: int) -> int:
        """The point of the world with this index."""
        return world if self.point_of is None else int(self.point_of[world])

    def at_worlds(self, values: Ints) -> Ints:
        """From a value for each point, one for each world."""
        return values if self.point_of is None else values[self.point_of]

    def worlds_at(self, point: int) -> Mapping[str, int]:
        """The index of the world that each variable names; without variables, one under ''."""
        if self.assignments is not None:
            return self.assignments.values(point)
        return {"": point if self.point_of is None else int(np.argmax(self.point_of == point))}

    def neighborhoods_at(self, point: int) -> dict[Relation, Ints]:
        """A point's neighborhood in each relation where that is not empty."""
        offsets, targets, relations = self.own
        found: dict[Relation, Ints] = {}
        start = offsets.item(point)
        numbers = relations[start : offsets.item(point + 1)].tolist()
        first = 0
        for i, number in enumerate(numbers, start=1):
            if i == len(numbers) or numbers[i] != number:
                found[self.relations[number]], first = targets[start + first : start + i], i
        for j, relation in enumerate(self.shared_relations):
            if len(members := self._shared_members(point, j)):
                found[relation] = members
        return found

    def neighborhood(self, point: int, relation: Relation) -> Sequence[int]:
        """A point's neighborhood in one relation."""
        number = self._numbers[relation]
        if (j := number - len(self.own_relations)) >= 0:
            members = self._shared_members(point, j)
        else:
            span = slice(self.own.offsets.item(point), self.own.offsets.item(point + 1))
            members = self.own.targets[span]
            if len(self.relations) > 1:
                members = members[self.own.relations[span] == number]
        return members.data  # whose items are plain ints, with no copy of a large set

    def neighborhoods(self, relation: Relation) -> tuple[Ints, Ints, Ints | None]:
        """One relation's sets as offsets into members; and each point's set, if they are shared."""
        number = self._numbers[relation]
        if (j := number - len(self.own_relations)) >= 0:
            first, last = self.shared.first[j : j + 2]
            offsets = self.shared.members.offsets[first : last + 1]
            members = self.shared.members.targets[offsets[0] : offsets[-1]]
            return offsets - offsets[0], members, self.shared.of[:, j] - first
        own = self.own
        if len(self.own_relations) == 1:
            return own.offsets, own.targets, None
        entries = self._entries.places([number])
        if SPARSE * len(entries) >= self.size:
            return *own.where(entries)[:2], None
        # Few points have such edges, so all others share one empty set.
        sources = own.offsets.searchsorted(entries, side="right") - 1
        points, firsts = np.unique(sources, return_index=True)
        set_of = np.zeros(self.size, dtype=np.intp)
        set_of[points] = np.arange(1, len(points) + 1)
        return np.concatenate([[0], firsts, [len(entries)]]), own.targets[entries], set_of

    def atom(self, name: str) -> Formula:
        """The atom that a label calls by this name."""
        return atom_of(name) if self.variables else Prop(name)

    def atoms_at(self, point: int) -> frozenset[str]:
        return self.labels[self.label_of.item(point)]

    def atom_at(self, atom: Formula, point: int) -> bool:
        return _name(atom) in self.atoms_at(point)

    def atom_everywhere(self, atom: Formula) -> NDArray[np.bool_]:
        return self._atoms.holding(_name(atom))

    def literal(self, first: int, second: int) -> Formula:
        """An atom or its negation, true at the first of two unlike points and not at the second."""
        here, there = self.atoms_at(first), self.atoms_at(second)
        return self.atom(min(here - there)) if here - there else Not(self.atom(min(there - here)))

    def assigned(self, point: int) -> frozenset[str]:
        """The variables that have a value at a point. Only those may be free in its formulas."""
        if self.assignments is not None:
            return frozenset(self.assignments.values(point))
        return assigned_in(self.atoms_at(point), self.variables)

    @cached_property
    def _numbers(self) -> dict[Relation, int]:
        return {relation: i for i, relation in enumerate(self.relations)}

    @cached_property
    def _atoms(self) -> Propositions:
        return Propositions(self.label_of, self.labels)

    @cached_property
    def _entries(self) -> Groups:
        """Those of `own`, by their relations."""
        return Groups(self.own.relations, len(self.own_relations))

    def _shared_members(self, point: int, j: int) -> Ints:
        offsets, members, _ = self.shared.members
        number = self.shared.of.item(point, j)
        return members[offsets.item(number) : offsets.item(number + 1)]


def assigned_in(label: frozenset[str], variables: Sequence[str]) -> frozenset[str]:
    """The variables that have a value at the points with this label."""
    return frozenset(x for x in variables if _name(Equal(x, x)) in label)


def _name(atom: Formula) -> str:
    return atom.name if isinstance(atom, Prop) else atom_text(atom)
