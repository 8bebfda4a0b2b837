"""How molecules and labeled graphs become models, remembered so that new data is read alike."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from qlogic.errors import ArgumentError, ModelError
from qlogic.learn.molecules import ATOM_FEATURES, read_smiles
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import Ints, pack_labels
from qlogic.model.kripke import Attribute

__all__ = ["Featurization", "FeaturizedGraphs", "read_graphs"]


@dataclass(frozen=True)
class Featurization:
    """Where propositions and relations come from. `atom_features` is None unless from SMILES."""

    atom_features: tuple[str, ...] | None = None
    node_label: Attribute = None
    edge_label: Attribute = None
    merge_relations: bool = False

    def finish(self, graphs: GraphCollection) -> "FeaturizedGraphs":
        """The graphs as read, without the labels that are to be ignored."""
        union = graphs.union
        if self.node_label is False:
            blank = pack_labels(union.labels.ids, [frozenset()] * len(union.labels.sets))
            union = KripkeModel.from_packed(union.worlds, blank, union.adjacency)
        if union.has_named_edges and (self.merge_relations or self.edge_label is False):
            union = union.merge_relations()
        return FeaturizedGraphs(union, graphs.offsets, self)

    def check_same_atoms(self, other: "Featurization") -> None:
        """Refuse molecules whose atoms are described otherwise than in training."""
        trained, given = self.atom_features, other.atom_features
        if trained and given and trained != given:
            raise ArgumentError(
                f"training used the atom features {', '.join(trained)}, "
                f"but these molecules were read with {', '.join(given)}"
            )


class FeaturizedGraphs(GraphCollection):
    """A collection that knows its featurization, and hands it on to any selection of it."""

    def __init__(self, union: KripkeModel, offsets: Ints, featurization: Featurization) -> None:
        super().__init__(union, offsets)
        self.featurization = featurization

    def _select(self, graphs: Ints) -> "FeaturizedGraphs":
        chosen = super()._select(graphs)
        return FeaturizedGraphs(chosen.union, chosen.offsets, self.featurization)


def read_graphs(graphs: Any, featurization: Featurization) -> FeaturizedGraphs:
    """An estimator's input: a collection, or a list of models, networkx graphs or SMILES."""
    if isinstance(graphs, FeaturizedGraphs):
        featurization.check_same_atoms(graphs.featurization)
        return _combined(graphs.featurization, featurization).finish(graphs)
    if isinstance(graphs, GraphCollection):
        return featurization.finish(graphs)
    if isinstance(graphs, str) or hasattr(graphs, "adj") or not isinstance(graphs, Iterable):
        raise ArgumentError(f"expected a list of graphs, not one {type(graphs).__name__}")
    if getattr(graphs, "ndim", 1) != 1:
        raise ArgumentError("expected a list of graphs, not a table; pass one column of it")
    items = list(graphs)
    if items and all(isinstance(item, str) for item in items):
        return _molecules(items, featurization)
    models = (_model(item, i, featurization) for i, item in enumerate(items))
    return featurization.finish(GraphCollection.of(models))


def _combined(read: Featurization, asked: Featurization) -> Featurization:
    """Graphs that are already read can still lose their labels, but not get other ones."""
    return Featurization(
        read.atom_features,
        False if asked.node_label is False else read.node_label,
        False if asked.edge_label is False else read.edge_label,
        read.merge_relations or asked.merge_relations,
    )


def _molecules(smiles: list[str], asked: Featurization) -> FeaturizedGraphs:
    features = asked.atom_features or ATOM_FEATURES
    graphs, problems = read_smiles(smiles, features)
    if problems:
        row = min(problems)
        raise ModelError(f"molecule {row}, {smiles[row][:60]!r}: {problems[row]}")
    return _combined(Featurization(features), asked).finish(graphs)


def _model(graph: Any, index: int, featurization: Featurization) -> KripkeModel:
    if isinstance(graph, KripkeModel):
        return graph
    try:
        return KripkeModel.from_networkx(graph, featurization.node_label, featurization.edge_label)
    except ModelError as error:
        raise ModelError(f"graph {index}: {error}") from None
