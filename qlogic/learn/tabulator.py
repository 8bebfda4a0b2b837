"""Learns the columns of a table of types, and their formulas. It does not load scikit-learn."""

import dataclasses
import itertools
import numbers
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from qlogic.collector import collector_paused
from qlogic.errors import ArgumentError, LimitError, counted, listing, whole_number
from qlogic.learn.batches import assignment_counts, batches, oversized
from qlogic.learn.featurization import Featurization
from qlogic.learn.fitted import check_fitted
from qlogic.learn.inputs import read_graphs
from qlogic.learn.molecules import atom_denials
from qlogic.learn.thresholds import ANY_LABEL, NO_THRESHOLDS, Thresholds
from qlogic.logic import Formula, Logic, LogicLike, Prop
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints, offsets_of
from qlogic.model.kripke import Attribute
from qlogic.progress import task
from qlogic.wl import Vocabulary, count_table
from qlogic.wl.wording import Denied

__all__ = ["BATCH_ASSIGNMENTS", "Rows", "Tabulator", "distinct_names"]

# New graphs are colored in batches of so many assignments. Each takes a pass over the vocabulary.
BATCH_ASSIGNMENTS = 5_000_000


class Rows(NamedTuple):
    """Graphs in a fitted table: their sparse counts, and each one's share of unseen types."""

    counts: Any
    unseen: NDArray[np.float64]
    is_unread: NDArray[np.bool_]


def distinct_names(names: Iterable[str]) -> list[str]:
    """Each name, in as many parentheses as make it differ from those before it.

    >>> distinct_names(["p", "q", "p", "p"])
    ['p', 'q', '(p)', '((p))']
    """
    taken: set[str] = set()
    return [_distinct(name, taken) for name in names]


def _distinct(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"({name})"
    taken.add(name)
    return name


class Tabulator:
    """The part of `QWLVectorizer` that is no estimator. Its parameters are described there."""

    def __init__(
        self,
        logic: LogicLike = "graded",
        depth: int = 3,
        min_graphs: int = 1,
        node_label: Attribute = None,
        edge_label: Attribute = None,
    ) -> None:
        self.logic = logic
        self.depth = depth
        self.min_graphs = min_graphs
        self.node_label = node_label
        self.edge_label = edge_label

    def fit_counts(self, X: Any) -> Any:
        """`fit_transform` as a sparse table, of integers unless it has thresholds."""
        logic, depth = Logic(self.logic), whole_number(self.depth, "depth")
        least = whole_number(self.min_graphs, "min_graphs", 1)
        graphs = read_graphs(X, Featurization(None, self.node_label, self.edge_label))
        if not len(graphs):
            raise ArgumentError("there are no graphs to fit on")
        vocabulary, colors = Vocabulary.learn(graphs, logic, depth)
        table = count_table(graphs.offsets, colors, vocabulary.sizes)
        types = np.arange(table.shape[1])
        if least > 1:
            types = types[np.bincount(table.indices, minlength=len(types)) >= least]
        thresholds = Thresholds.learn(graphs, colors[0])
        shares = thresholds.shares(graphs, colors[0])
        common = shares.getnnz(axis=0) >= least
        read = graphs.featurization
        read = dataclasses.replace(read, real_valued=read.real_valued or tuple(graphs.measurements))
        self.adopt(vocabulary, types, read, thresholds.keeping(common))
        return self._columns(shares[:, common], table)

    def adopt(
        self,
        vocabulary: Vocabulary,
        types: Ints,
        featurization: Featurization,
        thresholds: Thresholds = NO_THRESHOLDS,
    ) -> Self:
        """Become fitted, with a column for each threshold and then each of these types, which are
        numbered by depth and color."""
        self.vocabulary_, self.types_, self.featurization_ = vocabulary, types, featurization
        depths = np.searchsorted(offsets_of(vocabulary.sizes), types, side="right") - 1
        self.thresholds_, self.depths_ = thresholds, np.pad(depths, (len(thresholds), 0))
        self._names: list[str] = []
        return self

    def rows(self, X: Any) -> Rows:
        """Both `transform`, as a sparse table, and `unseen_share`, by one coloring."""
        check_fitted(self, "vocabulary_")
        graphs = read_graphs(X, self.featurization_, fitted=True)
        colors = self._colors(graphs)
        table = count_table(graphs.offsets, colors, self.vocabulary_.sizes)
        types = graphs.sizes * len(colors)
        unseen = (types - np.ravel(table.sum(axis=1))) / np.maximum(types, 1)
        if lacking := int(self.thresholds_.lacking(graphs).sum()):
            warnings.warn(
                f"every training graph had values of {listing(self.thresholds_.names, 4)}. Without "
                f"any, as in {counted(lacking, 'graph')} here, no world is above a threshold",
                stacklevel=3,
            )
        columns = self._columns(self.thresholds_.shares(graphs, colors[0]), table)
        return Rows(columns, np.where(graphs.is_unread, np.nan, unseen), graphs.is_unread)

    def models(self, X: Any) -> GraphCollection:
        """The graphs as `formula` speaks of them: with propositions such as `"x > 1.5"`."""
        check_fitted(self, "vocabulary_")
        return self.thresholds_.added_to(read_graphs(X, self.featurization_, fitted=True))

    def formula(self, column: int, short: bool = False) -> Formula:
        """A formula that holds at the worlds that this column counts, also in unseen graphs.

        A `short` one says only what sets these worlds apart in the training graphs, and may hold
        at others in other graphs. It takes passes over all the types.
        """
        check_fitted(self, "vocabulary_")
        count, first_type = len(self.depths_), len(self.thresholds_)
        if not isinstance(column, numbers.Integral) or not -count <= column < count:
            raise ArgumentError(f"there is no column {column!r}: the table has {count:,}")
        if (column := column % count) < first_type:
            above, label = (
                Prop(self.thresholds_.proposition(column)),
                self.thresholds_.labels[column],
            )
            return above if label == ANY_LABEL else self._of_type(0, int(label), short) & above
        depth = int(self.depths_[column])
        color = int(self.types_[column - first_type]) - sum(self.vocabulary_.sizes[:depth])
        return self._of_type(depth, color, short)

    def _of_type(self, depth: int, color: int, short: bool) -> Formula:
        if short:
            return self.vocabulary_.short_formula(depth, color)
        return self.vocabulary_.formula(depth, color, self._denied())

    def _denied(self) -> Denied | None:
        features = self.featurization_.atom_features
        return atom_denials(features, self.vocabulary_.propositions) if features else None

    def headings(self) -> list[str]:
        """The text of every column's formula.

        One that recurs at the next depth, as a dead end's does, gets another pair of parentheses.
        So no name repeats.
        """
        check_fitted(self, "vocabulary_")
        self._names = self._names or list(self.iter_headings())
        return list(self._names)

    def iter_headings(self) -> Iterator[str]:
        """The `headings` one at a time, for a table whose formulas would fill the memory."""
        check_fitted(self, "vocabulary_")
        taken: set[str] = set()
        with task("Writing formulas", len(self.depths_)) as progress:
            with collector_paused():
                of_types = self.vocabulary_.texts(self.types_, self._denied())
            first = (str(self.formula(column)) for column in range(len(self.thresholds_)))
            for text in itertools.chain(first, of_types):
                # One with `let` ends in its own name, and so cannot recur.
                yield text if text.startswith("let ") else _distinct(text, taken)
                progress.advance()

    def _colors(self, graphs: GraphCollection) -> list[Ints]:
        vocabulary = self.vocabulary_
        for row, problem in oversized(graphs, vocabulary.logic).items():
            raise LimitError(f"graph {row}: {problem}")
        runs = list(batches(assignment_counts(graphs, vocabulary.logic), BATCH_ASSIGNMENTS))
        if len(runs) < 2:
            return vocabulary.color(graphs)
        by_batch = (vocabulary.color(graphs[run]) for run in runs)
        return [np.concatenate(of_depth) for of_depth in zip(*by_batch, strict=True)]

    def _columns(self, shares: Any, counts: Any) -> Any:
        kept = counts if len(self.types_) == counts.shape[1] else counts[:, self.types_]
        return scipy.sparse.hstack([shares, kept], format="csr") if shares.shape[1] else kept
