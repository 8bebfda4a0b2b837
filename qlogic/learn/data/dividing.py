"""Divides a data set as its user asks: by a file, by scaffold, or by a column of its table."""

import dataclasses
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qlogic.errors import ArgumentError, FormatError, counted, option
from qlogic.formats.files import PathLike, as_path
from qlogic.learn.data.dataset import Dataset
from qlogic.learn.data.folders import own_split
from qlogic.learn.data.scaffolds import scaffold_groups, scaffold_split
from qlogic.learn.data.smiles_table import SmilesTable
from qlogic.learn.data.split_columns import groups_in, split_in
from qlogic.learn.data.splits import Split, read_split

__all__ = ["Dividing"]


class Dividing(NamedTuple):
    """The fields are arguments of `load_dataset`."""

    split: PathLike | None = None
    split_column: str | None = None
    group_column: str | None = None

    @property
    def by_scaffold(self) -> bool:
        """A file or folder of that name comes first, as it does before a TU data set's name."""
        return self.split == "scaffold" and not os.path.lexists("scaffold")

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.split_column, self.group_column) if name is not None)

    def check(self) -> None:
        if self.split and self.split_column is not None:
            raise ArgumentError(f"{option('split')} and {option('split_column')} are two splits")
        if self.by_scaffold and self.group_column is not None:
            raise ArgumentError(f"scaffolds and {option('group_column')} are two kinds of group")

    def apply(self, data: Dataset, table: SmilesTable, place: Path, jobs: int) -> Dataset:
        """The data, divided. If nothing is asked, it has the split that lies beside its table."""
        if self.by_scaffold:
            return _by_scaffold(data, table, jobs)
        if (name := self.split_column) is not None:
            found = split_in(name, table.reserved[name], table.lines)
            parts, folds = (found, None) if isinstance(found, Split) else (None, found)
            data = dataclasses.replace(data, split=parts, folds=folds, split_by=f"column {name!r}")
        elif path := self.split or (self.group_column is None and own_split(place)):
            data = dataclasses.replace(data, split=_in_file(table, as_path(path)))
        if (name := self.group_column) is not None:
            groups = groups_in(name, table.reserved[name], table.lines)
            data = data.grouped(groups, f"column {name!r}")
        return data


def _by_scaffold(data: Dataset, table: SmilesTable, jobs: int) -> Dataset:
    groups = np.full(len(data), -1)
    groups[data.readable] = scaffold_groups([table.smiles[row] for row in data.readable], jobs)
    split = scaffold_split(groups)
    if not (len(split.train) and len(split.test)):
        raise ArgumentError(
            f"the molecules have {counted(groups.max() + 1, 'scaffold')}, too few to split by. "
            "All that have no ring share one"
        )
    return dataclasses.replace(data, split=split, split_by="scaffold").grouped(groups, "scaffold")


def _in_file(table: SmilesTable, path: Path) -> Split:
    split = read_split(path, len(table.smiles))
    # A split that lists every row shows by its length that it does not count the gaps.
    if table.gap and sum(map(len, split)) < len(table.smiles):
        raise FormatError(
            f"line {table.gap} of the table starts no row, and it is unclear whether the split in "
            f"{path} counts it. Remove the line, or list every row in the split"
        )
    return split
