"""A relation between two models that is held as classes, and the names of its points."""

from collections.abc import Iterator, Mapping, Set
from typing import Any

import numpy as np

from qlogic.bisimulation.assignments import count_assignments, values_of
from qlogic.errors import ArgumentError, ModelError, counted, listing
from qlogic.logic import variable_names
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints, offsets_of

__all__ = ["Bisimulation", "Side"]


class Side:
    """Names the points of one model: its worlds or, with variables, its assignments.

    An assignment is a dict such as {"x": w, "y": v}. A plain world w is short for {"x": w}.
    """

    def __init__(self, model: KripkeModel, variables: int = 0) -> None:
        self.model, self.variables, self._worlds = model, variables, len(model.worlds)
        self.size = count_assignments(self._worlds, variables) if variables else self._worlds

    def name(self, point: int) -> Any:
        if not self.variables:
            return self.model.worlds[point]
        values = values_of(point, self._worlds, self.variables)
        return {x: self.model.worlds[w] for x, w in values.items()}

    def point(self, name: Any) -> int:
        if not self.variables:
            if isinstance(name, dict):
                raise ArgumentError(f"{name!r} is an assignment, and the logic has no variables")
            return self.model.index(name)
        variables, point = list(variable_names(self.variables)), 0
        values = name if isinstance(name, Mapping) else {variables[0]: name}
        if unknown := [x for x in values if x not in variables]:
            raise ArgumentError(f"the variables are {listing(variables)}, not {listing(unknown)}")
        for x in variables:
            digit = self.model.index(values[x]) + 1 if x in values else 0
            point = point * (self._worlds + 1) + digit
        return point


class Bisimulation(Set[tuple[Any, Any]]):
    """The pairs (w, v), one of each model, that share a class. They are listed only on demand.

    `classes` holds the class of each point of the first model and of the second; -1 is none.
    """

    def __init__(self, sides: tuple[Side, Side], classes: tuple[Ints, Ints]) -> None:
        self.sides, self.classes = sides, classes

    def __contains__(self, pair: Any) -> bool:
        try:
            w, v = (side.point(name) for side, name in zip(self.sides, pair, strict=True))
        except (ArgumentError, ModelError, TypeError, ValueError):
            return False
        return bool(self.classes[0][w] == self.classes[1][v] >= 0)

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        (first, second), (ours, theirs) = self.sides, self.classes
        members, offsets = np.argsort(theirs, kind="stable"), offsets_of(self._sizes(theirs))
        for w in np.flatnonzero(ours >= 0).tolist():
            for v in members[offsets[ours[w] + 1] : offsets[ours[w] + 2]].tolist():
                yield first.name(w), second.name(v)

    def __len__(self) -> int:
        ours, theirs = map(self._sizes, self.classes)
        return int(ours[1:] @ theirs[1:])

    def __repr__(self) -> str:
        return f"<Bisimulation: {counted(len(self), 'pair')}>"

    @classmethod
    def _from_iterable(cls, pairs: Any) -> Any:
        return frozenset(pairs)

    def _sizes(self, classes: Ints) -> Ints:
        """Of no class, and then of each."""
        count = max(int(side.max(initial=-1)) for side in self.classes) + 1
        return np.bincount(classes + 1, minlength=count + 1)
