"""The classifier and the regressor as estimators of scikit-learn."""

from typing import Any

from sklearn.base import ClassifierMixin, RegressorMixin

from qlogic.formats.files import PathLike
from qlogic.learn.classifier import TableClassifier
from qlogic.learn.regressor import TableRegressor
from qlogic.learn.scikit import GraphEstimator
from qlogic.learn.storage import read_stored
from qlogic.learn.vectorizer import QWLVectorizer

__all__ = ["QWLClassifier", "QWLRegressor", "load_predictor"]


class QWLClassifier(TableClassifier, ClassifierMixin, GraphEstimator):  # type: ignore[misc]
    """Classifies graphs by how many worlds of each Q-WL type they have.

    `depth` is a number, a list to choose among, or None for 1 to 4. `logic` is one logic, or a list
    of logics to choose among; a list that holds a `Quantifier` or a `Family` is one logic. The
    choice is made on the training graphs alone, by the Brier score of out-of-bag predictions.
    `estimator` is any scikit-learn classifier to use in place of the random forest of `trees`
    trees; it is judged by 3-fold cross-validation instead.

    `y` has a class for each graph or, for several targets, a row of 0 and 1. None or NaN is a
    missing label. The graphs, `min_graphs` and the labels' attributes are as in `QWLVectorizer`.
    A molecule that could not be read has NaN for its probabilities, and None for its class.

    >>> import networkx as nx
    >>> graphs = [make(n) for n in range(3, 9) for make in (nx.path_graph, nx.cycle_graph)]
    >>> classifier = QWLClassifier(trees=20).fit(graphs, ["path", "cycle"] * 6)
    >>> classifier.predict([nx.cycle_graph(12), nx.path_graph(12)]).tolist()
    ['cycle', 'path']

    After `fit`, `logic_` and `depth_` are the choice, `trials_` the evidence for it, and
    `vectorizer_` makes the table, whose columns have the `feature_importances_`.
    """

    _table_maker = QWLVectorizer

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class QWLRegressor(TableRegressor, RegressorMixin, GraphEstimator):  # type: ignore[misc]
    """Predicts measurements of graphs from how many worlds of each Q-WL type they have.

    A prediction is the sum of a linear part and that of a random forest of `trees` trees. The
    other arguments are as in `QWLClassifier`; candidates for the logic and the depth are judged by
    5-fold cross-validation of the linear part, on the training graphs alone. Molecules with the
    atom feature `ring` also get columns for the sizes of their rings.

    `y` has a number for each graph or, for several targets, a row of numbers. None or NaN is a
    missing value. A molecule that could not be read is predicted as NaN.

    >>> import networkx as nx
    >>> graphs = [make(n) for n in range(3, 13) for make in (nx.path_graph, nx.cycle_graph)]
    >>> regressor = QWLRegressor(trees=20).fit(graphs, [len(graph.edges) for graph in graphs])
    >>> regressor.predict([nx.cycle_graph(40), nx.path_graph(40)]).round().tolist()
    [40.0, 39.0]

    After `fit`, `logic_` and `depth_` are the choice, `trials_` the evidence for it, and
    `vectorizer_` makes the table, whose columns have the `feature_importances_`. `predictor_` has
    the two parts, `linear` and `forest`.
    """

    _table_maker = QWLVectorizer

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def load_predictor(path: PathLike) -> QWLClassifier | QWLRegressor:
    """The classifier or the regressor that `save` stored, ready to predict."""
    stored = read_stored(path)
    return (QWLRegressor if stored.targets_.is_measured else QWLClassifier).restore(stored)
