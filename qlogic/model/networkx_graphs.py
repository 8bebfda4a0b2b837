"""Conversion to and from networkx, and the choice of which attributes are labels."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import networkx as nx

from qlogic.errors import ModelError, listing, suggestion

if TYPE_CHECKING:
    from qlogic.model.kripke import Attribute, KripkeModel

__all__ = ["choose_attribute", "read_networkx", "write_networkx"]

_DEFAULTS = {"node": ("props",), "edge": ("relation", "label")}

# Ids, weights, and attributes that only draw. Nothing logical is lost with them.
_IGNORED = frozenset(
    """id key index name weight value x y z pos position size width height r g b a alpha
    shape shape_type style fill fillcolor fontcolor fontname fontsize penwidth arrowhead arrowtail
    arrowsize graphics labelgraphics viz""".split()  # noqa: SIM905
)


def choose_attribute(kind: str, present: Iterable[Any], chosen: "Attribute") -> str | None:
    """Which attribute labels the nodes or the edges (`kind`), given those that they carry."""
    if chosen is False:
        return None
    present = list(present)
    if chosen is not None:
        if chosen not in present:
            known = f"; they have {listing(present)}" if present else "; they have none"
            hint = suggestion(chosen, present) or known
            raise ModelError(f"no {kind} has the attribute {chosen!r}{hint}")
        return chosen
    for default in _DEFAULTS[kind]:
        if default in present:
            return default
    if candidates := [name for name in present if str(name).casefold() not in _IGNORED]:
        raise ModelError(
            f"the {kind}s carry {listing(candidates)}, and none was chosen as their label. "
            f"Choose one with {kind}_label={candidates[0]!r} (--{kind}-label), "
            f"or ignore them with {kind}_label=False (--unlabeled)"
        )
    return None


def read_networkx(
    graph: "nx.Graph", node_label: "Attribute", edge_label: "Attribute"
) -> tuple[dict[Any, Any], list[tuple[Any, Any, Any]], Any]:
    """A graph's worlds, edges and start, as `KripkeModel` takes them."""
    if not isinstance(graph, nx.Graph):
        raise ModelError(f"expected a networkx graph, not a {type(graph).__name__}")
    nodes, edges = list(graph.nodes(data=True)), list(graph.edges(data=True))
    props = choose_attribute("node", _attributes(nodes), node_label) if nodes else None
    relation = choose_attribute("edge", _attributes(edges), edge_label) if edges else None
    start = graph.graph.get("start")
    return (
        {node: data.get(props) for node, data in nodes},
        [(source, target, data.get(relation)) for source, target, data in edges],
        start if start in graph else None,
    )


def write_networkx(model: "KripkeModel") -> "nx.DiGraph":
    graph = nx.MultiDiGraph() if model.has_named_edges else nx.DiGraph()
    if model.start is not None:
        graph.graph["start"] = model.start
    for i, world in enumerate(model.worlds):
        graph.add_node(world, props=sorted(model.propositions_at(i)))
    for source, target, relation in model.triples():
        graph.add_edge(source, target, **({} if relation is None else {"relation": relation}))
    return graph


def _attributes(items: Iterable[tuple[Any, ...]]) -> Mapping[Any, None]:
    return dict.fromkeys(name for *_, data in items for name in data)
