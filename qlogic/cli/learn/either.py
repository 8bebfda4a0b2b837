"""Reads a data set for the commands that take classes and measurements alike."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from qlogic.cli.learn.data import DataOptions, SplitPath
from qlogic.errors import FormatError, QLogicError
from qlogic.formats.files import blaming

if TYPE_CHECKING:
    from qlogic.learn import Dataset

__all__ = ["load_either"]


def load_either(
    options: DataOptions, data: str, split: SplitPath = None, labeled: bool | None = True
) -> "Dataset":
    """The data with classes or, if its labels can only be measurements, with those."""
    if labeled is None and _has_only_a_measurement(options, Path(data)):
        return options.load(data, split, measured=True)
    try:
        dataset = options.load(data, split, labeled)
    except FormatError as as_classes:
        try:
            return options.load(data, split, labeled, measured=True)
        except QLogicError:
            raise as_classes from None
    y = dataset.y
    if y is not None and y.dtype.kind == "f" and (y % 1 > 0).any():
        return options.load(data, split, labeled, measured=True)
    return dataset


def _has_only_a_measurement(options: DataOptions, path: Path) -> bool:
    """Whether a table has no classes, and one column plainly to measure. It parses no molecule."""
    from qlogic.learn.data.folders import table_at, unzipped
    from qlogic.learn.data.label_columns import Wanted
    from qlogic.learn.data.smiles_table import read_smiles_table

    if options.target or options.as_classes:
        return False
    reserved = [name for name in (options.split_column, options.group_column) if name]
    with suppress(QLogicError), blaming(path), unzipped(path) as place:  # loading names any fault
        if (table := table_at(place)) is not None:
            classes, values = (
                read_smiles_table(table, options.smiles_column, wanted, reserved).labels
                for wanted in (Wanted(), Wanted(measured=True))
            )
            return classes is None and values is not None
    return False
