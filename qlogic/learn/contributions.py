"""A prediction as a base value plus a contribution from each column of the table.

On a row's path through a tree, each test changes the prediction from its node's to that of a child.
The change is credited to the tested column (Saabas's method), so the changes add up to the leaf's
prediction less the root's. A regressor's linear part adds its intercept to the base, and its term
to each column.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError
from qlogic.jit import Kernel
from qlogic.learn.forest import Forest
from qlogic.learn.learners import Floats
from qlogic.learn.regression import Regression

__all__ = ["Contributions", "dense_row"]


class Contributions:
    """Those of a fitted estimator's `predictor_`. `base` is by target and class."""

    def __init__(self, predictor: Any) -> None:
        self._linear = predictor.linear if isinstance(predictor, Regression) else None
        forest = predictor if self._linear is None else predictor.forest
        if not isinstance(forest, Forest):
            raise ArgumentError("only the default forest gives reasons, and not another estimator")
        self._forest, shares = forest, forest.node_shares()
        self.base: Floats = shares[forest.roots].mean(axis=0)
        if self._linear is not None:
            self.base += self._linear.intercepts[:, None]
        self._shares = shares.reshape(len(shares), -1)

    def of(self, table: Any, cells: Sequence[list[int]]) -> Iterator[Floats]:
        """For each row, by column and then by that row's cells of the flattened `base`."""
        trees, linear = len(self._forest.roots), self._linear
        terms = linear and {t: linear.terms(table, t) for t in set().union(*cells)}
        walk = _credit.sized(trees * 50 * sum(map(len, cells)))
        for row, own in enumerate(cells):
            sums, values = np.zeros((table.shape[1], len(own))), dense_row(table, row)
            walk(*self._forest[:4], self._shares, np.array(own), values.astype(np.float32), sums)
            sums /= trees
            for i, target in enumerate(own):
                if terms:
                    sums[:, i] += dense_row(terms[target], row)
            yield sums


def dense_row(table: Any, row: int) -> NDArray[Any]:
    """A row of a CSR table. scipy's own indexing takes many times as long."""
    values, span = np.zeros(table.shape[1], table.dtype), slice(*table.indptr[row : row + 2])
    values[table.indices[span]] = table.data[span]
    return values


@Kernel
def _credit(
    roots: Any,
    columns: Any,
    thresholds: Any,
    children: Any,
    shares: Any,
    cells: Any,
    row: Any,
    sums: Any,
) -> None:
    for node in roots:
        while columns[node] >= 0:
            child = children[node]
            if row[columns[node]] >= thresholds[node]:  # a branch, which the processor can guess
                child += 1
            for i in range(len(cells)):
                sums[columns[node], i] += shares[child, cells[i]] - shares[node, cells[i]]
            node = child
