"""The pipeline of the classifier and the regressor: choose a table, learn from it, and save."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from qlogic import hooks
from qlogic.errors import FormatError
from qlogic.formats.files import PathLike, as_path, blaming
from qlogic.learn.batches import check_frames
from qlogic.learn.candidates import candidate_depths, candidate_logics
from qlogic.learn.featurization import Featurization, FeaturizedGraphs
from qlogic.learn.fitted import Fitted, check_fitted
from qlogic.learn.folds import RandomState, seed_of
from qlogic.learn.inputs import read_graphs
from qlogic.learn.learners import Learner
from qlogic.learn.selection import try_tables
from qlogic.learn.storage import read_stored, write_stored
from qlogic.learn.tabulator import Tabulator
from qlogic.learn.targets import Targets, check_weights
from qlogic.logic import Logic, LogicLike
from qlogic.model.kripke import Attribute

if TYPE_CHECKING:
    from qlogic.learn.reasons import Reasons

__all__ = ["TableEstimator"]


class TableEstimator(ABC):
    """A task says how its labels are read, and what learns them from a table of types."""

    vectorizer_: Any  # a `_table_maker`
    _table_maker: type[Tabulator] = Tabulator
    _is_measured: bool

    def __init__(
        self,
        logic: LogicLike = "graded",
        depth: int | Iterable[int] | None = None,
        min_graphs: int = 2,
        node_label: Attribute = None,
        edge_label: Attribute = None,
        *,
        trees: int = 200,
        random_state: RandomState = 0,
    ) -> None:
        self.logic = logic
        self.depth = depth
        self.min_graphs = min_graphs
        self.node_label = node_label
        self.edge_label = edge_label
        self.trees = trees
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose the logic and the depth, and train.

        A graph's weight is its chance of being drawn for a tree, and its say in all else. Graphs
        of weight 0 or without any label are left out, as are molecules that could not be read.
        """
        logics, depths = candidate_logics(self.logic), candidate_depths(self.depth)
        graphs = read_graphs(X, Featurization(None, self.node_label, self.edge_label))
        weights, seed = check_weights(sample_weight, len(graphs)), seed_of(self.random_state)
        targets, labels = self._encode(y, (weights > 0) & ~graphs.is_unread)
        if not (
            used := targets.known(labels).any(axis=1) & (weights > 0) & ~graphs.is_unread
        ).all():
            graphs = read_graphs(graphs[np.flatnonzero(used)], graphs.featurization)
            labels, weights = labels[used], weights[used]
        check_frames(graphs, logics)

        def tabulate(logic: Logic, depth: int) -> tuple[Tabulator, Any]:
            vectorizer = self._table_maker(
                logic, depth, self.min_graphs, self.node_label, self.edge_label
            )
            return vectorizer, self._fit_table(vectorizer, graphs)

        def loss(vectorizer: Tabulator, table: Any) -> float:
            return self._learner(targets, vectorizer, seed, graphs.groups).loss(
                table, labels, weights
            )

        logic, depth, trials = logics[0], depths[0], []
        if len(logics) * len(depths) > 1:
            trials = try_tables(logics, depths, tabulate, loss)
            logic, depth, *_ = min(trials, key=lambda trial: trial.loss)
        vectorizer, table = tabulate(logic, depth)
        learner = self._learner(targets, vectorizer, seed, graphs.groups)
        learned = learner.train(table, labels, weights)
        self._adopt(Fitted(vectorizer, targets, *learned))
        self.trials_ = trials
        return self

    def why(self, X: Any, top: int = 5, of: object = None) -> list["Reasons"]:
        """For each graph, the `top` formulas that moved its prediction most; see `learn.why`."""
        return hooks.why(self, X, top, of)

    def save(self, path: PathLike) -> None:
        """Store the model, its vocabulary and its featurization in a file that holds no code."""
        check_fitted(self, "predictor_")
        learned = self.predictor_, self.feature_importances_
        write_stored(path, Fitted(self.vectorizer_, self.targets_, *learned))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """What `save` stored, ready to predict."""
        stored = read_stored(path)
        if stored.targets_.is_measured != cls._is_measured:
            kind = "regressor" if stored.targets_.is_measured else "classifier"
            with blaming(as_path(path)):
                raise FormatError(f"this is a saved {kind}; open it with QWL{kind.title()}.load")
        return cls.restore(stored)

    @classmethod
    def restore(cls, stored: Fitted) -> Self:
        """The fitted estimator of a file that `read_stored` has read."""
        table = stored.vectorizer_
        names = "logic", "depth", "min_graphs", "node_label", "edge_label"
        settings = {name: getattr(table, name) for name in names}
        vectorizer = cls._table_maker(**settings).adopt(
            table.vocabulary_, table.types_, table.featurization_, table.thresholds_
        )
        forest = stored.predictor_.forest if cls._is_measured else stored.predictor_
        estimator = cls(**settings, trees=len(forest.roots))
        estimator._adopt(stored._replace(vectorizer_=vectorizer))
        estimator.trials_ = []
        return estimator

    @abstractmethod
    def _encode(self, y: Any, usable: NDArray[np.bool_]) -> tuple[Targets, NDArray[Any]]:
        """The targets, and the labels by row and target."""

    @abstractmethod
    def _learner(
        self, targets: Targets, vectorizer: Tabulator, seed: int, groups: Any
    ) -> Learner: ...

    def _fit_table(self, vectorizer: Tabulator, graphs: FeaturizedGraphs) -> Any:
        return vectorizer.fit_counts(graphs)

    def _adopt(self, stored: Fitted) -> None:
        self.vectorizer_, self.targets_, self.predictor_, self.feature_importances_ = stored
        self.logic_, self.depth_ = Logic(stored.vectorizer_.logic), stored.vectorizer_.depth
