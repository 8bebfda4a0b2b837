"""Graphviz's engines, from pygraphviz's wheel. They are given numbers, and never a user's text.

They run in this process and cannot be interrupted, so each caller keeps its requests small.
"""

import json
import threading
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

import numpy as np
from pygraphviz import AGraph

from qlogic.progress import checkpoint
from qlogic.view.geometry import Box, Curve, Points

__all__ = ["INCH", "centers", "separated", "spline"]

INCH = 72.0
# Graphviz keeps the graph at hand in global variables, and aborts if two calls interleave.
_ONE_AT_A_TIME = threading.Lock()


def centers(
    engine: str, sizes: Iterable[complex], edges: Iterable[Sequence[int]] = (), **settings: object
) -> Points:
    """Where an engine puts nodes of these sizes."""
    nodes = (_node(i, size) for i, size in enumerate(sizes))
    links = (f"{source} -> {target}" for source, target in edges)
    return _centers(_run(engine, [*nodes, *links], splines="none", **settings))


def separated(points: Points, sizes: Points) -> Points:
    """The centers of rectangles, moved as little as it takes for none to overlap."""
    nodes = map(_node, range(len(points)), sizes, points)
    return _centers(_run("nop", nodes, splines="none", overlap="vpsc", sep="+0"))


def spline(start: complex, end: complex, obstacles: Iterable[Box]) -> Curve:
    """A short way from one point to another, around rectangles that are at least a point apart."""
    boxes = [Box(start, 1 + 1j), Box(end, 1 + 1j), *obstacles]
    nodes = (_node(i, size, center) for i, (center, size) in enumerate(boxes))
    edge = "0 -> 1 [dir=none, headclip=false, tailclip=false]"
    graph = _run("nop2", [*nodes, edge], splines="true", notranslate="true", esep="+0")
    return start, *map(_point, graph["edges"][0]["pos"].split()[1:-1]), end


def _run(engine: str, statements: Iterable[str], **settings: object) -> Any:
    checkpoint()
    head = [f'{name}="{value}"' for name, value in settings.items()]
    nodes = 'node [label="", shape=box, fixedsize=true, penwidth=0]'
    source = f"digraph {{{';'.join([*head, nodes, *statements])}}}"
    with _ONE_AT_A_TIME, closing(AGraph(string=source)) as graph:
        return json.loads(graph.draw(format="json0", prog=engine))


def _node(number: int, size: complex, center: complex | None = None) -> str:
    at = "" if center is None else f', pos="{center.real:.2f},{-center.imag:.2f}"'
    return f"{number} [width={size.real / INCH:.4f}, height={size.imag / INCH:.4f}{at}]"


def _centers(graph: Any) -> Points:
    return np.array([_point(node["pos"]) for node in graph["objects"]])


def _point(text: str) -> complex:
    x, y = map(float, text.split(","))
    return complex(x, -y)
