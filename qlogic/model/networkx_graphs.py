"""Conversion to and from networkx."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from qlogic.errors import ModelError
from qlogic.model.attributes import incidental_attributes, is_absent, read_labels
from qlogic.model.drawn import Columns, unpack_drawing
from qlogic.model.measurements import Nodes

if TYPE_CHECKING:
    import networkx as nx

    from qlogic.model.kripke import Attribute, KripkeModel

__all__ = ["nodes_of", "read_networkx", "write_networkx"]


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
    props = _labels(graph, "node", [data for _, data in graph.nodes(data=True)], node_label, nodes)
    relations = _labels(graph, "edge", [data for *_, data in edges], edge_label, nodes)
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


def nodes_of(graph: "nx.Graph") -> Nodes:
    return Nodes(len(graph), _columns(graph, "node", [data for _, data in graph.nodes(data=True)]))


def _labels(
    graph: "nx.Graph",
    kind: str,
    records: list[dict[Any, Any]],
    chosen: "Attribute",
    nodes: Sequence[Any],
) -> Mapping[int, Any]:
    columns = {} if chosen is False else _columns(graph, kind, records)
    if isinstance(chosen, str) and chosen not in columns and any(chosen in r for r in records):
        chosen = False  # in one graph of a data set, every value may be absent
    incidental = incidental_attributes(kind, columns, nodes) if chosen is None else ()
    return read_labels(kind, columns, len(records), chosen, incidental, notify=lambda note: None)


def _columns(graph: "nx.Graph", kind: str, records: list[dict[Any, Any]]) -> Columns:
    # networkx's readers leave a file's defaults beside the graph.
    if isinstance(defaults := graph.graph.get(f"{kind}_default"), dict):
        defaults = {name: value for name, value in defaults.items() if str(value)}
        records = [defaults | record for record in records]
    columns: dict[Any, dict[int, Any]] = defaultdict(dict)
    for i, record in enumerate(records):
        for name, value in record.items():
            if type(value) is str or not is_absent(value):
                columns[name][i] = value
    unpack_drawing(kind, columns)
    return columns
