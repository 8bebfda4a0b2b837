"""Free spots for what Graphviz does not keep apart: loops, labels, start arrows and tags."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qlogic.view.geometry import (
    HEAD_LENGTH,
    Box,
    Curve,
    Points,
    Reals,
    arrowhead,
    clearance,
    corners,
    evenly,
    overlap,
    segment,
    times,
    trace,
)

__all__ = ["Spots"]

LOOP_REACH = 34.0
START_LENGTH = 20.0
# Every arrowhead ends at a node, so a label that keeps this far from all nodes covers none.
HALO = HEAD_LENGTH + 2.5
ELBOW = 13.0  # the room that things like to have between them
THIN_LABEL = 9.0  # on its edge, a label such as i would pass for a dash
CLASH = 1e9  # the cost of a spot that is taken

_DIRECTIONS = np.exp(2j * np.pi * np.arange(24) / 24)
_ASKEW = np.abs((_DIRECTIONS**2).imag)
_SHARES = np.tile(np.linspace(0.1, 0.9, 25), 3)  # of an edge's length, where its label may go
_SIDES = np.repeat([1, -1, 0], 25)
_MARGINS = np.array([[0], [14], [30]]) * (1 + 1j)


class Spots:
    """Places things among fixed nodes and edges, one by one, each where least is in its way.

    `clashes` counts the loops and labels that found no free spot, and `crossed` grows with the
    labels that lie on an edge, or might be taken for another edge's.
    """

    def __init__(self, nodes: Sequence[Box], edges: Sequence[Curve]) -> None:
        self._nodes, self._ink = nodes, _Ink(nodes, edges)
        self._centers, self._sizes = np.array(nodes, dtype=complex).T
        # These arrays are replaced and never changed, so a shallow copy can place tags of its own.
        self._taken, self._heads = np.zeros((2, 0), dtype=complex), np.zeros(0, dtype=complex)
        self.clashes = self.crossed = 0

    def add_heads(self, triangles: Sequence[Sequence[complex]]) -> None:
        self._heads = np.append(self._heads, [sum(triangle) / 3 for triangle in triangles])

    def loop(self, node: int, label: complex) -> tuple[Curve, complex, complex]:
        """A loop on the node's freest side; its label's center, and on which side that lies."""
        box = self._nodes[node]
        rim = box.rim(_DIRECTIONS)
        start, end = (box.rim(rim + side * 7j * _DIRECTIONS - box.center) for side in (-1, 1))
        first = start + LOOP_REACH * _DIRECTIONS * (1 - 0.5j)
        second = end + LOOP_REACH * _DIRECTIONS * (1 + 0.5j)
        apex = (start + 3 * first + 3 * second + end) / 8
        inside, size = apex - 11 * _DIRECTIONS, 22 + 22j
        sides = (1.3 * _DIRECTIONS).round()
        labels = apex + times(sides, label / 2) + 2 * _DIRECTIONS
        lines = self._ink.under(inside, size + 6 + 6j) + self._ink.under(labels, label + 4 + 4j)
        cost = self._clash(inside, size, 3, node) + lines + 2 * self._on_heads(inside, size)
        cost += self._clash(labels, label, HALO) if label else 0
        best = self._best(cost + np.abs(_DIRECTIONS + 1j) + 1.2 * _ASKEW)
        self.crossed += bool(self._ink.under(labels[best], label)) if label else 0
        self._take(inside[best], size)
        if label:
            self._take(labels[best], label)
        curve = tuple(complex(points[best]) for points in (start, first, second, end))
        return curve, complex(labels[best]), complex(sides[best])

    def label(self, curve: Curve, size: complex) -> tuple[float, complex, complex]:
        """The parameter of a curve where its label goes, the label's center, and its side.

        It goes beside the curve, or on it where it might be taken for another's.
        """
        even = evenly(curve, self._ink.step)
        t = np.interp(_SHARES, np.linspace(0, 1, len(even)), even)
        on = trace(curve, t)
        left = -1j * (trace(curve, t + 1e-3) - on)
        normals = _SIDES * left / np.maximum(np.abs(left), 1e-9)
        # It touches the curve with a corner or, if the curve is level or upright, with a side.
        lean = times(normals, size / 2)
        sides = np.sign(np.trunc(lean.real / 2.5)) + 1j * np.sign(np.trunc(lean.imag / 2.5))
        centers = on + times(sides, size / 2) + 1.5 * normals
        own = trace(curve, even)
        # No other edge should come as near to the label's outline, or to its middle, as its own.
        reach = np.abs(centers - own[:, None]).min(axis=0)
        through, close, near = self._ink.under(centers, size + _MARGINS, own)
        rival = close + self._ink.under(centers, (2 * reach + 12) * (1 + 1j), own) > 0
        cost = self._clash(centers, size, HALO) + 6 * (through > 0) + through
        cost += 7 * rival + 0.3 * close + 0.05 * near
        cost += (_SIDES == 0) * (CLASH / 2 if size.real < THIN_LABEL else 3.5)
        middle = own[len(own) // 2]
        cost += 6 * np.abs(((centers - middle) / (own[-1] - own[0])).real)
        cost += 2 * (((middle - (own[0] + own[-1]) / 2) * normals.conjugate()).real < -2)  # concave
        outward = ((on - self._centers.mean()) * normals.conjugate()).real > 1
        best = self._best(cost + 0.3 * ~outward + 0.1 * (normals.imag - normals.real))
        self.crossed += 3 * (bool(through[best]) + bool(rival[best]))
        self.crossed += 0 if _SIDES[best] else 1 + bool(near[best])
        return float(t[best]), self._take(centers[best], size), complex(sides[best])

    def start(self, node: int) -> Curve:
        """The short arrow from nowhere that marks a chosen world."""
        box = self._nodes[node]
        tips = box.rim(_DIRECTIONS) + _DIRECTIONS
        shaft = tips + np.array([[4], [11], [18], [25]]) * _DIRECTIONS
        cost = sum(self._clash(spots, 6 + 6j, 2, node) for spots in shaft[:3])
        cost += self._ink.under(shaft, 14 + 14j).sum(axis=0) + 4 * self._on_heads(shaft[0], 8 + 8j)
        inward = (self._centers.mean() - box.center) * _DIRECTIONS.conjugate()
        cost += 2.5 * np.maximum(np.cos(np.angle(inward)), 0) ** 2 * (np.abs(inward) > 1)
        best = np.argmin((cost + 0.5 * np.abs(_DIRECTIONS + 1) + 1.5 * _ASKEW).round(3))
        curve = segment(complex(tips[best] + START_LENGTH * _DIRECTIONS[best]), complex(tips[best]))
        for spot in shaft[:3, best]:
            self._take(spot, 6 + 6j)
        self.add_heads([arrowhead(curve)])
        return curve

    def tag(self, node: int, size: complex) -> complex:
        """A free spot for a tag: on the node's rim, by preference at the top right, or near it."""
        directions, away = np.tile(_DIRECTIONS, 3), np.repeat([-2.5, 3, HALO + 1], 24)
        spots = self._nodes[node].rim(directions) + times(directions, size / 2) + away * directions
        cost = self._clash(spots, size, 1, node) + CLASH / 4 * self._on_heads(spots, size)
        # Halfway between two nodes, a tag could belong to either.
        gaps = clearance(spots[:, None], self._centers, self._sizes, size)
        cost += 3 * np.maximum(10 - np.delete(gaps, node, 1).min(axis=1, initial=np.inf), 0)
        cost += 0.15 * (size.real - size.imag) * np.abs(directions.real) + 3 * away
        cost += self._ink.under(spots, size + 2 + 2j) + 0.8 * np.abs(directions - (0.7 - 0.7j))
        return self._take(spots[np.argmin(cost.round(3))], size)

    def _best(self, costs: Reals) -> int:
        best = int(np.argmin(costs.round(3)))
        self.clashes += bool(costs[best] >= CLASH)
        return best

    def _take(self, center: complex, size: complex) -> complex:
        self._taken = np.column_stack([self._taken, [center, size]])
        return complex(center)

    def _clash(self, spots: Points, size: complex, halo: float, own: int | None = None) -> Reals:
        """The cost of each spot for being on what is placed, or too near a node."""
        low, high = corners(spots, size + 2 * max(halo, ELBOW) * (1 + 1j))

        def nearby(centers: Points, sizes: Points) -> np.ndarray:
            return overlap(centers - (low + high) / 2, sizes + high - low) > 0

        nodes = nearby(self._centers, self._sizes)
        if own is not None:
            nodes[own] = False
        gaps = clearance(spots[:, None], self._centers[nodes], self._sizes[nodes], size)
        centers, sizes = self._taken[:, nearby(*self._taken)]
        on_taken = overlap(spots[:, None] - centers, sizes + size).max(axis=1, initial=-np.inf)
        depth = np.maximum(on_taken, halo - gaps.min(axis=1, initial=np.inf))
        cost: Reals = np.where(depth > 0, CLASH + 20 * depth, 0.2 * (on_taken + ELBOW).clip(0))
        return cost

    def _on_heads(self, spots: Points, size: complex) -> Reals:
        near = self._heads[np.abs(self._heads - spots.mean()) < np.abs(spots - spots[0]).max() + 40]
        count: Reals = (clearance(near, spots[:, None], size) < 5).sum(axis=1)
        return count


class _Ink:
    """How much of the edges lies in any rectangle, from a table of sums over a grid."""

    def __init__(self, nodes: Sequence[Box], edges: Sequence[Curve]) -> None:
        self._origin, high = corners(np.concatenate([[node.center for node in nodes], *edges]))
        extent = high - self._origin
        self.step = max(2.0, max(extent.real, extent.imag) / 600)
        self._shape = int(extent.real / self.step) + 2, int(extent.imag / self.step) + 2
        points = [trace(curve, evenly(curve, self.step)) for curve in edges]
        counts = np.zeros(self._shape, dtype=np.int32)
        x, y = self._cells(np.concatenate([[], *points]))
        np.add.at(counts, (x, y), 1)
        self._before = np.pad(counts.cumsum(axis=0).cumsum(axis=1), (1, 0))

    def under(self, centers: Any, size: Any, own: Points | None = None) -> Reals:
        """The length of edges in rectangles, in units of 4 points, without the points `own`."""
        x, y = self._cells(
            np.array([centers - size / 2, centers + size / 2 + self.step * (1 + 1j)])
        )
        (left, right), (top, bottom) = x.clip(0, self._shape[0]), y.clip(0, self._shape[1])
        sums = self._before
        count = sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]
        if own is not None:
            x, y = self._cells(own.reshape(-1, *[1] * count.ndim))
            count = count - ((left <= x) & (x < right) & (top <= y) & (y < bottom)).sum(axis=0)
        length: Reals = count * self.step / 4
        return length

    def _cells(self, points: Any) -> tuple[Any, Any]:
        scaled = (points - self._origin) / self.step + (0.01 + 0.01j)
        return np.floor(scaled.real).astype(int), np.floor(scaled.imag).astype(int)
