"""Tables for other programs, and among them the table of types with its formulas."""

import json
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from qlogic.errors import LimitError, option
from qlogic.formats.tables import csv_cell, csv_lines
from qlogic.formats.writing import atomic_write
from qlogic.learn.data import Dataset
from qlogic.learn.tabulator import Tabulator, distinct_names

__all__ = ["MAX_DENSE_CELLS", "Sheet", "TypeTable", "key_cells", "key_names"]

MAX_DENSE_CELLS = 200_000_000


class Sheet(NamedTuple):
    header: list[str]
    rows: Iterator[list[Any]]


class TypeTable:
    """A data set's table of types. A molecule that could not be read has a row without counts."""

    def __init__(self, data: Dataset, tabulator: Tabulator) -> None:
        self.data, self.tabulator = data, tabulator
        self.counts = tabulator.fit_counts(data.graphs)

    def csv(self) -> Iterator[str]:
        """The lines of the whole table, with each column's formula as its heading."""
        header, described = self._described()
        yield from csv_lines(self._with_headings(header), [])
        starts = islice(csv_lines(header, described), 1, None)
        for start, counts in zip(starts, self._counts(",", ""), strict=True):
            yield f"{start[:-1]}{counts}\n"

    def json(self) -> Iterator[str]:
        """The same in pieces of an object with the keys `header` and `rows`."""
        header, described = self._described()
        yield f'{{"header": {json.dumps(self._with_headings(header))}, "rows": ['
        for row, (cells, counts) in enumerate(
            zip(described, self._counts(", ", "null"), strict=True)
        ):
            yield f"{', ' if row else ''}{json.dumps(cells, default=str)[:-1]}{counts}]"
        yield "]}\n"

    def write_sparse(self, path: Path) -> list[Path]:
        """Write the counts for `scipy.sparse.load_npz`, and their rows and columns as CSV."""
        rows, columns = self.companions(path)
        graphs = np.bincount(self.counts.indices, minlength=self.counts.shape[1]).tolist()
        headings = map(csv_cell, self.tabulator.iter_headings())
        facts = enumerate(zip(self.tabulator.depths_.tolist(), graphs, headings, strict=True))
        # All three are opened first, so that none is written if one cannot be.
        with (
            atomic_write(path) as npz,
            atomic_write(rows) as by_row,
            atomic_write(columns) as by_column,
        ):
            scipy.sparse.save_npz(npz, self.counts)
            by_row.writelines(map(str.encode, csv_lines(*self._described())))
            by_column.write(b"column,depth,graphs,formula\n")
            by_column.writelines(f"{i},{d},{n},{text}\n".encode() for i, (d, n, text) in facts)
        return [path, rows, columns]

    @staticmethod
    def companions(path: Path) -> tuple[Path, Path]:
        return path.with_suffix(".rows.csv"), path.with_suffix(".columns.csv")

    def _described(self) -> Sheet:
        data = self.data
        labels = [()] * len(data) if data.y is None else data.y.reshape(len(data), -1).tolist()
        errors = ["error"] if data.problems else []
        rows = (
            [
                *key_cells(data, row),
                *map(_label, labels[row]),
                *(data.problems.get(row) for _ in errors),
            ]
            for row in range(len(data))
        )
        return Sheet(distinct_names([*key_names(data), *data.targets, *errors]), rows)

    def _with_headings(self, header: list[str]) -> list[str]:
        graphs, columns = self.counts.shape
        if graphs * columns > MAX_DENSE_CELLS:
            raise LimitError(
                f"{graphs:,} rows of {columns:,} columns are past the limit of {MAX_DENSE_CELLS:,} "
                f"cells for CSV. Write a sparse .npz file, lower {option('depth')} or raise "
                + option("min_graphs")
            )
        return distinct_names([*header, *self.tabulator.iter_headings()])

    def _counts(self, comma: str, missing: str) -> Iterator[str]:
        """Each row's counts, each after a comma. Nearly all are 0, so they are written in runs."""
        table, width = self.counts.sorted_indices(), self.counts.shape[1]
        zero = f"{comma}{table.dtype.type(0)}"
        for row, (start, end) in enumerate(pairwise(table.indptr.tolist())):
            pieces, written = [], 0
            cells = table.indices[start:end].tolist(), table.data[start:end].tolist()
            for column, count in zip(*cells, strict=True):
                pieces.append(f"{zero * (column - written)}{comma}{count}")
                written = column + 1
            rest = comma + missing if row in self.data.problems else zero
            yield "".join([*pieces, rest * (width - written)])


def key_names(data: Dataset) -> list[str]:
    return ["row"] if data.smiles is None else ["row", "smiles"]


def key_cells(data: Dataset, row: int) -> list[Any]:
    return [row] if data.smiles is None else [row, data.smiles[row]]


def _label(value: Any) -> Any:
    if isinstance(value, float):
        return None if np.isnan(value) else int(value) if value.is_integer() else value
    return value
