"""All that a vocabulary remembers of its training frame: an example of each type."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import FormatError, whole_number
from qlogic.logic import Logic, Relation, Variable, parse_relation, relation_text, variable_names
from qlogic.model.arrays import MAX_WORLDS, Ints
from qlogic.wl.layers import Layer
from qlogic.wl.rows import Ragged

__all__ = ["Examples", "Round", "TypeTable"]

_NO_TALLIES = Ragged(np.zeros(1, dtype=np.int64), np.zeros(0, dtype=np.int64))


class Round(NamedTuple):
    """An example tally of each color, for each step of a round as `splitting` describes them.

    Without shared neighborhoods there is only `own`.
    """

    own: Ragged
    shared: Ragged = _NO_TALLIES
    links: Ragged = _NO_TALLIES


class Examples(NamedTuple):
    """Of one depth: each type's own neighbors; the members of each type of shared neighborhood,
    whose `parent` is its relation; and for each type, a row of those, in order of relation.

    Relations are numbered with the own ones first, and colors are types of one depth less.
    """

    own: Layer
    shared: Layer
    links: Ints


# How each step's arrays are named when they are stored.
_PREFIXES = {"own": "", "shared": "shared_", "links": "links_"}


@dataclass(frozen=True, eq=False)
class TypeTable:
    """`labels` and `relations` are those of the training graphs. The rest is of their frame."""

    labels: tuple[frozenset[str], ...]
    relations: tuple[str | None, ...]
    atoms: tuple[frozenset[str], ...]
    own_relations: tuple[Relation, ...]
    shared_relations: tuple[Relation, ...]
    max_degree: int
    rounds: Sequence[Round]

    def parents(self, depth: int) -> Ints:
        """For each type of a depth above 0, the type that it refines."""
        own, _, links = self.rounds[depth - 1]
        parents = own.data[own.starts[:-1]]
        return parents[links.data[links.starts[:-1]]] if self.shared_relations else parents

    @cached_property
    def examples(self) -> list[Examples]:
        """From depth 1 on."""
        found, count = [], len(self.shared_relations)
        relations = len(self.own_relations) + np.arange(count)
        for own, shared, linked in (map(Layer.of, steps) for steps in self.rounds):
            own, relations = own.rows(linked.parent) if count else own, relations[shared.parent]
            of_members = relations.repeat(np.diff(shared.offsets))
            shared = shared._replace(parent=relations, relation=of_members)
            links = linked.color.reshape(len(own.parent), count)
            links = np.take_along_axis(links, np.argsort(relations[links]), axis=1)
            found.append(Examples(own, shared, links))
        return found

    def to_arrays(self, logic: Logic) -> dict[str, NDArray[Any]]:
        """As integer arrays. This is part of a stored format."""
        names: dict[str, Any] = {
            "labels": [sorted(label) for label in self.labels],
            "relations": self.relations,
            "depth": len(self.rounds),
            "max_degree": self.max_degree,
        }
        if logic.modalities.variables:
            names["atoms"] = [sorted(label) for label in self.atoms]
        elif not logic.is_plain:
            names["own"] = list(map(relation_text, self.own_relations))
            names["shared"] = list(map(relation_text, self.shared_relations))
        arrays = {"names": np.frombuffer(json.dumps(names).encode(), dtype=np.uint8)}
        for depth, steps in enumerate(self.rounds, start=1):
            for step in Round._fields if self.shared_relations else ["own"]:
                for field, array in Layer.of(getattr(steps, step))._asdict().items():
                    arrays[f"{_PREFIXES[step]}{field}_{depth}"] = array
        return arrays

    @classmethod
    def from_arrays(cls, logic: Logic, arrays: Mapping[str, NDArray[Any]]) -> "TypeTable":
        """The inverse of `to_arrays`. Kernels check no bounds, so the arrays are checked here."""
        try:
            names = json.loads(arrays["names"].tobytes())
            labels = atoms = _label_sets(names["labels"])
            relations = tuple(name if name is None else str(name) for name in names["relations"])
            own: tuple[Relation, ...] = relations
            shared: tuple[Relation, ...] = ()
            if count := logic.modalities.variables:
                atoms = _label_sets(names["atoms"])
                own, shared = (), tuple(map(Variable, variable_names(count)))
            elif not logic.is_plain:
                own, shared = _terms(names["own"]), _terms(names["shared"])
            max_degree = min(whole_number(names["max_degree"], "max_degree"), MAX_WORLDS)
            rounds = _rounds(arrays, names["depth"], len(atoms), len(own), len(shared), max_degree)
        except (KeyError, TypeError, ValueError, IndexError, RecursionError) as error:
            raise FormatError(f"the stored vocabulary is damaged: {error!r}") from error
        return cls(labels, relations, atoms, own, shared, max_degree, rounds)


def _label_sets(lists: list[list[str]]) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(map(str, label)) for label in lists)


def _terms(texts: list[str]) -> tuple[Relation, ...]:
    return tuple(parse_relation(text) if text else None for text in texts)


def _rounds(
    arrays: Mapping[str, NDArray[Any]], depth: int, labels: int, own: int, shared: int, degree: int
) -> list[Round]:
    """The stored rounds of a frame with so many labels, and own and shared relations."""

    def step(name: str, d: int, *bounds: int) -> Ragged:
        stored = (arrays[f"{_PREFIXES[name]}{field}_{d}"] for field in Layer._fields)
        layer = Layer(*(array.astype(np.int64, casting="safe") for array in stored))
        layer.check(*bounds)
        if name == "links" and (np.diff(layer.offsets) != shared).any():
            raise ValueError("a type lacks a neighborhood")
        return layer.tallies()

    rounds, points, neighborhoods = [], labels, shared
    for d in range(1, depth + 1):
        steps = Round(step("own", d, points, points, own, degree))
        if shared:
            members = step("shared", d, neighborhoods, points, 1, degree)
            links = step("links", d, steps.own.size, members.size, 1, shared)
            steps = Round(steps.own, members, links)
        rounds.append(steps)
        points, neighborhoods = (steps.links if shared else steps.own).size, steps.shared.size
    return rounds
