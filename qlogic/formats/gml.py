"""GML, with what yEd, OGDF, igraph and networkx each add to it."""

import re
from pathlib import Path
from typing import Any

from qlogic.errors import FormatError
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.files import TRUTH, excerpt, read_text, watched
from qlogic.formats.gml_syntax import parse_gml
from qlogic.formats.options import Options
from qlogic.model import KripkeModel, World

__all__ = ["read"]

_FROM_YED = re.compile(r'\s*+Creator\s++"yFiles"')


def read(path: Path, options: Options) -> list[KripkeModel]:
    text = read_text(path)
    content, graph = parse_gml(text), AttributedGraph()
    if len(tops := _records(content, "graph")) != 1:
        raise FormatError(f"this is not valid GML: expected one graph, found {len(tops)}")
    [top], from_yed = tops, _FROM_YED.match(text)
    directed = top.get("directed", content.get("directed", 0))  # OGDF says it outside
    for i, node in enumerate(watched(_records(top, "node"))):
        graph.declare(_take_name(node, "id", "node", i), node)
    for i, edge in enumerate(watched(_records(top, "edge"))):
        ends = _take_name(edge, "source", "edge", i), _take_name(edge, "target", "edge", i)
        if not isinstance(edge.get("key", ""), str):  # networkx numbers parallel edges
            del edge["key"]
        one_way, style = _is_set(edge.pop("directed", directed)), edge.get("graphics")
        if isinstance(style, dict) and (any(heads := _arrowheads(style)) or from_yed):
            graph.connect_as_drawn(*ends, edge, heads)
        else:
            graph.connect(*ends, edge, one_way)
    graph.start = top.get("start")
    return [graph.to_model(options, numbers_nodes=True)]


def _records(owner: dict[str, Any], key: str) -> list[dict[str, Any]]:
    given = owner.get(key, [])
    records = given if isinstance(given, list) else [given]
    if not {dict}.issuperset(map(type, records)):
        raise FormatError(f"this is not valid GML: each {key} must be followed by '['")
    return records


def _is_set(directed: object) -> bool:
    if isinstance(directed, int | float):
        return bool(directed)
    if (said := str(directed).lower()) not in TRUTH:
        raise FormatError(f"this is not valid GML: directed must be 0 or 1, not {excerpt(said)}")
    return TRUTH[said]


def _take_name(record: dict[str, Any], key: str, kind: str, place: int) -> World:
    if not isinstance(name := record.pop(key, None), (int, str, float)):
        raise FormatError(f"this is not valid GML: {kind} {place + 1} must have one {key}")
    return name


def _arrowheads(style: dict[str, object]) -> tuple[bool, bool]:
    """Whether yEd draws an arrow at the source, and at the target. Older versions say `arrow`."""
    arrow = style.get("arrow")
    return (
        style.get("sourceArrow", "none") != "none" or arrow in ("first", "both"),
        style.get("targetArrow", "none") != "none" or arrow in ("last", "both"),
    )
