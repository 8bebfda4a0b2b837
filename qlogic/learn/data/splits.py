"""A data set's own split: OGB's folder of index files, or a JSON object of index lists."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from qlogic.errors import FormatError, suggestion
from qlogic.formats.files import blaming, excerpt, read_text
from qlogic.model.arrays import Ints

__all__ = ["PARTS", "Split", "read_split", "split_of"]

PARTS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["valid", "val", "validation", "dev"], "valid"),
    **dict.fromkeys(["test", "testing"], "test"),
}
# Also 12.0, and 1.200000e+01 as numpy's savetxt has it. 1.000 is not among them: it may be 1000.
_ROW_NUMBER = re.compile(r"[0-9]{1,15}(?:\.0)?|[0-9](?:\.[0-9]+)?[eE]\+?[01]?[0-9]")


class Split(NamedTuple):
    """Rows, counted from 0. No row is in two parts, and `valid` may be empty."""

    train: Ints
    valid: Ints
    test: Ints


def read_split(path: Path, rows: int) -> Split:
    """The split in a JSON file, or in a folder of train.csv, valid.csv and test.csv (or .gz)."""
    with blaming(path):
        return split_of(_in_folder(path) if path.is_dir() else _in_json(path), rows)


def split_of(named: Iterable[tuple[str, Any]], rows: int) -> Split:
    """The split with these parts, each a name and a list of row numbers."""
    parts: dict[str, Ints] = {}
    for name, indices in named:
        if (part := PARTS.get(name.strip().lower())) is None:
            hint = suggestion(name, PARTS) or "; the parts are train, valid and test"
            raise FormatError(f"a split has no part {name!r}{hint}")
        if part in parts:
            raise FormatError(f"the {part} part is given twice")
        parts[part] = _rows(indices, part, rows)
    for part in ("train", "test"):
        if not len(parts.get(part, ())):
            raise FormatError(f"the split has no {part} rows")
    split = Split(parts["train"], parts.get("valid", np.zeros(0, np.int64)), parts["test"])
    _check_disjoint(split)
    return split


def _in_json(path: Path) -> Iterable[tuple[str, Any]]:
    expected = 'a split is a folder, or JSON such as {"train": [0, 2], "test": [1]}'
    try:
        pairs = json.loads(read_text(path), object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        raise FormatError(f"line {error.lineno}: {error.msg}; {expected}") from None
    if not isinstance(pairs, tuple):
        raise FormatError(expected)
    return pairs


def _in_folder(folder: Path) -> Iterable[tuple[str, Any]]:
    for file in sorted(folder.iterdir()):
        found = re.fullmatch(r"(\w+)\.(?:csv|txt)(?:\.gz)?", file.name.lower())
        if found and found[1] in PARTS:
            with blaming(file):
                yield found[1], list(_numbers(read_text(file)))


def _numbers(text: str) -> Iterable[int]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.isascii() and line.isdigit() and len(line) < 16:  # as nearly every line is
            yield int(line)
        elif cell := re.sub(r"#(\s.*)?$", "", line).strip().strip(',;"').strip():
            if not (_ROW_NUMBER.fullmatch(cell) and float(cell).is_integer()):
                raise FormatError(f"line {number}: expected one row number, found {excerpt(line)}")
            yield int(float(cell))


def _rows(indices: Any, part: str, rows: int) -> Ints:
    if not isinstance(indices, list):
        raise FormatError(f"the {part} part must be a list of row numbers")
    for index in indices:
        if type(index) not in (int, float) or index % 1:
            raise FormatError(f"the {part} part has {excerpt(json.dumps(index))}, not a row number")
        if not 0 <= index < rows:
            raise FormatError(
                f"the {part} part has {excerpt(json.dumps(index))}, "
                f"but the {rows:,} rows are numbered 0 to {rows - 1}"
            )
    return np.array(indices, dtype=np.int64)


def _check_disjoint(split: Split) -> None:
    uses = np.bincount(np.concatenate(split))
    if uses.max() > 1:
        row = int(uses.argmax())
        parts = [name for name, rows in split._asdict().items() if row in rows]
        raise FormatError(f"row {row} is listed more than once, in {' and '.join(parts)}")
