"""The table of Q-WL types: a row for each graph, and a column for each type."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import TransformerMixin

from qlogic.errors import LimitError, counted
from qlogic.learn.scikit import GraphEstimator
from qlogic.learn.sheets import MAX_DENSE_CELLS
from qlogic.learn.tabulator import Tabulator

__all__ = ["QWLVectorizer"]

_TO_FULL_WIDTH = 0xFEE0  # from a mark of ASCII to a form that reads the same


class QWLVectorizer(Tabulator, TransformerMixin, GraphEstimator):  # type: ignore[misc]
    """Counts, in each graph, the worlds of each type of depth 0 to `depth` in a logic.

    The columns are the types that occur in at least `min_graphs` training graphs, by depth. A world
    whose type was not seen in training is counted in no column of that depth, so a graph's row
    never depends on the graphs that it is transformed with.

    If nodes have real-valued attributes, the first columns, of depth 0, are `thresholds_`: each is
    the share of a graph's worlds that have a label and a value above a training quantile.

    Graphs are a `GraphCollection`, or a list or one column of `KripkeModel`s, networkx graphs,
    SMILES strings, RDKit molecules, or data objects of PyTorch Geometric or OGB. `node_label` and
    `edge_label` are those of `KripkeModel.from_networkx`. The table is sparse, unless `set_output`
    asks for a DataFrame.

    >>> import networkx as nx
    >>> vectorizer = QWLVectorizer("graded", depth=1)
    >>> table = vectorizer.fit_transform([nx.path_graph(3), nx.cycle_graph(4)])
    >>> table.shape, table.sum(axis=1).ravel().tolist()
    ((2, 3), [[6.0, 8.0]])

    After `fit`, `depths_` has each column's depth, and `formula(column)` its formula.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the types of the training graphs."""
        self.fit_counts(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn the types of the training graphs, and return their table."""
        return self._output(self.fit_counts(X))

    def transform(self, X: Any) -> Any:
        """The table of any graphs, in the columns that `fit` learned."""
        rows = self.rows(X)
        if unread := int(rows.is_unread.sum()):
            warnings.warn(
                f"{counted(unread, 'molecule')} could not be read, and a row of zeros says nothing "
                "about one. Keep to the rows in Dataset.readable",
                stacklevel=3,
            )
        return self._output(rows.counts)

    def unseen_share(self, X: Any) -> NDArray[np.float64]:
        """For each graph, the share of its worlds' types, over all depths, that `fit` never saw.

        It is NaN for a molecule that could not be read.
        """
        return self.rows(X).unseen

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The `headings`. For a DataFrame, each of the marks `",:[]{}` is in its full-width form,
        which LightGBM accepts."""
        names = self.headings()
        if self._makes_frames():
            for mark in '",:[]{}':  # str.translate takes 20 times as long
                names = [name.replace(mark, chr(ord(mark) + _TO_FULL_WIDTH)) for name in names]
        return np.array(names, dtype=object)

    def _makes_frames(self) -> bool:
        own = getattr(self, "_sklearn_output_config", {})
        return bool(own.get("transform", get_config()["transform_output"]) != "default")

    def _output(self, counts: Any) -> Any:
        """Floats, since not every learner takes integers. scikit-learn makes the DataFrame."""
        table, (graphs, columns) = counts.astype(np.float64), counts.shape
        if not self._makes_frames():
            return table
        if graphs * columns > MAX_DENSE_CELLS:
            raise LimitError(
                f"{graphs:,} rows of {columns:,} columns are past the limit of {MAX_DENSE_CELLS:,} "
                "cells for a DataFrame. Raise min_graphs, or keep the table sparse with "
                "set_output(transform='default')"
            )
        return table.toarray()
