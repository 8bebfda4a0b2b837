"""Turns a table of any numbers into one of small counts, which is what trees are grown on."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from qlogic.model.arrays import Ints, offsets_of

__all__ = ["Binned"]

MAX_CUTS = 255
# In a table of real numbers, a column of whole numbers up to this one is taken for counts.
MAX_COUNT = 4_096

Cuts = NDArray[np.float32]


class Binned(NamedTuple):
    """A column of counts stays as it is. Any other counts the cuts that its value reaches.

    The cuts of column c are `cuts[starts[c]:starts[c + 1]]`.
    """

    counts: Any
    cuts: Cuts
    starts: Ints

    @classmethod
    def of(cls, table: Any) -> "Binned":
        table = scipy.sparse.csc_matrix(table)
        cuts = [np.zeros(0, dtype=np.float32)] * (table.shape[1] + 1)
        if len(real := _real_columns(table)):
            rows, counts = (
                np.split(table.indices, table.indptr[1:]),
                np.split(table.data, table.indptr[1:]),
            )
            for column in real.tolist():
                values = np.zeros(table.shape[0], dtype=np.float32)
                values[rows[column]] = counts[column]
                cuts[column] = _cuts(values)
                ranks = np.searchsorted(cuts[column], values, side="right")
                rows[column], counts[column] = np.flatnonzero(ranks), ranks[ranks > 0]
            ends = offsets_of([len(each) for each in rows[:-1]])
            entries = np.concatenate(counts), np.concatenate(rows), ends
            table = scipy.sparse.csc_matrix(entries, shape=table.shape)
        starts = offsets_of([len(each) for each in cuts])
        return cls(table.astype(np.int32), np.concatenate(cuts), starts)

    def thresholds(self, columns: Ints, counts: Ints) -> Cuts:
        """The tests `count >= k` on these columns, as tests on the values. -1 is no column."""
        is_cut = (columns >= 0) & (self.starts[columns + 1] > self.starts[columns])
        thresholds = counts.astype(np.float32)
        thresholds[is_cut] = self.cuts[self.starts[columns[is_cut]] + counts[is_cut] - 1]
        return thresholds


def _real_columns(by_column: Any) -> Ints:
    values = by_column.data
    is_real = values < 0
    if values.dtype.kind == "f":
        is_real |= (values != np.floor(values)) | (values > MAX_COUNT)
    return np.unique(np.searchsorted(by_column.indptr, np.flatnonzero(is_real), side="right") - 1)


def _cuts(values: Cuts) -> Cuts:
    """Points halfway between neighboring values: all of them, or else those at quantiles."""
    distinct = np.unique(values)
    lower = np.arange(len(distinct) - 1)
    if len(lower) > MAX_CUTS:
        # The least value is often 0 and most of the column, so the quantiles are of the rest.
        rest = np.sort(values[values > distinct[0]])
        quantiles = rest[np.arange(MAX_CUTS) * len(rest) // MAX_CUTS]
        lower = np.unique(np.searchsorted(distinct, quantiles)) - 1
    below, above = distinct[lower], distinct[lower + 1]
    cuts: Cuts = np.maximum(below / 2 + above / 2, np.nextafter(below, above))
    return cuts
