"""How molecules and labeled graphs become models, remembered so that new data is read alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError
from qlogic.learn.version_1 import Names, respelled
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import Ints, offsets_of, ranges
from qlogic.model.hiding import hide_relations
from qlogic.model.kripke import Attribute
from qlogic.model.measurements import Measurements

__all__ = ["Featurization", "FeaturizedGraphs", "FeaturizedModel", "joined_graphs"]


@dataclass(frozen=True)
class Featurization:
    """Where propositions and relations come from. `atom_features` is None unless from SMILES.

    `real_valued` names the attributes that are measurements, and is None until that is decided.
    `version_1_names` are the propositions and relations of a saved classifier of that version.
    `width` is the number of features that a node of a data object has, and otherwise 0.
    """

    atom_features: tuple[str, ...] | None = None
    node_label: Attribute = None
    edge_label: Attribute = None
    merge_relations: bool = False
    hide: tuple[str, ...] = ()
    version_1_names: Names | None = None
    real_valued: tuple[str, ...] | None = None
    width: int = 0

    @property
    def is_version_1(self) -> bool:
        return self.version_1_names is not None

    @property
    def is_undecided(self) -> bool:
        """Whether the graphs must show which of their attributes are measurements."""
        return self.real_valued is None and self.node_label is not False and not self.is_version_1

    def finish(
        self,
        graphs: GraphCollection,
        notify: Callable[[str], None] | None = None,
        measurements: Measurements | None = None,
    ) -> "FeaturizedGraphs":
        """The graphs as read, without the labels that are to be ignored or hidden."""
        union = graphs.union
        if self.version_1_names and not self.atom_features:
            union = respelled(union, self.version_1_names)
        union = hide_relations(union, self.hide, notify)
        if self.node_label is False:
            union = union.without_propositions()
        if union.has_named_edges and (self.merge_relations or self.edge_label is False):
            union = union.merge_relations()
        if self.node_label is False or self.real_valued == ():
            measurements = {}
        elif measurements is None:
            measurements = getattr(graphs, "measurements", {})
        return FeaturizedGraphs(
            union, graphs.offsets, self, measurements, getattr(graphs, "groups", None)
        )

    def check_same_features(self, other: "Featurization") -> None:
        """Refuse molecules or data objects whose nodes are described otherwise than in training."""
        if self.node_label is not False and self.width and other.width not in (0, self.width):
            raise ArgumentError(
                f"x was {self.width} wide in training, and is {other.width} wide in these graphs"
            )
        trained, given = self.atom_features, other.atom_features
        if trained and given and trained != given:
            raise ArgumentError(
                f"training used the atom features {', '.join(trained)}, "
                f"but these molecules were read with {', '.join(given)}"
            )


class FeaturizedModel(KripkeModel):
    """A graph that knows its featurization and measurements. A model made from it does not."""

    featurization: Featurization
    measurements: Measurements

    @classmethod
    def of(
        cls, model: KripkeModel, featurization: Featurization, measurements: Measurements
    ) -> KripkeModel:
        copy = cls.from_packed(model.worlds, model.labels, model.adjacency, model.start)
        vars(copy).update(featurization=featurization, measurements=measurements)
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        known = {"featurization": self.featurization, "measurements": self.measurements}
        return *super().__reduce__(), known


class FeaturizedGraphs(GraphCollection):
    """A collection that knows its featurization, and hands it on to its selections and graphs.

    It may have a number in `groups` for each graph. Whatever holds graphs out, if only to choose a
    depth, holds out whole groups.
    """

    def __init__(
        self,
        union: KripkeModel,
        offsets: Ints,
        featurization: Featurization,
        measurements: Measurements,
        groups: Ints | None = None,
    ) -> None:
        super().__init__(FeaturizedModel.of(union, featurization, measurements), offsets)
        self.featurization, self.measurements, self.groups = featurization, measurements, groups

    def grouped(self, groups: Ints) -> "FeaturizedGraphs":
        return FeaturizedGraphs(
            self.union, self.offsets, self.featurization, self.measurements, groups
        )

    @property
    def is_unread(self) -> NDArray[np.bool_]:
        """Which graphs only keep the place of a molecule that could not be read.

        These are the empty ones, since every molecule has an atom.
        """
        unread: NDArray[np.bool_] = (self.sizes == 0) & bool(self.featurization.atom_features)
        return unread

    def _select(self, graphs: Ints) -> "FeaturizedGraphs":
        sizes = self.offsets[graphs + 1] - self.offsets[graphs]
        offsets = offsets_of(sizes)
        is_whole = offsets[-1] == self.offsets[-1] and (offsets[:-1] == self.offsets[graphs]).all()
        is_whole &= isinstance(self.union.worlds, range) and self.union.start is None
        # Leaving out the empty graphs, as those of unread molecules are, moves no world.
        chosen = GraphCollection(self.union, offsets) if is_whole else super()._select(graphs)
        groups = None if self.groups is None else self.groups[graphs]
        worlds = ranges(self.offsets[graphs], sizes) if self.measurements else None
        measurements = {name: values[worlds] for name, values in self.measurements.items()}
        return FeaturizedGraphs(
            chosen.union, chosen.offsets, self.featurization, measurements, groups
        )


def joined_graphs(collections: Sequence[GraphCollection]) -> GraphCollection:
    """The graphs of all the collections, in order."""
    if len(collections) == 1:
        return collections[0]
    sizes = np.concatenate([np.zeros(0, np.int64), *(each.sizes for each in collections)])
    union = GraphCollection.of(each.union for each in collections).union
    return GraphCollection(union, offsets_of(sizes))
