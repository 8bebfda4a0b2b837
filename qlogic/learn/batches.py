"""With k variables, a graph of n worlds has (n + 1)^k assignments. This keeps frames in bounds."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import LimitError
from qlogic.frame import Assignments
from qlogic.logic import Logic
from qlogic.model import GraphCollection

__all__ = ["assignment_counts", "batches", "check_frames", "oversized"]


def assignment_counts(graphs: GraphCollection, logic: Logic) -> NDArray[np.float64]:
    """For each graph. Without variables there are none, so that all graphs fit in one batch."""
    count = logic.modalities.variables
    return (graphs.sizes + 1.0) ** count if count else np.zeros(len(graphs))


def batches(costs: NDArray[np.float64], budget: float) -> Iterator[slice]:
    """Runs of consecutive items that keep within a budget. An item that is past it goes alone.

    >>> [(run.start, run.stop) for run in batches(np.array([2, 3, 9, 1, 1]), 5)]
    [(0, 2), (2, 3), (3, 5)]
    """
    totals, start = np.cumsum(costs), 0
    while start < len(costs):
        spent = totals[start - 1] if start else 0
        stop = max(start + 1, int(np.searchsorted(totals, spent + budget, side="right")))
        yield slice(start, stop)
        start = stop


def check_frames(graphs: GraphCollection, logics: Iterable[Logic]) -> None:
    """Refuse, before any work is done, graphs whose assignments do not fit in one frame."""
    for logic in logics:
        if count := logic.modalities.variables:
            Assignments(graphs, count)  # checks their number, and builds none


def oversized(graphs: GraphCollection, logic: Logic) -> dict[int, str]:
    """By row, why a graph has too many assignments even on its own. The largest come first."""
    problems = {}
    for row in np.argsort(-graphs.sizes).tolist() if logic.modalities.variables else ():
        try:
            check_frames(graphs[[row]], [logic])
            break
        except LimitError as error:
            problems[row] = str(error)
    return problems
