"""Graphs of PyTorch Geometric and OGB, known by their fields. Neither library is imported."""

import dataclasses
import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, ModelError, listing, option, whole_number
from qlogic.learn.featurization import Featurization, FeaturizedGraphs
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import (
    Ints,
    check_size,
    encode,
    label_text,
    offsets_of,
    pack_edges,
    pack_labels,
    row_text,
)
from qlogic.model.inputs import endpoints
from qlogic.model.measurements import vector_of

__all__ = ["as_array", "field_of", "is_data_object", "read_data_objects", "targets_of"]

Features = dict[str, NDArray[Any]]


class _Graph(NamedTuple):
    size: int
    ends: Ints
    x: NDArray[Any] | None
    edge_attr: NDArray[Any] | None


def is_data_object(item: Any) -> bool:
    """Whether this is a graph of either library, perhaps in a pair with its target, as in OGB."""
    graph = _unpaired(item)
    return any(field_of(graph, name) is not None for name in ("edge_index", "num_nodes"))


def as_array(values: Any) -> NDArray[Any]:
    """Also of a tensor that is sparse, has a gradient, or is on another device."""
    values = values.to_dense() if getattr(values, "is_sparse", False) else values
    for method in ("detach", "cpu", "numpy"):
        values = getattr(values, method)() if hasattr(values, method) else values
    return np.asarray(values)


def targets_of(items: Sequence[Any]) -> NDArray[Any]:
    """The target, or the row of targets, that each graph carries."""
    found = [item[1] if item is not _unpaired(item) else field_of(item, "y") for item in items]
    if not found or any(y is None for y in found):
        raise ArgumentError("pass y: not every graph carries its own")
    rows = [as_array(y).ravel() for y in found]
    if len(set(map(len, rows))) > 1:
        raise ArgumentError("the graphs' y differ in length, so they are not targets of graphs")
    return np.concatenate(rows) if len(rows[0]) == 1 else np.stack(rows)


def read_data_objects(items: Sequence[Any], asked: Featurization) -> FeaturizedGraphs:
    """Whole features of a node are propositions such as `x[2]=1`, and those of an edge name its
    relation. Real features of nodes are measurements."""
    for chosen, names in (
        (asked.node_label, "x node_feat"),
        (asked.edge_label, "edge_attr edge_feat"),
    ):
        if chosen and chosen not in names.split():
            raise ArgumentError(
                f"a data object is labeled by {listing(names.split())}, not {chosen!r}"
            )
    graphs = [_graph(_unpaired(item), index) for index, item in enumerate(items)]
    sizes, edge_counts = [g.size for g in graphs], [g.ends.shape[1] for g in graphs]
    offsets = offsets_of(sizes)
    check_size(size := int(offsets[-1]), sum(edge_counts))
    ends = np.hstack([graph.ends for graph in graphs]) + np.repeat(offsets[:-1], edge_counts)
    nodes = {} if asked.node_label is False else _features("x", [g.x for g in graphs], sizes)
    asked.check_same_features(Featurization(width=len(nodes)))
    edges = {}
    if asked.edge_label is not False and not asked.merge_relations:
        edges = _features("edge_attr", [g.edge_attr for g in graphs], edge_counts)
    if (real := asked.real_valued) is None:
        real = (*_real_columns(nodes), *_real_columns(edges))
        if unused := [name for name in edges if name in real]:
            warnings.warn(f"real features of edges are not used: {listing(unused)}", stacklevel=2)
    label_ids, labels = _distinct_rows(nodes, real, size, "node_label")
    relation_ids, relations = _distinct_rows(edges, real, ends.shape[1], "edge_label")
    # As with a one-hot feature, 0 is the absence of the others; but a lone feature is a name.
    sets = [
        frozenset(f"{name}={label_text(v + 0)}" for name, v in row.items() if v or name == "x")
        for row in labels
    ]
    relation_names = [row_text(row.values()) or None for row in relations]
    union = KripkeModel.from_packed(
        range(size),
        pack_labels(label_ids, sets),
        pack_edges(size, ends[0], ends[1], relation_ids, relation_names),
    )
    measurements = {name: nodes[name].astype(np.float64) for name in nodes if name in real}
    read = dataclasses.replace(asked, real_valued=real, width=len(nodes))
    return read.finish(GraphCollection(union, offsets), measurements=measurements)


def _unpaired(item: Any) -> Any:
    return item[0] if type(item) in (tuple, list) and len(item) == 2 else item


def field_of(graph: Any, *names: str) -> Any:
    found = (graph.get(n) if isinstance(graph, Mapping) else getattr(graph, n, None) for n in names)
    return next((value for value in found if value is not None), None)


def _graph(graph: Any, index: int) -> _Graph:
    try:
        if not is_data_object(graph):
            raise ModelError(
                f"expected a data object like the others, not a {type(graph).__name__}"
            )
        if field_of(graph, "edge_index") is None:
            if (
                field_of(graph, "adj", "adj_t", "edge_types", "edge_index_dict", "ndata")
                is not None
            ):
                raise ModelError("its edges must be in one edge_index")
            ends = np.zeros((2, 0), dtype=np.int64)
        else:
            ends = as_array(field_of(graph, "edge_index"))
        if ends.size and (ends.ndim != 2 or len(ends) != 2):
            raise ModelError(f"edge_index must have two rows, and its shape is {ends.shape}")
        x, edge_attr = field_of(graph, "x", "node_feat"), field_of(graph, "edge_attr", "edge_feat")
        if (size := field_of(graph, "num_nodes")) is None:
            size = int(ends.max(initial=-1)) + 1 if x is None else len(as_array(x))
        size = whole_number(as_array(size).item(), "num_nodes")
        ends = endpoints(ends.ravel(), size, "edge_index").reshape(2, -1)
        return _Graph(size, ends, _rows(x, size, "node"), _rows(edge_attr, ends.shape[1], "edge"))
    except (ModelError, ArgumentError) as error:
        raise ModelError(f"graph {index}: {error}") from None


def _rows(features: Any, count: int, kind: str) -> NDArray[Any] | None:
    if features is None:
        return None
    table = as_array(features)
    if table.dtype.kind not in "biuf" or table.shape[:1] != (count,):
        raise ModelError(
            f"expected a row of numbers for each of {count:,} {kind}s, "
            f"and found {table.dtype} of the shape {table.shape}"
        )
    return table.reshape(count, -1) if table.size else None


def _features(name: str, tables: Sequence[NDArray[Any] | None], counts: Sequence[int]) -> Features:
    widths = {i: 0 if t is None else t.shape[1] for i, t in enumerate(tables) if counts[i]}
    first = next(iter(widths), 0)
    for i, width in widths.items():
        if width != widths[first]:
            raise ModelError(
                f"{name} is {widths[first]} wide in graph {first}, and {width} in graph {i}"
            )
    present = [table for table in tables if table is not None]
    return vector_of(name, np.concatenate(present)) if present else {}


def _real_columns(features: Features) -> list[str]:
    """Both libraries keep labels as floats too, and PyG puts TU's one-hot labels after its reals.

    So columns other than bits are real if any has a fraction or a gap, or if the bits are one-hot.
    """
    floats = {name: column for name, column in features.items() if column.dtype.kind == "f"}
    bits = {name: c for name, c in floats.items() if ((c == 0) | (c == 1)).all()}
    others = [name for name in floats if name not in bits]
    is_one_hot = len(bits) > 1 and (np.sum(list(bits.values()), axis=0) == 1).all()
    return others if is_one_hot or not all(_is_whole(floats[name]) for name in others) else []


def _is_whole(column: NDArray[Any]) -> bool:
    return column.dtype.kind != "f" or bool(
        (np.isfinite(column) & (column == column.round())).all()
    )


def _distinct_rows(
    features: Features, real: Collection[str], count: int, keyword: str
) -> tuple[Ints, list[dict[str, Any]]]:
    """Each row's number among the distinct rows of the labeling features, and those."""
    labeling = {name: column for name, column in features.items() if name not in real}
    if not labeling:
        return np.zeros(count, dtype=np.int32), [{}]
    if strays := [name for name, column in labeling.items() if not _is_whole(column)]:
        raise ModelError(
            f"{strays[0]} is read as a label, as it was in training, but is not always a whole "
            f"number. Correct it, or ignore the features with {option(keyword, 'False')}"
        )
    table = np.column_stack(list(labeling.values()))
    ids, rows = encode(table.view(f"V{table.itemsize * table.shape[1]}").ravel().tolist())
    return ids, [
        dict(zip(labeling, np.frombuffer(r, table.dtype).tolist(), strict=True)) for r in rows
    ]
