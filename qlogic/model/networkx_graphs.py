"""Conversion to and from networkx, and the choice of which attributes are labels."""

import ast
import json
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import TYPE_CHECKING, Any

from qlogic.errors import ModelError, listing, suggestion

if TYPE_CHECKING:
    import networkx as nx

    from qlogic.model.kripke import Attribute, KripkeModel

__all__ = [
    "Columns",
    "choose_attribute",
    "find_attribute",
    "incidental_attributes",
    "is_absent",
    "label_column",
    "read_networkx",
    "write_networkx",
]

# For each attribute, its value at the index of each node or edge that has it.
Columns = Mapping[Any, Mapping[int, Any]]

_DEFAULTS = {"node": ("props",), "edge": ("relation", "label")}
_IDS_AND_WEIGHTS = {
    "node": {"id", "index", "_igraph_index", "weight"},
    "edge": {"id", "index", "_igraph_index", "edge id", "weight", "weights"},
}
_DRAWING = frozenset(
    """pos width height shape shape_type style fill fillcolor fontcolor fontname fontsize
    penwidth arrowhead arrowtail arrowsize graphics labelgraphics viz""".split()  # noqa: SIM905
)
# Alone, a letter is as likely a proposition. Numbers under all of these names place or paint.
_COORDINATES = (("x", "y"), ("x", "y", "z"), ("r", "g", "b"), ("r", "g", "b", "a"))
_AMOUNTS = {"node": (("size",),), "edge": (("size",), ("value",))}
_SERIAL = re.compile(r"e?[0-9]+")  # how networkx and GraphML's writers number edges
_PAINT = re.compile(r"#[0-9a-fA-F]{3,8}|rgba?\(.*\)")


def find_attribute(kind: str, present: Collection[Any], name: str) -> Any:
    """The attribute of this name, in any letter case, among those of the nodes or edges."""
    if (found := _lookup(present, name)) is None:
        known = f"; they have {listing(present)}" if present else "; they have none"
        hint = suggestion(name, present) or known
        raise ModelError(f"no {kind} has the attribute {name!r}{hint}")
    return found


def choose_attribute(
    kind: str,
    present: Collection[Any],
    chosen: "Attribute",
    incidental: Collection[Any] = (),
    defaults: Sequence[str] = (),
) -> Any:
    """Which attribute labels the nodes or the edges (`kind`), or None if none does.

    Without a choice or a default, all that are present must be incidental.
    """
    if chosen is False:
        return None
    if chosen is not None:
        return find_attribute(kind, present, chosen)
    for default in defaults or _DEFAULTS[kind]:
        if (found := _lookup(present, default)) is not None:
            return found
    if candidates := [name for name in present if name not in incidental]:
        raise ModelError(
            f"the {kind}s carry {listing(candidates)}, and none was chosen as their label. "
            f"Choose one with {kind}_label={candidates[0]!r} (--{kind}-label), "
            f"or ignore them with {kind}_label=False (--unlabeled)"
        )
    return None


def label_column(
    kind: str, columns: Columns, chosen: "Attribute", incidental: Collection[Any]
) -> Mapping[int, Any]:
    """The label of each node or edge that has one. Each falls back on the next default alone."""
    name = choose_attribute(kind, columns, chosen, incidental)
    labels = columns.get(name, {})
    for default in _DEFAULTS[kind] if chosen is None else ():
        for other in columns:
            if other != name and str(other).casefold() == default:
                labels = {**columns[other], **labels}
    return {i: _spelled_list(v) for i, v in labels.items()} if kind == "node" else labels


def is_absent(value: object) -> bool:
    """Whether a value stands for none, as NaN does for pandas and igraph."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def incidental_attributes(kind: str, columns: Columns, nodes: Sequence[Any] = ()) -> set[Any]:
    """The attributes that are ids or weights, or only draw. Nothing logical is lost with them.

    Some names can be either, and there the values decide: a `name` is an id if each node has its
    own, a `label` if it repeats the node's id, and an edge's `key` if it is a serial number. A
    `color` only draws if it is a color code.

    >>> incidental_attributes("node", {"color": {0: "red"}, "name": {0: "Ada"}, "r": {0: 1}}, [0])
    {'name'}
    """
    folded = {str(name).casefold(): values for name, values in columns.items()}
    found = {*_IDS_AND_WEIGHTS[kind], *_DRAWING}
    for group in (*_COORDINATES, *_AMOUNTS[kind]):
        if all(name in folded and all(map(_is_number, folded[name].values())) for name in group):
            found.update(group)
    if all(_PAINT.fullmatch(str(value)) for value in folded.get("color", {}).values()):
        found.add("color")
    if kind == "node":
        if len(set(map(str, folded.get("name", {}).values()))) == len(nodes):
            found.add("name")
        if all(str(text) == str(nodes[i]) for i, text in folded.get("label", {}).items()):
            found.add("label")
    elif all(_SERIAL.fullmatch(str(key)) for key in folded.get("key", {}).values()):
        found.add("key")
    return {name for name in columns if str(name).casefold() in found}


def read_networkx(
    graph: "nx.Graph", node_label: "Attribute", edge_label: "Attribute"
) -> tuple[dict[Any, Any], list[tuple[Any, Any, Any]], Any]:
    """A graph's worlds, edges and start, as `KripkeModel` takes them."""
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise ModelError(f"expected a networkx graph, not a {type(graph).__name__}")
    nodes, edges = list(graph), list(graph.edges(data=True))
    if isinstance(graph, nx.MultiGraph):  # add_edge(u, v, "send") makes "send" the key
        keyed = graph.edges(keys=True, data=True)
        edges = [(source, target, {"key": key} | data) for source, target, key, data in keyed]
    props = _labels("node", [data for _, data in graph.nodes(data=True)], node_label, nodes)
    relations = _labels("edge", [data for *_, data in edges], edge_label, nodes)
    start = graph.graph.get("start")
    return (
        {node: props.get(i) for i, node in enumerate(nodes)},
        [(source, target, relations.get(i)) for i, (source, target, _) in enumerate(edges)],
        start if start in graph else None,
    )


def write_networkx(model: "KripkeModel") -> "nx.DiGraph":
    import networkx as nx

    graph = nx.MultiDiGraph() if model.has_named_edges else nx.DiGraph()
    if model.start is not None:
        graph.graph["start"] = model.start
    for i, world in enumerate(model.worlds):
        graph.add_node(world, props=sorted(model.propositions_at(i)))
    for source, target, relation in model.triples():
        graph.add_edge(source, target, **({} if relation is None else {"relation": relation}))
    return graph


def _labels(
    kind: str, records: list[dict[Any, Any]], chosen: "Attribute", nodes: Sequence[Any]
) -> Mapping[int, Any]:
    if not records or chosen is False:
        return {}
    columns: dict[Any, dict[int, Any]] = defaultdict(dict)
    for i, record in enumerate(records):
        for name, value in record.items():
            if not is_absent(value):
                columns[name][i] = value
    incidental = incidental_attributes(kind, columns, nodes) if chosen is None else ()
    if isinstance(chosen, str) and chosen not in columns and any(chosen in r for r in records):
        return {}  # in one graph of a data set, every value may be absent
    return label_column(kind, columns, chosen, incidental)


def _spelled_list(value: object) -> object:
    """The list of names that a text spells, as JSON or as Python prints it; else the value.

    >>> _spelled_list("['p', 'q']"), _spelled_list("[Na+]"), _spelled_list("")
    (['p', 'q'], '[Na+]', [])
    """
    if not isinstance(value, str):
        return value
    if value.startswith("["):
        parse = ast.literal_eval if value.startswith("['") else json.loads
        with suppress(SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
            names = parse(value)
            if isinstance(names, list) and all(isinstance(name, str) for name in names):
                return names
    return value or []


def _lookup(present: Iterable[Any], name: str) -> Any:
    """The exact name if it is there, or else one that differs only in letter case."""
    alike = [other for other in present if str(other).casefold() == str(name).casefold()]
    return name if name in alike else next(iter(alike), None)


def _is_number(value: object) -> bool:
    if isinstance(value, str):
        return re.fullmatch(r"[+-]?[\d.,]+([eE][+-]?\d+)?", value) is not None
    return isinstance(value, Real) and not isinstance(value, bool)
