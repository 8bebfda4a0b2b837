"""Graphs with their labels, row for row as in the file."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, option
from qlogic.learn.data.splits import Split, split_of
from qlogic.learn.data_objects import as_array, targets_of
from qlogic.learn.featurization import Featurization, FeaturizedGraphs
from qlogic.learn.inputs import listed, read_graphs
from qlogic.learn.targets import encode_labels, is_missing, read_measurements
from qlogic.model.arrays import Ints, encode
from qlogic.model.kripke import Attribute

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Dataset"]

_GIVEN = "the given groups"


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Row i of the data is `graphs[i]` with the label, or the row of labels, `y[i]`.

    A missing label is NaN or None. `problems` says, by row, why a molecule could not be read; its
    graph is empty, and `usable` leaves it out. `targets` names the columns of `y`, `split` is the
    data's own split if it has one, and `metric` is the score that the task calls for. `ids` has
    the columns of a table that name its rows, or the `file` of each graph if there were several.

    In place of a split, `folds` may give each row's fold, or -1. Rows with one number in `groups`
    stay on one side of every split. `split_by` and `grouped_by` say where these came from.
    """

    name: str
    graphs: FeaturizedGraphs
    y: NDArray[Any] | None = None
    targets: tuple[str, ...] = ()
    metric: str = "accuracy"
    split: Split | None = None
    problems: Mapping[int, str] = field(default_factory=dict)
    smiles: tuple[str, ...] | None = None
    lines: tuple[int, ...] | None = None  # where each row is in its table
    ids: Mapping[str, Sequence[str]] = field(default_factory=dict)
    measured: bool = False  # `y` holds real numbers, and not classes
    folds: Ints | None = None
    split_by: str | None = None
    grouped_by: str = _GIVEN

    @classmethod
    def from_graphs(
        cls,
        graphs: Any,
        y: Any = None,
        node_label: Attribute = None,
        edge_label: Attribute = None,
        *,
        measured: bool = False,
        split: Mapping[str, Any] | None = None,
        groups: Any = None,
        attributes: bool = True,
    ) -> "Dataset":
        """The data set of any graphs that `QWLVectorizer` takes, and their labels.

        Without `y`, data objects give their own. `split` has the rows of "train", "test" and
        perhaps "valid", and `groups` a group for each graph. The rest is as in `load_dataset`.
        """
        if y is None:
            y = targets_of(graphs := listed(graphs))
        y = as_array(y) if hasattr(y, "numpy") else y
        collection = read_graphs(graphs, Featurization(None, node_label, edge_label))
        if not attributes:
            collection = collection.featurization.finish(collection, measurements={})
        if measured:
            targets, values = read_measurements(y, len(collection))
            values, metric = values if targets.is_multilabel else values[:, 0], "rmse"
        else:
            targets, codes = encode_labels(y, len(collection))
            values = targets.decode(codes, missing=np.nan)
            metric = "average_precision" if targets.is_multilabel else "accuracy"
        named = [(name, as_array(rows).tolist()) for name, rows in (split or {}).items()]
        parts = None if split is None else split_of(named, len(collection))
        unread = np.flatnonzero(collection.is_unread).tolist()
        problems = dict.fromkeys(unread, "the molecule could not be read")
        data = cls(
            "graphs", collection, values, targets.names, metric, parts, problems, measured=measured
        )
        return data if groups is None else data.grouped(groups)

    def grouped(self, groups: Any, by: str = _GIVEN) -> "Dataset":
        """The data with a group for each row, such as a patient. None may span a split."""
        values = np.asarray(groups, dtype=object)
        if values.shape != (len(self),) or is_missing(values).any():
            raise ArgumentError(f"groups must name one group for each of the {len(self):,} graphs")
        numbers, _ = encode(values.tolist())
        side = np.full(len(self), -1) if self.folds is None else self.folds
        for part, rows in enumerate(self.split or ()):
            side[rows] = part
        first: dict[int, int] = {}
        for row in np.flatnonzero(side >= 0).tolist():
            if side[other := first.setdefault(numbers[row], row)] != side[row]:
                raise ArgumentError(
                    f"the split parts rows {other} and {row}, though by {by} they belong together"
                )
        return dataclasses.replace(self, graphs=self.graphs.grouped(numbers), grouped_by=by)

    @property
    def groups(self) -> Ints | None:
        return self.graphs.groups

    def protocol(self, splits: Sequence[Split]) -> str:
        """How a score on these splits of the data comes about, in words."""
        if self.split is not None:
            name = f"split by {self.split_by}" if self.split_by else "its own split"
            name = "scaffold split" if self.split_by == "scaffold" else name
            return f"{name}, {len(splits[0].train):,} to train and {len(splits[0].test):,} to test"
        name = f"{len(splits)}-fold cross-validation"
        if self.folds is not None:
            return f"{name} on the folds of {self.split_by}"
        return name if self.groups is None else f"{name} grouped by {self.grouped_by}"

    @property
    def readable(self) -> Ints:
        """The rows that have a graph."""
        return np.delete(np.arange(len(self)), list(self.problems))

    @property
    def usable(self) -> Ints:
        """The rows that have a graph and at least one label."""
        rows = self.readable
        return rows[~is_missing(self.label_array(rows)).all(axis=1)]

    def require_usable(self) -> Ints:
        if not len(rows := self.usable):
            raise ArgumentError(f"no row of {self.name} has both a graph and a label")
        return rows

    def labels(self, rows: Ints) -> "pd.DataFrame":
        """The labels of some rows, under the targets' names."""
        import pandas as pd

        return pd.DataFrame(self.label_array(rows), columns=self.targets)

    def label_array(self, rows: Ints) -> NDArray[Any]:
        """The labels of some rows, by row and target."""
        if self.y is None:
            advice = f"; name their column with {option('target', 'NAME')}" if self.smiles else ""
            raise ArgumentError(f"{self.name} has no labels{advice}")
        values = self.y[rows]
        are_classes = values.dtype.kind == "f" and not self.measured
        if are_classes and (abs(values) < 2**53).all() and not (values % 1).any():
            values = values.astype(np.int64)  # they were floats only to make room for NaN
        return values[:, None] if values.ndim == 1 else values

    def __len__(self) -> int:
        return len(self.graphs)

    def __repr__(self) -> str:
        unread = f", {len(self.problems):,} unreadable" if self.problems else ""
        return f"<Dataset {self.name}: {len(self):,} graphs{unread}>"
