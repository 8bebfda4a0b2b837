"""Draws edges around nodes, and finds free spots for loops, labels and tags."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from qlogic.view.geometry import Box, Curve, Points, clearance, segment, trace
from qlogic.view.picture import Edge

__all__ = ["Router"]

_BENDS = (0.0, 0.14, -0.14, 0.24, -0.24, 0.36, -0.36, 0.5, -0.5, 0.7, -0.7)
_BENDS_BESIDE_ANOTHER = (0.2, 0.3, 0.42, 0.56, 0.7)
_LABEL_SPOTS = (0.5, 0.58, 0.42, 0.66, 0.34, 0.74, 0.26, 0.82, 0.18)
_ALONG = np.linspace(0, 1, 33)
_DIRECTIONS = np.exp(2j * np.pi * np.arange(24) / 24)
LOOP_REACH = 34.0
START_LENGTH = 20.0
THIN_LABEL = 7.0  # on its edge, a label such as i would pass for a dash


class Router:
    """Places things among fixed nodes, one by one, each where least is in its way."""

    def __init__(self, nodes: Sequence[Box]) -> None:
        self._nodes = nodes
        self._centers = np.array([node.center for node in nodes], dtype=complex)
        self._sizes = np.array([node.size for node in nodes], dtype=complex)
        self._strokes_at: list[list[Points]] = [[] for _ in nodes]
        # These arrays are replaced and never changed, so a shallow copy can place tags of its own.
        self._boxes = np.array([self._centers, self._sizes])
        self._strokes = self._tips = np.zeros(0, dtype=complex)

    def span(self, edge: Edge) -> int:
        """How far apart an edge's ends are."""
        return round(abs(self._nodes[edge.source].center - self._nodes[edge.target].center))

    def edge(self, edge: Edge, opposed: bool, room: float = np.inf) -> Curve:
        """A curve from rim to rim. It bends to miss other nodes, or an edge that runs back.

        It goes at most `room` above or below all nodes.
        """
        source, target = self._nodes[edge.source], self._nodes[edge.target]
        along, middle = target.center - source.center, (source.center + target.center) / 2
        others = np.delete(np.arange(len(self._nodes)), [edge.source, edge.target])
        outward = 1 if ((middle - self._centers.mean()) / (along * -1j)).real >= 0 else -1
        beside = np.ravel(self._strokes_at[edge.source] + self._strokes_at[edge.target])
        top = (self._centers - self._sizes / 2).imag.min()
        bottom = (self._centers + self._sizes / 2).imag.max()
        best, least = middle, np.inf
        for bend in _BENDS_BESIDE_ANOTHER if opposed else [outward * bend for bend in _BENDS]:
            if (cost := 8 * abs(bend)) >= least:
                break
            control = middle - 1j * along * bend
            points = trace(_arc(source.center, control, target.center), _ALONG)
            if points.imag.min() < top - room or points.imag.max() > bottom + room:
                continue
            gaps = clearance(points[:, None], self._centers[others], self._sizes[others])
            cost += np.maximum(6 - gaps.min(axis=0), 0).sum()
            if bend:  # detours from one node would otherwise all take the same way
                outside = points[np.minimum(*(clearance(points, *b) for b in (source, target))) > 0]
                cost += 0.4 * (np.abs(outside[:, None] - beside) < 6).any(axis=1).sum()
            if cost < least:
                best, least = control, cost
        curve = _between_rims(source, best, target)
        for end in (edge.source, edge.target):
            self._strokes_at[end].append(trace(curve, _ALONG))
        return self._drawn(curve, edge.heads)

    def loop(self, node: int, label_size: complex) -> tuple[Curve, complex]:
        """A loop on the node's freest side, and the center of its label."""
        box = self._nodes[node]

        def option(direction: complex) -> tuple[Curve, complex]:
            rim, out, back = box.rim(direction), direction * (1 - 0.5j), direction * (1 + 0.5j)
            start, end = (box.rim(rim + side * 7j * direction - box.center) for side in (-1, 1))
            curve = start, start + LOOP_REACH * out, end + LOOP_REACH * back, end
            beyond = complex(direction.real * label_size.real, direction.imag * label_size.imag)
            return curve, complex(trace(curve, 0.5)) + 3 * direction + 0.55 * beyond

        def cost(direction: complex) -> float:
            curve, label = option(direction)
            inside = Box(complex(trace(curve, 0.5)) - 6 * direction, 34 + 34j)
            crowding = self._crowding(inside, node) + self._crowding(Box(label, label_size))
            return crowding + 0.5 * abs(direction + 1j) + 0.6 * abs((direction**2).imag)

        curve, label = option(min(_DIRECTIONS.tolist(), key=cost))
        self._occupy(label, label_size)
        return self._drawn(curve, 1), label

    def start(self, node: int) -> Curve:
        """The short arrow from nowhere that marks a chosen world."""
        box = self._nodes[node]
        toward_middle = np.exp(1j * np.angle(self._centers.mean() - box.center))

        def cost(direction: complex) -> float:
            around = Box(box.rim(direction) + 14 * direction, 24 + 24j)
            askew = 1.5 * abs((direction**2).imag)
            inward = 2.5 * max((direction.conjugate() * toward_middle).real, 0) ** 2
            return self._crowding(around, node) + 0.5 * abs(direction + 1) + askew + inward

        direction = min(_DIRECTIONS.tolist(), key=cost)
        tip = box.rim(direction) + direction
        tail = tip + START_LENGTH * direction
        return self._drawn(segment(tail, tip), 1)

    def label(self, curve: Curve, size: complex) -> complex:
        """The spot on a curve where its label hides least. A thin label goes beside the curve."""
        own, chord = trace(curve, _ALONG), curve[3] - curve[0]
        aside = 7j * chord / (abs(chord) or 1)
        shifts = (aside, -aside) if size.real < THIN_LABEL else (0j,)

        def box(t: float, shift: complex) -> Box:
            return Box(complex(trace(curve, t)) + shift, size + 3 + 2j)

        def cost(spot: tuple[float, complex]) -> float:
            hidden = np.count_nonzero(_covers(box(*spot), own))
            return self._crowding(box(*spot)) - hidden + 2 * abs(spot[0] - 0.5)

        return self._occupy(box(*min(product(_LABEL_SPOTS, shifts), key=cost)).center, size)

    def tag(self, node: int, size: complex) -> complex:
        """A free spot for a tag on the node's rim, by preference at the top right."""
        box = self._nodes[node]

        def spot(direction: complex) -> complex:
            reach = complex(direction.real * size.real, direction.imag * size.imag)
            return box.rim(direction) + reach / 2 - 2.5 * direction

        def cost(direction: complex) -> float:
            crowding = self._crowding(Box(spot(direction), size + 2 + 2j), node)
            # Halfway between two nodes, a tag could belong to either.
            gaps = np.delete(clearance(spot(direction), self._centers, self._sizes), node)
            doubt = max(size.real / 2 + 8 - gaps.min(initial=np.inf), 0)
            jutting = 0.15 * (size.real - size.imag) * abs(direction.real)
            return crowding + 3 * float(doubt) + jutting + 0.4 * abs(direction - (0.7 - 0.7j))

        return self._occupy(spot(min(_DIRECTIONS.tolist(), key=cost)), size)

    def _occupy(self, center: complex, size: complex) -> complex:
        self._boxes = np.column_stack([self._boxes, [center, size]])
        return center

    def _drawn(self, curve: Curve, heads: int) -> Curve:
        self._strokes = np.append(self._strokes, trace(curve, _ALONG))
        for tip, toward in [(curve[3], curve[2]), (curve[0], curve[1])][:heads]:
            middle = tip + 5 * (toward - tip) / (abs(toward - tip) or 1)
            self._tips = np.append(self._tips, middle)
        return curve

    def _crowding(self, box: Box, own_node: int | None = None) -> float:
        """How much a box would hide: of lines a little, and of arrowheads and boxes a lot."""
        centers, sizes = self._boxes
        reach, apart = (sizes + box.size) / 2, centers - box.center
        depth = np.minimum(reach.real - np.abs(apart.real), reach.imag - np.abs(apart.imag))
        if own_node is not None:
            depth[own_node] = 0
        lines = np.count_nonzero(_covers(box, self._strokes))
        grown = Box(box.center, box.size + 6 + 6j)
        heads = np.count_nonzero(_covers(grown, self._tips))
        return float(lines + 8 * heads + (10 + 3 * depth[depth > 0]).sum())


def _covers(box: Box, points: Points) -> np.ndarray:
    apart = points - box.center
    return (np.abs(apart.real) < box.size.real / 2) & (np.abs(apart.imag) < box.size.imag / 2)


def _arc(start: complex, control: complex, end: complex) -> Curve:
    """A quadratic Bézier curve, as a cubic one."""
    return start, (start + 2 * control) / 3, (end + 2 * control) / 3, end


def _between_rims(source: Box, control: complex, target: Box) -> Curve:
    """The part of the arc between two centers that lies outside both boxes."""
    t = np.linspace(0, 1, int(2 * abs(target.center - source.center)) + 2)
    points = trace(_arc(source.center, control, target.center), t)
    free = t[(clearance(points, *source) > 0.4) & (clearance(points, *target) > 0.4)]
    first, last = (free[0], free[-1]) if len(free) > 1 else (0.0, 1.0)

    def blossom(u: float, v: float) -> complex:
        mixed = (u * (1 - v) + v * (1 - u)) * control
        return complex((1 - u) * (1 - v) * source.center + mixed + u * v * target.center)

    return _arc(blossom(first, first), blossom(first, last), blossom(last, last))
