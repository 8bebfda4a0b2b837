"""Matrix Market, through scipy's reader. A square matrix is a graph's adjacency matrix."""

from io import BytesIO
from pathlib import Path

import numpy as np
from scipy import io, sparse

from qlogic.errors import FormatError, QLogicError
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.files import check_implied, read_utf8
from qlogic.formats.options import Options
from qlogic.model import KripkeModel
from qlogic.model.arrays import check_size

__all__ = ["read"]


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
        rows, columns, entries, layout, field, _ = io.mminfo(BytesIO(data))
        if rows != columns:
            raise FormatError(f"an adjacency matrix is square, and this is {rows:,} by {columns:,}")
        check_size(rows, entries)
        if entries > len(data) * (1 if layout == "coordinate" else 2):  # before room is made
            raise FormatError(f"the header declares {entries:,} entries, and the file has fewer")
        check_implied(rows - 2 * entries)
        return sparse.coo_array(io.mmread(BytesIO(data))), field
    except QLogicError:
        raise
    except (OverflowError, RuntimeError, ValueError) as error:
        raise FormatError(f"this is not valid Matrix Market: {str(error)[:200]}") from error
