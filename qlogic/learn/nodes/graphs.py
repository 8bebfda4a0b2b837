"""One graph whose worlds have features, and its labels, from whatever form they come in."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, listing, option
from qlogic.learn.data_objects import as_array, field_of
from qlogic.learn.nodes.features import Features, attribute_features, matrix_features, of_model
from qlogic.learn.targets import Targets, encode_labels
from qlogic.model import KripkeModel, World
from qlogic.model.arrays import Ints, label_text, propositions_of
from qlogic.model.attributes import find_attribute, incidental_attributes
from qlogic.model.kripke import Attribute
from qlogic.model.networkx_graphs import nodes_of

__all__ = ["NodeGraph", "read_graph"]

_FORMS = "a KripkeModel, a networkx graph, or a pair of edges and features"
# With fewer labels, one column of a wide table may well agree with them all by chance.
_TELLING_LABELS = 30


@dataclass(frozen=True, eq=False)
class NodeGraph:
    """A model, with attributes by name and world index, and a matrix of features if any came.

    The attributes that are `given` came as features, so none of them is taken for an id or a style.
    """

    model: KripkeModel
    attributes: Mapping[Any, Mapping[int, Any]]
    matrix: Features | None = None
    given: Collection[str] = ()

    def __len__(self) -> int:
        return len(self.model.worlds)

    def rows(self, worlds: Iterable[World]) -> Ints:
        """The indices of some worlds, or of those that a mask marks."""
        listed: Any = as_array(worlds).tolist() if hasattr(worlds, "numpy") else list(worlds)
        is_mask = listed and all(isinstance(each, bool | np.bool_) for each in listed)
        if not is_mask or isinstance(self.model.worlds[0], bool):
            return np.array([self.model.index(world) for world in listed], dtype=np.int64)
        if len(listed) != len(self):
            raise ArgumentError(f"the mask has {len(listed):,} entries for {len(self):,} worlds")
        return np.flatnonzero(listed)

    def labels(self, y: Any) -> tuple[Targets, Ints]:
        """The classes, and each world's number among them, or -1."""
        if isinstance(y, str):
            y = self._column(find_attribute("node", self.attributes, y))
        elif isinstance(y, Mapping | pd.Series) and not self._is_by_position(y):
            given = {self.model.index(world): label for world, label in y.items()}
            y = [given.get(i) for i in range(len(self))]
        elif np.ma.isMaskedArray(y):
            y = y.tolist()
        elif hasattr(y, "numpy") or isinstance(y, np.ndarray):
            y = y[:, 0] if (y := as_array(y)).shape[1:] == (1,) else y
        if (cells := np.asarray(y, dtype=object)).ndim != 1:
            raise ArgumentError(
                "y must have a label for each world, map worlds to labels, or name an attribute"
            )
        if len(y) != len(self):
            raise ArgumentError(
                f"there are {len(y):,} labels for {len(self):,} worlds; None is a missing label"
            )
        if not (known := cells[~pd.isna(cells)].tolist()):
            raise ArgumentError("no world has a label")
        if strays := [label for label in known if isinstance(label, float) and label % 1]:
            raise ArgumentError(
                f"a label such as {strays[0]} is a measurement, and worlds are only classified. "
                "Turn the labels into names or whole numbers first"
            )
        targets, codes = encode_labels(y, len(self))
        return targets, codes[:, 0]

    def readable(self, chosen: Attribute, y: Any) -> list[Any]:
        """The attributes to take features from. The one that holds the labels is never one."""
        target = find_attribute("node", self.attributes, y) if isinstance(y, str) else None
        if chosen is False:
            return []
        if chosen is not None:
            parts = [chosen] if chosen in self.attributes else chosen.split(",")
            names = [find_attribute("node", self.attributes, part.strip()) for part in parts]
            if target in names:
                raise ArgumentError(f"{target!r} is what is predicted, so it cannot be a feature")
            return names
        columns = {name: dict(values) for name, values in self.attributes.items()}
        # A place or a size draws a node, but may as well predict its class.
        incidental = incidental_attributes("node", columns, self.model.worlds)
        incidental -= {"x", "y", "z", "size", "weight", "width", "height", *self.given}
        names = [name for name in columns if name != target and name not in incidental]
        if target is not None:
            return names
        targets, codes = self.labels(y)
        return [name for name in names if not self._holds_labels(name, targets, codes)]

    def features(self, names: Collection[Any], others: bool = True) -> Features:
        """Those of some attributes and, if `others`, the model's propositions and the matrix."""
        parts = [of_model(self.model if others else self.model.without_propositions())]
        parts += [self.matrix] if self.matrix and others else []
        parts += [attribute_features(str(n), self.attributes.get(n, {}), len(self)) for n in names]
        return Features.joining(parts)

    def _column(self, name: Any) -> list[Any]:
        return [self.attributes[name].get(i) for i in range(len(self))]

    def _is_by_position(self, y: Any) -> bool:
        """Whether a series has pandas' default index, and the worlds are not those numbers."""
        is_plain = isinstance(y, pd.Series) and y.index.equals(pd.RangeIndex(len(self)))
        return is_plain and set(self.model.worlds) != set(y.index)

    def _holds_labels(self, name: Any, targets: Targets, codes: Ints) -> bool:
        """Whether `y` was copied from an attribute, which then has the held-out labels too."""
        values, known = self.attributes[name], np.flatnonzero(codes >= 0).tolist()
        classes = [label_text(each) for each in targets.classes.tolist()]
        pairs = {(label_text(values[i]), classes[codes[i]]) for i in known if i in values}
        if not values.keys() >= set(known) or len(pairs) != len(classes):
            return False
        if all(value == label for value, label in pairs):
            return True
        if name in self.given and len(known) < _TELLING_LABELS:
            return False
        if len(set(map(label_text, values.values()))) == len(dict(pairs)) == len(classes) > 1:
            raise ArgumentError(
                f"the attribute {name!r} is the labels under other names, so it would give away "
                f"those to predict. Name the attributes to learn from with {option('node_label')}"
                f", or none with node_label=False; there are {listing(self.attributes)}"
            )
        return False


def read_graph(X: Any, edge_label: Attribute = None, target: object = None) -> NodeGraph:
    """A model, a networkx graph, a data object, or a pair of a graph and its features.

    In a pair, the graph may also be a sparse adjacency matrix, or an array with a row for each
    edge. A mapping with `edges` and `node_features` has undirected edges, as an .npz file does.
    If `target` names a proposition, that becomes an attribute, true or false.
    """
    graph = X if isinstance(X, NodeGraph) else _read(X, edge_label)
    model = graph.model
    if not isinstance(target, str):
        return graph
    props = {
        i: propositions_of(value, "the nodes' 'props'")
        for i, value in graph.attributes.get("props", {}).items()
    }
    if target not in model.propositions() and not any(target in each for each in props.values()):
        return graph
    truth = {
        i: target in model.propositions_at(i).union(props.get(i, ())) for i in range(len(graph))
    }
    others = {"props": {i: sorted(each - {target}) for i, each in props.items()}} if props else {}
    attributes = {target: truth, **graph.attributes, **others}
    return replace(graph, model=model.with_proposition(target, []), attributes=attributes)


def _read(X: Any, edge_label: Attribute) -> NodeGraph:
    is_stored = isinstance(X, Mapping) and {"edges", "node_features"} <= X.keys()
    if is_stored:
        X = X["edges"], X["node_features"]
    elif (ends := field_of(X, "edge_index")) is not None:
        ends, x = as_array(ends).T, field_of(X, "x", "node_feat")
        X = ends, np.zeros((field_of(X, "num_nodes") or ends.max() + 1, 0)) if x is None else x
    graph, given = X if isinstance(X, tuple) and len(X) == 2 else (X, None)
    frame = given if isinstance(given, pd.DataFrame) else None
    if frame is not None:
        given = np.zeros((len(frame), 0))
    matrix = None if given is None else matrix_features(given)
    attributes: Mapping[Any, Mapping[int, Any]] = {}
    if isinstance(graph, KripkeModel):
        model = graph.merge_relations() if edge_label is False else graph
    elif hasattr(graph, "is_directed") and hasattr(graph, "nodes"):
        model = KripkeModel.from_networkx(graph, False, edge_label)
        attributes = {
            name: {i: v for i, v in values.items() if not (isinstance(v, str) and not v)}
            for name, values in nodes_of(graph).columns.items()
        }
    elif scipy.sparse.issparse(graph):
        if graph.shape != (graph.shape[0], graph.shape[0]):
            raise ArgumentError(f"an adjacency matrix must be square, not of shape {graph.shape}")
        model = KripkeModel.from_arrays(graph.shape[0], *graph.nonzero())
    elif matrix is not None:
        edges = _edges(graph)
        edges = np.concatenate([edges, edges[:, ::-1]]) if is_stored else edges
        model = KripkeModel.from_arrays(matrix.values.shape[0], *edges.T)
    else:
        raise ArgumentError(f"expected {_FORMS}, not a {type(X).__name__}")
    if matrix is not None and (rows := matrix.values.shape[0]) != len(model.worlds):
        raise ArgumentError(f"there are {rows:,} rows of features for {len(model.worlds):,} worlds")
    columns = {} if frame is None else _columns(frame, model)
    return NodeGraph(model, {**attributes, **columns}, matrix, tuple(columns))


def _columns(frame: pd.DataFrame, model: KripkeModel) -> dict[str, dict[Any, Any]]:
    """As attributes. The rows are in the order of the worlds, unless the index names those."""
    if len(repeated := frame.columns[frame.columns.duplicated()]):
        raise ArgumentError(f"two features have one name: {listing(repeated.tolist())}")
    if set(frame.index) == set(model.worlds):
        frame = frame.loc[list(model.worlds)]
    return {str(name): c.dropna().to_dict() for name, c in frame.reset_index(drop=True).items()}


def _edges(given: Any) -> NDArray[Any]:
    try:
        edges = as_array(given)
    except ValueError:
        raise ArgumentError("each edge must have a source and a target") from None
    if not edges.size:
        return np.zeros((0, 2), dtype=np.int64)
    if edges.ndim != 2 or 2 not in edges.shape:
        raise ArgumentError(f"the edges must be an array of pairs, not of shape {edges.shape}")
    return edges if edges.shape[1] == 2 else edges.T
