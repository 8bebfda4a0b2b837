"""Layers from the top down, for trees and other graphs without cycles; and rows, for chains."""

import itertools

import networkx as nx
import numpy as np

from qlogic.view.geometry import Points, Reals

__all__ = ["layers", "rings", "snake"]

SIBLING_GAP = 14.0
LAYER_GAP = 34.0
ROW_WIDTH = 620.0
SWEEPS = 8


def layers(graph: nx.DiGraph, downward: nx.DiGraph) -> Points:
    """Positions at which each edge of `downward`, an acyclic part of the graph, points down."""
    rows = _rows(downward)
    room = np.array([_room(graph, node) for node in graph])
    x = _tree(downward, rows, room) if nx.is_arborescence(downward) else _dag(downward, rows, room)
    labeled = any(label for _, _, label in graph.edges(data="label"))
    height = max(size.imag for _, size in graph.nodes(data="size"))
    y = np.zeros(len(graph))
    for above, row in itertools.pairwise(rows):
        # Edges that run nearly level are hard to follow, so a wide fan gets more height.
        reach = max(abs(x[u] - x[v]) for v in row for u in downward.pred[v])
        y[row] = y[above[0]] + height + max(LAYER_GAP + 12 * labeled, 0.3 * reach)
    points: Points = x + 1j * y
    return points


def rings(graph: nx.DiGraph, layered: Points) -> Points:
    """A tree's layers, bent into rings around its root."""
    room = max(max(size.real, size.imag) for _, size in graph.nodes(data="size")) + SIBLING_GAP
    label = max(label for _, _, label in graph.edges(data="label"))
    angles = 2 * np.pi * layered.real / (np.ptp(layered.real) + room)
    points, radius = np.zeros(len(graph), dtype=complex), 0.0
    for y in np.unique(layered.imag)[1:]:
        ring = layered.imag == y
        narrowest = np.diff(np.sort(angles[ring])).min(initial=np.pi)
        radius = max(radius + room + LAYER_GAP + label, room / narrowest)
        points[ring] = radius * np.exp(1j * angles[ring])
    return points


def snake(graph: nx.DiGraph, order: list[int]) -> Points:
    """A chain from left to right, turning back at the end of each row."""
    sizes = [size for _, size in graph.nodes(data="size")]
    label = max(label for _, _, label in graph.edges(data="label"))
    loop = max(loop for _, loop in graph.nodes(data="loop"))
    across = max(max(size.real for size in sizes) + 30 + label, loop)
    down = max(size.imag for size in sizes) + LAYER_GAP + 12 + 26 * bool(loop)
    length = max(int(ROW_WIDTH // across), int(len(order) ** 0.5))
    points = np.zeros(len(order), dtype=complex)
    for i, node in enumerate(order):
        row, column = divmod(i, length)
        points[node] = complex((length - 1 - column if row % 2 else column) * across, row * down)
    return points


def _room(graph: nx.DiGraph, node: int) -> float:
    """The width that a node needs in its layer, with its loop and the labels above it."""
    data = graph.nodes[node]
    label = max((label for _, _, label in graph.in_edges(node, data="label")), default=0)
    return float(max(data["size"].real + data["loop"] * 1.4, 2 * label) + SIBLING_GAP)


def _rows(downward: nx.DiGraph) -> list[list[int]]:
    """The nodes of each layer, in depth-first order. A source sits just above what it sees."""
    depth = {v: d for d, row in enumerate(nx.topological_generations(downward)) for v in row}
    sources = [node for node, degree in downward.in_degree if degree == 0]
    for source in sources:
        depth[source] = min(depth[node] for node in downward[source]) - 1
    order = dict.fromkeys(v for s in sources for v in nx.dfs_preorder_nodes(downward, s))
    return [[v for v in order if depth[v] == d] for d in range(max(depth.values()) + 1)]


def _tree(tree: nx.DiGraph, rows: list[list[int]], room: Reals) -> Reals:
    """Each subtree gets a strip of its own, and each parent is centered over its children."""
    strip, left = room.copy(), np.zeros(len(tree))
    top_down = list(itertools.chain(*rows))
    for node in reversed(top_down):
        strip[node] = max(room[node], strip[list(tree[node])].sum() + SIBLING_GAP / 2)
    for node in top_down:
        widths = strip[children := list(tree[node])]
        left[children] = left[node] + (strip[node] - widths.sum()) / 2 + widths.cumsum() - widths
    x = left + strip / 2
    for node in reversed(top_down):
        if children := list(tree[node]):
            slack = (strip[node] - room[node]) / 2
            x[node] += np.clip((x[children[0]] + x[children[-1]]) / 2 - x[node], -slack, slack)
    return x


def _dag(dag: nx.DiGraph, rows: list[list[int]], room: Reals) -> Reals:
    """Sweep down and up, and draw each node toward the mean of its neighbors."""
    room = room + SIBLING_GAP
    x = np.zeros(len(dag))
    for row in rows:
        x[row] = _spread(x[row], room[row])
    for _ in range(SWEEPS):
        for neighbors, sweep in ((dag.pred, rows), (dag.succ, rows[::-1])):
            for row in sweep:
                wanted = {v: round(x[list(neighbors[v]) or [v]].mean(), 6) for v in row}
                row.sort(key=wanted.__getitem__)
                x[row] = _spread(np.array([wanted[v] for v in row]), room[row])
    return x


def _spread(wanted: Reals, room: Reals) -> Reals:
    """The positions nearest to those wanted, in order, at which each node has its room."""
    packed = room.cumsum() - room / 2
    blocks: list[list[float]] = []
    for shift in wanted - packed:
        blocks.append([shift])
        while len(blocks) > 1 and np.mean(blocks[-2]) > np.mean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    positions: Reals = packed + [np.mean(block) for block in blocks for _ in block]
    return positions
