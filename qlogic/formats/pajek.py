"""Pajek's .net: numbered vertices, then sections of arcs and of edges.

networkx's reader is not used, since it gives all sections the direction of the first, drops their
relations, misreads lists of neighbors, and merges vertices that share a label.
"""

import re
from pathlib import Path
from typing import Any

from qlogic.errors import FormatError
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.files import excerpt, read_text
from qlogic.formats.options import Options
from qlogic.formats.tables import is_number, lines_of
from qlogic.model import KripkeModel
from qlogic.model.arrays import check_size

__all__ = ["read"]

_CELL = re.compile(r'"([^"]*+)"|(\S++)')
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")
_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
# Pajek's names for text and looks, and those for mere geometry. Any other could be a label.
_NAMES = {"l": "label", "ic": "fillcolor", "bc": "pencolor", "bw": "penwidth", "c": "pencolor"}
_NAMES |= {"p": "style", "lc": "fontcolor"}
_GEOMETRY = frozenset(
    """s_size x_fact y_fact phi r q la lr lphi lp fos font w s a ap h1 h2 a1 a2 k1 k2
    """.split()  # noqa: SIM905
)


def read(path: Path, options: Options) -> list[KripkeModel]:
    reader = _Reader()
    for number, line in enumerate(lines_of(read_text(path)), 1):
        cells = [a or b for a, b in _CELL.findall(line)] if '"' in line else line.split()
        if cells and line.lstrip()[0] not in "%#":
            try:
                reader.take(cells)
            except FormatError as error:
                raise FormatError(f"line {number}, {excerpt(line)}: {error}") from None
    reader.end_section()
    if not reader.section:
        return []
    for incidental in reader.graph.incidental.values():
        incidental |= _GEOMETRY
    return [reader.graph.to_model(options, numbers_nodes=True)]


class _Reader:
    """Takes a file's lines in order."""

    def __init__(self) -> None:
        self.graph, self.section = AttributedGraph(), ""
        self._relation: str | None = None
        self._relation_names: dict[str, str] = {}
        self._described: set[int] = set()
        self._row = 0

    def take(self, cells: list[str]) -> None:
        if cells[0].startswith("*"):
            self._begin(cells[0].lower(), cells[1:])
        elif self.section == "*vertices":
            self._vertex(self._number(cells[0]), cells[1:])
        elif self.section == "*matrix":
            self._matrix_row(cells)
        elif self.section:
            self._lines(cells)
        else:
            raise FormatError("expected *Vertices and their number")

    def end_section(self) -> None:
        if self.section == "*matrix" and self._row != len(self.graph.nodes):
            raise FormatError(
                f"the matrix has {self._row} rows for {len(self.graph.nodes)} vertices"
            )

    def _begin(self, section: str, cells: list[str]) -> None:
        self.end_section()
        if not self.section and section == "*network":
            return
        if not self.section:
            if section != "*vertices" or not cells or not _is_whole(cells[0]):
                raise FormatError("expected *Vertices and their number")
            check_size(size := int(cells[0]))
            self.graph.imply(size)
            self.graph.nodes = {i + 1: i for i in range(size)}
            for i in range(int(cells[1]) if cells[1:] and _is_whole(cells[1]) else 0):
                self.graph.describe("node", self._number(str(i + 1)) - 1, {"mode": "1"})
        elif section not in _SECTIONS:
            raise FormatError(f"one network is read, with the sections {', '.join(_SECTIONS)}")
        self.section, self._row, self._relation = section, 0, None
        if section in _SECTIONS and cells:  # such as :2 "likes"
            number, *name = " ".join(cells).lstrip(": ").split(" ", 1)
            self._relation = self._relation_names.setdefault(number, name[0] if name else number)

    def _vertex(self, vertex: int, cells: list[str]) -> None:
        if vertex in self._described:
            raise FormatError("this vertex is described twice")
        self._described.add(vertex)
        label, *rest = cells or [""]
        placed = bool(rest) and is_number(rest[0])
        while rest and is_number(rest[0]):
            rest.pop(0)
        shape = (
            rest.pop(0)
            if rest and (rest[0].lower() in _SHAPES or (placed and len(rest) % 2))
            else None
        )
        self.graph.describe("node", vertex - 1, {"label": label, "shape": shape, **_pairs(rest)})

    def _lines(self, cells: list[str]) -> None:
        attributes: dict[str, Any] = {"relation": self._relation}
        if cells[0].endswith(":"):  # the line's own relation
            number = cells.pop(0)[:-1]
            attributes["relation"] = self._relation_names.get(number, number)
        listed = self.section.endswith("list")
        if len(cells) < (1 if listed else 2):
            raise FormatError("expected a source and a target")
        targets, rest = (cells[1:], []) if listed else (cells[1:2], cells[2:])
        if rest and is_number(rest[0]):
            attributes["weight"] = rest.pop(0)
        if rest:
            attributes |= _pairs(rest)
        source, directed = self._number(cells[0]), self.section.startswith("*arcs")
        for target in targets:
            self.graph.connect(source, self._number(target), attributes, directed)

    def _matrix_row(self, cells: list[str]) -> None:
        self._row += 1
        if len(cells) != len(self.graph.nodes) or not all(map(is_number, cells)):
            raise FormatError(f"expected a row of {len(self.graph.nodes):,} numbers")
        for target, weight in enumerate(cells, 1):
            if float(weight.replace(",", ".")):
                attributes = {"relation": self._relation, "weight": weight}
                self.graph.connect(self._row, target, attributes)

    def _number(self, cell: str) -> int:
        if not _is_whole(cell) or int(cell) not in self.graph.nodes:
            raise FormatError(
                f"there is no vertex {excerpt(cell)}: the {len(self.graph.nodes):,} count from 1"
            )
        return int(cell)


def _is_whole(cell: str) -> bool:
    return cell.isascii() and cell.isdigit() and len(cell) <= 18


def _pairs(cells: list[str]) -> dict[str, str]:
    if len(cells) % 2:
        raise FormatError(
            "expected names of attributes, each with its value; quote a label with spaces"
        )
    return {
        _NAMES.get(name, name): value for name, value in zip(cells[::2], cells[1::2], strict=True)
    }
