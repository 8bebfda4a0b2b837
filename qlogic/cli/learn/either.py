"""Reads a data set for the commands that take classes and measurements alike."""

from contextlib import suppress
from typing import TYPE_CHECKING

from qlogic.cli.learn.data import DataOptions, SplitPath
from qlogic.errors import FormatError, QLogicError

if TYPE_CHECKING:
    from qlogic.learn import Dataset

__all__ = ["load_either"]


def load_either(
    options: DataOptions, data: str, split: SplitPath = None, labeled: bool | None = True
) -> "Dataset":
    """The data with classes or, if its labels can only be measurements, with those."""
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
    if y is None and labeled is None and dataset.smiles:
        with suppress(QLogicError):  # no one column is plainly the target
            return options.load(data, split, measured=True)
    return dataset
