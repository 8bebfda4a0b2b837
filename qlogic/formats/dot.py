"""Graphviz's DOT, with the meaning that Graphviz gives to defaults, subgraphs and `strict`."""

import re
from collections import ChainMap
from collections.abc import Hashable, Iterator
from itertools import pairwise, product
from pathlib import Path
from typing import Any

from qlogic.errors import FormatError, LimitError
from qlogic.formats.attributed import AttributedGraph
from qlogic.formats.dot_syntax import Syntax, parse_dot, quote
from qlogic.formats.files import MAX_NESTING, read_text
from qlogic.formats.names import propositions_text, world_texts
from qlogic.formats.options import Notify, Options
from qlogic.model import KripkeModel

__all__ = ["read", "write"]

_START = "start_world"  # Graphviz takes `start` for its random seed
_SEED = re.compile(r"(?:regular|self|random)?[0-9]*")
# Graphviz's own attributes, except those whose text it draws: label, xlabel, headlabel, taillabel.
_DRAWING = frozenset(
    """area arrowhead arrowsize arrowtail class color colorscheme comment constraint decorate dir
    distortion edgehref edgetarget edgetooltip edgeURL fixedsize gradientangle group head_lp
    headclip headhref headport headtarget headtooltip headURL href image imagepos imagescale
    labelangle labeldistance labelfloat labelfontcolor labelfontname labelfontsize labelhref
    labelloc labeltarget labeltooltip labelURL layer len lhead lp ltail margin minlen nojustify
    ordering orientation peripheries pin rects regular root samehead sametail samplepoints
    shapefile showboxes sides skew sortv tail_lp tailclip tailhref tailport tailtarget tailtooltip
    tailURL target tooltip URL vertices xlp z _draw_ _ldraw_ _hdraw_ _tdraw_ _hldraw_ _tldraw_
    """.split()  # noqa: SIM905
)


def read(path: Path, options: Options) -> list[KripkeModel]:
    return [_Interpreter(tree).to_model(options) for tree in parse_dot(read_text(path))]


def write(model: KripkeModel, notify: Notify) -> Iterator[str]:
    names = world_texts(model)
    quoted = dict(zip(model.worlds, map(quote, names), strict=True))
    yield "digraph {\n"
    if model.start is not None:
        yield f"  {_START}={quoted[model.start]};\n"
    for i, name in enumerate(names):
        if propositions := model.propositions_at(i):
            shown = quote(f"{name}: {', '.join(sorted(propositions))}")
            props = quote(propositions_text(propositions))
            yield f"  {quote(name)} [props={props}, label={shown}];\n"
        else:
            yield f"  {quote(name)};\n"
    for source, target, relation in model.triples():
        label = f" [label={quote(relation)}]" if relation else ""
        yield f"  {quoted[source]} -> {quoted[target]}{label};\n"
    yield "}\n"


class _Scope:
    """A graph or subgraph. One with a name may be opened again, and keeps all this."""

    def __init__(self, parent: "_Scope | None" = None) -> None:
        self.outer: list[_Scope] = [] if parent is None else [parent, *parent.outer]
        if len(self.outer) > MAX_NESTING:
            raise LimitError(f"subgraphs are nested past the limit of {MAX_NESTING} levels")
        self.defaults: dict[str, ChainMap[str, str]] = {
            kind: ChainMap() if parent is None else parent.defaults[kind].new_child()
            for kind in ("graph", "node", "edge")
        }
        self.members: dict[str, None] = {}
        self.subgraphs: dict[str, _Scope] = {}


class _Interpreter:
    """Runs one graph's statements in order. A default binds only what is created after it."""

    def __init__(self, tree: Syntax) -> None:
        strict, kind, _, block = tree.children
        self._strict, self._directed = strict is not None, str(kind).lower() == "digraph"
        self._graph, self._top = AttributedGraph(), _Scope()
        self._nodes: dict[str, dict[str, str]] = {}
        self._edges: dict[Hashable, tuple[str, str, dict[str, str]]] = {}
        self._run(block, self._top)

    def to_model(self, options: Options) -> KripkeModel:
        graph, redrawn = self._graph, 0
        for name, attributes in self._nodes.items():
            if "label" in attributes:
                attributes["label"] = attributes["label"].replace(r"\N", name)
            graph.declare(name, attributes)
        usual = ("forward",) if self._directed else ("none", "both")
        for source, target, attributes in self._edges.values():
            direction = attributes.get("dir") or usual[0]
            redrawn += direction not in usual
            ends = (target, source) if direction == "back" else (source, target)
            graph.connect(*ends, attributes, direction not in ("none", "both"))
        if redrawn:
            options.notify(f"{redrawn:,} edges run as their attribute 'dir' draws them")
        settings = self._top.defaults["graph"]
        start = settings.get("start", "")
        graph.start = settings.get(_START, None if _SEED.fullmatch(start) else start)
        for incidental in graph.incidental.values():
            incidental |= _DRAWING
        return graph.to_model(options)

    def _run(self, block: Any, scope: _Scope) -> None:
        for statement in block.children:
            first, *rest = statement.children
            if statement.data == "setting":
                scope.defaults["graph"][first] = rest[0]
            elif statement.data == "defaults":
                scope.defaults[first.lower()].update(rest[0])
            else:
                self._chain(statement.children[:-1], rest[-1], scope)

    def _chain(self, parts: list[Any], attributes: dict[str, str], scope: _Scope) -> None:
        """Nodes or subgraphs, perhaps with arrows between them."""
        for arrow in parts[1::2]:
            if (arrow == "->") != self._directed:
                kind = "a digraph" if self._directed else "an undirected graph"
                raise FormatError(f"line {arrow.line}: {kind} cannot have the edge {arrow}")
        ends = [self._end(part, scope) for part in parts[::2]]
        if len(parts) == 1 and parts[0].data == "nodes":
            self._graph.imply((len(ends[0]) - 1) * len(attributes))
            for name in ends[0]:
                self._nodes[name].update(attributes)
        for sources, targets in pairwise(ends):
            spelled_out = 1 + len(attributes)
            each = spelled_out + len(scope.defaults["edge"])
            self._graph.imply(max(len(sources) * len(targets) * each - spelled_out, 0))
            for source, target in product(sources, targets):
                self._edge(source, target, scope, attributes)

    def _end(self, part: Any, scope: _Scope) -> dict[str, None]:
        """The nodes that one end of an edge stands for."""
        if part.data == "subgraph":
            *name, block = part.children
            inner = scope.subgraphs.setdefault(name[0], _Scope(scope)) if name else _Scope(scope)
            self._run(block, inner)
            return inner.members
        for node in part.children:
            if node not in self._nodes:
                self._nodes[node] = dict(scope.defaults["node"])
                self._graph.imply(len(self._nodes[node]))
            for around in (scope, *scope.outer):
                around.members[node] = None
        return dict.fromkeys(part.children)

    def _edge(self, source: str, target: str, scope: _Scope, attributes: dict[str, str]) -> None:
        """An edge is new, unless the graph is strict or its `key` says that it is an old one."""
        ends = (source, target) if self._directed else frozenset((source, target))
        identity = ends if self._strict else (ends, attributes.get("key", len(self._edges)))
        edge = self._edges.setdefault(identity, (source, target, dict(scope.defaults["edge"])))
        edge[2].update(attributes)
