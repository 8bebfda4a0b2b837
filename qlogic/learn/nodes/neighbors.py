"""The relations that columns look along, and what they measure over a world's successors."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import scipy.sparse

from qlogic.errors import ArgumentError, listing
from qlogic.learn.nodes.features import Table
from qlogic.logic import relation_text
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints

__all__ = ["Direction", "Neighbors", "directions_of"]


class Direction(NamedTuple):
    """Forward or backward along one relation, or `either` way along any edge."""

    way: Literal["forward", "backward", "either"]
    relation: str | None = None

    def suffix(self) -> str:
        """The relation term after its @, as in a modality. Forward along all edges needs none."""
        name = "_" if self.relation is None else relation_text(self.relation)
        if self.way == "forward":
            return "" if self.relation is None else f"@{name}"
        return f"@converse({name})" if self.way == "backward" else "@(_|converse(_))"


class Neighbors:
    """A model's successors in each direction."""

    def __init__(self, model: KripkeModel) -> None:
        self.model = model
        self._matrices: dict[Direction, Any] = {}

    def matrix(self, direction: Direction) -> Any:
        """A 1 for each world and successor. Without a relation, all edges count."""
        if direction not in self._matrices:
            edges, size = self.model.adjacency, len(self.model.worlds)
            kept: Any = slice(None)
            if direction.relation is not None:
                if self.model.relations == (None,):
                    wanted = listing([direction.relation])
                    raise ArgumentError(
                        f"training had the relation {wanted}; no edge here is named"
                    )
                kept = edges.relations == self.model.relation_ids.get(direction.relation, -1)
            pairs = self._sources[kept], edges.targets[kept]
            matrix = scipy.sparse.csr_array((np.ones(len(pairs[0]), bool), pairs), (size, size))
            if direction.way != "forward":
                matrix = matrix.T if direction.way == "backward" else matrix + matrix.T
            self._matrices[direction] = matrix.tocsr().astype(np.float32)
        return self._matrices[direction]

    def measure(
        self, how: str, direction: Direction, values: Table, rows: Ints | None, among: Any = None
    ) -> Table:
        """The sum (`count`), mean (`share`, `mean`), `max` or `min` of each column of values, over
        the successors of each of the rows that are `among` some worlds. It is 0 without any."""
        matrix = self.matrix(direction) if rows is None else self.matrix(direction)[rows]
        if among is not None:
            matrix, values = matrix[:, among], values[among]
        degrees = np.diff(matrix.indptr)
        if how in ("max", "min"):
            found = np.zeros((values.shape[1], len(degrees)), dtype=np.float32)
            extreme, starts = np.maximum if how == "max" else np.minimum, matrix.indptr[:-1]
            successors = matrix.indices.astype(np.intp)
            for out, column in zip(found, np.ascontiguousarray(values.T), strict=True):
                out[degrees > 0] = extreme.reduceat(column[successors], starts[degrees > 0])
            return found.T
        sums: Table = matrix @ values
        return sums if how == "count" else sums / degrees.clip(1).astype(np.float32)[:, None]

    @cached_property
    def _sources(self) -> Ints:
        return self.model.adjacency.sources()


def directions_of(neighbors: Neighbors, most: int) -> tuple[Direction, Sequence[Direction]]:
    """The direction of all edges, and up to `most` narrower ones, those with most edges first."""

    def both_ways(relation: str | None) -> list[Direction]:
        matrix = neighbors.matrix(forward := Direction("forward", relation))
        return [forward, Direction("backward", relation)] if (matrix != matrix.T).nnz else [forward]

    edges = neighbors.model.adjacency
    unnamed = both_ways(None)
    widest = unnamed[0] if len(unnamed) == 1 else Direction("either")
    if len(edges.names) <= 1:
        return widest, unnamed if len(unnamed) > 1 else []
    by_size = np.argsort(-np.bincount(edges.relations), kind="stable")[:most]
    return widest, [each for i in by_size for each in both_ways(edges.names[i])][:most]
