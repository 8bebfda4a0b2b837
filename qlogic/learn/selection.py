"""Chooses a logic and a depth from the training graphs alone."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, whole_number
from qlogic.learn.learners import EstimatorLearner, ForestLearner
from qlogic.learn.vectorizer import QWLVectorizer
from qlogic.logic import Family, Logic, Quantifier
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints
from qlogic.progress import task

__all__ = ["DEPTHS", "Trial", "candidate_depths", "candidate_logics", "try_tables"]

DEPTHS = (1, 2, 3, 4)


class Trial(NamedTuple):
    """How a table did on held-out training graphs. The loss is the Brier score: less is better."""

    logic: Logic
    depth: int
    columns: int
    loss: float


def candidate_logics(logic: Any) -> list[Logic]:
    """Each item of a list as a logic of its own. A list with a quantifier or family is one."""
    logics = list(logic) if isinstance(logic, list | tuple) else [logic]
    if not logics:
        raise ArgumentError("logic is an empty list; give one logic, or several to choose among")
    if any(isinstance(item, Quantifier | Family) for item in logics):
        return [Logic(logics)]
    return list(dict.fromkeys(map(Logic, logics)))


def candidate_depths(depth: Any) -> list[int]:
    if depth is None:
        return list(DEPTHS)
    depths = list(depth) if isinstance(depth, Iterable) and not isinstance(depth, str) else [depth]
    if not depths:
        raise ArgumentError(
            "depth is an empty list; give one depth, several to choose among, or None"
        )
    return sorted({whole_number(each, "depth") for each in depths})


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
        if types != (types := vectorizer.vocabulary_.sizes[depth]):
            yield depth, table[:, : np.count_nonzero(vectorizer.depths_ <= depth)].tocsr()


def _brier_score(codes: Ints, probabilities: Any, weights: NDArray[np.float64]) -> float:
    """The mean squared error of the probabilities. It is far less noisy than accuracy."""
    truth = codes[:, :, None] == np.arange(probabilities.shape[2])
    errors = ((probabilities - truth) ** 2).sum(axis=2)
    rows, targets = np.nonzero((codes >= 0) & ~np.isnan(errors))
    return float(np.average(errors[rows, targets], weights=weights[rows])) if len(rows) else 0.0
