"""Chooses a layout that suits each connected component, and sets the components side by side."""

import math
from collections.abc import Sequence

import networkx as nx
import numpy as np

from qlogic.view.geometry import Points, corners
from qlogic.view.layout.layers import layers, rings, snake
from qlogic.view.layout.springs import circle, springs
from qlogic.view.picture import Layout

__all__ = ["place"]

COMPONENT_GAP = 44.0
MAX_UPRIGHT_CHAIN = 4
MAX_LAYER_WIDTH = 1100.0  # a wider layer is illegible on any page


def place(
    sizes: Sequence[complex],
    edges: Sequence[tuple[int, int, float, bool]],
    root: int | None,
    layout: Layout,
) -> Points:
    """The centers of nodes of these sizes. An edge is (source, target, label width, two-way)."""
    if not isinstance(layout, str):
        return _scaled(np.array(layout, dtype=complex), np.array(sizes), edges)
    graph = nx.DiGraph()
    graph.add_nodes_from((i, {"size": size, "loop": 0.0}) for i, size in enumerate(sizes))
    for source, target, label, two_way in edges:
        if source == target:
            graph.nodes[source]["loop"] = 26 + label
            continue
        for pair in [(source, target), (target, source)][: 1 + two_way]:
            graph.add_edge(*pair, label=max(label, graph.edges.get(pair, {}).get("label", 0)))
    components = sorted(map(sorted, nx.weakly_connected_components(graph)))
    if layout == "circle":
        components = [list(graph)]
    parts = [_component(graph, members, root, layout) for members in components]
    centers = np.zeros(len(sizes), dtype=complex)
    for members, points in zip(components, _packed(parts), strict=True):
        centers[members] = points
    return centers.round(2)


def _component(
    graph: nx.DiGraph, members: list[int], root: int | None, layout: str
) -> tuple[Points, Points]:
    """The centers of some nodes, and the room that each takes."""
    number = {node: i for i, node in enumerate(members)}
    part = nx.DiGraph()
    part.add_nodes_from((number[node], graph.nodes[node]) for node in members)
    edges = sorted(graph.edges(members))
    part.add_edges_from((number[u], number[v], graph[u][v]) for u, v in edges)
    room = np.array([data["size"] + data["loop"] * (1 + 0.5j) for data in part.nodes.values()])
    return _arranged(part, None if root is None else number.get(root), layout), room


def _arranged(graph: nx.DiGraph, root: int | None, layout: str) -> Points:
    if len(graph) == 1:
        return np.zeros(1, dtype=complex)
    if layout == "circle":
        return circle(graph, root or 0)
    if layout == "spring":
        return springs(graph, root)
    undirected, acyclic = graph.to_undirected(), nx.is_directed_acyclic_graph(graph)
    if layout == "layers":
        return layers(graph, graph if acyclic else _outward(undirected, root))
    tree, path = nx.is_tree(undirected), max(degree for _, degree in undirected.degree) <= 2
    if tree and path and not acyclic:
        return snake(graph, _walk(undirected, root))
    if acyclic and len(graph) > MAX_UPRIGHT_CHAIN and tree and nx.is_semiconnected(graph):
        return snake(graph, list(nx.topological_sort(graph)))
    if not (acyclic or tree):
        return springs(graph, root)
    points = layers(graph, graph if acyclic else _outward(undirected, root))
    if np.ptp(points.real) <= MAX_LAYER_WIDTH:
        return points
    rooted = tree and np.count_nonzero(points.imag == 0) == 1
    return rings(graph, points) if rooted else springs(graph, root)


def _outward(undirected: nx.Graph, root: int | None) -> nx.DiGraph:
    """The edges that lead away from the root or, without one, from the graph's center."""
    depth = nx.shortest_path_length(
        undirected, min(nx.center(undirected)) if root is None else root
    )
    outward = nx.DiGraph()
    outward.add_nodes_from(undirected)
    outward.add_edges_from((u, v) for u in undirected for v in undirected[u] if depth[v] > depth[u])
    return outward


def _walk(path: nx.Graph, root: int | None) -> list[int]:
    ends = [node for node, degree in path.degree if degree == 1]
    return list(nx.dfs_preorder_nodes(path, root if root in ends else ends[0]))


def _packed(parts: list[tuple[Points, Points]]) -> list[Points]:
    """The components in rows, on a page that is about twice as wide as it is high."""
    frames = [corners(points, room) for points, room in parts]
    extents = [high - low + COMPONENT_GAP * (1 + 1j) for low, high in frames]
    width = max(520, math.sqrt(2.2 * sum(extent.real * extent.imag for extent in extents)))
    placed, x, y, height = [], 0.0, 0.0, 0.0
    for (points, _), (low, _), extent in zip(parts, frames, extents, strict=True):
        if x and x + extent.real > width:
            x, y, height = 0.0, y + height, 0.0
        placed.append(points - low + complex(x, y))
        x, height = x + extent.real, max(height, extent.imag)
    return placed


def _scaled(points: Points, sizes: Points, edges: Sequence[tuple[int, int, float, bool]]) -> Points:
    """Given positions, in any unit, enlarged until the nodes and the edges' labels have room."""
    needed = np.add.outer(sizes.real, sizes.real) / 2 + 12
    for source, target, label, _ in edges:
        needed[source, target] += 24 + label
    distance = np.abs(np.subtract.outer(points, points))
    apart = distance > 0
    if not apart.any():
        return points
    # Two nodes that nearly coincide must not blow up the page.
    scale = min((needed[apart] / distance[apart]).max(), 120 * len(points) / distance.max())
    scaled: Points = np.round(points * scale, 2)
    return scaled
