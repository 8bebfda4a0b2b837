"""A graph with attributes, as most formats describe one, and the model that it stands for."""

import dataclasses
import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from qlogic.errors import FormatError, ModelError, listing, option
from qlogic.formats.files import blaming, check_implied, read_text, watched
from qlogic.formats.names import loose_text, note_twins
from qlogic.formats.options import Notify, Options
from qlogic.formats.tables import parse_table
from qlogic.model import KripkeModel, World
from qlogic.model.arrays import label_text
from qlogic.model.attributes import find_attribute, incidental_attributes, is_absent, read_labels
from qlogic.model.drawn import unpack_drawing
from qlogic.progress import checkpoint

__all__ = ["EMPTY_NAME", "AttributedGraph"]

# A graph attribute that we write, since an empty label is no label: the one relation is named "".
EMPTY_NAME = "edges_have_empty_name"

_ID_COLUMNS = ("id", "node_id", "node", "world", "vertex", "name")


class AttributedGraph:
    """Nodes and edges by index, with their attributes by column. An empty value is no value.

    `incidental` holds further attributes that, in the format at hand, are known to be no labels.
    """

    def __init__(self) -> None:
        self.nodes: dict[World, int] = {}
        self.sources: list[int] = []
        self.targets: list[int] = []
        self.columns: dict[str, dict[Any, dict[int, Any]]] = {
            "node": defaultdict(dict),
            "edge": defaultdict(dict),
        }
        self.incidental: dict[str, set[Any]] = {"node": set(), "edge": set()}
        self.start: object = None
        self.empty_name = False
        self._implied = self._redrawn = 0

    def node(self, name: World) -> int:
        """The index of a node, which is added if it is new."""
        return self.nodes.setdefault(name, len(self.nodes))

    def declare(self, name: World, attributes: Mapping[Any, Any]) -> None:
        """Add a node that must be new."""
        if name in self.nodes:
            raise FormatError(f"the node {name!r} is declared twice")
        self.describe("node", self.node(name), attributes)

    def connect(
        self, source: World, target: World, attributes: Mapping[Any, Any], directed: bool = True
    ) -> None:
        """Add an edge between nodes that exist. An undirected edge is two pairs."""
        try:
            tail, head = self.nodes[source], self.nodes[target]
        except KeyError as end:
            raise FormatError(f"the edge {source!r} -> {target!r} names no node {end}") from None
        self.describe("edge", len(self.sources), attributes)
        self.sources.append(tail)
        self.targets.append(head)
        if not directed:
            self.connect(target, source, attributes)

    def connect_as_drawn(
        self, source: World, target: World, attributes: Mapping[Any, Any], heads: tuple[bool, bool]
    ) -> None:
        """Add an edge by its arrowheads, at the source and the target. Two or none go both ways."""
        self._redrawn += heads != (False, True)
        ends = (target, source) if heads == (True, False) else (source, target)
        self.connect(*ends, attributes, directed=heads[0] != heads[1])

    def connect_all(
        self, sources: Sequence[World], targets: Sequence[World], columns: Mapping[str, list[str]]
    ) -> None:
        """Add directed edges in bulk, and those of their ends that are new."""
        for name, cells in columns.items():
            if any(cells):
                filled = itertools.compress(enumerate(cells, len(self.sources)), cells)
                self.columns["edge"][name].update(filled)
        names = [*sources, *targets]
        names[::2], names[1::2] = sources, targets
        nodes = defaultdict(itertools.count(len(self.nodes)).__next__, self.nodes)
        ends = list(map(nodes.__getitem__, watched(names)))
        self.nodes = dict(nodes)
        self.sources += ends[::2]
        self.targets += ends[1::2]

    def describe(self, kind: str, index: int, attributes: Mapping[Any, Any]) -> None:
        for name, value in attributes.items():
            if value is not None and value != "" and (type(value) is str or not is_absent(value)):
                self.columns[kind][name][index] = value

    def imply(self, count: int) -> None:
        """Account for edges or values that the file implies and does not spell out."""
        self._implied += count
        check_implied(self._implied)

    def to_model(
        self, options: Options, *, declares_nodes: bool = True, numbers_nodes: bool = False
    ) -> KripkeModel:
        """The model. A table of nodes may add some only if the format has no way to.

        In a format that numbers its nodes, their labels are their names, if no two share one.
        """
        for kind, columns in self.columns.items():
            unpack_drawing(kind, columns)
        if numbers_nodes:
            options = self._name_by_labels(options)
        if self._redrawn:
            options.notify(f"{self._redrawn:,} edges run backward or both ways, as they are drawn")
        node_label = options.node_label
        if options.nodes is not None:
            offered = self._join(options.nodes, options, may_add=not declares_nodes)
            if node_label is None and len(offered) == 1 and "props" not in self.columns["node"]:
                node_label = offered[0]
                options.notify(f"propositions come from the table's column {node_label!r}")
        worlds = self._worlds(options.world_name)
        try:
            props = self._labels("node", node_label, len(worlds), options.notify)
        except ModelError as error:
            if node_label or "label" in self._incidental("node") or not self._by_label():
                raise
            naming = option("world_name", repr("label"))
            raise ModelError(f"{error}. If the labels are mere names, say {naming}") from None
        relations = self._labels("edge", options.edge_label, len(self.sources), options.notify)
        if relations is None and self.empty_name and options.edge_label is not False:
            relations = [""] * len(self.sources)
        model = KripkeModel.from_arrays(
            len(worlds),
            np.array(self.sources, dtype=np.int64),
            np.array(self.targets, dtype=np.int64),
            props,
            relations,
        )
        if options.nodes is not None:
            note_twins(model.propositions(), "propositions", options.notify)
        start = self._start(worlds, options.notify)
        return KripkeModel.from_packed(
            worlds, model.labels, model.adjacency, None if start is None else worlds[start]
        )

    def _labels(self, kind: str, chosen: Any, count: int, notify: Notify) -> list[Any] | None:
        checkpoint()
        incidental = self._incidental(kind) if chosen is None else ()
        labels = read_labels(kind, self.columns[kind], count, chosen, incidental, notify)
        return list(map(labels.get, range(count))) if labels else None

    def _by_label(self) -> dict[str, World]:
        """The nodes by their labels, if each has its own."""
        labels = self.columns["node"].get("label", {})
        named = {label_text(labels[i]): node for node, i in self.nodes.items() if i in labels}
        return named if len(named) == len(self.nodes) else {}

    def _name_by_labels(self, options: Options) -> Options:
        if not (named := self._by_label()):
            return options
        self.incidental["node"].add("label")
        if self.start is not None:
            self.start = named.get(str(self.start), self.start)
        if options.world_name is not None or options.node_label == "label":
            return options
        options.notify("the nodes' labels name the worlds")
        return dataclasses.replace(options, world_name="label")

    def _incidental(self, kind: str) -> Collection[Any]:
        usual = incidental_attributes(kind, self.columns[kind], list(self.nodes))
        if kind == "edge" and self._is_petri_net():  # there a weight is a number of tokens
            weights = self.columns[kind].get("weight", {}).values()
            if any(str(weight) not in ("1", "1.0") for weight in weights):
                usual.discard("weight")
        return usual | self.incidental[kind]

    def _is_petri_net(self) -> bool:
        """Whether each edge joins nodes of two shapes, as an arc joins a place and a transition."""
        shape = self.columns["node"].get("shape", {}).get
        return all(shape(s) != shape(t) for s, t in zip(self.sources, self.targets, strict=True))

    def _worlds(self, attribute: str | None) -> tuple[World, ...]:
        columns = self.columns["node"]
        if attribute is None or (attribute == "id" and "id" not in columns):
            return tuple(self.nodes)
        name = find_attribute("node", columns, attribute)
        self.incidental["node"].add(name)
        if lacking := [node for node, i in self.nodes.items() if i not in columns[name]]:
            raise FormatError(f"{name!r} cannot name the worlds: {listing(lacking)} lack it")
        worlds = tuple(label_text(columns[name][i]) for i in range(len(self.nodes)))
        if len(set(worlds)) < len(worlds):
            [(shared, count)] = Counter(worlds).most_common(1)
            raise FormatError(f"{name!r} cannot name the worlds: {count} nodes have {shared!r}")
        return worlds

    def _start(self, worlds: Sequence[World], notify: Notify) -> int | None:
        """The node that the start names: by its id, as a world, or as igraph does, by `name`."""
        if self.start is None:
            return None
        if isinstance(self.start, str | int) and self.start in self.nodes:
            return self.nodes[self.start]
        wanted, names = loose_text(self.start), self.columns["node"].get("name", {})
        for naming in (enumerate(self.nodes), enumerate(worlds), names.items()):
            if len(found := [i for i, name in naming if loose_text(name) == wanted]) == 1:
                return found[0]
        notify(f"the graph's start, {self.start!r}, is no node, so the model has no start")
        return None

    def _join(self, path: Path, options: Options, may_add: bool) -> list[str]:
        """Take node attributes from a table. Returns its columns that could be labels."""
        known = {loose_text(node): i for node, i in self.nodes.items()}
        before, listed = len(self.nodes), set()
        with blaming(path):
            header, rows = parse_table(loose_text(read_text(path)))
            key = _id_column(header)
            for line, cells in rows:
                attributes = dict(zip(header, cells, strict=True))
                if not any(cells):
                    continue
                if (name := loose_text(attributes.pop(key))) in listed:
                    raise FormatError(f"line {line}: the node {name!r} is listed twice")
                if not name or (name not in known and not may_add):
                    raise FormatError(f"line {line}: the graph has no node {name!r}")
                listed.add(name)
                self.describe("node", known[name] if name in known else self.node(name), attributes)
            if known and listed.isdisjoint(known):
                raise FormatError(f"the column {key!r} names none of the nodes {listing(known)}")
        added = list(self.nodes)[before:]
        options.notify(
            f"{path} describes {len(listed):,} of the {len(self.nodes):,} nodes"
            + (f", and adds {listing(added, 3)} without edges" if added else "")
        )
        if header[0] == "1":  # the index that pandas and R write, without a name
            self.incidental["node"].add("1")
        incidental = {*self._incidental("node"), options.world_name}
        return [name for name in header if name in self.columns["node"] and name not in incidental]


def _id_column(header: list[str]) -> str:
    """It must be named, since a table without a header would otherwise lose its first row."""
    folded = {name.casefold(): name for name in header}
    for name in _ID_COLUMNS:
        if name in folded:
            return folded[name]
    raise FormatError(f"a header must name the column of nodes 'id'; it has {listing(header)}")
