"""Results as tables for other programs: predictions, and the table of types with its formulas."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from qlogic.errors import ArgumentError, LimitError, option
from qlogic.formats.tables import csv_lines
from qlogic.formats.writing import atomic_write
from qlogic.learn.batches import oversized
from qlogic.learn.classifier import QWLClassifier
from qlogic.learn.data import Dataset
from qlogic.learn.mismatch import mismatches
from qlogic.learn.regressor import QWLRegressor
from qlogic.learn.vectorizer import MAX_DENSE_CELLS, QWLVectorizer, Rows, distinct_names

__all__ = ["Sheet", "TypeTable", "predicted_for", "predictions", "unpredictable"]


class Sheet(NamedTuple):
    header: list[str]
    rows: Iterator[list[Any]]


def predictions(estimator: QWLClassifier | QWLRegressor, data: Dataset) -> Sheet:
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
    header = distinct_names([*_key_names(data), *names, "unseen_share", "error", *ids])
    lines = (
        [*_key(data, row), *cells(row), *(column[row] for column in ids.values())]
        for row in range(len(data))
    )
    return Sheet(header, lines)


def predicted_for(estimator: QWLClassifier | QWLRegressor, rows: Rows) -> np.ndarray:
    """Probabilities by row, target and class. A measurement is its target's only class."""
    if isinstance(estimator, QWLRegressor):
        return estimator.values_of(rows)[:, :, None]
    return estimator.probabilities_of(rows)


def unpredictable(vectorizer: QWLVectorizer, data: Dataset) -> dict[int, str]:
    """By row, why it gets no prediction. If none gets one, that is an error."""
    too_large = oversized(data.graphs, vectorizer.vocabulary_.logic)
    problems = {**data.problems, **too_large, **mismatches(vectorizer, data.graphs)}
    if problems and len(problems) == len(data):
        raise ArgumentError(f"no row of {data.name} can be predicted. Row 0: {problems[0]}")
    return problems


class TypeTable:
    """A data set's table of types. A molecule that could not be read has a row without counts."""

    def __init__(self, data: Dataset, vectorizer: QWLVectorizer) -> None:
        self.data, self.vectorizer = data, vectorizer
        self.counts = vectorizer.fit_counts(data.graphs)

    def sheet(self) -> Sheet:
        """The whole table, with each column's formula as its heading."""
        graphs, columns = self.counts.shape
        if graphs * columns > MAX_DENSE_CELLS:
            raise LimitError(
                f"{graphs:,} rows of {columns:,} columns are past the limit of {MAX_DENSE_CELLS:,} "
                f"cells for CSV. Write a sparse .npz file, lower {option('depth')} or raise "
                + option("min_graphs")
            )
        header, described = self._described()
        rows = ([*cells, *self._counts_of(row)] for row, cells in enumerate(described))
        return Sheet(distinct_names([*header, *self.vectorizer.headings()]), rows)

    def write_sparse(self, path: Path) -> list[Path]:
        """Write the counts for `scipy.sparse.load_npz`, and their rows and columns as CSV."""
        rows, columns = self.companions(path)
        graphs = np.bincount(self.counts.indices, minlength=self.counts.shape[1]).tolist()
        facts = self.vectorizer.depths_.tolist(), graphs, self.vectorizer.headings()
        described = zip(range(len(graphs)), *facts, strict=True)
        # All three are opened first, so that none is written if one cannot be.
        with (
            atomic_write(path) as npz,
            atomic_write(rows) as by_row,
            atomic_write(columns) as by_column,
        ):
            scipy.sparse.save_npz(npz, self.counts)
            by_row.writelines(map(str.encode, csv_lines(*self._described())))
            header = ["column", "depth", "graphs", "formula"]
            by_column.writelines(map(str.encode, csv_lines(header, described)))
        return [path, rows, columns]

    @staticmethod
    def companions(path: Path) -> tuple[Path, Path]:
        return path.with_suffix(".rows.csv"), path.with_suffix(".columns.csv")

    def _described(self) -> Sheet:
        data = self.data
        labels = [()] * len(data) if data.y is None else data.y.reshape(len(data), -1).tolist()
        errors = ["error"] if data.problems else []
        rows = (
            [*_key(data, row), *map(_label, labels[row]), *(data.problems.get(row) for _ in errors)]
            for row in range(len(data))
        )
        return Sheet(distinct_names([*_key_names(data), *data.targets, *errors]), rows)

    def _counts_of(self, row: int) -> list[Any]:
        if row in self.data.problems:
            return [None] * int(self.counts.shape[1])
        counts: list[int] = self.counts[row].toarray()[0].tolist()
        return counts


def _key_names(data: Dataset) -> list[str]:
    return ["row"] if data.smiles is None else ["row", "smiles"]


def _key(data: Dataset, row: int) -> list[Any]:
    return [row] if data.smiles is None else [row, data.smiles[row]]


def _label(value: Any) -> Any:
    if isinstance(value, float):
        return None if np.isnan(value) else int(value) if value.is_integer() else value
    return value
