"""Many graphs, held as one disjoint union."""

from collections.abc import Iterable, Iterator
from typing import Any, overload

import numpy as np

from qlogic.model.arrays import Ints, differences, entries_of, offsets_of, pack_edges
from qlogic.model.kripke import KripkeModel
from qlogic.model.union import concatenate

__all__ = ["GraphCollection"]


class GraphCollection:
    """A sequence of graphs. Graph i is the worlds `offsets[i]` to `offsets[i + 1]` of `union`.

    An int selects one graph, as a model on the worlds 0..n-1. A slice, an int array or a Boolean
    mask selects a collection, as with a numpy array.
    """

    def __init__(self, union: KripkeModel, offsets: Ints) -> None:
        self.union, self.offsets = union, offsets

    @classmethod
    def of(cls, models: Iterable[KripkeModel]) -> "GraphCollection":
        return models if isinstance(models, cls) else cls(*concatenate(list(models)))

    @classmethod
    def within(cls, union: KripkeModel, models: Iterable[KripkeModel]) -> "GraphCollection":
        """The models of which this is the disjoint union, whose names of worlds it keeps."""
        return cls(union, offsets_of([len(model.worlds) for model in models]))

    @property
    def sizes(self) -> Ints:
        """The number of worlds in each graph."""
        return differences(self.offsets)

    @property
    def shape(self) -> tuple[int]:
        """With a shape, scikit-learn selects folds by array and not graph by graph."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[KripkeModel]:
        return (self[i] for i in range(len(self)))

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> KripkeModel: ...
    @overload
    def __getitem__(self, key: slice | Ints | list[int] | tuple[Any, ...]) -> "GraphCollection": ...
    def __getitem__(self, key: Any) -> "KripkeModel | GraphCollection":
        if isinstance(key, int | np.integer):
            return self._select(np.array([range(len(self))[key]])).union
        return self._select(np.arange(len(self))[key])

    def __repr__(self) -> str:
        return f"<GraphCollection: {len(self):,} graphs, {len(self.union.worlds):,} worlds>"

    def _select(self, graphs: Ints) -> "GraphCollection":
        worlds, sizes = entries_of(self.offsets, graphs)
        offsets, targets, relations, names = self.union.adjacency
        edges, degrees = entries_of(offsets, worlds)
        sources = np.repeat(np.arange(len(worlds)), degrees)
        heads = targets[edges] + (sources - worlds[sources])
        union = KripkeModel.from_packed(
            range(len(worlds)),
            self.union.labels.at(worlds),
            pack_edges(len(worlds), sources, heads, relations[edges], names),
        )
        return GraphCollection(union, offsets_of(sizes))
