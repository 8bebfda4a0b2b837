"""Finds the columns of a table that hold labels, and reads them."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, FormatError, QLogicError, counted, listing, option
from qlogic.formats.files import excerpt
from qlogic.formats.tables import is_number
from qlogic.learn.data.columns import (
    BITS,
    Columns,
    Role,
    are_bits,
    clean,
    cleaned,
    find_column,
    has_quantities,
    is_fraction,
    measurement_in,
    role_of,
)
from qlogic.learn.data.real_numbers import real_numbers
from qlogic.learn.targets import is_missing
from qlogic.model.arrays import Ints

__all__ = ["LabelColumns", "Wanted", "read_labels"]

_REGRESS = "This is a regression target, for `qlogic regress` or QWLRegressor"
_LIST = re.compile(r"\[(.*)\]", re.S)


class Wanted(NamedTuple):
    """Which labels to read. The fields are arguments of `load_dataset`."""

    targets: Sequence[str] = ()
    labeled: bool | None = None
    as_classes: bool = False
    measured: bool | None = False


class LabelColumns(NamedTuple):
    names: tuple[str, ...]
    y: NDArray[Any]
    is_listed: bool  # read from a column of lists
    is_measured: bool = False

    def metric(self, rows: Ints) -> str:
        """What the task calls for, going by these rows. A line of totals is no third class."""
        if self.is_measured:
            return "rmse"
        if len(self.names) == 1:
            known = self.y[rows][~is_missing(self.y[rows])]
            return "roc_auc" if len(set(known.tolist())) == 2 else "accuracy"
        # MoleculeNet ranks its columns by ROC-AUC, and LRGB its lists by average precision.
        return "average_precision" if self.is_listed else "roc_auc"


def read_labels(columns: Columns, lines: Sequence[int], wanted: Wanted) -> LabelColumns | None:
    """The labels in the columns asked for or, if there are none, in the only ones that could be.

    If no column has classes, and labels are not required, the result is None.
    A column `c` of lists such as [0, 1, 1] stands for the columns `c[0]`, `c[1]` and `c[2]`.
    """
    if wanted.measured is None:
        return _either(columns, lines, wanted)
    tidy = {name: cleaned(cells) for name, cells in columns.items()}
    if wanted.measured:
        # Text cannot be a measurement, so beside numbers it is no rival for the target.
        numeric = {name: cells for name, cells in tidy.items() if has_quantities(cells)}
        chosen = [find_column(name, columns) for name in wanted.targets]
        return _measurements(columns, chosen or _guess(numeric or tidy, {}, wanted), lines)
    lists = {name: bits for name, cells in tidy.items() if (bits := _unpack(name, cells, lines))}
    every = tidy | {name: cells for bits in lists.values() for name, cells in bits.items()}
    chosen = [find_column(name, every) for name in wanted.targets] or _guess(tidy, lists, wanted)
    if not chosen:
        return None
    names = tuple(dict.fromkeys(part for name in chosen for part in lists.get(name, [name])))
    if len(names) == 1:
        y = _classes(names[0], every[names[0]], lines, wanted.as_classes)
    else:
        y = np.column_stack([_bits(name, every[name], lines) for name in names])
        y = y if np.isnan(y).any() else y.astype(np.int64)
    return LabelColumns(names, y, bool(lists.keys() & chosen))


def _either(columns: Columns, lines: Sequence[int], wanted: Wanted) -> LabelColumns | None:
    """Classes or, failing those, measurements. If both fail, the fault is that of the classes."""

    def measurements() -> LabelColumns | None:
        with suppress(QLogicError):
            if not wanted.as_classes:
                return read_labels(columns, lines, wanted._replace(measured=True))
        return None

    try:
        return read_labels(columns, lines, wanted._replace(measured=False)) or measurements()
    except FormatError:
        if found := measurements():
            return found
        raise


def _measurements(columns: Columns, chosen: list[str], lines: Sequence[int]) -> LabelColumns | None:
    if not (names := tuple(dict.fromkeys(chosen))):
        return None
    y = np.column_stack([real_numbers(name, columns[name], lines) for name in names])
    return LabelColumns(names, y[:, 0] if len(names) == 1 else y, False, True)


def _unpack(name: str, cells: Sequence[str], lines: Sequence[int]) -> dict[str, list[str]]:
    """The columns that a column of lists of bits stands for; none for any other column."""
    first = _items(next(filter(None, cells), ""))
    if not first or not are_bits(first):
        return {}
    rows = [_items(cell) if cell else [""] * len(first) for cell in cells]
    for line, cell, row in zip(lines, cells, rows, strict=True):
        if len(row) != len(first):
            raise FormatError(
                f"line {line}: expected a list of {len(first)} labels in the column {name!r}, "
                f"found {excerpt(cell)}"
            )
    return {f"{name}[{i}]": list(bits) for i, bits in enumerate(zip(*rows, strict=True))}


def _items(cell: str) -> list[str]:
    if not (listed := _LIST.fullmatch(cell)):
        return []
    items = re.split(r"\s*[,;]\s*|\s+", listed[1].strip())
    return ["" if item == "None" else clean(item) for item in items]


def _guess(columns: Columns, lists: dict[str, Any], wanted: Wanted) -> list[str]:
    """Only if nothing else could be the target. A measurement could, and a split or an id not."""
    if named := [name for name in lists if name.casefold() in ("label", "labels")]:
        return named
    roles = {n: Role.CLASSES if n in lists else role_of(n, cells) for n, cells in columns.items()}
    rivals = [name for name, role in roles.items() if role in (Role.CLASSES, Role.MEASUREMENT)]
    is_offered = bool(rivals) if wanted.measured else Role.CLASSES in roles.values()
    if not (wanted.labeled or wanted.as_classes or is_offered):
        return []
    candidates = rivals or [name for name, role in roles.items() if role is Role.CONSTANT]
    are_tasks = rivals and not wanted.measured and all(are_bits(columns[name]) for name in rivals)
    if len(candidates) == 1 or are_tasks:
        return candidates
    advice = f"Name it with {option('target', 'NAME')}"
    if not candidates:
        others = (
            f": {listing(columns)} would seem to be ids or a split. {advice}" if columns else ""
        )
        raise FormatError(f"there is no column of labels beside the molecules{others}")
    problem = f"cannot tell which column has the labels: {listing(candidates, 20)}"
    measured = [name for name in rivals if roles[name] is Role.MEASUREMENT]
    if measured and not wanted.measured:
        advice += f". The measurements in {listing(measured, 3)} are for `qlogic regress`"
    raise ArgumentError(f"{problem}. {advice}")


def _classes(
    name: str, cells: Sequence[str], lines: Sequence[int], as_classes: bool
) -> NDArray[Any]:
    values = list(dict.fromkeys(filter(None, cells)))

    def fault(value: str, problem: str) -> FormatError:
        place = f"line {lines[cells.index(value)]}: the label {excerpt(value)} in {name!r}"
        return FormatError(f"{place} {problem}")

    if not values:
        raise FormatError(f"the column {name!r} has no labels")
    fractions = list(filter(is_fraction, values))
    if not as_classes and (example := measurement_in(cells)):
        treat = option("as_classes", in_python="as_classes=True")
        raise fault(
            example,
            f"looks like a measurement, among {counted(len(values), 'different value')}. "
            f"{_REGRESS}. If each value is meant as a class, say so with {treat}",
        )
    words = [value for value in values if not is_number(value)]
    if not words and not fractions:
        return np.array([int(cell) if cell else np.nan for cell in cells])
    if len(words) == 1 and len(values) > 2:
        raise fault(words[0], "is no number, as the others are; leave a missing label empty")
    spellings: dict[str, str] = {}
    for word in words + fractions:
        key = unicodedata.normalize("NFKC", word).casefold().rstrip(".")
        key = str(float(key.replace(",", "."))) if is_number(key) else key
        if (other := spellings.setdefault(key, word)) != word:
            raise fault(word, f"is also spelled {excerpt(other)}; use one spelling for one class")
    return np.array([cell or None for cell in cells])


def _bits(name: str, cells: Sequence[str], lines: Sequence[int]) -> NDArray[np.float64]:
    bits = {cell: BITS.get(cell.casefold(), np.nan) for cell in dict.fromkeys(cells)}
    for cell in bits:
        if cell and cell.casefold() not in BITS:
            line = lines[cells.index(cell)]
            cause = f". {_REGRESS}" if measurement_in(cells) else ""
            raise FormatError(
                f"line {line}: with several targets, labels are 0, 1 or empty, "
                f"but the column {name!r} has {excerpt(cell)}{cause}"
            )
    return np.array([bits[cell] for cell in cells], dtype=np.float64)
