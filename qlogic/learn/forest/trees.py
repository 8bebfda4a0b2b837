"""A trained forest as plain arrays: how it votes, and what makes the arrays a forest.

Only leaves store a prediction. That of any other node is the mean of the leaves below it, weighted
by their `sizes`, and `Forest.node_shares` gives it. So a row's prediction is the mean of the roots'
plus, for each test on its paths, the change from that node to the child that it goes on to.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from qlogic.errors import FormatError
from qlogic.jit import Kernel
from qlogic.model.arrays import Ints

__all__ = ["Forest"]

# Rows pass through this many trees at a time, so that the nodes stay in the processor's cache.
_TREES_AT_ONCE = 16


class Forest(NamedTuple):
    """Decision trees on a table of numbers, with their nodes numbered in one sequence.

    At a node with `columns[node] >= 0`, a row goes on to `children[node]`, or to the node after
    that one if its value in the column is at least `thresholds[node]`. Any other node is a leaf,
    and `shares[children[node]]` has its probability for each target and class or, in a forest of
    measurements, the mean of each target as its only class. `sizes[children[node]]` rows of the
    tree's sample ended there.
    """

    roots: Ints
    columns: Ints
    thresholds: NDArray[np.float32]
    children: Ints
    shares: NDArray[np.float32]
    sizes: Ints

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Any], columns: int, targets: int, classes: int | None
    ) -> "Forest":
        """The forest in stored arrays, once it is sure that every walk ends at a leaf."""
        if set(arrays) != set(cls._fields):
            raise FormatError(f"the forest must have the arrays {', '.join(cls._fields)}")
        forest = cls(**{name: np.ascontiguousarray(array) for name, array in arrays.items()})
        if fault := forest._fault(columns, targets, classes):
            raise FormatError(f"the forest has {fault}")
        return forest

    def means(self, table: Any) -> NDArray[np.float64]:
        """The mean of the trees' shares, by row, target and class."""
        rows = table.shape[0]
        sums = np.zeros((rows, self.shares[0].size))
        _vote.sized(rows * len(self.roots) * 10)(
            self._replace(shares=self.shares.reshape(len(self.shares), -1)),
            *_compressed(scipy.sparse.csr_matrix(table)),
            np.zeros(table.shape[1], dtype=np.float32),
            sums,
        )
        return sums.reshape(rows, *self.shares.shape[1:]) / len(self.roots)

    def probabilities(self, table: Any) -> NDArray[np.float64]:
        """The `means` of a forest of classes, made to add up to 1 in spite of rounding."""
        means = self.means(table)
        probabilities: NDArray[np.float64] = means / means.sum(axis=2, keepdims=True)
        return probabilities

    def node_shares(self) -> NDArray[np.float64]:
        """The prediction at every node, by node, target and class."""
        leaves = np.flatnonzero(self.columns < 0)
        shares = np.zeros((len(self.columns), *self.shares.shape[1:]))
        sizes = np.zeros((len(self.columns), 1, 1))
        shares[leaves] = self.shares[self.children[leaves]]
        sizes[leaves, 0, 0] = self.sizes[self.children[leaves]]
        levels, nodes = [], self.roots
        while len(nodes := nodes[self.columns[nodes] >= 0]):
            levels.append(nodes)
            nodes = np.unique([self.children[nodes], self.children[nodes] + 1])
        for nodes in reversed(levels):
            left, right = self.children[nodes], self.children[nodes] + 1
            sizes[nodes] = sizes[left] + sizes[right]
            weighted = shares[left] * sizes[left] + shares[right] * sizes[right]
            shares[nodes] = weighted / sizes[nodes]
        return shares

    def _fault(self, column_count: int, targets: int, classes: int | None) -> str | None:
        roots, columns, thresholds, children, shares, sizes = self
        if any(a.dtype != np.int32 or a.ndim != 1 for a in (roots, columns, children, sizes)):
            return "nodes that are not lists of 32-bit integers"
        if thresholds.dtype != np.float32 or thresholds.ndim != 1 or np.isnan(thresholds).any():
            return "thresholds that are not a list of 32-bit numbers"
        if shares.dtype != np.float32 or shares.shape[1:] != (targets, classes or 1):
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
        if len(sizes) != len(shares) or (sizes < 1).any():
            return "a leaf without a size"
        if classes is None:
            return None if np.isfinite(shares).all() else "a leaf whose mean is no number"
        if not ((shares >= 0) & (shares <= 1)).all() or (abs(shares.sum(axis=2) - 1) > 1e-3).any():
            return "a leaf whose shares are not probabilities"
        return None


def _compressed(table: Any) -> tuple[Ints, Ints, NDArray[np.float32]]:
    """The starts, columns and values of a CSR table, in the types that the kernel takes."""
    return (
        table.indptr.astype(np.int64),
        table.indices.astype(np.int32),
        table.data.astype(np.float32),
    )


@Kernel
def _vote(
    forest: Forest, starts: Ints, columns: Ints, values: Any, row_values: Any, sums: Any
) -> None:
    for first in range(0, len(forest.roots), _TREES_AT_ONCE):
        for row in range(len(sums)):
            for entry in range(starts[row], starts[row + 1]):
                row_values[columns[entry]] = values[entry]
            for node in forest.roots[first : first + _TREES_AT_ONCE]:
                while forest.columns[node] >= 0:
                    if row_values[forest.columns[node]] >= forest.thresholds[node]:
                        node = forest.children[node] + 1
                    else:
                        node = forest.children[node]
                for cell in range(sums.shape[1]):
                    sums[row, cell] += forest.shares[forest.children[node], cell]
            for entry in range(starts[row], starts[row + 1]):
                row_values[columns[entry]] = 0
