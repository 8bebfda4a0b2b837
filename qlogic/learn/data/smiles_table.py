"""Tables of molecules: a column of SMILES, and perhaps columns of labels."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from qlogic.errors import ArgumentError, FormatError, listing, option
from qlogic.formats.files import blaming, read_text, suffix_of
from qlogic.formats.tables import MAX_TITLE_LINES, Row, Table, columns_of, parse_table, table_of
from qlogic.learn.data.columns import Columns, find_column, id_columns
from qlogic.learn.data.label_columns import LabelColumns, Wanted, read_labels
from qlogic.learn.data.sdf import SDF_SUFFIXES, parse_sdf
from qlogic.learn.molecules import is_smiles

__all__ = ["TABLE_SUFFIXES", "SmilesTable", "read_smiles_table"]

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".smi", *SDF_SUFFIXES)

_SAMPLED_CELLS = 30
# The symbols of SMILES, in any order: a mistyped molecule is no column's name either.
_ATOM = r"(?:\[[^\]]+\]|Br|Cl|[BCNOPSFIbcnops*])"
_SPELLED_AS_SMILES = re.compile(rf"{_ATOM}(?:{_ATOM}|[0-9()=#$:/\\.%+-])*")


class SmilesTable(NamedTuple):
    smiles: tuple[str, ...]
    lines: tuple[int, ...]
    labels: LabelColumns | None
    ids: Columns
    problems: dict[int, str]  # the rows that did not even give a SMILES
    gap: int | None  # the first line among the rows that starts none, as a blank line does
    reserved: Columns


def read_smiles_table(
    path: Path,
    smiles_column: str | None,
    wanted: Wanted,
    reserved: Sequence[str] = (),
    jobs: int = 1,
) -> SmilesTable:
    """The SMILES, ids and labels in a table, and the `reserved` columns, which are no labels."""
    with blaming(path):
        text, is_sdf = read_text(path), suffix_of(path) in SDF_SUFFIXES
        parse = _parse_smi if suffix_of(path) == ".smi" else _parse_csv
        (header, rows), problems = parse_sdf(text, jobs) if is_sdf else (parse(text), {})
        columns = columns_of(header, rows)
        if smiles_column is None and len(header) == 1:
            _check_heading(header[0])
        name = (
            _find_smiles(columns) if smiles_column is None else find_column(smiles_column, columns)
        )
        if smiles_column is None:
            _check_heading(name)
        if not rows:
            raise FormatError("the table has no rows of molecules")
        found = {asked: find_column(asked, columns) for asked in reserved}
        kept = {asked: columns[column] for asked, column in found.items()}
        for target in wanted.targets:
            if any(target.strip().casefold() == each.casefold() for each in found.values()):
                raise ArgumentError(
                    f"the column {target!r} divides the rows, and cannot be a target"
                )
        smiles, lines = tuple(columns.pop(name)), tuple(row.line for row in rows)
        offered = {name: cells for name, cells in columns.items() if name not in found.values()}
        labels = None if wanted.labeled is False else read_labels(offered, lines, wanted)
        gaps = (line + 1 for line, following in pairwise(lines) if following > line + 1)
        gap = None if is_sdf else next(gaps, None)
        return SmilesTable(smiles, lines, labels, id_columns(columns), problems, gap, kept)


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
    """A SMILES on each line, and perhaps a name: after it, or else before it throughout."""
    numbered = enumerate(text.rstrip().split("\n"), 1)
    lines = [(n, line.strip()) for n, line in numbered if not line.startswith("#")]
    first = next((i for i, (_, line) in enumerate(lines) if line), 0)
    if lines and _is_smi_header(lines[first][1].split()):
        del lines[: first + 1]
    sample = [words for _, line in lines[:_SAMPLED_CELLS] if (words := line.split())]
    begin_as_smiles = sum(bool(_SPELLED_AS_SMILES.fullmatch(words[0])) for words in sample)
    if 2 * begin_as_smiles <= len(sample) and _holds_smiles([w[-1] for w in sample if w[1:]]):
        rows = [Row(n, line.rsplit(maxsplit=1)[::-1]) for n, line in lines]
    else:
        rows = [Row(n, line.split(maxsplit=1)) for n, line in lines]
    header = ["smiles", "name"] if any(row.cells[1:] for row in rows) else ["smiles"]
    return table_of(header, rows)


def _is_smi_header(words: Sequence[str]) -> bool:
    return any("smiles" in word.casefold() for word in words) and not (
        is_smiles(words[0]) or is_smiles(words[-1])
    )


def _find_smiles(columns: Columns) -> str:
    named = [name for name in columns if "smiles" in name.casefold()]
    found = named or [name for name, cells in columns.items() if _holds_smiles(cells or [name])]
    if len(found) != 1:
        problem = "several columns could hold the SMILES" if found else "no column holds SMILES"
        raise ArgumentError(
            f"{problem}: {listing(found or columns, 20)}. "
            f"Name the right one with {option('smiles_column', 'NAME')}"
        )
    return found[0]


def _holds_smiles(cells: Sequence[str]) -> bool:
    sample = [cell for cell in cells if cell][:_SAMPLED_CELLS]
    return 2 * sum(map(is_smiles, sample)) > len(sample)
