"""CSV as spreadsheets and people save it, and CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, islice, repeat
from operator import itemgetter
from typing import NamedTuple

from qlogic.errors import FormatError
from qlogic.formats.files import check_implied, excerpt
from qlogic.progress import checkpoint

__all__ = [
    "Row",
    "Table",
    "cells_of",
    "columns_of",
    "csv_cell",
    "csv_lines",
    "is_number",
    "lines_of",
    "opening_lines",
    "parse_table",
    "separator_of",
    "split_rows",
    "table_of",
]

MAX_TITLE_LINES = 100

_BLOCK = 1 << 16
_REMEMBERED_ROWS = 1 << 17
_Block = tuple[int, list[str]]  # some lines, and the number of the first

# The second alternative is a column beside an index without a name, as pandas and R write it.
_TWO_CELLS = re.compile(r"""[^,;\s"][ "]*+[,;\t][,;\s"]*+[^,;\s"]|^(?:"")?[,;][^,;\s][^,;]*+$""")
_COMMENT = re.compile(r"\s*+#(?:[\s#]|[^,;\t]*$)|```\w*+$")  # or a fence of Markdown
_NUMBER = re.compile(r"[+-]?(?:\d++(?:[.,]\d*+)?|[.,]\d++)(?:[eE][+-]?\d++)?")


class Row(NamedTuple):
    line: int
    cells: list[str]


cells_of: Callable[[Row], list[str]] = itemgetter(1)


class Table(NamedTuple):
    """Every row has a cell for each column. A column without a name is named by its place."""

    header: list[str]
    rows: list[Row]


def parse_table(text: str) -> Table:
    """CSV as a table of text, where an empty cell is "".

    The header is the first line with two cells, and tells the separator: a comma, a semicolon or
    a tab. Lines above it and comments are skipped. So are empty rows, except those before the last
    row in a table of one column, where a blank line is an empty cell.
    """
    if not (lines := opening_lines(text)):
        raise FormatError("the table is empty")
    headers = [(number, line) for number, line in lines if _TWO_CELLS.search(line)]
    number, line = (headers or lines)[0]
    keep_empty = not headers
    found = split_rows(text.rstrip("\n"), separator_of(line), number, blanks=keep_empty)
    header, rows = next(found), [row for row in found if keep_empty or any(row.cells)]
    while rows and not any(rows[-1].cells):
        rows.pop()
    return table_of(header.cells, rows)


def lines_of(text: str) -> Iterator[str]:
    """The lines of a text, split a block at a time."""
    return chain.from_iterable(lines for _, lines in _blocks(text))


def _blocks(text: str, first_line: int = 1) -> Iterator[_Block]:
    start, number = 0, 1
    while start < len(text):
        checkpoint()
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        lines = text[start:end].removesuffix("\n").split("\n")
        yield max(number, first_line), lines[max(first_line - number, 0) :]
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

    Without `repeats`, a row that was seen may be left out, late in a long table. Without `blanks`,
    empty lines are.
    """
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True, strict=True)
    skipped, count, blocks = set() if blanks else {""}, 0, _blocks(text, first_line)
    has_comments = "#" in text or "`" in text
    for first, block in blocks:
        if skipped.issuperset(block):
            continue
        left_out = skipped.intersection(block)
        if has_comments:
            left_out.update(filter(_COMMENT.match, set(block)))
        kept = [line not in left_out for line in block] if left_out else repeat(True)
        lines = list(compress(block, kept))
        try:
            rows = [list(map(str.strip, cells)) for cells in read(lines)]
        except csv.Error:
            rows = []
        if len(rows) < len(lines):
            yield from _rows_across_lines(read, chain([(first, block)], blocks), skipped)
            continue
        numbers = compress(range(first, first + len(block)), kept)
        yield from map(tuple.__new__, repeat(Row), zip(numbers, rows, strict=True))
        count += len(rows)
        if not repeats and len(skipped) < _REMEMBERED_ROWS < count:
            skipped.update(lines)


def _rows_across_lines(
    read: Callable[[Iterable[str]], Iterable[list[str]]],
    blocks: Iterable[_Block],
    skipped: set[str],
) -> Iterator[Row]:
    """Up to the first block that ends with a row. Within quotes, no line is left out."""
    start = 0  # the line on which the row being read starts, or 0 between rows

    def lines() -> Iterator[str]:
        nonlocal start
        for first, block in blocks:
            for number, line in enumerate(block, first):
                if start or not (line in skipped or _COMMENT.match(line)):
                    start = start or number
                    yield line + "\n"
            if not start:
                return

    try:
        for cells in read(lines()):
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


def columns_of(header: Sequence[str], rows: Iterable[Row]) -> dict[str, list[str]]:
    """Each column's cells, from rows that are fitted to the header."""
    cells = list(chain.from_iterable(map(cells_of, rows)))
    return {name: cells[i :: len(header)] for i, name in enumerate(header)}


def is_number(text: str) -> bool:
    """Whether text is a decimal number, with a point or a comma."""
    return _NUMBER.fullmatch(text) is not None


def csv_lines(header: Sequence[object], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    r"""Lines of CSV. Text that a spreadsheet would run as a formula gets a ' in front.

    >>> list(csv_lines(["name", "class"], [["=1+1", "-1"], [None, 0.5]]))
    ['name,class\n', "'=1+1,-1\n", ',0.5\n']
    """
    for row in chain([header], rows):
        cells = [csv_cell(c) if isinstance(c, str) else "" if c is None else str(c) for c in row]
        yield '""\n' if cells == [""] else ",".join(cells) + "\n"


def csv_cell(text: str) -> str:
    """Text as `csv_lines` writes it. csv.writer is slow on long cells, such as formulas."""
    active = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    if active and not is_number(text):
        text = f"'{text}"
    if '"' in text or "," in text or "\n" in text or "\r" in text:
        return "".join(('"', text.replace('"', '""'), '"'))
    return text
