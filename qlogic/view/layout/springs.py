"""Layouts for graphs with cycles: a circle, and springs whose lengths are the graph's distances."""

import networkx as nx
import numpy as np

from qlogic.view.geometry import Points, Reals

__all__ = ["circle", "springs"]

EDGE_GAP = 36.0
NODE_GAP = 14.0
ITERATIONS = 200


def circle(graph: nx.DiGraph, root: int) -> Points:
    """The nodes on a circle, clockwise from the root at the top, in depth-first order."""
    order = [*nx.dfs_preorder_nodes(graph, root), *nx.dfs_preorder_nodes(graph.to_undirected())]
    order = list(dict.fromkeys(order))
    side = _lengths(graph).max(initial=_diameters(graph).max() + NODE_GAP)
    turn = 2 * np.pi / len(order)
    points = np.zeros(len(order), dtype=complex)
    points[order] = -1j * np.exp(1j * turn * np.arange(len(order))) * side / (2 * np.sin(turn / 2))
    return points


def springs(graph: nx.DiGraph, root: int | None) -> Points:
    """The least tangled of a circle and several runs of stress majorization.

    Stress majorization is from Gansner, Koren and North (Graph Drawing 2004).
    """
    undirected = nx.Graph()
    undirected.add_nodes_from(graph)
    weighted = zip(graph.edges, _lengths(graph), strict=True)
    undirected.add_weighted_edges_from(sorted(((*e, w) for e, w in weighted), key=lambda e: e[2]))
    distances, diameters = nx.floyd_warshall_numpy(undirected), _diameters(graph)
    ring = circle(graph, root or 0)
    if nx.density(undirected) > 0.8:
        return ring
    random = np.random.RandomState(0)  # its stream is the same in every version of numpy
    runs = 8 if len(graph) <= 40 else 3
    starts = [ring, *(random.normal(size=(runs, len(graph), 2)) @ np.array([1, 1j]))]
    candidates = [ring] if len(graph) <= 12 or undirected.size() == len(graph) else []
    candidates += [
        _turned(_separated(_majorized(start, distances), diameters), root) for start in starts
    ]
    edges = np.array(undirected.edges)
    return min(candidates, key=lambda points: _tangle(points, edges, distances, diameters))


def _diameters(graph: nx.DiGraph) -> Reals:
    return np.array([max(size.real, size.imag) for _, size in graph.nodes(data="size")])


def _lengths(graph: nx.DiGraph) -> Reals:
    """How long each edge should be. Most get one length, so that regular shapes stay regular."""
    diameters = _diameters(graph)
    needed = np.array([diameters[[u, v]].mean() + w for u, v, w in graph.edges(data="label")])
    # An edge with a label takes the room of two.
    lines = sum(1 + bool(label) for _, _, label in graph.to_undirected().edges(data="label"))
    dense = graph.to_undirected().size() > 1.2 * len(graph)
    crowding = np.sqrt(lines / len(graph) / 1.2) if dense else 1
    usual = np.quantile(needed, 0.75) if len(needed) else 0
    lengths: Reals = (np.maximum(needed, usual) + EDGE_GAP) * crowding
    return lengths


def _majorized(points: Points, distances: Reals) -> Points:
    weights = 1 / np.where(distances > 0, distances, np.inf) ** 2
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True, rtol=1e-10)
    pull = weights * distances
    for _ in range(ITERATIONS):
        apart = np.subtract.outer(points, points)
        points = inverse @ (pull / np.maximum(np.abs(apart), 1e-9) * apart).sum(axis=1)
    return points


def _separated(points: Points, diameters: Reals) -> Points:
    """Push overlapping nodes apart, and enlarge the whole while that is not enough."""
    needed = np.add.outer(diameters, diameters) / 2 + NODE_GAP
    np.fill_diagonal(needed, 0)
    # Twins may have landed on one spot, from which no push has a direction.
    moved: Points = points + 1e-3 * np.exp(1j * np.arange(len(points)))
    while True:
        apart = np.subtract.outer(moved, moved)
        distance = np.maximum(np.abs(apart), 1e-9)
        overlap = np.maximum(needed - distance, 0)
        if overlap.max() < 1:
            return moved
        moved = 1.01 * (moved + 0.4 * (overlap / distance * apart).sum(axis=1))


def _turned(points: Points, root: int | None) -> Points:
    """Turn the long axis level, with the root on the left; or a round shape's root to the top."""
    points = points - points.mean()
    axis, first = (points**2).sum(), points[root or 0]
    if abs(axis) > 0.05 * (np.abs(points) ** 2).sum():
        level: Points = points * np.exp(-0.5j * np.angle(axis))
        return -level if level[root or 0].real > 1 else level
    if abs(first) < 5:
        first = points[np.argmax(np.abs(points) >= 5)]
    turned: Points = points * -1j * np.exp(-1j * np.angle(first))
    return turned


def _tangle(points: Points, edges: np.ndarray, distances: Reals, diameters: Reals) -> float:
    """A layout's faults: crossings, edges through nodes, and how far distances are off."""
    start, along = points[edges[:, 0], None], np.diff(points[edges])
    # Each node in each edge's own frame, where the edge runs from 0 to 1.
    seen = (points - start) / along
    side = np.sign(np.round(seen.imag, 6))
    straddles = side[:, edges[:, 0]] * side[:, edges[:, 1]] < 0
    beside = (np.abs(seen.real - 0.5) < 0.49) & (np.abs(seen.imag * abs(along)) < diameters / 2 + 6)
    pairs = distances > 0
    ratios = np.abs(np.subtract.outer(points, points))[pairs] / distances[pairs]
    stress = 1 - ratios.mean() ** 2 / (ratios**2).mean()
    faults = (straddles & straddles.T).sum() / 2 + 3 * beside.sum() + 4 * len(points) * stress
    return round(float(faults), 2)
