"""Finds the columns of a table that hold labels, and reads them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, FormatError, listing, suggestion
from qlogic.formats.files import excerpt
from qlogic.formats.tables import is_number

__all__ = ["Columns", "LabelColumns", "find_column", "read_labels"]

Columns = Mapping[str, Sequence[str]]

# A column with more distinct values than this is taken for labels only when it is asked for.
MAX_GUESSED_CLASSES = 50

_MISSING = frozenset(["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "<na>"])
_BITS = {"0": 0, "1": 1, "false": 0, "true": 1, "no": 0, "yes": 1}
# Whole numbers as numpy and spreadsheets write them. 1,000 is not among them: it may be 1.
_WHOLE = re.compile(r"([+-]?[0-9]{1,15})(?:\.0*|,00?)?(?:[eE]\+?0+)?")
_LIST = re.compile(r"\[(.*)\]", re.S)


class LabelColumns(NamedTuple):
    names: tuple[str, ...]
    y: NDArray[Any]
    metric: str


def find_column(name: str, columns: Columns) -> str:
    """The column of this name, in any case if that is unambiguous."""
    alike = [column for column in columns if column.casefold() == name.strip().casefold()]
    if name not in columns and len(alike) != 1:
        hint = suggestion(name, columns) or f"; the columns are {listing(columns, 20)}"
        raise ArgumentError(f"there is no column {name!r}{hint}")
    return name if name in columns else alike[0]


def read_labels(
    columns: Columns, lines: Sequence[int], asked: Sequence[str], required: bool
) -> LabelColumns | None:
    """The labels in the columns asked for or, if there are none, in the only ones that could be.

    If no column could be, and labels are not `required`, the result is None.
    A column `c` of lists such as [0, 1, 1] stands for the columns `c[0]`, `c[1]` and `c[2]`.
    """
    cleaned = {name: [_clean(cell) for cell in cells] for name, cells in columns.items()}
    lists = {name: bits for name, cells in cleaned.items() if (bits := _unpack(name, cells, lines))}
    every = cleaned | {name: cells for bits in lists.values() for name, cells in bits.items()}
    chosen = [find_column(name, every) for name in asked] or _guess(cleaned, lists, required)
    if not chosen:
        return None
    names = tuple(dict.fromkeys(part for name in chosen for part in lists.get(name, [name])))
    if len(names) == 1:
        y = _classes(names[0], every[names[0]], lines)
        is_binary = len(set(every[names[0]]) - {""}) == 2
        return LabelColumns(names, y, "roc_auc" if is_binary else "accuracy")
    y = np.column_stack([_bits(name, every[name], lines) for name in names])
    # MoleculeNet ranks its columns by ROC-AUC, and LRGB its lists by average precision.
    metric = "average_precision" if lists.keys() & chosen else "roc_auc"
    return LabelColumns(names, y if np.isnan(y).any() else y.astype(np.int64), metric)


def _clean(cell: str) -> str:
    """One spelling for a missing label, for each whole number, and for each truth value."""
    cell = cell.replace("−", "-")
    if (folded := cell.casefold()) in _MISSING:
        return ""
    if whole := _WHOLE.fullmatch(cell):
        return str(int(whole[1]))
    return folded if folded in ("true", "false") else cell


def _unpack(name: str, cells: Sequence[str], lines: Sequence[int]) -> dict[str, list[str]]:
    """The columns that a column of lists of bits stands for; none for any other column."""
    first = _items(next(filter(None, cells), ""))
    if not first or not _are_bits(first):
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
    return ["" if item == "None" else _clean(item) for item in items]


def _are_bits(cells: Sequence[str]) -> bool:
    return any(cells) and all(cell.casefold() in _BITS for cell in set(cells) - {""})


def _guess(columns: Columns, lists: Iterable[str], required: bool) -> list[str]:
    candidates = list(lists) or [name for name, cells in columns.items() if _is_classes(cells)]
    if not candidates and not required:
        return []
    if not columns:
        raise FormatError("there is no column of labels beside the SMILES")
    if len(columns) == 1:
        return list(columns)
    if len(candidates) == 1 or (candidates and all(_are_bits(columns[c]) for c in candidates)):
        return candidates
    raise ArgumentError(
        f"cannot tell which column has the labels: {listing(candidates or columns, 20)}. "
        "Name it with --target (target=), once for each if there are several"
    )


def _is_classes(cells: Sequence[str]) -> bool:
    """Whether values vary and repeat, as classes do and as ids and measurements do not."""
    filled = [cell for cell in cells if cell]
    values = set(filled)
    repeats = len(values) < len(filled) * 0.8 or _are_bits(filled)
    few = 2 <= len(values) <= MAX_GUESSED_CLASSES
    return few and repeats and not any(map(_is_fraction, values))


def _is_fraction(cell: str) -> bool:
    return is_number(cell) and not _WHOLE.fullmatch(cell)


def _classes(name: str, cells: Sequence[str], lines: Sequence[int]) -> NDArray[Any]:
    values = list(dict.fromkeys(filter(None, cells)))

    def fault(value: str, problem: str) -> FormatError:
        place = f"line {lines[cells.index(value)]}: the label {excerpt(value)} in {name!r}"
        return FormatError(f"{place} {problem}")

    if not values:
        raise FormatError(f"the column {name!r} has no labels")
    if fractions := list(filter(_is_fraction, values)):
        raise fault(fractions[0], "is a measurement, not a class")
    words = [value for value in values if not is_number(value)]
    if not words:
        return np.array([int(cell) if cell else np.nan for cell in cells])
    if len(words) == 1 and len(values) > 2:
        raise fault(words[0], "is no number, as the others are; leave a missing label empty")
    spellings: dict[str, str] = {}
    for word in words:
        key = unicodedata.normalize("NFKC", word).casefold().rstrip(".")
        if (other := spellings.setdefault(key, word)) != word:
            raise fault(word, f"is also spelled {excerpt(other)}; use one spelling for one class")
    return np.array([cell or None for cell in cells])


def _bits(name: str, cells: Sequence[str], lines: Sequence[int]) -> NDArray[np.float64]:
    for line, cell in zip(lines, cells, strict=True):
        if cell and cell.casefold() not in _BITS:
            raise FormatError(
                f"line {line}: with several targets, labels are 0, 1 or empty, "
                f"but the column {name!r} has {excerpt(cell)}"
            )
    return np.array([_BITS.get(cell.casefold(), np.nan) for cell in cells], dtype=np.float64)
