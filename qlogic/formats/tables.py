"""CSV as spreadsheets and people save it, and CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from qlogic.errors import FormatError
from qlogic.formats.files import (
    PathLike,
    as_path,
    blaming,
    check_implied,
    excerpt,
    read_text,
)
from qlogic.formats.writing import write_text
from qlogic.progress import checkpoint

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "Row",
    "Table",
    "csv_lines",
    "is_number",
    "lines_of",
    "opening_lines",
    "parse_table",
    "read_table",
    "separator_of",
    "split_rows",
    "table_of",
    "write_csv",
]

MAX_TITLE_LINES = 100

_BLOCK = 1 << 16
_REMEMBERED_ROWS = 1 << 17

# The second alternative is a column beside an index without a name, as pandas and R write it.
_TWO_CELLS = re.compile(r"""[^,;\s"][ "]*+[,;\t][,;\s"]*+[^,;\s"]|^(?:"")?[,;][^,;\s][^,;]*+$""")
_COMMENT = re.compile(r"\s*+#(?:[\s#]|[^,;\t]*$)|```\w*+$")  # or a fence of Markdown
_NUMBER = re.compile(r"[+-]?(?:\d++(?:[.,]\d*+)?|[.,]\d++)(?:[eE][+-]?\d++)?")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    """Every row has a cell for each column. A column without a name is named by its place."""

    header: list[str]
    rows: list[Row]


def read_table(path: PathLike, *, keep_empty: bool = False) -> "pd.DataFrame":
    """A CSV file as a table of text, indexed by line number, where an empty cell is "".

    The header is the first line with two cells, and tells the separator: a comma, a semicolon or
    a tab. Lines above it and comments are skipped. So are empty rows, except those before the last
    row with `keep_empty`, or in a table of one column, where a blank line is an empty cell.
    """
    import pandas as pd

    path = as_path(path)
    with blaming(path):
        header, rows = parse_table(read_text(path), keep_empty=keep_empty)
    lines = pd.Index([row.line for row in rows], dtype=int, name="line")
    return pd.DataFrame([row.cells for row in rows], lines, header, dtype=str)


def parse_table(text: str, *, keep_empty: bool = False) -> Table:
    """`read_table` on text, and without pandas."""
    if not (lines := opening_lines(text)):
        raise FormatError("the table is empty")
    headers = [(number, line) for number, line in lines if _TWO_CELLS.search(line)]
    number, line = (headers or lines)[0]
    keep_empty = keep_empty or not headers
    found = split_rows(text.rstrip("\n"), separator_of(line), number, blanks=keep_empty)
    header, rows = next(found), [row for row in found if keep_empty or any(row.cells)]
    while rows and not any(rows[-1].cells):
        rows.pop()
    return table_of(header.cells, rows)


def lines_of(text: str) -> Iterator[str]:
    """The lines of a text, split a block at a time."""
    return chain.from_iterable(lines for _, lines in _blocks(text))


def _blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    """Some lines at a time, with the number of the first."""
    start, number = 0, 1
    while start < len(text):
        checkpoint()
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield number, (lines := text[start:end].removesuffix("\n").split("\n"))
        start, number = end, number + len(lines)


def opening_lines(text: str) -> list[tuple[int, str]]:
    """The first lines that are not blank or comments, with their numbers."""

    def is_filled(line: str) -> bool:
        return bool(line.strip(' ,;\t"')) and not _COMMENT.match(line)

    blocks = (block for block in _blocks(text) if any(map(is_filled, set(block[1]))))
    lines = (line for first, block in blocks for line in enumerate(block, first))
    return list(islice(((n, line) for n, line in lines if is_filled(line)), MAX_TITLE_LINES))


def separator_of(line: str, candidates: str = "\t;,") -> str:
    """Of several candidates that occur, the earlier wins: 1;2;0,5 has a decimal comma."""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(candidates)
    try:
        return sniffer.sniff(line.strip()[:1000], candidates).delimiter
    except csv.Error:  # the line is a single cell
        return ","


def split_rows(
    text: str, separator: str, first_line: int = 1, *, blanks: bool = True, repeats: bool = True
) -> Iterator[Row]:
    """The rows from a line on, without comments, and without the spaces around their cells.

    Without `repeats`, a row that was seen may be left out, except among the first rows: those
    tell what kind of table this is. Without `blanks`, empty lines are.
    """
    start = 0  # the line on which the row being read starts, or 0 between rows
    seen = set() if blanks else {""}

    def numbered() -> Iterator[tuple[int, str]]:
        blocks = (block for block in _blocks(text) if start or not seen.issuperset(block[1]))
        return chain.from_iterable(
            islice(enumerate(block, first), max(first_line - first, 0), None)
            for first, block in blocks
        )

    def lines() -> Iterator[str]:
        nonlocal start
        rows = 0
        for number, line in numbered():
            if start:
                yield line + "\n"
            elif line not in seen and not (("#" in line or "`" in line) and _COMMENT.match(line)):
                start, rows = number, rows + 1
                yield line + "\n"
                late = rows > MAX_TITLE_LINES + len(line) and len(seen) < _REMEMBERED_ROWS
                if not repeats and late and not start:
                    seen.add(line)

    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True):
            yield Row(start, list(map(str.strip, cells)))
            start = 0
    except csv.Error as error:
        raise FormatError(f"line {start}: {error}; check the quotes in this row") from error


def table_of(header: Sequence[str], rows: list[Row]) -> Table:
    """Rows fitted to a header. Short ones are filled up, and empty unnamed columns dropped."""
    width = len(header)
    misfits = [row for row in rows if len(row.cells) != width]
    check_implied(sum(max(width - len(row.cells), 0) for row in misfits))
    for line, cells in misfits:
        if any(cells[width:]):
            raise FormatError(
                f"line {line}: the first row has {width} cells, and this one has more: "
                f"{excerpt(' | '.join(cells))}. Quote any cell that holds the separator"
            )
        cells.extend([""] * (width - len(cells)))
    kept = [i for i, name in enumerate(header) if name or any(row.cells[i] for row in rows)]
    names = [header[i] or str(i + 1) for i in kept]
    for name, count in Counter(names).items():
        if count > 1:
            raise FormatError(f"there are {count} columns named {name!r}")
    for _, cells in rows if len(kept) < width else misfits:
        cells[:] = [cells[i] for i in kept]
    return Table(names, rows)


def is_number(text: str) -> bool:
    """Whether text is a decimal number, with a point or a comma."""
    return _NUMBER.fullmatch(text) is not None


def write_csv(path: PathLike, header: Sequence[object], rows: Iterable[Iterable[object]]) -> None:
    """Write `csv_lines` to a file, whole or not at all."""
    write_text(path, csv_lines(header, rows))


def csv_lines(header: Sequence[object], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    r"""Lines of CSV. Text that a spreadsheet would run as a formula gets a ' in front.

    >>> list(csv_lines(["name", "class"], [["=1+1", "-1"], [None, 0.5]]))
    ['name,class\n', "'=1+1,-1\n", ',0.5\n']
    """
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in chain([header], rows):
        writer.writerow([_inert(cell) if isinstance(cell, str) else cell for cell in row])
        yield buffer.getvalue().removesuffix("\r\n") + "\n"
        buffer.seek(0)
        buffer.truncate()


def _inert(text: str) -> str:
    active = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if active and not is_number(text) else text
