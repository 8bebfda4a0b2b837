"""Chooses a logic and a depth from the training graphs alone."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from qlogic.learn.tabulator import Tabulator
from qlogic.logic import Logic
from qlogic.progress import task

__all__ = ["Trial", "try_tables"]


class Trial(NamedTuple):
    """How a table did on held-out training graphs. Less loss is better.

    It is the Brier score of classes, or the share of a measurement's variance that is left.
    """

    logic: Logic
    depth: int
    columns: int
    loss: float


def try_tables(
    logics: Sequence[Logic],
    depths: Sequence[int],
    tabulate: Callable[[Logic, int], tuple[Tabulator, Any]],
    loss: Callable[[Tabulator, Any], float],
) -> list[Trial]:
    """A trial of each logic at each depth that tells more worlds apart than the one before."""
    trials = []
    with task("Choosing the depth", len(logics) * len(depths)) as progress:
        for logic in logics:
            vectorizer, whole = tabulate(logic, max(depths))
            whole, types = whole.tocsc(), None
            for depth in depths:
                # Skip, and do not stop: with variables, types can pause and then split again.
                if types != (types := vectorizer.vocabulary_.sizes[depth]):
                    table = whole[:, : np.count_nonzero(vectorizer.depths_ <= depth)].tocsr()
                    trials.append(Trial(logic, depth, table.shape[1], loss(vectorizer, table)))
                    progress.advance()
    return trials
