"""Chooses a logic and a depth from the training graphs alone."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.learn.learners import EstimatorLearner, ForestLearner
from qlogic.learn.vectorizer import QWLVectorizer
from qlogic.logic import Logic
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints
from qlogic.progress import task

__all__ = ["Trial", "try_tables"]


class Trial(NamedTuple):
    """How a table did on held-out training graphs. The loss is the Brier score: less is better."""

    logic: Logic
    depth: int
    columns: int
    loss: float


def try_tables(
    graphs: GraphCollection,
    codes: Ints,
    weights: NDArray[np.float64],
    logics: Sequence[Logic],
    depths: Sequence[int],
    min_graphs: int,
    learner: ForestLearner | EstimatorLearner,
) -> list[Trial]:
    """A trial of each logic at each depth that tells more worlds apart than the one before."""
    trials = []
    with task("Choosing the depth", len(logics) * len(depths)) as progress:
        for logic in logics:
            for depth, table in _tables(graphs, logic, depths, min_graphs):
                loss = _brier_score(codes, learner.held_out(table, codes, weights), weights)
                trials.append(Trial(logic, depth, table.shape[1], loss))
                progress.advance()
    return trials


def _tables(
    graphs: GraphCollection, logic: Logic, depths: Sequence[int], min_graphs: int
) -> Iterator[tuple[int, Any]]:
    vectorizer = QWLVectorizer(logic, max(depths), min_graphs)
    table, types = vectorizer.fit_counts(graphs).tocsc(), None
    for depth in depths:
        # Skip, and do not stop: with variables, the worlds' types can pause and then split again.
        if types != (types := vectorizer.vocabulary_.sizes[depth]):
            yield depth, table[:, : np.count_nonzero(vectorizer.depths_ <= depth)].tocsr()


def _brier_score(codes: Ints, probabilities: Any, weights: NDArray[np.float64]) -> float:
    """The mean squared error of the probabilities. It is far less noisy than accuracy."""
    truth = codes[:, :, None] == np.arange(probabilities.shape[2])
    errors = ((probabilities - truth) ** 2).sum(axis=2)
    rows, targets = np.nonzero((codes >= 0) & ~np.isnan(errors))
    return float(np.average(errors[rows, targets], weights=weights[rows])) if len(rows) else 0.0
