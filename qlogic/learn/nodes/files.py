"""A graph with its labels, and perhaps its own splits, from an .npz file or any graph file."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, FormatError, LimitError, listing, option
from qlogic.formats import load
from qlogic.formats.files import PathLike, as_path, blaming
from qlogic.formats.options import Notify, quietly
from qlogic.learn.data import Split
from qlogic.learn.nodes.features import numbers_in
from qlogic.learn.nodes.graphs import NodeGraph, read_graph
from qlogic.learn.targets import Targets
from qlogic.model.arrays import Ints
from qlogic.model.attributes import find_attribute
from qlogic.model.kripke import Attribute
from qlogic.model.measurements import setting_aside

__all__ = ["NodeData", "load_nodes"]

MAX_BYTES = 8_000_000_000
_ARRAYS = ("node_features", "edges")
_MASKS = ("train_masks", "val_masks", "test_masks")


@dataclass(frozen=True, eq=False)
class NodeData:
    """The `graph` holds no labels. `codes` numbers each world's class, or is -1."""

    name: str
    graph: NodeGraph
    targets: Targets
    codes: Ints
    splits: tuple[Split, ...]

    def labels(self, rows: Ints | None = None) -> list[Any]:
        """A label for each world, which is None outside the rows."""
        codes = np.full((len(self.codes), 1), -1)
        chosen = slice(None) if rows is None else rows
        codes[chosen, 0] = self.codes[chosen]
        labels: list[Any] = self.targets.decode(codes).tolist()
        return labels


def load_nodes(
    path: PathLike,
    target: str | None = None,
    node_label: Attribute = None,
    edge_label: Attribute = None,
    *,
    notify: Notify = quietly,
    **reading: Any,
) -> NodeData:
    """The worlds of a file, labeled by the attribute, proposition or array `target`.

    `node_label` is as in `QWLNodeClassifier`, and the other arguments are those of `qlogic.load`.
    """
    path, splits = as_path(path), list[Split]()
    y: Any = target
    if path.suffix.lower() == ".npz":
        if given := [name for name, value in reading.items() if value and name != "undirected"]:
            raise ArgumentError(f"{option(given[0])} does not apply to an .npz file")
        with blaming(path):
            arrays = _read_arrays(path, (*_ARRAYS, target := target or "node_labels"))
            graph, y = read_graph(arrays), _stored_labels(arrays[target])
            splits = _splits(arrays, graph.labels(y)[1] >= 0)
    elif target is None:
        raise ArgumentError(f"name the attribute to predict with {option('node_target', 'NAME')}")
    else:
        graph = _read_attributed(path, edge_label, notify=notify, **reading)
        graph = read_graph(graph, target=target)
    with blaming(path):
        targets, codes = graph.labels(_as_numbers(graph, y) if isinstance(y, str) else y)
        features = graph.features(graph.readable(node_label, y), node_label is not False)
    if isinstance(y, str):
        notify(f"the features are {listing(features.names) or 'none'}")
    bare = NodeGraph(graph.model.without_propositions(), {}, features)
    return NodeData(path.name.partition(".")[0], bare, targets, codes, tuple(splits))


def _read_attributed(path: Path, edge_label: Attribute, **reading: Any) -> NodeGraph:
    """The file's model, with the attributes of its nodes in place of labels from them."""
    with setting_aside(None) as graphs:
        model = load(path, False if reading.get("nodes") else None, edge_label, **reading)
    if len(graphs) > 1:
        raise FormatError(f"{path} has {len(graphs):,} graphs; worlds are classified in one")
    names = {"1", str(reading.get("world_name")).casefold()}  # 1 is a table's unnamed index
    columns = graphs[0].columns if graphs else {}
    return NodeGraph(model, {n: v for n, v in columns.items() if str(n).casefold() not in names})


def _as_numbers(graph: NodeGraph, target: str) -> Any:
    """Where a file's labels all spell numbers, 1 and 1.0 are one class, and NA is none."""
    values = graph.attributes[find_attribute("node", graph.attributes, target)]
    numbers = numbers_in(target, values, len(graph))
    if list(numbers) != [target] or any(isinstance(value, bool) for value in values.values()):
        return target
    return [int(n) if n.is_integer() else n for n in numbers[target].tolist()]


def _read_arrays(path: Path, required: tuple[str, ...]) -> dict[str, NDArray[Any]]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            if lacking := [name for name in required if name not in stored]:
                raise FormatError(f"it lacks {listing(lacking)}, and has {listing(stored.files)}")
            if (size := sum(e.file_size for e in zipfile.ZipFile(file).infolist())) > MAX_BYTES:
                raise LimitError(f"{size:,} bytes of arrays are past the limit of {MAX_BYTES:,}")
            return {name: _array(stored, name) for name in (*required, *_MASKS) if name in stored}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise FormatError(f"this is no readable .npz file: {error}") from None


def _array(stored: Any, name: str) -> NDArray[Any]:
    try:
        array = stored[name]
    except (ValueError, MemoryError) as error:
        is_pickled = "allow_pickle" in str(error)
        cause = (
            "it holds pickled objects, and reading those could run code" if is_pickled else error
        )
        raise FormatError(f"{name!r} cannot be read: {cause}") from None
    if not isinstance(array, np.ndarray) or not array.ndim:
        raise FormatError(f"{name!r} is not an array")
    return array


def _stored_labels(labels: NDArray[Any]) -> NDArray[Any]:
    """Beside classes that count from 0, -1 is a missing label. Beside 1 alone it is a class."""
    labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
    is_numbered = labels.dtype.kind in "if" and (labels == 0).any() and not (labels < -1).any()
    return np.ma.masked_equal(labels, -1) if is_numbered else labels


def _splits(arrays: dict[str, NDArray[Any]], is_labeled: NDArray[np.bool_]) -> list[Split]:
    if arrays.keys().isdisjoint(_MASKS):
        return []
    if lacking := [name for name in _MASKS[::2] if name not in arrays]:
        raise FormatError(f"it has masks, but lacks {listing(lacking)}")
    shape = len(np.atleast_2d(arrays[_MASKS[0]])), len(is_labeled)
    masks = [np.atleast_2d(arrays.get(name, np.zeros(shape))) for name in _MASKS]
    for name, mask in zip(_MASKS, masks, strict=True):
        if mask.shape != shape or not np.isin(mask, (0, 1)).all():
            raise FormatError(
                f"{name!r} must have a row for each split, with true or false for each of the "
                f"{shape[1]:,} worlds; its shape is {mask.shape}"
            )
    splits = []
    for number, parts in enumerate(np.stack(masks, axis=1).astype(bool)):
        if len(shared := np.flatnonzero(parts.sum(axis=0) > 1)):
            raise FormatError(f"in split {number}, the world {shared[0]} is in two masks")
        splits.append(split := Split(*map(np.flatnonzero, parts & is_labeled)))
        if not len(split.train) or not len(split.test):
            raise FormatError(f"split {number} needs labeled worlds both to train and to test")
    return splits
