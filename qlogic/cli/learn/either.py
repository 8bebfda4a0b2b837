"""Reads a data set for the commands that take classes and measurements alike."""

from typing import TYPE_CHECKING

from qlogic.cli.learn.data import DataOptions, SplitPath

if TYPE_CHECKING:
    from qlogic.learn import Dataset

__all__ = ["load_either"]


def load_either(
    options: DataOptions, data: str, split: SplitPath = None, labeled: bool | None = True
) -> "Dataset":
    """The data with classes or, if its labels can only be measurements, with those."""
    return options.load(data, split, labeled, measured=None)
