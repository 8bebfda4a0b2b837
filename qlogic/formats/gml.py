"""GML, through networkx's parser."""

import dataclasses
import re
from pathlib import Path

import networkx as nx

from qlogic.errors import FormatError
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.files import read_text
from qlogic.formats.options import Options
from qlogic.model import KripkeModel

__all__ = ["read"]

_FROM_YED = re.compile(r'\s*+Creator\s++"yFiles"')
_PIECE = re.compile(
    r'(?P<string>"[^"]*+")|#.*|(?P<graph>\bgraph\s*+\[)|(?P<number>(?<![\w.])\d++[eE](?=[+-]?\d))'
)


def read(path: Path, options: Options) -> list[KripkeModel]:
    """In GML an id is a number, and a node's `label` is its name, if no other node shares it."""
    text = read_text(path)
    parsed, graph = _parse(text), AttributedGraph()
    drawn = parsed.is_directed() and _FROM_YED.match(text)
    for node, attributes in parsed.nodes(data=True):
        graph.declare(node, attributes)
    for source, target, key, attributes in parsed.edges(keys=True, data=True):
        if isinstance(key, str):  # networkx takes it out of the attributes
            attributes["key"] = key
        if drawn and isinstance(style := attributes.get("graphics"), dict):
            graph.connect_as_drawn(source, target, attributes, _arrowheads(style))
        else:
            graph.connect(source, target, attributes, parsed.is_directed())
    graph.start = parsed.graph.get("start")
    labels = graph.columns["node"].get("label", {})
    named = {str(labels[i]): node for node, i in graph.nodes.items() if i in labels}
    if labels and len(named) == len(graph.nodes):
        graph.incidental["node"].add("label")
        if graph.start is not None:
            graph.start = named.get(str(graph.start), graph.start)
        if options.world_name is None and options.node_label != "label":
            options = dataclasses.replace(options, world_name="label")
            options.notify("the nodes' labels name the worlds")
    return [graph.to_model(options)]


def _arrowheads(style: dict[str, object]) -> tuple[bool, bool]:
    """Whether yEd draws an arrow at the source, and at the target. Older versions say `arrow`."""
    arrow = style.get("arrow")
    return (
        style.get("sourceArrow", "none") != "none" or arrow in ("first", "both"),
        style.get("targetArrow", "none") != "none" or arrow in ("last", "both"),
    )


def _parse(text: str) -> "nx.MultiGraph":
    try:
        return nx.parse_gml(_PIECE.sub(_mend, text).split("\n"), label=None)
    # networkx checks the syntax, and trips in other ways over a value of the wrong shape.
    except (nx.NetworkXError, AttributeError, IndexError, TypeError, ValueError) as error:
        problem = re.sub(r"at \((\d+), \d+\)", r"at line \1", str(error).partition("\n")[0])
        raise FormatError(f"this is not valid GML: {problem[-200:]}") from error


def _mend(piece: re.Match[str]) -> str:
    """Spare networkx the things that it refuses or misreads, and keep the line numbers."""
    if piece["string"]:  # over several lines
        return piece[0].replace("\n", "&#10;") + "\n" * piece[0].count("\n")
    if piece["graph"]:  # with repeated edges
        return piece[0] + " multigraph 1 "
    if piece["number"]:  # such as 1e-5, without a point
        return piece[0][:-1] + ".0e"
    return ""  # a comment, in which a quote would open a string
