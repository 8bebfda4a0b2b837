"""The way of each edge: straight where it can be, and else Graphviz's, smoothed into an arc."""

from collections.abc import Sequence

import numpy as np

from qlogic.view import graphviz
from qlogic.view.geometry import (
    Box,
    Curve,
    Points,
    clearance,
    corners,
    overlap,
    segment,
    trace,
)

__all__ = ["ways"]

MARGIN = 5.0
CORRIDOR = 35.0  # Graphviz hears only of the nodes that are so near the straight line
MAX_OBSTACLES = 8
MAX_HEIGHT = 300.0
MAX_BULGE = 0.55  # an arc's height, as a share of its chord


def ways(
    centers: Points, sizes: Points, pairs: Sequence[tuple[int, int]], room: float = np.inf
) -> list[Curve]:
    """For each pair of nodes, a curve from center to center that misses the other nodes.

    Curves between the same two nodes fan out. No arc goes more than `room` above or below all.
    """
    bundles: dict[tuple[int, int], list[int]] = {}
    for i in sorted(range(len(pairs)), key=pairs.__getitem__):
        bundles.setdefault((min(pairs[i]), max(pairs[i])), []).append(i)
    finder, found = _Finder(centers, sizes, room), {}
    # A long detour goes around the short ones.
    for u, v in sorted(bundles, key=lambda ends: round(abs(centers[ends[0]] - centers[ends[1]]))):
        for i, curve in zip(bundles[u, v], finder.fan(u, v, len(bundles[u, v])), strict=True):
            found[i] = curve if pairs[i][0] == u else curve[::-1]
    return [found[i] for i in range(len(pairs))]


class _Finder:
    def __init__(self, centers: Points, sizes: Points, room: float) -> None:
        self._centers, self._sizes = centers, sizes
        low, high = corners(centers, sizes)
        self._top, self._bottom = low.imag - room, high.imag + room
        self._bulges: dict[tuple[int, int, bool], float] = {}  # by end, heading and side

    def fan(self, u: int, v: int, count: int) -> list[Curve]:
        """So many curves from u to v."""
        start, end = self._centers[[u, v]].tolist()
        line, length = segment(start, end), abs(end - start)
        spread = (np.arange(count)[::-1] - (count - 1) / 2) * np.clip(0.22 * length, 16, 50)

        def bowed(curve: Curve, height: float = 0) -> list[Curve]:
            return [_bowed(curve, height + offset) for offset in spread.tolist()]

        # Each node as seen from the line, which runs from 0 to `length`.
        seen = (self._centers - start) * length / (end - start)
        gaps = np.abs(seen - np.clip(seen.real, 0, length)) - np.abs(self._sizes) / 2
        gaps[[u, v]] = np.inf
        if self._clear(bowed(line), gaps < spread[0] + MARGIN):
            return bowed(line)
        # Of the nodes in the way, those near an end decide most.
        pressing = np.lexsort((-np.abs(seen.real - length / 2).round(), gaps.clip(0).round()))
        near = [i for i in pressing[:MAX_OBSTACLES].tolist() if gaps[i] < CORRIDOR]
        detour = graphviz.spline(start, end, self._obstacles(near, start, end))
        height = _enclosing_height(detour)
        height += np.copysign(spread[0], height)

        def beside(side: float) -> list[tuple[int, int, bool]]:
            there, back = (round(np.angle(way) * 4) for way in (end - start, start - end))
            return [(u, there, side > 0), (v, back, side < 0)]

        def steeper(side: float) -> float:
            """A further arc on one side of a node leaves it more steeply, so their heads part."""
            last = max(self._bulges.get(key, 0) for key in beside(side))
            return float(np.copysign(max(abs(side), (last + 0.12) * length * (last > 0)), side))

        sides = height, -height
        for side in dict.fromkeys([*sorted(map(steeper, sides), key=abs), *sides]):
            fits = abs(side) <= min(MAX_BULGE * length, MAX_HEIGHT)
            if fits and self._clear(bowed(line, side), gaps < abs(side) + spread[0] + MARGIN):
                for key in beside(side):
                    self._bulges[key] = max(abs(side) / length, self._bulges.get(key, 0))
                return bowed(line, side)
        spread = np.copysign(np.arange(count) * 9.0, height)
        return bowed(detour)

    def _clear(self, curves: Sequence[Curve], nodes: np.ndarray) -> bool:
        t = np.linspace(0, 1, int(abs(curves[0][-1] - curves[0][0]) / 7) + 3)
        points = np.concatenate([trace(curve, t) for curve in curves])
        if points.imag.min() < self._top or points.imag.max() > self._bottom:
            return False
        gaps = clearance(points[:, None], self._centers[nodes], self._sizes[nodes])
        return bool(gaps.min(initial=np.inf) >= MARGIN)

    def _obstacles(self, nodes: list[int], start: complex, end: complex) -> list[Box]:
        """The nodes with their margins. Graphviz gives up if two touch, so those shrink."""
        centers = np.append([start, end], self._centers[nodes])
        sizes = np.append([1 + 1j, 1 + 1j], self._sizes[nodes] + 2 * MARGIN * (1 + 1j))
        depths = overlap(centers[:, None] - centers, sizes[:, None] + sizes) + 1.5
        np.fill_diagonal(depths, 0)
        depths[:, :2] *= 2  # the ends cannot shrink
        sizes -= depths.max(axis=1) * (1 + 1j)
        boxes = map(Box, centers[2:].tolist(), sizes[2:].tolist())
        return [box for box in boxes if box.radius > 1]


def _enclosing_height(curve: Curve) -> float:
    """The height of the least arc that passes outside a curve's corners, positive on its left."""
    seen = (np.array(curve[3:-1:3]) - curve[0]) / (curve[-1] - curve[0])
    along = np.clip(seen.real, 0.1, 0.9)
    heights = -seen.imag / (4 * along * (1 - along)) * abs(curve[-1] - curve[0])
    return float(max(heights, key=abs, default=0))


def _bowed(curve: Curve, height: float) -> Curve:
    """The curve, with its middle pushed to its left. A line becomes an arc of that height."""
    chord = curve[-1] - curve[0]
    push = -6j * height * chord / abs(chord)
    shares = (((point - curve[0]) / chord).real for point in curve)
    return tuple(complex(p + push * s * (1 - s)) for p, s in zip(curve, shares, strict=True))
