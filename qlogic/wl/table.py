"""Counts the colors of each graph into a sparse table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from qlogic.model.arrays import Ints, offsets_of

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

__all__ = ["count_table"]


def count_table(offsets: Ints, colors: Sequence[Ints], sizes: Sequence[int]) -> "csr_matrix":
    """A row for each graph, and a column for each depth and color. The color -1 is not counted.

    Graph i is the worlds from `offsets[i]` to `offsets[i + 1]`, and depth d has `sizes[d]` colors.
    """
    from scipy.sparse import csr_matrix

    first_column = offsets_of(sizes)
    graphs, width = len(offsets) - 1, int(first_column[-1])
    row_of_world = np.repeat(np.arange(graphs, dtype=np.int64) << 32, np.diff(offsets))
    cells = np.empty((len(row_of_world), len(colors)), dtype=np.int64)
    for depth, of_world in enumerate(colors):
        np.add(row_of_world, of_world + first_column[depth], out=cells[:, depth])
        cells[of_world < 0, depth] = -1
    flat = cells.ravel()
    flat.sort()
    flat = flat[np.searchsorted(flat, 0) :]
    is_boundary = np.ones(len(flat) + 1, dtype=bool)
    np.not_equal(flat[1:], flat[:-1], out=is_boundary[1:-1])
    boundaries = np.flatnonzero(is_boundary)
    distinct = flat[boundaries[:-1]]
    rows = np.searchsorted(distinct, np.arange(graphs + 1, dtype=np.int64) << 32)
    counts = np.diff(boundaries).astype(np.int32)
    return csr_matrix((counts, distinct.astype(np.int32), rows), shape=(graphs, width))
