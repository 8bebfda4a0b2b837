"""Positions for a graph's nodes: picks an engine of Graphviz, or a regular figure, for each part.

The graph's shape decides the arrangement. The sizes of nodes and labels only decide its scale.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from qlogic.view import graphviz
from qlogic.view.geometry import MAX_RADIUS, Points, Reals, corners
from qlogic.view.graphviz import INCH
from qlogic.view.picture import Edge
from qlogic.view.skeleton import Matrix, Skeleton

__all__ = ["EDGE_GAP", "place", "room_for"]

NODE_GAP = 14.0
SIBLING_GAP = 16.0
EDGE_GAP = 32.0
COMPONENT_GAP = 40.0
LOOP_ROOM = 28.0
ROW_WIDTH = 620.0
MAX_UPRIGHT_CHAIN = 4
MAX_LAYER = 26  # nodes; a wider layer is illegible on any page
MAX_IN_A_RING = 12  # of a graph that is no cycle and no clique
MAX_TREE_RADIUS = 450  # of its rings, were its nodes points; a deep tree needs far more
MANY_EDGES = 300
MAX_LAYER_GAP = 160.0


class _Part(NamedTuple):
    """Some nodes, with their sizes and the size of the label between each two."""

    graph: Skeleton
    sizes: Points
    labels: Points
    loops: Reals  # the width of each node's loop with its label, or 0

    def of(self, nodes: np.ndarray) -> "_Part":
        among = np.ix_(nodes, nodes)
        graph = Skeleton(self.graph.arrows[among])
        return _Part(graph, self.sizes[nodes], self.labels[among], self.loops[nodes])


def place(
    sizes: Points, edges: Sequence[Edge], labels: Sequence[complex], layout: str | Points
) -> Points:
    """The centers of nodes of these sizes. `labels` has the size of each edge's label."""
    n = len(sizes)
    arrows, between, loops = np.zeros((n, n), bool), np.zeros((n, n), complex), np.zeros(n)
    for edge, label in zip(edges, labels, strict=True):
        u, v = edge[:2]
        if u == v:
            loops[u] = LOOP_ROOM + label.real
            continue
        arrows[u, v] = True
        arrows[v, u] |= edge.heads != 1 and not edge.downward
        between[u, v] = between[v, u] = max(label, between[u, v], key=abs)
    whole = _Part(Skeleton(arrows), sizes, between, loops)
    if not isinstance(layout, str):
        given: Points = (layout - layout[0]) / (np.abs(layout[:, None] - layout).max() or 1)
        if (scale := _scale(whole, given)) <= (
            most := 4 * n * (sizes.real.max() + between.real.max())
        ):
            return given * scale
        # Two nodes that nearly coincide must not blow up the page.
        return graphviz.separated(given * most, sizes + (EDGE_GAP + between.real.max()) * (1 + 1j))
    components = [np.arange(n)] if layout == "circle" else list(whole.graph.components())
    parts = [whole.of(nodes) for nodes in components]
    centers = np.zeros(n, dtype=complex)
    centers[np.concatenate(components)] = _packed(parts, [_arranged(p, layout) for p in parts])
    return centers


def room_for(sizes: Points, centers: Points) -> float:
    """The least factor for the centers at which the nodes are clear of each other."""
    u, v = np.triu_indices(len(sizes), 1)
    apart = centers[u] - centers[v] + 1e-9
    # Two nodes are clear if they are so from side to side, from top to bottom, or along their line.
    has = [
        np.abs((apart * np.conj(way)).real)
        / (_reach(sizes[u], way) + _reach(sizes[v], way) + NODE_GAP)
        for way in (1, 1j, apart / np.abs(apart))
    ]
    return float(1 / np.max(has, axis=0).min()) if len(u) else 1.0


def _reach(sizes: Points, way: Any) -> Reals:
    """How far nodes of these sizes reach from their centers in a direction."""
    radii = np.minimum(np.minimum(sizes.real, sizes.imag) / 2, MAX_RADIUS)
    across, down = np.abs(np.real(way)), np.abs(np.imag(way))
    reach: Reals = (sizes.real / 2 - radii) * across + (sizes.imag / 2 - radii) * down + radii
    return reach


def _arranged(part: _Part, layout: str) -> Points:
    graph = part.graph
    if len(graph) == 1:
        return np.zeros(1, dtype=complex)
    if layout == "layers":
        return _layers(part, graph.outward() if graph.covers is None else graph.covers)
    if layout == "auto" and (points := _ordered(part)) is not None:
        return points
    shape = _ring(graph.walk()) if layout == "circle" else _figure(graph)
    return shape * _scale(part, shape)


def _ordered(part: _Part) -> Points | None:
    """Rows for a chain, and layers for what has a top and a bottom."""
    graph, covers = part.graph, part.graph.covers
    if graph.is_tree and graph.degrees.max() <= 2:
        one_way = covers is not None and covers.sum(axis=0).max() == covers.sum(axis=1).max() == 1
        if covers is None or (one_way and len(graph) > MAX_UPRIGHT_CHAIN):
            first = graph.arrows.sum(axis=0).argmin() if one_way else graph.degrees.argmin()
            return _rows(part, graph.walk(int(first)))
    if covers is None and graph.degrees.max() > 2:
        covers = graph.outward() if graph.is_tree else graph.sides()
    if covers is None:
        return None
    rooted = graph.is_tree and covers.sum(axis=0).max() == 1
    if rooted and np.count_nonzero(~covers.any(axis=1)) > MAX_LAYER:
        root, nodes = covers.sum(axis=0).argmin(), np.ones(len(graph), dtype=complex)
        rings = graphviz.centers("twopi", nodes * (1 + 1j), np.argwhere(covers), root=root)
        if np.abs(rings - rings[root]).max() * room_for(nodes * (1 + 1j), rings) < MAX_TREE_RADIUS:
            return rings * _scale(part, rings)
    points = _layers(part, covers)
    return points if np.unique(points.imag, return_counts=True)[1].max() <= MAX_LAYER else None


def _layers(part: _Part, downward: Matrix) -> Points:
    """dot's layers, in which each of the `downward` edges points down."""
    both_ways = 1 + (part.graph.arrows & part.graph.arrows.T)
    labels = (part.labels.real * both_ways * downward).max(axis=0)
    widths = np.maximum(part.sizes.real + 1.4 * part.loops, 1.3 * labels + 26 * (labels > 0))
    edges = np.argwhere(downward)
    # In a tree, the children keep the order of the model.
    is_tree = downward.sum(axis=0).max() == 1
    settings = {"nodesep": SIBLING_GAP / INCH, "ordering": "out" * int(is_tree)}
    # With hundreds of long edges, dot's full search takes seconds, and untangles nothing.
    hurry = {"mclimit": 0.1, "nslimit": 0.2} if len(edges) > MANY_EDGES else {}
    points = graphviz.centers("dot", widths + 1j, edges, **settings, **hurry)
    _, layer = np.unique(points.imag, return_inverse=True)
    x = points.real * min(_crowding(part.graph) ** 2, 1.6)
    if is_tree:
        _center_parents(x, widths, layer, downward)
    # Edges that run nearly level are hard to follow, so a wide fan gets more height.
    gaps = np.full(layer.max() + 1, EDGE_GAP + 2 + 14 * part.labels.any())
    most = max(MAX_LAYER_GAP, np.ptp(x) / len(gaps) / 4)
    reach = np.ptp(x[edges], axis=1) / np.ptp(layer[edges], axis=1)
    np.maximum.at(gaps, layer[edges[:, 1]], np.minimum(0.3 * reach, most))
    placed: Points = x + 1j * (gaps + part.sizes.imag.max()).cumsum()[layer]
    return placed


def _center_parents(x: Reals, widths: Reals, layer: np.ndarray, children: Matrix) -> None:
    """dot is content with a parent anywhere between its middle children. This evens that out."""
    parents = np.flatnonzero(children.any(axis=1))
    for node in np.repeat([parents[np.argsort(-layer[parents], kind="stable")]], 3, axis=0).flat:
        beside, reach = layer == layer[node], (widths + widths[node]) / 2 + SIBLING_GAP
        least = (x + reach)[beside & (x < x[node])].max(initial=-np.inf)
        most = (x - reach)[beside & (x > x[node])].min(initial=np.inf)
        x[node] = np.clip((x[children[node]].min() + x[children[node]].max()) / 2, least, most)


def _rows(part: _Part, order: list[int]) -> Points:
    """A chain from left to right, turning back at the end of each row."""
    across = max(part.sizes.real.max() + EDGE_GAP + part.labels.real.max(), part.loops.max())
    down = part.sizes.imag.max() + EDGE_GAP + 14 + LOOP_ROOM * part.loops.any()
    rows = math.ceil(len(order) / max(ROW_WIDTH // across, math.isqrt(len(order)), 3))
    length = math.ceil(len(order) / rows)
    row, column = np.divmod(np.argsort(order), length)
    points: Points = np.where(row % 2, length - 1 - column, column) * across + 1j * row * down
    return points


def _figure(graph: Skeleton) -> Points:
    """A regular figure if the graph has one, and else the least tangled of neato's layouts."""
    n, ring = len(graph), _ring(graph.walk())
    if graph.degrees.min() == graph.degrees.max() == 2 or len(graph.edges) > 0.42 * n * (n - 1):
        return ring
    if rings := graph.two_rings():
        outer = _ring(range(n // 2))
        inner = outer + 0.62 - 0.48j if n == 8 else outer * 0.48  # a cube is seen at an angle
        return np.append(outer, inner)[np.argsort([*rings[0], *rings[1]])]
    nodes = np.full(n, 0.45 * INCH * (1 + 1j))  # edges aim at an inch
    runs = [
        graphviz.centers("neato", nodes, graph.edges, start=seed + 1, overlap="vpsc")
        for seed in range(min(max(200 // n, 1), 8))
    ]
    candidates = [ring] * (n <= MAX_IN_A_RING) + [_squared_up(run, graph) for run in runs]
    return min(candidates, key=lambda points: _tangle(points, graph))


def _ring(order: Sequence[int]) -> Points:
    """A regular polygon, clockwise from the top. A square stands on a side, and a pair is level."""
    first = {2: -0.5, 4: -0.375}.get(len(order), -0.25)
    ring: Points = np.exp(2j * np.pi * (first + np.argsort(order) / len(order)))
    return ring


def _squared_up(points: Points, graph: Skeleton) -> Points:
    """Turned so that it lies flat with many level or upright edges, and its first node top left."""
    points = points - points.mean()
    along = np.diff(points[graph.edges[:60]]).ravel()
    turns = np.abs(along) / along
    turns = np.concatenate([turns, 1j * turns, [np.exp(-0.5j * np.angle((points**2).sum()))]])
    askew = np.abs(np.angle((turns[:, None] * along) ** 4)) > 0.4
    heights = np.ptp((turns[:, None] * points).imag, axis=1)
    points = (
        points * turns[(heights / max(heights.min(), INCH) + askew.mean(axis=1)).round(3).argmin()]
    )
    x, y = (_aligned(-axis if axis[0] > 1 else axis) for axis in (points.real, points.imag))
    return x + 1j * y


def _aligned(values: Reals, slack: float = 0.1 * INCH) -> Reals:
    """Coordinates, of which those that nearly agree do so exactly."""
    order, aligned = np.argsort(values), values.copy()
    for group in np.split(order, np.flatnonzero(np.diff(values[order]) > slack) + 1):
        if np.ptp(values[group]) < 2 * slack:
            aligned[group] = values[group].mean()
    return aligned


def _tangle(points: Points, graph: Skeleton) -> float:
    """A layout's faults: crossings, edges through nodes, and how far distances are off."""
    sources, targets = graph.edges.T
    along = (points[targets] - points[sources])[:, None]
    # Each node in each edge's own frame, where the edge runs from 0 to 1.
    seen = (points - points[sources, None]) / along
    side = np.sign(seen.imag.round(6))
    straddles = side[:, sources] * side[:, targets] < 0
    off_line = np.abs(seen.imag * np.abs(along)) / np.median(np.abs(along))
    grazed = (np.abs(seen.real - 0.5) < 0.49) & (off_line < 0.25)
    pairs = graph.distances > 0
    ratios = np.abs(points[:, None] - points)[pairs] / graph.distances[pairs]
    stress = 1 - ratios.mean() ** 2 / (ratios**2).mean()
    faults = (straddles & straddles.T).sum() / 2 + 3 * grazed.sum() + 4 * len(points) * stress
    return round(float(faults), 2)


def _scale(part: _Part, shape: Points) -> float:
    """The least factor at which the nodes are apart, and each edge has room for its label."""
    u, v = part.graph.edges.T
    apart = room_for(part.sizes + 0.5 * LOOP_ROOM * (1 + 1j) * (part.loops > 0), shape)
    if len(u) == 0:
        return apart
    lengths = np.abs(shape[v] - shape[u])
    way = (shape[v] - shape[u]) / lengths
    filled = _reach(part.sizes[u], way) + _reach(part.sizes[v], way)
    filled += 1.6 * _reach(part.labels[u, v], way)
    crowding = _crowding(part.graph) ** (1.4 if part.labels.any() else 1)
    usual = np.median((filled + EDGE_GAP) / lengths) * crowding
    return float(max(apart, usual, ((filled + 0.7 * EDGE_GAP) / lengths).max()))


def _crowding(graph: Skeleton) -> float:
    """How much longer than usual the edges should be, as there are so many."""
    return math.sqrt(max(len(graph.edges) / len(graph) / 1.3, 1))


def _packed(parts: Sequence[_Part], arranged: Sequence[Points]) -> Points:
    """The parts in rows, on a page that is about twice as wide as it is high."""
    low, high = np.transpose(
        [
            corners(points, part.sizes + part.loops * (1 + 0.5j))
            for part, points in zip(parts, arranged, strict=True)
        ]
    )
    cells = high - low + COMPONENT_GAP * (1 + 1j)
    width = max(520, math.sqrt(2.2 * (cells.real * cells.imag).sum()))
    columns = max(round(width / cells.real.mean()), 1)
    middles = graphviz.centers("osage", cells, packmode=f"array_it{columns}", pack=0)
    shifts = middles - (low + high) / 2
    return np.concatenate([points + shift for points, shift in zip(arranged, shifts, strict=True)])
