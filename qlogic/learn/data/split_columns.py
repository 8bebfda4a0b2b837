"""Columns that say where a row belongs: in which part, fold or group."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import FormatError, option
from qlogic.formats.files import excerpt
from qlogic.learn.data.columns import BITS, are_bits, clean, words_of
from qlogic.learn.data.splits import PARTS, Split
from qlogic.model.arrays import Ints, encode

__all__ = ["groups_in", "split_in"]

MAX_FOLDS = 100

_FOLD = re.compile(r"(?:(?:fold|split|cv)[ _-]?)?([0-9]+)")


def groups_in(name: str, cells: Sequence[str], lines: Sequence[int]) -> Ints:
    """Numbers the rows by their cells. Case, spacing and the spelling of 1 or 1.0 part no group.

    >>> groups_in("lab", ["Oslo", "7", "oslo", "7.0"], [2, 3, 4, 5]).tolist()
    [0, 1, 0, 1]
    """
    if "" in cells:
        raise FormatError(
            f"line {lines[cells.index('')]}: the column {name!r} is empty, so this row could "
            "belong to any group. Give it one"
        )
    return encode(" ".join(clean(cell).casefold().split()) for cell in cells)[0]


def split_in(name: str, cells: Sequence[str], lines: Sequence[int]) -> Split | Ints:
    """The parts that a column names, or else the number of each row's fold.

    A row with an empty cell is in no part, and its fold is -1.

    >>> split_in("is_test", ["0", "1", "0"], [2, 3, 4]).train.tolist()
    [0, 2]
    >>> split_in("fold", ["2", "1", ""], [2, 3, 4]).tolist()
    [1, 0, -1]
    """
    values = [clean(cell).casefold() for cell in cells]
    flagged = {PARTS[word] for word in words_of(name).split() if word in PARTS}
    if are_bits(values) and flagged in ({"train"}, {"test"}):
        sides = ("test", "train") if "train" in flagged else ("train", "test")
        values = [value and sides[BITS[value]] for value in values]
    if any(values) and all(map(_FOLD.fullmatch, filter(None, values))):
        return _folds(name, np.array([float(_FOLD.sub(r"\1", v) or "nan") for v in values]))
    parts = [PARTS.get(re.sub(r"[ _-]?(?:set|data)$", "", value), "") for value in values]
    for line, cell, value, part in zip(lines, cells, values, parts, strict=True):
        if value and not part:
            raise FormatError(
                f"line {line}: the column {name!r} has {excerpt(cell)}, but a split is train, "
                "valid and test; numbered folds; or 0 and 1 under a name such as is_test. "
                f"To keep equal cells together, use {option('group_column', repr(name))}"
            )
    for part in ("train", "test"):
        if part not in parts:
            raise FormatError(f"the column {name!r} marks no row as {part}")
    return Split(*(np.flatnonzero(np.array(parts) == part) for part in Split._fields))


def _folds(name: str, numbers: NDArray[np.float64]) -> Ints:
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if not 2 <= len(distinct) <= MAX_FOLDS:
        raise FormatError(
            f"the column {name!r} must number 2 to {MAX_FOLDS} folds, not {len(distinct):,}. "
            f"To keep equal cells together, use {option('group_column', repr(name))}"
        )
    return np.where(np.isnan(numbers), -1, np.searchsorted(distinct, numbers))
