"""Tables of molecules: a column of SMILES, and perhaps columns of labels."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from qlogic.errors import ArgumentError, FormatError, listing
from qlogic.formats.files import blaming, read_text, suffix_of
from qlogic.formats.tables import MAX_TITLE_LINES, Row, Table, parse_table
from qlogic.learn.data.label_columns import Columns, LabelColumns, find_column, read_labels
from qlogic.learn.molecules import is_smiles

__all__ = ["TABLE_SUFFIXES", "SmilesTable", "read_smiles_table"]

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".smi")

_SAMPLED_CELLS = 30
# The symbols of SMILES, in any order: a mistyped molecule is no column's name either.
_ATOM = r"(?:\[[^\]]+\]|Br|Cl|[BCNOPSFIbcnops*])"
_SPELLED_AS_SMILES = re.compile(rf"{_ATOM}(?:{_ATOM}|[0-9()=#$:/\\.%+-])*")


class SmilesTable(NamedTuple):
    smiles: tuple[str, ...]
    lines: tuple[int, ...]
    labels: LabelColumns | None


def read_smiles_table(
    path: Path, smiles_column: str | None, targets: Sequence[str], labeled: bool | None
) -> SmilesTable:
    """The SMILES and labels in a table. The arguments are those of `load_dataset`."""
    with blaming(path):
        header, rows = (_parse_smi if suffix_of(path) == ".smi" else _parse_csv)(read_text(path))
        columns = {name: [row.cells[i] for row in rows] for i, name in enumerate(header)}
        if smiles_column is None and len(header) == 1:
            _check_heading(header[0])
        name = (
            _find_smiles(columns) if smiles_column is None else find_column(smiles_column, columns)
        )
        if smiles_column is None:
            _check_heading(name)
        if not rows:
            raise FormatError("the table has no rows below its header")
        smiles, lines = tuple(columns.pop(name)), tuple(row.line for row in rows)
        if labeled is False:
            return SmilesTable(smiles, lines, None)
        return SmilesTable(smiles, lines, read_labels(columns, lines, targets, bool(labeled)))


def _check_heading(name: str) -> None:
    """Refuse a molecule, perhaps with its name after it, in the place of a column's name."""
    first = name.split()[0]
    if "smiles" not in name.casefold() and (
        _SPELLED_AS_SMILES.fullmatch(first) or is_smiles(first)
    ):
        raise FormatError(
            f"the first row holds the molecule {first!r}, but it must name the columns; add a "
            "header such as smiles,label. A list of SMILES and names needs none in a .smi file"
        )


def _parse_csv(text: str) -> Table:
    """In a table of one column, only its name tells the header from a title above it."""
    header, rows = parse_table(text)
    for i, row in enumerate(rows[:MAX_TITLE_LINES] if len(header) == 1 else []):
        if row.cells[0].casefold() == "smiles":
            return Table(row.cells, rows[i + 1 :])
    return Table(header, rows)


def _parse_smi(text: str) -> Table:
    """A SMILES on each line, and perhaps a name after it."""
    lines = enumerate(text.rstrip().split("\n"), 1)
    rows = [Row(n, line.split()[:1] or [""]) for n, line in lines if not line.startswith("#")]
    has_header = bool(rows) and rows[0].cells[0].casefold() == "smiles"
    return Table(["smiles"], rows[has_header:])


def _find_smiles(columns: Columns) -> str:
    named = [name for name in columns if "smiles" in name.casefold()]
    found = named or [name for name, cells in columns.items() if _holds_smiles(cells or [name])]
    if len(found) != 1:
        problem = "several columns could hold the SMILES" if found else "no column holds SMILES"
        raise ArgumentError(
            f"{problem}: {listing(found or columns, 20)}. "
            "Name the right one with --smiles-column (smiles_column=)"
        )
    return found[0]


def _holds_smiles(cells: Sequence[str]) -> bool:
    sample = [cell for cell in cells if cell][:_SAMPLED_CELLS]
    return 2 * sum(map(is_smiles, sample)) > len(sample)
