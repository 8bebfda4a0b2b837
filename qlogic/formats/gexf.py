"""Gephi's GEXF, through networkx's reader."""

from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

import networkx as nx

from qlogic.errors import FormatError
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.files import read_bytes, watched
from qlogic.formats.options import Options
from qlogic.formats.xml_tree import edge_key, parse_xml, required, shown
from qlogic.model import KripkeModel

__all__ = ["read"]

_NAMESPACE = "http://www.gexf.net/1.2draft"
_DIRECTED = {"directed": True, "undirected": False, "mutual": False}
_NUMBERS = {"short": "integer", "byte": "integer", "int": "integer", "bigdecimal": "double"}
_OWN = "own:"  # before each title, since networkx gives `id`, `key` and `label` its own meanings
_TYPES = ("integer", "long", "float", "double", "boolean")


def read(path: Path, options: Options) -> list[KripkeModel]:
    root = parse_xml(read_bytes(path), "gexf", "GEXF")
    if len(tops := root.findall("graph")) != 1:
        raise FormatError(f"GEXF holds one <graph>, and this file has {len(tops)}")
    top, graph = tops[0], AttributedGraph()
    nodes, edges = list(top.iter("node")), list(top.iter("edge"))
    if any(edge.tag == "edges" for node in nodes for edge in node):
        raise FormatError("edges inside a <node> are not read; move them to the graph's <edges>")
    ends = [(required(edge, "source"), required(edge, "target")) for edge in edges]
    directed = [_is_directed(edge, top) for edge in edges]
    node_extras = [_looks(node) for node in nodes]
    edge_extras = [{"kind": e.get("kind"), "key": edge_key(e), **_looks(e)} for e in edges]
    unsaid = "defaultedgetype" not in top.attrib
    parsed = _parse(root, top, edges)
    node_defaults, edge_defaults = (parsed.graph.get(f"{k}_default", {}) for k in ("node", "edge"))
    graph.imply(len(nodes) * len(node_defaults) + len(edges) * len(edge_defaults))
    for node, extras in zip(watched(nodes), node_extras, strict=True):
        name = required(node, "id")
        graph.declare(name, extras | _titled(node_defaults | parsed.nodes[name], name))
    by_place = {int(data.pop("id")): data for *_, data in parsed.edges(data=True)}
    for i, (source, target) in enumerate(watched(ends)):
        attributes = edge_extras[i] | _titled(edge_defaults | by_place[i])
        graph.connect(source, target, attributes, directed[i])
    if unsaid and not all(directed):
        options.notify('read as undirected, since it does not say defaultedgetype="directed"')
    return [graph.to_model(options, numbers_nodes=True)]


def _is_directed(edge: Element, top: Element) -> bool:
    said = edge.get("type", top.get("defaultedgetype", "undirected")).strip().lower()
    if said not in _DIRECTED:
        raise FormatError(f"{shown(edge)} has the unknown direction {said!r}")
    return _DIRECTED[said]


def _looks(owner: Element) -> dict[str, Any]:
    """networkx reads no looks of edges, and only some versions' looks of nodes."""
    color, shape = owner.find("color"), owner.find("shape")
    return {
        "viz": None if color is None else {"color": color.get("hex", color.attrib)},
        "shape" if owner.tag == "node" else "style": None if shape is None else shape.get("value"),
    }


def _titled(data: dict[str, Any], name: str | None = None) -> dict[str, Any]:
    """Attributes by their titles. Beside one titled `label`, the drawn label is a second text."""
    own = {key.removeprefix(_OWN): value for key, value in data.items() if key.startswith(_OWN)}
    rest = {key: value for key, value in data.items() if not key.startswith(_OWN)}
    if "label" in own and rest.get("label") not in (None, name, str(own["label"])):
        rest["xlabel"] = rest["label"]
    return rest | own


def _parse(root: Element, top: Element, edges: list[Element]) -> "nx.DiGraph":
    """The attributes, where an edge's id is its place.

    networkx refuses mixed directions and some types, and merges edges that share a key, so the
    tree is first rid of these.
    """
    root.attrib = {"xmlns": _NAMESPACE}
    top.set("defaultedgetype", "directed")
    for place, edge in enumerate(edges):
        edge.set("id", str(place))
        edge.attrib.pop("type", None)
    for attribute in top.iter("attribute"):
        kind = attribute.get("type", "string")
        attribute.set("type", _NUMBERS.get(kind, kind if kind in _TYPES else "string"))
        title = attribute.get("title", required(attribute, "id"))
        attribute.set("title", _OWN + ("key" if title == "networkx_key" else title))
    try:
        return nx.read_gexf(BytesIO(tostring(root)))
    # networkx trips in many ways over a value of the wrong shape.
    except (nx.NetworkXError, KeyError, RuntimeError, SyntaxError, TypeError, ValueError) as error:
        raise FormatError(f"this is not valid GEXF: {str(error)[:200]}") from error
