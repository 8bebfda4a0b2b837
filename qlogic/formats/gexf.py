"""Gephi's GEXF, with its declared attributes, nested nodes and times."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from qlogic.errors import FormatError
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.files import TRUTH, excerpt, read_bytes, watched
from qlogic.formats.options import Options
from qlogic.formats.xml_tree import edge_key, parse_xml, required, shown
from qlogic.model import KripkeModel

__all__ = ["read"]

_DIRECTED = {"directed": True, "undirected": False, "mutual": False}
_TYPES: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: TRUTH[text.strip().lower()],
    **dict.fromkeys(["byte", "short", "int", "integer", "long", "biginteger"], int),
    **dict.fromkeys(["float", "double", "bigdecimal"], float),
}


class _Attribute(NamedTuple):
    title: str
    type: str
    is_dynamic: bool = False  # then each value has a start and an end


def read(path: Path, options: Options) -> list[KripkeModel]:
    root = parse_xml(read_bytes(path), "gexf", "GEXF")
    if len(tops := root.findall("graph")) != 1:
        raise FormatError(f"GEXF holds one <graph>, and this file has {len(tops)}")
    top, graph = tops[0], AttributedGraph()
    nodes, edges = list(top.iter("node")), list(top.iter("edge"))
    if any(edge.tag == "edges" for node in nodes for edge in node):
        raise FormatError("edges inside a <node> are not read; move them to the graph's <edges>")
    of_node, of_edge = _Attributes(top, "node"), _Attributes(top, "edge")
    graph.imply(len(nodes) * len(of_node.defaults) + len(edges) * len(of_edge.defaults))
    around: dict[Element, str] = {}
    for node in watched(nodes):
        name = required(node, "id")
        around.update((inner, name) for group in node.findall("nodes") for inner in group)
        parents = [parent.get("for") for group in node.findall("parents") for parent in group]
        fixed = {"parents": parents or None, "pid": node.get("pid", around.get(node))}
        graph.declare(name, of_node.read(node, fixed, name))
    all_directed = True
    for edge in watched(edges):
        ends, directed = (
            (required(edge, "source"), required(edge, "target")),
            _is_directed(edge, top),
        )
        weight = _typed(edge.get("weight"), "double")
        fixed = {"kind": edge.get("kind"), "key": edge_key(edge), "weight": weight}
        graph.connect(*ends, of_edge.read(edge, fixed), directed)
        all_directed &= directed
    if "defaultedgetype" not in top.attrib and not all_directed:
        options.notify('read as undirected, since it does not say defaultedgetype="directed"')
    return [graph.to_model(options, numbers_nodes=True)]


class _Attributes:
    """What a file declares for its nodes, or for its edges."""

    def __init__(self, top: Element, kind: str) -> None:
        self._by_id = dict[str, _Attribute]()
        self.defaults: dict[str, Any] = {}
        for group in top.findall("attributes"):
            if (owner := required(group, "class")) not in ("node", "edge", "graph"):
                raise FormatError(f"this is not valid GEXF: {shown(group)} has an unknown class")
            for element in group.findall("attribute") if owner == kind else ():
                title = element.get("title", ident := required(element, "id"))
                attribute = _Attribute(
                    "key" if title == "networkx_key" else title,
                    element.get("type", "string"),
                    group.get("mode") == "dynamic",
                )
                self._by_id[ident] = attribute
                if (default := element.find("default")) is not None:
                    self.defaults[attribute.title] = _typed(default.text, attribute.type)
        if kind == "edge":  # Gephi does not always declare it
            self._by_id["weight"] = _Attribute("weight", "double")

    def read(
        self, owner: Element, fixed: dict[str, Any], name: str | None = None
    ) -> dict[str, Any]:
        """All attributes by their titles. Declared ones replace those that GEXF itself has."""
        given: dict[str, Any] = {}
        fixed["label"] = label = owner.get("label")
        fixed["start"], fixed["end"] = _span(owner)
        for part in owner:
            if part.tag == "attvalues":
                for element in part.findall("attvalue"):
                    self._add_value(given, element)
            elif part.tag == "spells":
                fixed["spells"] = list(map(_span, part.findall("spell")))
            elif part.tag == "color":
                fixed["viz"] = {"color": part.get("hex", part.attrib)}
            elif part.tag == "shape":
                fixed["shape" if owner.tag == "node" else "style"] = part.get("value")
        given = self.defaults | given
        if "label" in given and label not in (None, name, str(given["label"])):
            fixed["xlabel"] = label  # the drawn label is then a second text
        return fixed | given

    def _add_value(self, given: dict[str, Any], element: Element) -> None:
        ident = element.get("for", element.get("id", ""))  # GEXF 1.0 says id
        if (attribute := self._by_id.get(ident)) is None:
            raise FormatError(f"this is not valid GEXF: {shown(element)} is for no attribute")
        value = _typed(required(element, "value"), attribute.type)
        if not attribute.is_dynamic:
            given[attribute.title] = value
        elif isinstance(values := given.setdefault(attribute.title, []), list):
            values.append((value, *_span(element)))
        else:
            raise FormatError(f"{attribute.title!r} is declared both static and dynamic")


def _span(element: Element) -> tuple[Any, Any]:
    return _time(element.get("start")), _time(element.get("end"))


def _time(text: str | None) -> Any:
    """A number, or else a date as its text. The versions of GEXF differ in how they say which."""
    try:
        return text and (int(text) if text.isdigit() else float(text))
    except ValueError:
        return text


def _typed(text: str | None, kind: str) -> Any:
    try:
        return _TYPES.get(kind, str)(text) if text else None
    except (KeyError, ValueError):
        raise FormatError(f"this is not valid GEXF: {excerpt(str(text))} is no {kind}") from None


def _is_directed(edge: Element, top: Element) -> bool:
    said = edge.get("type", top.get("defaultedgetype", "undirected")).strip().lower()
    if said not in _DIRECTED:
        raise FormatError(f"{shown(edge)} has the unknown direction {said!r}")
    return _DIRECTED[said]
