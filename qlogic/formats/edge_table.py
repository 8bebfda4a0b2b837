"""Which rows of an edge list are edges, and which columns hold their ends."""

import re
from itertools import chain
from typing import NamedTuple

from qlogic.errors import FormatError
from qlogic.formats.files import excerpt
from qlogic.formats.tables import (
    Row,
    cells_of,
    is_number,
    opening_lines,
    separator_of,
    split_rows,
    table_of,
)

__all__ = ["EdgeTable", "edge_table"]

_END_NAMES = [
    ("source", "target"),
    ("source", "destination"),
    ("origin", "destination"),
    ("sourceid", "targetid"),
    ("from", "to"),
    ("fromid", "toid"),
    ("fromnodeid", "tonodeid"),
    ("src", "dst"),
    ("src", "dest"),
    ("node1", "node2"),
    ("id1", "id2"),
]
_NO_ENDS = frozenset(
    """id index w weight count value time timestamp year distance length cost capacity amount
    score rating""".split()  # noqa: SIM905
)
_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}
_ADD_HEADER = "Name the columns source and target in a header line"


class EdgeTable(NamedTuple):
    """`source` and `target` are in `header`. `layout` tells the user what was found."""

    header: list[str]
    rows: list[Row]
    source: str
    target: str
    layout: str


def edge_table(text: str, *, spaces: bool) -> EdgeTable:
    """A header is a line that names the ends. Without one, they are the first two columns."""
    candidates = "\t;, " if spaces else "\t;,"
    opening = opening_lines(text)
    for number, line in opening:
        gist = _gist(line)
        if not any(source in gist for source, _ in _END_NAMES):  # sniffing is slow
            continue
        separator = separator_of(line, candidates)
        if _end_columns(line.split(separator)):
            above = [title for n, title in opening if n < number]
            return _with_header(_rows(text, separator, number), separator, above)
    separator = separator_of(opening[0][1], candidates)
    if spaces and separator == "\t" and " " in text:  # only a line with a tab has spaces in names
        text = re.sub(r"(?m)^[^\t\n]++$", lambda line: "\t".join(line[0].split()), text)
    return _without_header(_rows(text, separator, opening[0][0]), separator, spaces)


def _gist(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _end_columns(cells: list[str]) -> tuple[int, int] | None:
    names = list(map(_gist, cells))
    pairs = (pair for pair in _END_NAMES if pair[0] in names and pair[1] in names)
    return next(((names.index(source), names.index(target)) for source, target in pairs), None)


def _rows(text: str, separator: str, first_line: int) -> list[Row]:
    if separator == " ":
        text = text.replace("\t", " ")
    found = split_rows(text, separator, first_line, blanks=False, repeats=False)
    rows = [row for row in found if any(row.cells)]
    if not rows:
        raise FormatError("there are no edges in this file")
    suspects = [row for row in rows if row.cells[0].startswith("#")] if "#" in text else []
    lines = text.split("\n") if suspects else []
    for line, cells in suspects:
        if lines[line - 1].lstrip().startswith("#") and not _end_columns(cells):
            raise FormatError(
                f"line {line}: {excerpt(lines[line - 1])} could be a comment or an edge. "
                "Put a space after the #, or quotes around the name"
            )
    return rows


def _with_header(rows: list[Row], separator: str, above: list[str]) -> EdgeTable:
    (line, names), *rest = rows
    if not (ends := _end_columns(names)):
        raise FormatError(f"line {line}: the header's quotes join its columns")
    header, edges = table_of(names, [row for row in rest if row.cells != names])
    source, target = (names[i] for i in ends)
    if above:
        nodes = {row.cells[header.index(end)] for row in edges for end in (source, target)}
        for title in above:
            cells = [cell.strip('" \n') for cell in title.split(separator)]
            if len(cells) == len(names) and any(cells[i] in nodes - {""} for i in ends):
                raise FormatError(
                    f"line {line} reads as a header, but {excerpt(title)} above it reads as an "
                    f"edge. {_ADD_HEADER}, above all edges"
                )
    return EdgeTable(header, edges, source, target, _layout(separator, source, target, line))


def _layout(separator: str, source: str, target: str, line: int) -> str:
    name = _SEPARATOR_NAMES[separator]
    return f"split at {name}, from {source!r} to {target!r} under the header in line {line}"


def _without_header(rows: list[Row], separator: str, spaces: bool) -> EdgeTable:
    name = _SEPARATOR_NAMES[separator]
    for cells in (grid := list(map(cells_of, rows))):
        while not cells[-1]:
            cells.pop()
    first, width = rows[0].line, len(rows[0].cells)
    for line, cells in rows if width < 2 or set(map(len, grid)) != {width} else ():
        if len(cells) < 2:
            found = excerpt(cells[0])
            hint = "; put # before a title" if line == rows[0].line else ""
            raise FormatError(f"line {line}: expected a source and a target, found {found}{hint}")
        if len(cells) != width:
            raise FormatError(
                f"line {line}: split at {name}, it has {len(cells)} cells, and line "
                f"{rows[0].line} has {width}. {_ADD_HEADER}, or put # before a title"
            )
    if _is_header(grid):
        header, edges = table_of(rows[0].cells, rows[1:])
        layout = _layout(separator, header[0], header[1], first)
        return EdgeTable(header, edges, header[0], header[1], layout)
    if other := _other_reading(grid, spaces and separator in ",;"):
        raise FormatError(f"{other}. {_ADD_HEADER}")
    if _stands_apart(grid, spaces):
        raise FormatError(
            f"line {rows[0].line}: {excerpt(separator.join(rows[0].cells))} could be a header or "
            f"an edge. {_ADD_HEADER}"
        )
    header = [str(place) for place in range(1, width + 1)]
    return EdgeTable(
        header, rows, "1", "2", f"split at {name}, from column 1 to 2 of {width}, no header"
    )


def _is_header(rows: list[list[str]]) -> bool:
    """Whether the first row is text above a column of numbers, and the ends come first.

    They do if the first two columns are of one kind, and no later column could take the place of
    either.
    """
    first, *rest = rows
    if not rest or not all(first) or any(map(is_number, first)):
        return False
    numeric = [all(is_number(cells[i]) for cells in rest) for i in range(len(first))]
    if not any(numeric) or numeric[0] != numeric[1]:
        return False
    sources, targets = ({cells[i] for cells in rest} for i in (0, 1))
    if first[0].casefold() in _NO_ENDS or not (sources | targets).isdisjoint(first[:2]):
        return False
    if numeric[0]:
        paired = len(first[0]) > 1 and first[0][:-1] == first[1][:-1]  # as city1 and city2 are
        return paired or not any(numeric[2:]) or first[2].casefold() in _NO_ENDS
    later = {cell for cells in rest for cell in cells[2:]}
    return all(numeric[2:]) or (not sources.isdisjoint(targets) and sources.isdisjoint(later))


def _other_reading(rows: list[list[str]], could_split_at_spaces: bool) -> str | None:
    """What else rows without a header may be, if their first two columns are in doubt."""
    if _could_be_matrix(rows):
        return "this could be an edge list or an adjacency matrix"
    if all(list(map(is_number, cells)) == [True, False, True] for cells in rows):
        return "the rows could be source, target, weight or source, relation, target"
    if could_split_at_spaces and all(" " in cells[0] for cells in rows):
        return "the spaces could be part of the names, or separate them"
    return None


def _could_be_matrix(rows: list[list[str]]) -> bool:
    """Whether rows are a square of 0s and 1s, or of numbers with 0s on the diagonal."""
    if not len(rows) == len(rows[0]) > 2 or not all(map(is_number, chain.from_iterable(rows))):
        return False
    matrix = [[float(cell.replace(",", ".")) for cell in cells] for cells in rows]
    return all(set(row) <= {0, 1} for row in matrix) or not any(r[i] for i, r in enumerate(matrix))


def _stands_apart(rows: list[list[str]], spaces: bool) -> bool:
    """Whether the first row could be a header in words that we do not know.

    Its ends occur nowhere else, and it has words above numbers, or is in a format that usually
    has a header. pandas calls columns without names 0 and 1.
    """
    first, *rest = rows
    if not rest or any(cells[0] in first[:2] or cells[1] in first[:2] for cells in rest):
        return False
    if all(map(is_number, first[:2])):
        return first[:2] == ["0", "1"] and not all(map(is_number, rest[0][:2]))
    return not spaces or any(
        not is_number(top) and all(is_number(cells[i]) for cells in rest)
        for i, top in enumerate(first)
    )
