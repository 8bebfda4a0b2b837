"""Node-link JSON, as D3 and networkx write it."""

from typing import Any

from qlogic.errors import FormatError
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.files import watched
from qlogic.formats.options import Options
from qlogic.model import KripkeModel, World

__all__ = ["from_node_link"]


def from_node_link(content: dict[str, Any], options: Options) -> KripkeModel:
    """A link names its ends by their `id`, by their `name`, or by their place in `nodes`."""
    lists = [key for key in ("links", "edges") if key in content]
    if len(lists) != 1:
        raise FormatError("node-link data must have one list of links, named 'links' or 'edges'")
    nodes, links = _records(content, "nodes"), _records(content, lists[0])
    ends = [(_end(link, "source"), _end(link, "target")) for link in links]
    by_place = all(type(end) is int for pair in ends for end in pair)
    names = _node_names(nodes, ["id"] if by_place else ["id", "name"])
    if by_place and not any(isinstance(name, int) for name in names):
        ends = _resolve_places(ends, names)
    directed = _direction(content, options)
    graph = AttributedGraph()
    for name, node in watched(zip(names, nodes, strict=True)):
        graph.declare(name, node)
    for (source, target), link in watched(zip(ends, links, strict=True)):
        graph.connect(source, target, link, bool(link.pop("directed", directed)))
    about = content["graph"] if isinstance(content.get("graph"), dict) else {}
    graph.start = _hashable(about.get("start", content.get("start")))
    graph.incidental["node"] |= {"vx", "vy", "fx", "fy"}  # left by D3's force layout
    return graph.to_model(options)


def _records(content: dict[str, Any], key: str) -> list[dict[str, Any]]:
    records = content[key]
    if not isinstance(records, list) or not all(isinstance(item, dict) for item in records):
        hint = "; a model file calls its nodes 'worlds'" if "links" not in content else ""
        raise FormatError(f"in node-link data, {key!r} must be a list of objects{hint}")
    return records


def _end(link: dict[str, Any], key: str) -> World:
    if link.get(key) is None:
        raise FormatError(f"a link has no {key!r}")
    end = link.pop(key)
    # D3 replaces each end by its node.
    return _hashable(end.get("id", end.get("index")) if isinstance(end, dict) else end)


def _node_names(nodes: list[dict[str, Any]], keys: list[str]) -> list[World]:
    for key in keys:
        having = [node.get(key) is not None for node in nodes]
        if all(having):
            return [_hashable(node[key]) for node in nodes]
        if any(having):
            raise FormatError(f"node {having.index(False)} has no {key!r}, and others do")
    return list(range(len(nodes)))


def _resolve_places(ends: list[tuple[Any, Any]], names: list[World]) -> list[tuple[Any, Any]]:
    """Links give numbers and no id is one. Ids that spell those numbers come before places."""
    spelled = {end: str(end) for pair in ends for end in pair}
    meaning = spelled if set(spelled.values()) <= set(names) else dict(enumerate(names))
    return [(meaning.get(source, source), meaning.get(target, target)) for source, target in ends]


def _direction(content: dict[str, Any], options: Options) -> bool:
    if "directed" not in content:
        options.notify('read as undirected, since it does not say "directed": true')
    directed = content.get("directed", False)
    if not isinstance(directed, bool):
        raise FormatError(f"'directed' must be true or false, not {directed!r}")
    return directed


def _hashable(value: Any) -> World:
    """networkx writes a tuple as a list."""
    if isinstance(value, dict):
        raise FormatError("a node's id cannot be an object")
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
