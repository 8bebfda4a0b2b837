"""A trained forest as plain arrays: how it votes, and what makes the arrays a forest."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import FormatError
from qlogic.jit import Kernel
from qlogic.model.arrays import Ints, offsets_of

__all__ = ["Forest"]

# Rows pass through this many trees at a time, so that the nodes stay in the processor's cache.
_TREES_AT_ONCE = 16


class Forest(NamedTuple):
    """Decision trees on a table of counts, with their nodes numbered in one sequence.

    At a node with `columns[node] >= 0`, a row goes on to `children[node]`, or to the node after
    that one if its count in the column is at least `thresholds[node]`. Any other node is a leaf,
    and `shares[children[node]]` has its probability for each target and class.
    """

    roots: Ints
    columns: Ints
    thresholds: Ints
    children: Ints
    shares: NDArray[np.float32]

    @classmethod
    def of_tree(cls, columns: Ints, thresholds: Ints, children: Ints, shares: Any) -> "Forest":
        """The forest of one tree, given the shares at all of its nodes."""
        is_leaf = columns < 0
        children = np.where(is_leaf, np.cumsum(is_leaf) - 1, children)
        arrays = (np.zeros(1), columns, thresholds, children)
        roots, columns, thresholds, children = (array.astype(np.int32) for array in arrays)
        return cls(roots, columns, thresholds, children, shares[is_leaf].astype(np.float32))

    @classmethod
    def joining(cls, forests: Sequence["Forest"]) -> "Forest":
        nodes = offsets_of([len(forest.columns) for forest in forests]).tolist()
        leaves = offsets_of([len(forest.shares) for forest in forests]).tolist()
        shifted = [
            forest._replace(
                roots=forest.roots + node,
                children=forest.children
                + np.where(forest.columns < 0, leaf, node).astype(np.int32),
            )
            for forest, node, leaf in zip(forests, nodes, leaves, strict=False)
        ]
        return cls(*map(np.concatenate, zip(*shifted, strict=True)))

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Any], columns: int, shape: tuple[int, int]
    ) -> "Forest":
        """The forest in stored arrays, once it is sure that every walk ends at a leaf."""
        if set(arrays) != set(cls._fields):
            raise FormatError(f"the forest must have the arrays {', '.join(cls._fields)}")
        forest = cls(**{name: np.ascontiguousarray(array) for name, array in arrays.items()})
        if fault := forest._fault(columns, shape):
            raise FormatError(f"the forest has {fault}")
        return forest

    def probabilities(self, table: Any) -> NDArray[np.float64]:
        """The mean of the trees' shares, by row, target and class."""
        rows = table.shape[0]
        sums = np.zeros((rows, self.shares[0].size))
        _vote.sized(rows * len(self.roots) * 10)(
            self._replace(shares=self.shares.reshape(len(self.shares), -1)),
            *_compressed(table.tocsr()),
            np.zeros(table.shape[1], dtype=np.int32),
            sums,
        )
        sums = sums.reshape(rows, *self.shares.shape[1:])
        probabilities: NDArray[np.float64] = sums / sums.sum(axis=2, keepdims=True)
        return probabilities

    def _fault(self, column_count: int, shape: tuple[int, int]) -> str | None:
        roots, columns, thresholds, children, shares = self
        if any(array.dtype != np.int32 or array.ndim != 1 for array in self[:4]):
            return "nodes that are not lists of 32-bit integers"
        if shares.dtype != np.float32 or shares.shape[1:] != shape:
            return "leaves that do not match the classes"
        if not len(columns) == len(thresholds) == len(children):
            return "arrays of different lengths"
        if not len(roots) or not ((roots >= 0) & (roots < len(columns))).all():
            return "a root that is no node"
        if (columns >= column_count).any():
            return "a test on a column that the table lacks"
        leads_on = (children > np.arange(len(columns))) & (children < len(columns) - 1)
        if not np.where(columns < 0, (children >= 0) & (children < len(shares)), leads_on).all():
            return "a branch that leads back, or nowhere"
        if not ((shares >= 0) & (shares <= 1)).all() or (abs(shares.sum(axis=2) - 1) > 1e-3).any():
            return "a leaf whose shares are not probabilities"
        return None


def _compressed(table: Any) -> tuple[Ints, Ints, Ints]:
    """The starts, columns and counts of a CSR table, in the types that the kernel takes."""
    return (
        table.indptr.astype(np.int64),
        table.indices.astype(np.int32),
        table.data.astype(np.int32),
    )


@Kernel
def _vote(
    forest: Forest, starts: Ints, columns: Ints, counts: Ints, row_counts: Ints, sums: Any
) -> None:
    for first in range(0, len(forest.roots), _TREES_AT_ONCE):
        for row in range(len(sums)):
            for entry in range(starts[row], starts[row + 1]):
                row_counts[columns[entry]] = counts[entry]
            for node in forest.roots[first : first + _TREES_AT_ONCE]:
                while forest.columns[node] >= 0:
                    if row_counts[forest.columns[node]] >= forest.thresholds[node]:
                        node = forest.children[node] + 1
                    else:
                        node = forest.children[node]
                for cell in range(sums.shape[1]):
                    sums[row, cell] += forest.shares[forest.children[node], cell]
            for entry in range(starts[row], starts[row + 1]):
                row_counts[columns[entry]] = 0
