"""Edge lists: CSV with or without a header, and text with an edge on each line."""

import ast
import functools
import re
import unicodedata
from contextlib import suppress
from operator import indexOf
from pathlib import Path
from typing import Any

from qlogic.errors import FormatError, listing, option
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.edge_table import EdgeTable, edge_table
from qlogic.formats.files import excerpt, read_text, suffix_of, watched
from qlogic.formats.names import note_twins
from qlogic.formats.options import Options
from qlogic.formats.signatures import refuse_other_format
from qlogic.formats.tables import columns_of, is_number, lines_of, opening_lines
from qlogic.model import KripkeModel

__all__ = ["read"]

_TEXT_COMMENT = re.compile(r"^[ \t]*+[#%].*|[ \t]#(?:[ \t].*)?$", re.M)
_NUMPY_NUMBER = re.compile(r"(?<=: )np\.(?:float|u?int)\d++\(([-+.\de]++)\)")
_NO_TARGETS = frozenset(["", "->", "--", "-", "-->", "<-", "<->", "=>", "→"])
_DIRECTIONS = frozenset(["directed", "undirected"])


def read(path: Path, options: Options) -> list[KripkeModel]:
    """Worlds are named by their text, in order of appearance. Edges are directed by default."""
    # Any new spelling makes a world, so both ways to encode an accent must count as one.
    text, graph = unicodedata.normalize("NFC", read_text(path)), AttributedGraph()
    refuse_other_format(text, "edge_list")
    plain = suffix_of(path) not in (".csv", ".tsv")
    if plain and ("#" in text or "%" in text):
        text = _TEXT_COMMENT.sub("", text)
    if not (opening := opening_lines(text)):
        raise FormatError("there are no edges in this file")
    if len(_networkx_line(opening[0][1])[0]) >= 2:
        layout, undirected = _add_networkx_lines(graph, text), 0
    else:
        table = edge_table(text, spaces=plain)
        layout, undirected = table.layout, _add_rows(graph, table, suffix_of(path) == ".ncol")
    model = graph.to_model(options, declares_nodes=False)
    if not model.worlds:
        raise FormatError("there are no edges below the header")
    note_twins(watched(graph.nodes), "worlds", options.notify)
    note_twins(model.relations, "relations", options.notify)
    both_ways = option("undirected", in_python="undirected=True")
    direction = f"directed ({both_ways} adds the reverse edges)"
    if options.undirected or undirected:
        direction = "undirected" if options.undirected else f"{undirected:,} rows as undirected"
    relations = (
        f"relations {listing(model.relations, 3)}" if model.has_named_edges else "unnamed edges"
    )
    options.notify(f"read as an edge list, {direction}; {layout}; {relations}")
    return [model]


def _add_rows(graph: AttributedGraph, table: EdgeTable, weighted: bool) -> int:
    """Returns how many edges a column, like Gephi's Type, calls undirected."""
    columns = columns_of(table.header, table.rows)
    sources, targets = columns.pop(table.source), columns.pop(table.target)
    undirected = []
    for name, cells in list(columns.items()):
        if name.casefold() == "type" and {cell.casefold() for cell in cells} <= {*_DIRECTIONS, ""}:
            undirected = [i for i, cell in enumerate(cells) if cell.casefold() == "undirected"]
            del columns[name]
        elif name.isdigit() and all(map(is_number, distinct := set(cells))):
            is_index = name == "1"  # as pandas writes it, before the ends
            if weighted or is_index or not _could_be_actions(distinct):
                graph.incidental["edge"].add(name)
    if not all(sources) or not _NO_TARGETS.isdisjoint(targets):
        rows = zip(table.rows, sources, targets, strict=True)
        line, cells = next(row for row, s, t in rows if not s or t in _NO_TARGETS)
        found = excerpt(" ".join(cells))
        raise FormatError(f"line {line}: expected a source and a target, found {found}")
    graph.connect_all(sources, targets, columns)
    graph.connect_all(
        [targets[i] for i in undirected],
        [sources[i] for i in undirected],
        {name: [cells[i] for i in undirected] for name, cells in columns.items()},
    )
    return len(undirected)


def _could_be_actions(numbers: set[str]) -> bool:
    """Whether numbers without a header may name relations. Fractions, times and all 1s do not."""
    return numbers != {"1"} and all(re.fullmatch(r"[+-]?\d{1,6}", number) for number in numbers)


def _add_networkx_lines(graph: AttributedGraph, text: str) -> str:
    """Lines such as `a b {'weight': 2}`, which networkx's write_edgelist makes."""
    names: list[str] = []
    for line in watched(dict.fromkeys(lines_of(text))):
        ends, attributes = _networkx_line(line)
        if line.startswith("# ") or not (ends or line.strip()):
            continue
        if len(ends) != 2 or not all(ends):
            number = indexOf(lines_of(text), line) + 1
            expected = "a source, a target and {attributes}"
            raise FormatError(f"line {number}: expected {expected}, found {excerpt(line)}")
        if attributes:
            graph.describe("edge", len(names) // 2, attributes)
        names += ends
    graph.connect_all(names[::2], names[1::2], {})
    return "attributes as networkx writes them"


def _networkx_line(line: str) -> tuple[list[str], dict[Any, Any]]:
    """The cells before the dict that ends a line, and the dict. Without one, both are empty."""
    start, _, rest = line.lstrip().partition("{")
    if (attributes := _literal_dict(rest)) is None or len(start) < 2:
        return [], {}
    if (separator := start[-1]) == " " and "," not in start and ";" not in start:
        return start.split(), attributes
    if not separator.isspace() and separator not in ",;":
        return [], {}
    return [c.strip(" ,;") for c in start[:-1].split(separator.strip(" ") or None)], attributes


@functools.lru_cache(maxsize=1024)  # most lines repeat a few of them
def _literal_dict(rest: str) -> dict[Any, Any] | None:
    """From what follows its opening brace."""
    text = "{" + _NUMPY_NUMBER.sub(r"\1", rest.rstrip())
    with suppress(SyntaxError, TypeError, ValueError):
        if text.endswith("}") and isinstance(value := ast.literal_eval(text), dict):
            return value
    return None
