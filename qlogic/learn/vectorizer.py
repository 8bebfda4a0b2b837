"""The table of Q-WL types: a row for each graph, and a column for each type."""

import numbers
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import sklearn.exceptions
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from qlogic.errors import ArgumentError, QLogicError, whole_number
from qlogic.learn.featurization import Featurization
from qlogic.learn.inputs import read_graphs
from qlogic.logic import Formula, Logic, LogicLike
from qlogic.model.arrays import Ints, offsets_of
from qlogic.model.kripke import Attribute
from qlogic.progress import task
from qlogic.wl import Vocabulary, count_table

__all__ = ["NotFittedError", "QWLVectorizer", "check_fitted", "distinct_names"]

MAX_SHORTENED_TYPES = 1_000


class NotFittedError(QLogicError, sklearn.exceptions.NotFittedError):  # type: ignore[misc]
    """An estimator was used before `fit`."""


def check_fitted(estimator: Any, attribute: str) -> None:
    if not hasattr(estimator, attribute):
        raise NotFittedError(f"this {type(estimator).__name__} is not fitted yet; call fit first")


def distinct_names(names: Iterable[str]) -> list[str]:
    """Each name, in as many parentheses as make it differ from those before it.

    >>> distinct_names(["p", "q", "p", "p"])
    ['p', 'q', '(p)', '((p))']
    """
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name = f"({name})"
        taken[name] = None
    return list(taken)


class QWLVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Counts, in each graph, the worlds of each type of depth 0 to `depth` in a logic.

    The columns are the types that occur in at least `min_graphs` training graphs, by depth. A world
    whose type was not seen in training is counted in no column of that depth, so a graph's row
    never depends on the graphs that it is transformed with.

    Graphs are a `GraphCollection`, or a list of `KripkeModel`s, networkx graphs or SMILES strings.
    `node_label` and `edge_label` are those of `KripkeModel.from_networkx`.

    >>> import networkx as nx
    >>> vectorizer = QWLVectorizer("graded", depth=1)
    >>> table = vectorizer.fit_transform([nx.path_graph(3), nx.cycle_graph(4)])
    >>> table.shape, table.sum(axis=1).ravel().tolist()
    ((2, 3), [[6, 8]])

    After `fit`, `depths_` has each column's depth, and `formula(column)` its formula.
    """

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

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the types of the training graphs."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn the types of the training graphs, and return their sparse table."""
        logic, depth = Logic(self.logic), whole_number(self.depth, "depth")
        least = whole_number(self.min_graphs, "min_graphs", 1)
        graphs = read_graphs(X, Featurization(None, self.node_label, self.edge_label))
        if not len(graphs):
            raise ArgumentError("there are no graphs to fit on")
        vocabulary, colors = Vocabulary.learn(graphs.union, logic, depth)
        table = count_table(graphs.offsets, colors, vocabulary.sizes)
        types = np.arange(table.shape[1])
        if least > 1:
            types = types[np.bincount(table.indices, minlength=len(types)) >= least]
        self.adopt(vocabulary, types, graphs.featurization)
        return self._kept(table)

    def adopt(self, vocabulary: Vocabulary, types: Ints, featurization: Featurization) -> Self:
        """Become fitted, with a column for each of these types, numbered by depth and color."""
        self.vocabulary_, self.types_, self.featurization_ = vocabulary, types, featurization
        self.depths_ = np.searchsorted(offsets_of(vocabulary.sizes), types, side="right") - 1
        return self

    def transform(self, X: Any) -> Any:
        """The sparse table of any graphs, in the columns that `fit` learned."""
        offsets, colors = self._color(X)
        return self._kept(count_table(offsets, colors, self.vocabulary_.sizes))

    def unseen_share(self, X: Any) -> NDArray[np.float64]:
        """For each graph, the share of its worlds' types, over all depths, that `fit` never saw."""
        offsets, colors = self._color(X)
        running = offsets_of(np.sum([color < 0 for color in colors], axis=0))
        types = np.diff(offsets) * len(colors)
        shares: NDArray[np.float64] = np.diff(running[offsets]) / np.maximum(types, 1)
        return shares

    def formula(self, column: int, short: bool = True) -> Formula:
        """A formula of the logic that holds, in the training graphs, at the worlds counted here.

        Making it `short` takes passes over all the types; for thousands of formulas, do without.
        """
        check_fitted(self, "vocabulary_")
        count = len(self.types_)
        if not isinstance(column, numbers.Integral) or not -count <= column < count:
            raise ArgumentError(f"there is no column {column!r}: the table has {count:,}")
        depth = int(self.depths_[column])
        first = sum(self.vocabulary_.sizes[:depth])
        return self.vocabulary_.formula(depth, int(self.types_[column] - first), short)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The text of every column's formula; shortened if there are at most 1,000 types.

        A type that does not split keeps its formula at the next depth, where it gets another pair
        of parentheses. So no name repeats.
        """
        check_fitted(self, "vocabulary_")
        short = sum(self.vocabulary_.sizes) <= MAX_SHORTENED_TYPES
        names = np.empty(len(self.types_), dtype=object)
        with task("Writing formulas", len(names)) as progress:
            for column in range(len(names)):
                names[column] = str(self.formula(column, short))
                progress.advance()
        names[:] = distinct_names(names)
        return names

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _color(self, X: Any) -> tuple[Ints, Any]:
        check_fitted(self, "vocabulary_")
        graphs = read_graphs(X, self.featurization_, fitted=True)
        return graphs.offsets, self.vocabulary_.color(graphs.union)

    def _kept(self, table: Any) -> Any:
        return table if len(self.types_) == table.shape[1] else table[:, self.types_]
