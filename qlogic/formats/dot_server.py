"""Graphviz's own parser, as a program: DOT on stdin, and its graphs on stdout.

It has a process to itself, since it writes its complaints to stderr, cannot be interrupted, and
builds whatever a few lines imply. To start quickly, this file imports nothing of qlogic.
"""

import faulthandler
import gc
import marshal
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from pygraphviz import graphviz as gv

# Text has no carriage returns by now, so one can stand for a label that was never set. One also
# guards a name that starts with %, which Graphviz would take for one of its own and forget.
_GUARD = "\r"
_TOKEN = re.compile(
    r"""(?P<brace>[{}]) | (?P<space>[^\S\x00-\x7f]) | "(?:[^"\\]++|\\.)*+" | (?://|\#)[^\n]*+
    | <(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+> | /\*.*?(?:\*/|\Z)""",
    re.S | re.X,
)
_LONGEST_STRING = 2000  # Graphviz refuses 16,384 bytes, but joins shorter strings
_STRETCH = re.compile(rf"(?:[^\\]|\\.){{1,{_LONGEST_STRING}}}", re.S)


def serve() -> None:
    """Answer each request with the fields of `Parsed`, for each graph. Faults go to stderr."""
    gc.disable()  # nothing here makes a cycle
    gv.agattr(None, gv.AGNODE, b"label", _GUARD.encode())
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        text, max_bytes, max_seconds, max_nesting = marshal.load(sys.stdin.buffer)
        # A timer that ends the process even while Graphviz holds the interpreter.
        faulthandler.dump_traceback_later(max(max_seconds, 0.001), exit=True)
        _limit_memory(max_bytes)
        reply = marshal.dumps(_parse(text.decode(), max_nesting))
        faulthandler.cancel_dump_traceback_later()
        marshal.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _limit_memory(max_bytes: int) -> None:
    if sys.platform != "win32":
        import resource

        _, ceiling = resource.getrlimit(resource.RLIMIT_AS)
        with suppress(ValueError, OSError):  # a lower limit holds already
            resource.setrlimit(resource.RLIMIT_AS, (max_bytes, ceiling))


def _parse(text: str, max_nesting: int) -> list[tuple[Any, ...]]:
    graphs = []
    for piece in _pieces(re.sub('(?<=["<])%', _GUARD + "%", text), max_nesting):
        with tempfile.TemporaryFile() as file:
            file.write(piece.encode())
            file.seek(0)
            try:
                graph = gv.agread(file, None)
            except ValueError:  # there are only comments, or stderr has the fault
                break
        graphs.append(_describe(graph, keyed="key" in piece))
        gv.agclose(graph)
    _text.cache_clear()
    return graphs


def _pieces(text: str, max_nesting: int) -> Iterator[str]:
    """Each graph, and then the rest. Graphviz stops reading where the first graph ends."""
    text = _TOKEN.sub(_mended, text)
    start, line, depth = 0, 1, 0
    for brace in (token for token in _TOKEN.finditer(text) if token["brace"]):
        depth += 1 if brace[0] == "{" else -1
        if depth > max_nesting + 1:
            sys.exit("nested too deeply")
        if depth == 0:
            yield f"# {line}\n{text[start : brace.end()]}"
            start, line = brace.end(), line + text.count("\n", start, brace.end())
    yield f"# {line}\n{text[start:]}"


def _mended(token: re.Match[str]) -> str:
    if token["space"]:  # a no-break space would become part of a name
        return " "
    if len(token[0]) > _LONGEST_STRING and token[0].startswith('"'):
        return " + ".join(f'"{stretch}"' for stretch in _STRETCH.findall(token[0][1:-1]))
    return token[0]


def _describe(graph: Any, keyed: bool) -> tuple[Any, ...]:
    handles = list(_walk(gv.agfstnode, gv.agnxtnode, graph))
    names = [_name(node) for node in handles]
    node_symbols, edge_symbols = _symbols(graph, gv.AGNODE), _symbols(graph, gv.AGEDGE)
    nodes, edges = [], []
    for name, node in zip(names, handles, strict=True):
        nodes.append((name, _attributes(node, node_symbols)))
        edge = gv.agfstout(graph, node)
        while edge is not None:
            attributes = _attributes(edge, edge_symbols)
            if keyed and (key := _name(edge)):
                attributes["key"] = key
            edges.append((name, _name(gv.aghead(edge)), attributes))
            edge = gv.agnxtout(graph, edge)
    settings = _attributes(graph, _symbols(graph, gv.AGRAPH))
    return _name(graph), bool(gv.agisdirected(graph)), settings, nodes, edges, [*_clusters(graph)]


def _clusters(graph: Any) -> Iterator[tuple[str, list[str]]]:
    """The label and the nodes of each subgraph that is drawn as a box with a label."""
    for inner in _walk(gv.agfstsubg, lambda _, last: gv.agnxtsubg(last), graph):
        boxed = _name(inner).lower().startswith("cluster") or gv.agget(inner, b"cluster") == b"true"
        if boxed and (label := gv.agget(inner, b"label")):
            yield _text(label), list(map(_name, _walk(gv.agfstnode, gv.agnxtnode, inner)))
        yield from _clusters(inner)


def _walk(first: Any, following: Any, graph: Any) -> Iterator[Any]:
    item = first(graph)
    while item is not None:
        yield item
        item = following(graph, item)


def _symbols(graph: Any, kind: int) -> list[tuple[str, Any, bytes]]:
    """Each attribute's name, its handle, and the value that it has where it is not set."""
    symbols, symbol = [], None
    with suppress(StopIteration):
        while True:
            name = _text(gv.agattrname(symbol := gv.agnxtattr(graph, kind, symbol)))
            may_be_empty = kind == gv.AGRAPH or (kind, name) == (gv.AGNODE, "label")
            unset = _GUARD if may_be_empty else ""
            symbols.append((name, symbol, unset.encode()))
    return symbols


def _attributes(owner: Any, symbols: list[tuple[str, Any, bytes]]) -> dict[str, str]:
    return {
        name: _text(value)
        for name, symbol, unset in symbols
        if (value := gv.agxget(owner, symbol)) != unset
    }


def _name(handle: Any) -> str:
    return _text(gv.agnameof(handle) or b"")


@cache
def _text(value: bytes) -> str:
    return value.decode().replace(_GUARD, "")


if __name__ == "__main__":
    serve()
