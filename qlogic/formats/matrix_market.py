"""Matrix Market, through scipy's reader. A square matrix is a graph's adjacency matrix."""

import re
from io import BytesIO
from pathlib import Path

import numpy as np
from scipy import io, sparse

from qlogic.errors import FormatError, QLogicError
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.files import check_implied, excerpt, read_utf8
from qlogic.formats.options import Options
from qlogic.model import KripkeModel
from qlogic.model.arrays import check_size

__all__ = ["read"]

_HEADER = re.compile(rb"(?:\s++|%.*+)*+.*+\n")
_FILLED = re.compile(rb"\S[ \t]*+\n")
_WHOLE = rb"[+-]?\d++"
_REAL = rb"[+-]?(?:(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?|(?i:inf(?:inity)?))"
_VALUES = {
    "pattern": [],
    **{field: [_WHOLE] for field in ("integer", "unsigned-integer")},
    **{field: [_REAL] for field in ("real", "double")},
    "complex": [_REAL, _REAL],
}


def read(path: Path, options: Options) -> list[KripkeModel]:
    """Row i is world i, from 1 as in the file. An entry that is not 0 is an edge and its weight."""
    matrix, field = _parse(read_utf8(path).strip() + b"\n")
    graph, present = AttributedGraph(), matrix.data != 0
    graph.nodes = {i + 1: i for i in range(matrix.shape[0])}
    graph.sources, graph.targets = matrix.row[present].tolist(), matrix.col[present].tolist()
    weights = matrix.data[present]
    if options.edge_label:
        graph.columns["edge"]["weight"] = dict(enumerate(weights.tolist()))
    elif options.edge_label is None and field != "pattern" and np.any(weights != 1):
        options.notify("the entries are taken for weights, which are no labels")
    return [graph.to_model(options)]


def _parse(data: bytes) -> tuple["sparse.coo_array", str]:
    try:
        rows, columns, entries, layout, field, symmetry = io.mminfo(BytesIO(data))
        if rows != columns or not rows:
            raise FormatError(
                f"an adjacency matrix is square and not empty, and this is {rows:,} by {columns:,}"
            )
        check_size(rows, entries)
        if layout == "array" and symmetry != "general":  # a triangle is listed
            entries = rows * (rows + (-1 if symmetry == "skew-symmetric" else 1)) // 2
        _check_entries(data, entries, [_WHOLE] * 2 * (layout == "coordinate") + _VALUES[field])
        check_implied(rows - 2 * entries)
        return sparse.coo_array(io.mmread(BytesIO(data))), field
    except QLogicError:
        raise
    except (KeyError, OverflowError, RuntimeError, ValueError) as error:
        raise FormatError(f"this is not valid Matrix Market: {str(error)[:200]}") from error


def _check_entries(data: bytes, declared: int, cells: list[bytes]) -> None:
    """scipy reads a line as far as it can, 0,5 as 0, and makes room for all it is promised."""
    header = _HEADER.match(data)
    start = header.end() if header else len(data)
    entry = rb"[ \t]*+" + rb"[ \t]++".join(cells) + rb"[ \t]*+\n"
    if odd := re.compile(rb"^(?!%s|[ \t]*+$).++" % entry, re.M).search(data, start):
        line, found = data.count(b"\n", 0, odd.start()) + 1, excerpt(odd[0].decode())
        raise FormatError(f"line {line}: {found} is no entry of the kind that the header declares")
    if (count := len(_FILLED.findall(data, start))) != declared:
        raise FormatError(f"the header declares {declared:,} entries, and the file has {count:,}")
