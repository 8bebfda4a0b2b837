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
_BLOCK = 500_000  # real numbers are sorted about so many at a time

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
        real, rows = _real_columns(table), table.shape[0]
        cuts, numbers = [np.zeros(0, dtype=np.float32)], np.zeros(table.shape[1], dtype=np.int64)
        if len(real):
            whole = np.setdiff1d(np.arange(table.shape[1]), real)
            blocks = [table[:, whole]]
            for columns in np.array_split(real, min(1 + len(real) * rows // _BLOCK, len(real))):
                ranks, own = _ranked(table[:, columns].astype(np.float32).T.toarray())
                blocks.append(scipy.sparse.csc_matrix(ranks.T))
                cuts.append(own)
                numbers[columns] = ranks.max(axis=1)
            table = scipy.sparse.hstack(blocks, format="csc", dtype=np.int32)
            table = table[:, np.argsort(np.append(whole, real))]
        return cls(table.astype(np.int32), np.concatenate(cuts), offsets_of(numbers))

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
    return np.flatnonzero(np.diff(offsets_of(is_real)[by_column.indptr]))


def _ranked(columns: Cuts) -> tuple[Ints, Cuts]:
    """How many of its column's cuts each value reaches, and the cuts of one column after another.

    Cuts lie halfway between neighboring values: between all of them, or else at quantiles.
    """
    order = columns.argsort(axis=1)
    values = np.take_along_axis(columns, order, axis=1)
    is_cut = values > np.roll(values, 1, axis=1)  # just below each value
    if (is_fine := is_cut.sum(axis=1) > MAX_CUTS).any():
        steps, count = is_cut[is_fine], values.shape[1]
        # The least value is often 0 and most of the column, so the quantiles are of the rest.
        least = steps.argmax(axis=1)[:, None]
        quantiles = least + np.arange(MAX_CUTS) * (count - least) // MAX_CUTS
        first_equal = np.maximum.accumulate(steps * np.arange(count), axis=1)
        places = np.take_along_axis(first_equal, quantiles, axis=1)
        is_cut[is_fine] = False
        is_cut[np.flatnonzero(is_fine)[:, None], places] = True
    ranks = np.empty(values.shape, dtype=np.int32)
    np.put_along_axis(ranks, order, is_cut.cumsum(axis=1, dtype=np.int32), axis=1)
    below, above = values[:, :-1][is_cut[:, 1:]], values[is_cut]
    return ranks, np.maximum(below / 2 + above / 2, np.nextafter(below, above))
