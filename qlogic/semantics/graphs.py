"""A model, or a collection of graphs, as the model checker sees it."""

from collections.abc import Sequence

import numpy as np

from qlogic.errors import ArgumentError
from qlogic.logic import Formula, Prop, Relation, Scope
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import Ints, offsets_of
from qlogic.semantics.structure import Mask, Structure

__all__ = ["Graphs", "as_structure"]


class Graphs:
    """The `Structure` of a model. Graph i is its worlds from `offsets[i]` to `offsets[i + 1]`."""

    def __init__(self, model: KripkeModel, offsets: Ints | None = None) -> None:
        self.model, self.size, self.edge_count = model, len(model.worlds), model.edge_count
        self.offsets = np.array([0, self.size]) if offsets is None else offsets

    def atom_at(self, atom: Formula, point: int) -> bool:
        assert isinstance(atom, Prop)
        return atom.name in self.model.propositions_at(point)

    def atom_everywhere(self, atom: Formula) -> Mask:
        assert isinstance(atom, Prop)
        ids, sets = self.model.labels
        return np.array([atom.name in label for label in sets], dtype=bool).take(ids)

    def neighborhood(self, point: int, relation: Relation) -> Sequence[int]:
        if relation is Scope.ALL_WORLDS:
            graph = np.searchsorted(self.offsets, point, side="right") - 1
            return range(*self.offsets[graph : graph + 2])
        if relation is Scope.ANY_EDGE:
            return sorted(set().union(*self.model.neighborhood_at(point).values()))
        return self.model.successors_at(point, relation)

    def neighborhoods(self, relation: Relation) -> tuple[Ints, Ints, Ints | None]:
        model = self.model
        if relation is Scope.ALL_WORLDS:
            sizes = np.diff(self.offsets)
            return self.offsets, np.arange(self.size), np.repeat(np.arange(len(sizes)), sizes)
        if model.relations == (relation,):
            return *model.adjacency[:2], None
        if relation is Scope.ANY_EDGE:
            return *model.merge_relations().adjacency[:2], None
        edges = np.flatnonzero(model.adjacency.relations == model.relation_ids.get(relation, -1))
        sources = np.searchsorted(model.adjacency.offsets, edges, side="right") - 1
        offsets = offsets_of(np.bincount(sources, minlength=self.size))
        return offsets, model.adjacency.targets[edges], None


def as_structure(given: KripkeModel | GraphCollection | Structure) -> Structure:
    if isinstance(given, GraphCollection):
        return Graphs(given.union, given.offsets)
    if isinstance(given, KripkeModel):
        return Graphs(given)
    if not hasattr(given, "atom_everywhere"):
        raise ArgumentError(f"expected a KripkeModel, not a {type(given).__name__}")
    return given
