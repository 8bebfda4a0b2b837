"""Columns for real-valued attributes: the share of a graph's worlds with a label and x > t."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.learn.featurization import FeaturizedGraphs
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import Ints, encode, label_text, pack_labels

__all__ = ["ANY_LABEL", "NO_THRESHOLDS", "Thresholds"]

ANY_LABEL = -1
QUANTILES = 16  # so an attribute has up to 15 thresholds
# Only the most common labels get columns of their own, as many as fit in this number.
COLUMN_BUDGET = 2_000
# A threshold may miss its quantile by this share of the worlds, if that gives it fewer digits.
_LEEWAY = 0.005


@dataclass(frozen=True, eq=False)
class Thresholds:
    """Column c is about the worlds of the label `labels[c]` where `names[attributes[c]] > cuts[c]`.

    A label is a type of depth 0, or `ANY_LABEL`. A missing value is above no threshold. The
    columns are sorted by attribute. They are `optional` if a training graph had no value at all.
    """

    names: tuple[str, ...]
    attributes: Ints
    labels: Ints
    cuts: NDArray[np.float64]
    optional: bool

    @classmethod
    def learn(cls, graphs: FeaturizedGraphs, labels: Ints) -> "Thresholds":
        """From the quantiles of each attribute over these worlds, which have these labels."""
        found = {name: cuts for name, v in graphs.measurements.items() if (cuts := _cuts(v))}
        room = max(0, COLUMN_BUDGET // max(1, sum(map(len, found.values()))) - 1)
        sizes = np.bincount(labels)
        common = np.argsort(-sizes, kind="stable")[: room if len(sizes) > 1 else 0]
        columns = [
            (attribute, label, cut)
            for attribute, cuts in enumerate(found.values())
            for label in [ANY_LABEL, *sorted(common)]
            for cut in cuts
        ]
        attributes, kinds, values = np.array(columns).reshape(-1, 3).T
        learned = cls(tuple(found), attributes.astype(int), kinds.astype(int), values, False)
        return replace(learned, optional=bool(learned.lacking(graphs).any()))

    def __len__(self) -> int:
        return len(self.cuts)

    def keeping(self, kept: NDArray[np.bool_]) -> "Thresholds":
        return replace(
            self, attributes=self.attributes[kept], labels=self.labels[kept], cuts=self.cuts[kept]
        )

    def proposition(self, column: int) -> str:
        """Its name has every digit of the threshold."""
        return f"{self.names[self.attributes[column]]} > {label_text(self.cuts[column])}"

    def added_to(self, graphs: FeaturizedGraphs) -> GraphCollection:
        """The graphs, with each threshold's proposition at the worlds where it holds."""
        if not (columns := {self.proposition(column): column for column in range(len(self))}):
            return graphs
        values = {each: self._values(graphs, each) for each in np.unique(self.attributes)}
        holds = np.column_stack(
            [values[self.attributes[c]] > self.cuts[c] for c in columns.values()]
        )
        union, names = graphs.union, np.array(list(columns), dtype=object)
        own = (union.labels.sets[i] for i in union.labels.ids)
        labels = encode(label.union(names[row]) for label, row in zip(own, holds, strict=True))
        union = KripkeModel.from_packed(union.worlds, pack_labels(*labels), union.adjacency)
        return GraphCollection(union, graphs.offsets)

    def shares(self, graphs: FeaturizedGraphs, labels: Ints) -> Any:
        """The sparse table. A world's label is negative if training did not have it."""
        import scipy.sparse

        graph_of = np.repeat(np.arange(len(graphs)), graphs.sizes)
        blocks = [scipy.sparse.csr_matrix((len(graphs), 0))]
        for attribute in np.unique(self.attributes):
            own, values = self.attributes == attribute, self._values(graphs, attribute)
            cuts, cut_of = np.unique(self.cuts[own], return_inverse=True)
            kinds = np.union1d(self.labels[own], [ANY_LABEL])
            # A world's step is the number of cuts below its value. Kind 0 is any other label.
            steps = np.where(np.isnan(values), 0, np.searchsorted(cuts, values))
            kind_of = np.where(np.isin(labels, kinds), np.searchsorted(kinds, labels), 0)
            shape = len(graphs), len(kinds), len(cuts) + 1
            cells = (graph_of * shape[1] + kind_of) * shape[2] + steps
            counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
            counts[:, 0] = counts.sum(axis=1)
            above = counts[:, :, :0:-1].cumsum(axis=2)[:, :, ::-1]
            block = above[:, np.searchsorted(kinds, self.labels[own]), cut_of]
            blocks.append(scipy.sparse.csr_matrix(block / np.maximum(graphs.sizes, 1)[:, None]))
        return scipy.sparse.hstack(blocks, format="csr")

    def lacking(self, graphs: FeaturizedGraphs) -> NDArray[np.bool_]:
        """The graphs without a value of any attribute, if no training graph was like that."""
        if self.optional or not len(self):
            return np.zeros(len(graphs), dtype=bool)
        has_value = np.zeros(graphs.offsets[-1], dtype=bool)
        for attribute in range(len(self.names)):
            has_value |= ~np.isnan(self._values(graphs, attribute))
        known = np.diff(np.append(0, has_value.cumsum())[graphs.offsets])
        lacking: NDArray[np.bool_] = (known == 0) & (graphs.sizes > 0)
        return lacking

    def _values(self, graphs: FeaturizedGraphs, attribute: int) -> NDArray[np.float64]:
        values = graphs.measurements.get(self.names[attribute])
        return np.full(graphs.offsets[-1], np.nan) if values is None else values


NO_THRESHOLDS = Thresholds((), np.zeros(0, int), np.zeros(0, int), np.zeros(0), False)


def _cuts(values: NDArray[np.float64]) -> list[float]:
    """Short decimals near the quantiles. Each has values on both sides, and no two the same ones.

    >>> _cuts(np.array([0.27, 0.27, 0.93, np.nan])), _cuts(np.array([5.0, 5.0]))
    ([0.6], [])
    """
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(distinct) < 2:
        return []
    at_most, cuts = counts.cumsum()[:-1] / counts.sum(), {}
    for share in np.arange(1, QUANTILES) / QUANTILES:
        near = np.searchsorted(at_most, [share - _LEEWAY, share + _LEEWAY])
        low, high = distinct[np.minimum(near, len(at_most) - 1) + [0, 1]].tolist()  # noqa: RUF005
        rounded = (float(f"{x:.{n}g}") for n in range(1, 18) for x in (low / 2 + high / 2, low))
        cut = next(each for each in rounded if low <= each < high)
        cuts[int(np.searchsorted(distinct, cut, side="right"))] = cut
    return sorted(cuts.values())
