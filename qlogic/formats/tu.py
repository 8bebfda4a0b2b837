"""TU data sets: a folder or a zip with NAME_A.txt, NAME_graph_indicator.txt and label files."""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import FormatError, counted, listing
from qlogic.formats.bundles import Bundle, open_bundle
from qlogic.formats.files import PathLike, as_path, blaming, excerpt
from qlogic.formats.options import Options
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import (
    Ints,
    check_size,
    encode,
    offsets_of,
    pack_edges,
    pack_labels,
    propositions_of,
)
from qlogic.model.attributes import choose_attribute, refuse_measurements
from qlogic.model.kripke import Attribute
from qlogic.model.measurements import Measurements, vector_of
from qlogic.progress import checkpoint

__all__ = ["TUDataset", "read", "read_tu"]

_SEPARATORS = str.maketrans(",;\t", "   ")
_REAL = re.compile(r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|nan|inf)", re.I)
_COMMENT = re.compile(r"#(?:[ #].*)?$", re.M)  # not a spreadsheet's #N/A


@dataclass(frozen=True)
class TUDataset:
    """`y` has each graph's class as the file gives it, or is None if the data set has none."""

    name: str
    graphs: GraphCollection
    y: NDArray[Any] | None
    measurements: Measurements = field(default_factory=dict)


def read_tu(
    path: PathLike,
    node_label: Attribute = None,
    edge_label: Attribute = None,
    *,
    measured: bool = False,
    real_valued: bool | None = False,
) -> TUDataset:
    """The data set in a zip or a folder.

    Each node's row of labels is one proposition, and each edge's is its relation. `node_label`
    and `edge_label` may be "labels", "attributes" or False. Edges run only as they are listed.
    If `measured`, `y` is real numbers: the graphs' attributes or, without any, their labels.
    If `real_valued`, the nodes' attributes are their `measurements`, and never their labels.
    If it is None, they are unless they are all 0 and 1, or are whole and chosen as the labels.
    """
    path = as_path(path)
    with blaming(path), open_bundle(path) as bundle:
        files = _Files(bundle)
        part = "graph_attributes" if measured and files.has("graph_attributes") else "graph_labels"
        y = _targets(files, part, measured)
        graph_of = _graph_indicator(files, y, part)
        sources, targets = _edges(files, graph_of)
        is_chosen = (node_label or "").casefold() == "attributes"
        reals = _measurements(files, len(graph_of), real_valued, is_chosen)
        if reals.size and (is_chosen or not (node_label or files.has("node_labels"))):
            node_label = False
        label_ids, labels = _labels(files, "node", node_label, len(graph_of))
        relation_ids, relations = _labels(files, "edge", edge_label, len(sources))
        order = np.argsort(graph_of, kind="stable")
        place = np.argsort(order, kind="stable")
        union = KripkeModel.from_packed(
            range(len(order)),
            pack_labels(label_ids[order], [propositions_of(label) for label in labels]),
            pack_edges(len(order), place[sources], place[targets], relation_ids, relations),
        )
        sizes = np.bincount(graph_of, minlength=0 if y is None else len(y))
        graphs = GraphCollection(union, offsets_of(sizes))
        return TUDataset(files.name, graphs, y, vector_of("attributes", reals[order]))


def read(path: Path, options: Options) -> GraphCollection:
    graphs = read_tu(path, options.node_label, options.edge_label).graphs
    rest = Options(world_name=options.world_name, nodes=options.nodes, notify=options.notify)
    return GraphCollection(rest.apply_to_plain(graphs.union), graphs.offsets)


class _Files:
    """The parts of the one data set in a bundle. Part "A" is the file NAME_A.txt."""

    def __init__(self, bundle: Bundle) -> None:
        found = [path for path in bundle if path.name.lower().endswith("_a.txt")]
        if not found:
            raise FormatError("this is no TU data set: it has no file NAME_A.txt")
        if len(found) > 1:
            raise FormatError(f"there are several TU data sets: {listing(list(map(str, found)))}")
        self.name = found[0].name[: -len("_a.txt")]
        self._texts = {p.name.lower(): f for p, f in bundle.items() if p.parent == found[0].parent}

    def has(self, part: str) -> bool:
        return self.file(part).lower() in self._texts

    def file(self, part: str) -> str:
        return f"{self.name}_{part}.txt"

    def text(self, part: str) -> str:
        """The part, without comments, and with a space for each separator."""
        checkpoint()
        if not self.has(part):
            raise FormatError(f"{self.file(part)} is missing")
        return _COMMENT.sub("", self._texts[self.file(part).lower()]()).translate(_SEPARATORS)

    def rows(self, part: str) -> Iterator[tuple[int, list[str]]]:
        """Each line that is not blank or a comment: its number, and its cells."""
        for number, line in enumerate(io.StringIO(self.text(part)), 1):
            if cells := line.split():
                yield number, cells

    def fault(self, part: str, row: int, problem: str) -> FormatError:
        line, _ = next(islice(self.rows(part), row, None))
        return FormatError(f"{self.file(part)}, line {line}: {problem}")

    def integers(self, part: str, width: int) -> Ints:
        text = self.text(part)
        if not text.strip():
            return np.zeros((0, width), dtype=np.int64)
        try:
            with warnings.catch_warnings(action="error"):  # or older numpy reads 1.5 as 1
                table = np.loadtxt(
                    io.BytesIO(text.encode()), np.int64, comments=None, ndmin=2, encoding="utf-8"
                )
        except ValueError:
            raise self._first_malformed(part, width) from None
        if table.shape[1] != width:
            raise self._first_malformed(part, width)
        return table

    def reals(self, part: str) -> NDArray[np.float64]:
        """The rows of real numbers, in which `nan` is a missing one."""
        text = self.text(part)
        if not text.strip():
            return np.zeros((0, 1))
        try:
            return np.loadtxt(io.StringIO(text), comments=None, ndmin=2)
        except ValueError:
            rows = [cells for _, cells in self.rows(part)]
        width = len(rows[0])
        for row, cells in enumerate(rows):
            if len(cells) != width or not all(map(_REAL.fullmatch, cells)):
                found = excerpt(", ".join(cells))
                raise self.fault(part, row, f"expected {counted(width, 'number')}, found {found}")
        raise FormatError(f"{self.file(part)}: expected numbers on each line")

    def _first_malformed(self, part: str, width: int) -> FormatError:
        expected = "a whole number" if width == 1 else f"{width} whole numbers"
        for row, (_, cells) in enumerate(self.rows(part)):
            if len(cells) != width or not all(re.fullmatch("[+-]?[0-9]{1,18}", c) for c in cells):
                found = excerpt(", ".join(cells))
                return self.fault(part, row, f"expected {expected}, found {found}")
        return FormatError(f"{self.file(part)}: expected {expected} on each line")


def _targets(files: _Files, part: str, measured: bool) -> NDArray[Any] | None:
    if not files.has(part):
        return None
    if measured:
        reals = files.reals(part)
        return reals[:, 0] if reals.shape[1] == 1 else reals
    ids, values = _distinct_rows(files, part)
    for dtype in (np.int64, np.float64):
        try:
            table = np.array([value.split(",") for value in values], dtype=dtype)[ids]
        except (ValueError, OverflowError):
            continue
        return table[:, 0] if table.shape[1:] == (1,) else table
    return np.array(values)[ids]


def _graph_indicator(files: _Files, y: NDArray[Any] | None, part: str) -> Ints:
    """The graph of each node, from 0. Only a list of classes can vouch for an empty graph."""
    graph_of = files.integers("graph_indicator", 1)[:, 0]
    check_size(len(graph_of))
    count = len(np.unique(graph_of)) if y is None else len(y)
    if (stray := (graph_of < 1) | (graph_of > count)).any():
        source = "in this file" if y is None else f"in {files.file(part)}"
        problem = f"there is no graph {graph_of[stray][0]}: the {count:,} {source} count from 1"
        raise files.fault("graph_indicator", int(stray.argmax()), problem)
    if count > (last := graph_of.max(initial=0)):
        raise FormatError(f"{files.file(part)} has {count:,} rows for {last:,} graphs")
    return graph_of - 1


def _edges(files: _Files, graph_of: Ints) -> tuple[Ints, Ints]:
    ends = files.integers("A", 2)
    if (stray := (ends < 1) | (ends > len(graph_of))).any():
        problem = f"there is no node {ends[stray][0]}: the {len(graph_of):,} nodes count from 1"
        raise files.fault("A", int(stray.argmax()) // 2, problem)
    ends -= 1
    sources, targets = ends.T
    if (crossing := graph_of[sources] != graph_of[targets]).any():
        raise files.fault("A", int(crossing.argmax()), "the edge joins two different graphs")
    return sources, targets


def _measurements(
    files: _Files, count: int, real_valued: bool | None, is_chosen: bool
) -> NDArray[np.float64]:
    if real_valued is not False and files.has("node_attributes"):
        reals = files.reals("node_attributes")
        _check_rows(files, "node_attributes", len(reals), count, "node")
        are_labels = reals == reals.round() if is_chosen else np.isin(reals, (0, 1))
        if real_valued or not are_labels.all():
            return reals
    return np.zeros((count, 0))


def _labels(
    files: _Files, kind: str, chosen: Attribute, count: int
) -> tuple[Ints, list[str] | list[None]]:
    present = [name for name in ("labels", "attributes") if files.has(f"{kind}_{name}")]
    if (name := choose_attribute(kind, present, chosen, defaults=["labels"])) is None:
        return np.zeros(count, dtype=np.int32), [None]
    ids, values = _distinct_rows(files, part := f"{kind}_{name}")
    _check_rows(files, part, len(ids), count, kind)
    if kind == "node":
        refuse_measurements(name, values)
    return ids, values


def _check_rows(files: _Files, part: str, rows: int, count: int, kind: str) -> None:
    if rows != count:
        raise FormatError(f"{files.file(part)} has {rows:,} rows for {count:,} {kind}s")


def _distinct_rows(files: _Files, part: str) -> tuple[Ints, list[str]]:
    """Each row's number among the distinct rows, and those, with commas between their cells."""
    line_ids, lines = encode(files.text(part).split("\n"))
    rows = [line.split() for line in lines]
    widths = np.array([len(row) for row in rows])[line_ids]
    line_ids, widths = line_ids[widths > 0], widths[widths > 0]
    if (ragged := widths != widths[:1]).any():
        problem = f"the first row has {widths[0]} values, and this one has {widths[ragged][0]}"
        raise files.fault(part, int(ragged.argmax()), problem)
    used, ids = np.unique(line_ids, return_inverse=True)
    return ids, [",".join(rows[i]) for i in used]
