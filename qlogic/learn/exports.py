"""Predictions as a table for other programs."""

from typing import Any

import numpy as np

from qlogic.errors import ArgumentError
from qlogic.learn.batches import oversized
from qlogic.learn.data import Dataset
from qlogic.learn.fitted import Fitted, predicted_for
from qlogic.learn.mismatch import mismatches
from qlogic.learn.sheets import Sheet, key_cells, key_names
from qlogic.learn.tabulator import Tabulator, distinct_names

__all__ = ["predictions", "unpredictable"]


def predictions(estimator: Fitted, data: Dataset) -> Sheet:
    """A row for each row of the data: its prediction, or why it has none, and then its ids.

    No row depends on the others.
    """
    vectorizer, targets = estimator.vectorizer_, estimator.targets_
    problems = unpredictable(vectorizer, data)
    kept = np.setdiff1d(np.arange(len(data)), list(problems))
    rows = vectorizer.rows(data.graphs[kept] if problems else data.graphs)
    results = zip(predicted_for(estimator, rows), rows.unseen.round(4).tolist(), strict=True)
    predicted, classes = dict(zip(kept.tolist(), results, strict=True)), targets.classes.tolist()
    if targets.is_measured:
        names = list(targets.names)
    elif targets.is_multilabel:
        names = [column for name in targets.names for column in (f"class({name})", f"p({name})")]
    else:
        names = ["class", "probability", *(f"p({label})" for label in classes)]

    def cells(row: int) -> list[Any]:
        if row in problems:
            return [None] * (len(names) + 1) + [problems[row]]
        numbers, unseen = predicted[row]
        best, shares = numbers.argmax(axis=1), numbers.round(6).tolist()
        if targets.is_measured:
            found = [float(f"{value:.9g}") for value in numbers.ravel()]
        elif targets.is_multilabel:
            found = [x for i, p in zip(best, shares, strict=True) for x in (classes[i], p[1])]
        else:
            found = [classes[best[0]], max(shares[0]), *shares[0]]
        return [*found, unseen, None]

    ids = {name: column for name, column in data.ids.items() if name not in targets.names}
    header = distinct_names([*key_names(data), *names, "unseen_share", "error", *ids])
    lines = (
        [*key_cells(data, row), *cells(row), *(column[row] for column in ids.values())]
        for row in range(len(data))
    )
    return Sheet(header, lines)


def unpredictable(vectorizer: Tabulator, data: Dataset) -> dict[int, str]:
    """By row, why it gets no prediction. If none gets one, that is an error."""
    too_large = oversized(data.graphs, vectorizer.vocabulary_.logic)
    problems = {**data.problems, **too_large, **mismatches(vectorizer, data.graphs)}
    if problems and len(problems) == len(data):
        raise ArgumentError(f"no row of {data.name} can be predicted. Row 0: {problems[0]}")
    return problems
