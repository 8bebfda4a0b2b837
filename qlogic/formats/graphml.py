"""GraphML, with its key defaults, mixed edges and nested graphs, and the labels drawn in yEd."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from qlogic.errors import FormatError
from qlogic.formats import yed
from qlogic.formats.attributed import EMPTY_NAME, AttributedGraph
from qlogic.formats.files import TRUTH, read_bytes, watched
from qlogic.formats.names import propositions_text, world_texts
from qlogic.formats.options import Notify, Options
from qlogic.formats.xml_tree import edge_key, parse_xml, required, shown
from qlogic.model import KripkeModel

__all__ = ["read", "write"]

_DIRECTED = {**TRUTH, "directed": True, "undirected": False}
_TYPES: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: TRUTH.get(text.lower(), text),
    **dict.fromkeys(["int", "integer", "long"], int),
    **dict.fromkeys(["float", "double"], float),
}
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ESCAPES = str.maketrans(
    {"<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;"} | {c: f"&#{ord(c)};" for c in "\t\n\r"}
)


class _Key(NamedTuple):
    name: str
    type: str = "string"


def read(path: Path, options: Options) -> list[KripkeModel]:
    root = parse_xml(read_bytes(path), "graphml", "GraphML")
    keys = _Keys(root)
    return [_graph(element, keys, options).to_model(options) for element in root.findall("graph")]


def write(model: KripkeModel, notify: Notify) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    empty_name = {EMPTY_NAME: "graph"} if model.relations == ("",) else {}
    for key, kind in {"start": "graph", "props": "node", "relation": "edge", **empty_name}.items():
        yield f'  <key id="{key}" for="{kind}" attr.name="{key}" attr.type="string"/>\n'
    yield '  <graph edgedefault="directed">\n'
    if model.start is not None:
        yield f"    {_data('start', str(model.start))}\n"
    if empty_name:
        yield f"    {_data(EMPTY_NAME, 'true')}\n"
    ids = dict(zip(model.worlds, map(_escape, world_texts(model)), strict=True))
    for i, name in enumerate(ids.values()):
        propositions = model.propositions_at(i)
        data = _data("props", propositions_text(propositions)) if propositions else ""
        yield f'    <node id="{name}">{data}</node>\n'
    for source, target, relation in model.triples():
        data = _data("relation", relation) if relation else ""
        yield f'    <edge source="{ids[source]}" target="{ids[target]}">{data}</edge>\n'
    yield "  </graph>\n</graphml>\n"


class _Keys:
    """The attributes that a file declares."""

    def __init__(self, root: Element) -> None:
        self._keys: dict[tuple[str, str], _Key] = {}  # by owner and id; "" is any other owner
        self.defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {}, "graph": {}}
        for element in root.findall("key"):
            ident, owner = required(element, "id"), element.get("for", "all")
            name = "label" if "yfiles.type" in element.attrib else ident
            key = _Key(element.get("attr.name", name), element.get("attr.type", "string"))
            if self._keys.setdefault((owner, ident), key) != key:  # Cytoscape repeats its keys
                raise FormatError(f"the key {ident!r} is declared twice, in different ways")
            self._keys.setdefault(("", ident), key)
            for kind, defaults in self.defaults.items():
                if owner in (kind, "all"):
                    defaults.update((key.name, _value(d, key)) for d in element.findall("default"))

    def attributes(self, owner: Element) -> dict[str, Any]:
        given: dict[str, Any] = {}
        looks: dict[str, Any] = {}
        for data in owner.findall("data"):
            ident = required(data, "key")
            key = self._keys.get((owner.tag, ident)) or self._keys.get(("", ident), _Key(ident))
            value = _value(data, key)
            if len(data):
                looks |= yed.looks(data)
            if given.get(key.name, "") == "":
                given[key.name] = value
            elif value not in ("", given[key.name]):
                raise FormatError(f"{shown(owner)} has two values for {key.name!r}")
        return {"graphics": looks or None} | self.defaults[owner.tag] | given


def _graph(top: Element, keys: _Keys, options: Options) -> AttributedGraph:
    """The nodes and edges at every level of nesting."""
    graph, about = AttributedGraph(), keys.attributes(top)
    graph.start, graph.empty_name = about.get("start"), EMPTY_NAME in about
    for tag in ("hyperedge", "locator"):
        if top.find(f".//{tag}") is not None:
            raise FormatError(f"a <{tag}> has no meaning in a Kripke model")
    nodes = list(top.iter("node"))
    edges = [(edge, level) for level in top.iter("graph") for edge in level.findall("edge")]
    graph.imply(len(nodes) * len(keys.defaults["node"]) + len(edges) * len(keys.defaults["edge"]))
    groups: dict[Element, list[str]] = {}  # the labels of those around each node
    for node in watched(nodes):
        attributes, around = keys.attributes(node), groups.get(node, [])
        graph.declare(required(node, "id"), {"cluster": around or None, **attributes})
        if len(node) and (inner := node.find("graph")) is not None:
            label = [str(attributes["label"])] if attributes.get("label") else []
            groups.update(dict.fromkeys(inner.iter("node"), around + label))
    for edge, level in watched(edges):
        ends = required(edge, "source"), required(edge, "target")
        attributes, heads = {"key": edge_key(edge), **keys.attributes(edge)}, yed.arrowheads(edge)
        if heads is None or options.undirected:
            graph.connect(*ends, attributes, not options.undirected and _is_directed(edge, level))
        else:
            graph.connect_as_drawn(*ends, attributes, heads)
    return graph


def _is_directed(edge: Element, graph: Element) -> bool:
    said = edge.get("directed", graph.get("edgedefault", "")).strip().lower()
    if (directed := _DIRECTED.get(said)) is None:
        raise FormatError(
            f'{shown(edge)} has no direction; give its <graph> edgedefault="directed" or '
            '"undirected"'
        )
    return directed


def _value(data: Element, key: _Key) -> Any:
    if len(data):
        return yed.drawn_text(data) if key.name == "label" else "".join(data.itertext()).strip()
    text = data.text or ""
    text = text if data.get(_SPACE) == "preserve" else text.strip()
    try:
        return _TYPES.get(key.type, str)(text)
    except ValueError:
        return text


def _data(key: str, text: str) -> str:
    space = "" if text == text.strip() else ' xml:space="preserve"'
    return f'<data key="{key}"{space}>{_escape(text)}</data>'


def _escape(text: str) -> str:
    if _NOT_IN_XML.search(text):
        raise FormatError(f"XML cannot hold the control character in {text!r}; write .json")
    return text.translate(_ESCAPES)
