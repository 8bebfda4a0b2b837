"""GraphML, with its key defaults, mixed edges and nested graphs, and the labels drawn in yEd."""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from qlogic.errors import FormatError, LimitError
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.files import MAX_NESTING, excerpt, read_bytes
from qlogic.formats.names import propositions_text, world_texts
from qlogic.formats.options import Notify, Options
from qlogic.model import KripkeModel

__all__ = ["read", "write"]

_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_TYPES: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: _TRUTH.get(text.lower(), text),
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
    root = _parse(read_bytes(path))
    if root.tag != "graphml":
        raise FormatError(f"this is not GraphML: its root is <{root.tag}>, not <graphml>")
    keys = _Keys(root)
    return [_graph(element, keys, options).to_model(options) for element in root.findall("graph")]


def write(model: KripkeModel, notify: Notify) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for key, kind in (("start", "graph"), ("props", "node"), ("relation", "edge")):
        yield f'  <key id="{key}" for="{kind}" attr.name="{key}" attr.type="string"/>\n'
    yield '  <graph edgedefault="directed">\n'
    if model.start is not None:
        yield f"    {_data('start', str(model.start))}\n"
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
        self._keys: dict[str, _Key] = {}
        self.defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {}, "graph": {}}
        for element in root.findall("key"):
            if (ident := _required(element, "id")) in self._keys:
                raise FormatError(f"the key {ident!r} is declared twice")
            name = "label" if "yfiles.type" in element.attrib else ident
            key = _Key(element.get("attr.name", name), element.get("attr.type", "string"))
            self._keys[ident] = key
            for kind, defaults in self.defaults.items():
                if element.get("for", "all") in (kind, "all"):
                    defaults.update((key.name, _value(d, key)) for d in element.findall("default"))

    def attributes(self, owner: Element) -> dict[str, Any]:
        given: dict[str, Any] = {}
        for data in owner.findall("data"):
            ident = _required(data, "key")
            key = self._keys.get(ident, _Key(ident))
            value = _value(data, key)
            if given.get(key.name, "") == "":
                given[key.name] = value
            elif value not in ("", given[key.name]):
                raise FormatError(f"{_tag(owner)} has two values for {key.name!r}")
        return self.defaults[owner.tag] | given


def _parse(data: bytes) -> Element:
    """The tree, without namespaces. expat decodes it, and refuses entities that multiply."""
    depth = 0
    try:
        for event, element in ElementTree.iterparse(io.BytesIO(data.lstrip()), ("start", "end")):
            element.tag = element.tag.rpartition("}")[2]
            if (depth := depth + (1 if event == "start" else -1)) > MAX_NESTING:
                break
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise FormatError(f"this is not valid XML: {error}") from error
    if depth:
        raise LimitError(f"nested past the limit of {MAX_NESTING} levels")
    root: Element = element
    return root


def _graph(top: Element, keys: _Keys, options: Options) -> AttributedGraph:
    """The nodes and edges at every level of nesting."""
    graph = AttributedGraph()
    graph.start = keys.attributes(top).get("start")
    for tag in ("hyperedge", "locator"):
        if top.find(f".//{tag}") is not None:
            raise FormatError(f"a <{tag}> has no meaning in a Kripke model")
    nodes = list(top.iter("node"))
    edges = [(edge, level) for level in top.iter("graph") for edge in level.findall("edge")]
    graph.imply(len(nodes) * len(keys.defaults["node"]) + len(edges) * len(keys.defaults["edge"]))
    for node in nodes:
        graph.declare(_required(node, "id"), keys.attributes(node))
    for edge, level in edges:
        ends = _required(edge, "source"), _required(edge, "target")
        if not options.undirected and _is_directed(edge, level):
            graph.connect_as_drawn(*ends, keys.attributes(edge), _arrowheads(edge))
        else:
            graph.connect(*ends, keys.attributes(edge), directed=False)
    return graph


def _is_directed(edge: Element, graph: Element) -> bool:
    said = edge.get("directed", graph.get("edgedefault", "")).strip().lower()
    if (directed := {**_TRUTH, "directed": True, "undirected": False}.get(said)) is None:
        raise FormatError(
            f'{_tag(edge)} has no direction; give its <graph> edgedefault="directed" or '
            '"undirected"'
        )
    return directed


def _arrowheads(edge: Element) -> tuple[bool, bool]:
    """Whether yEd draws an arrow at the source, and at the target."""
    if (arrows := next(edge.iter("Arrows"), None)) is None:
        return False, True
    return arrows.get("source", "none") != "none", arrows.get("target") != "none"


def _value(data: Element, key: _Key) -> Any:
    if len(data):  # graphics, of which only the text can be a label
        labels = (e for e in data.iter() if e.tag in ("NodeLabel", "EdgeLabel", "Label"))
        texts = (text.strip() for e in labels for text in (e.get("Text", ""), *e.itertext()))
        drawn = "\n".join(dict.fromkeys(filter(None, texts)))
        return drawn if key.name == "label" else "".join(data.itertext()).strip()
    text = data.text or ""
    text = text if data.get(_SPACE) == "preserve" else text.strip()
    try:
        return _TYPES.get(key.type, str)(text)
    except ValueError:
        return text


def _required(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise FormatError(f"{_tag(element)} has no {name}")
    return element.attrib[name]


def _tag(element: Element) -> str:
    return f"<{' '.join([element.tag, *(f'{k}={excerpt(v)}' for k, v in element.items())][:4])}>"


def _data(key: str, text: str) -> str:
    space = "" if text == text.strip() else ' xml:space="preserve"'
    return f'<data key="{key}"{space}>{_escape(text)}</data>'


def _escape(text: str) -> str:
    if _NOT_IN_XML.search(text):
        raise FormatError(f"XML cannot hold the control character in {text!r}; write .json")
    return text.translate(_ESCAPES)
