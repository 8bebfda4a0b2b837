"""GML, through networkx's parser."""

import re
from functools import partial
from pathlib import Path

import networkx as nx

from qlogic.errors import FormatError
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.files import read_text, watched
from qlogic.formats.options import Options
from qlogic.model import KripkeModel

__all__ = ["read"]

_FROM_YED = re.compile(r'\s*+Creator\s++"yFiles"')
_STRINGS = (r'"[^"]*+"', r'"(?:[^"\\]++|\\[\s\S])*+"')  # GML has no escapes, but OGDF writes them
_PIECE = (
    r"(?P<string>{})|#.*|(?P<graph>\bgraph\s*+\[)|(?P<number>(?<![\w.])\d++[eE](?=[+-]?\d))"
    r"|(?P<directed>\bdirected\b)"
)
_DIRECTED = "said_directed"


def read(path: Path, options: Options) -> list[KripkeModel]:
    text = read_text(path)
    parsed, graph = _parse(text), AttributedGraph()
    directed = bool(parsed.graph.get(_DIRECTED))
    for node, attributes in watched(parsed.nodes(data=True)):
        graph.declare(node, attributes)
    from_yed = _FROM_YED.match(text)
    for source, target, key, attributes in watched(parsed.edges(keys=True, data=True)):
        if isinstance(key, str):  # networkx takes it out of the attributes
            attributes["key"] = key
        one_way = bool(attributes.pop(_DIRECTED, directed))
        style = attributes.get("graphics")
        if isinstance(style, dict) and (any(heads := _arrowheads(style)) or from_yed):
            graph.connect_as_drawn(source, target, attributes, heads)
        else:
            graph.connect(source, target, attributes, one_way)
    graph.start = parsed.graph.get("start")
    return [graph.to_model(options, numbers_nodes=True)]


def _arrowheads(style: dict[str, object]) -> tuple[bool, bool]:
    """Whether yEd draws an arrow at the source, and at the target. Older versions say `arrow`."""
    arrow = style.get("arrow")
    return (
        style.get("sourceArrow", "none") != "none" or arrow in ("first", "both"),
        style.get("targetArrow", "none") != "none" or arrow in ("last", "both"),
    )


def _parse(text: str, escapes: bool = False) -> "nx.MultiGraph":
    """The edges as they are written, whether or not the graph is directed."""
    mended = re.sub(_PIECE.format(_STRINGS[escapes]), partial(_mend, escapes), text)
    try:
        parsed = nx.parse_gml(watched(mended.split("\n")), label=None)
    # networkx checks the syntax, and trips in other ways over a value of the wrong shape.
    except (nx.NetworkXError, AttributeError, IndexError, TypeError, ValueError) as error:
        if '\\"' in text and not escapes:
            return _parse(text, escapes=True)
        problem = re.sub(r"at \((\d+), \d+\)", r"at line \1", str(error).partition("\n")[0])
        raise FormatError(f"this is not valid GML: {problem[-200:]}") from error
    outside = mended.partition("graph [")[0] + mended.rpartition("]")[2]  # where OGDF says it
    parsed.graph.setdefault(_DIRECTED, re.search(rf"{_DIRECTED}\s+1", outside))
    return parsed


def _mend(escapes: bool, piece: re.Match[str]) -> str:
    """Spare networkx the things that it refuses or misreads, and keep the line numbers."""
    breaks = "\n" * piece[0].count("\n")
    if string := piece["string"]:
        if escapes:
            string = re.sub(r'\\(["\\])', lambda escape: f"&#{ord(escape[1])};", string)
        return string.replace("\n", "&#10;") + breaks
    if piece["graph"]:  # with repeated edges
        return "graph [ multigraph 1 directed 1 " + breaks
    if piece["number"]:  # such as 1e-5, without a point
        return piece[0][:-1] + ".0e"
    return _DIRECTED if piece["directed"] else ""  # in a comment, a quote would open a string
