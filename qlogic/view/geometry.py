"""Rounded boxes and Bézier curves. A point is a complex number, in points, with y pointing down."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "HEAD_LENGTH",
    "MAX_RADIUS",
    "Box",
    "Curve",
    "Points",
    "Reals",
    "arrowhead",
    "between_rims",
    "clearance",
    "corners",
    "evenly",
    "overlap",
    "segment",
    "times",
    "trace",
]

Points = NDArray[np.complex128]
Reals = NDArray[np.float64]
# Cubic Bézier curves, joined: a start, and then two control points and an end for each piece.
Curve = tuple[complex, ...]

MAX_RADIUS = 19.0
HEAD_LENGTH = 7.5

_ALONG = np.linspace(0, 1, 65)


class Box(NamedTuple):
    """A rectangle with round corners. `size` is width + height·i; a small square is a circle."""

    center: complex
    size: complex

    @property
    def radius(self) -> float:
        return min(self.size.real / 2, self.size.imag / 2, MAX_RADIUS)

    def rim(self, directions: Any) -> Points:
        """The points where rays from the center leave the box."""
        units = directions / np.abs(directions)
        points = self.center + units * abs(self.size) / 2
        for _ in range(8):  # a step as long as the distance to the box cannot enter it
            points = points - units * clearance(points, *self)
        return np.asarray(points)


def clearance(points: Any, centers: Any, sizes: Any, around: Any = 0j) -> Reals:
    """The distance to boxes from points, or from rectangles of the size `around` them.

    It is negative where they overlap. The arguments broadcast.
    """
    radius = np.minimum(np.minimum(np.real(sizes), np.imag(sizes)) / 2, MAX_RADIUS)
    apart, reach = points - centers, (sizes + around) / 2
    x = np.abs(np.real(apart)) - (np.real(reach) - radius)
    y = np.abs(np.imag(apart)) - (np.imag(reach) - radius)
    outside = np.hypot(np.maximum(x, 0), np.maximum(y, 0))
    distance: Reals = outside + np.minimum(np.maximum(x, y), 0) - radius
    return distance


def overlap(apart: Any, sizes: Any) -> Reals:
    """How deeply two rectangles overlap, from their centers' offset and their summed sizes."""
    depth: Reals = np.minimum(
        np.real(sizes) / 2 - np.abs(np.real(apart)), np.imag(sizes) / 2 - np.abs(np.imag(apart))
    )
    return depth


def times(a: Any, b: Any) -> Any:
    """The product by coordinates."""
    return np.real(a) * np.real(b) + 1j * np.imag(a) * np.imag(b)


def corners(centers: Any, sizes: Any = 0) -> tuple[complex, complex]:
    """The top left and bottom right of the smallest rectangle around some boxes or points."""
    low, high = np.asarray(centers) - sizes / 2, np.asarray(centers) + sizes / 2
    return complex(low.real.min(), low.imag.min()), complex(high.real.max(), high.imag.max())


def segment(start: complex, end: complex) -> Curve:
    """A straight line, as a curve."""
    return start, (2 * start + end) / 3, (start + 2 * end) / 3, end


def trace(curve: Curve, t: Any) -> Points:
    """The curve's points at the parameters t, from 0 to 1. Each piece has an equal share."""
    if (pieces := len(curve) // 3) > 1:
        piece = np.minimum(np.asarray(t * pieces, dtype=int), pieces - 1)
        t, curve = t * pieces - piece, tuple(np.array(curve)[3 * piece + i] for i in range(4))
    a, b, c, d = curve
    return np.asarray(a + t * (3 * (b - a) + t * (3 * (a - 2 * b + c) + t * (d - a + 3 * (b - c)))))


def evenly(curve: Curve, step: float) -> Reals:
    """Parameters whose points are at most about `step` apart, and equally far along the curve."""
    lengths = np.append(0, np.abs(np.diff(trace(curve, _ALONG))).cumsum())
    return np.interp(np.linspace(0, lengths[-1], int(lengths[-1] / step) + 3), lengths, _ALONG)


def between_rims(curve: Curve, source: Box, target: Box) -> Curve:
    """Of a curve from center to center, the part that lies outside both boxes."""
    return _outside(_outside(curve, source)[::-1], target)[::-1]


def _outside(curve: Curve, box: Box) -> Curve:
    """The rest of a curve, from where it leaves the box."""
    gaps = clearance(trace(curve, _ALONG), *box) - 0.4
    if (left := int(np.argmax(gaps > 0))) == 0:
        return curve
    close = _ALONG[left - 1] + _ALONG / (len(_ALONG) - 1)
    t = np.interp(0.4, clearance(trace(curve, close), *box), close) * (len(curve) // 3)
    piece, t = divmod(min(float(t), len(curve) // 3 - 1e-6), 1)
    points, rest = list(curve[3 * int(piece) :][:4]), curve[3 * int(piece) + 4 :]
    for count in (3, 2, 1):  # de Casteljau's construction leaves the second half in place
        points[:count] = [a + t * (b - a) for a, b in pairwise(points[: count + 1])]
    return *points, *rest


def arrowhead(curve: Curve) -> tuple[complex, complex, complex]:
    """The triangle at the end of a curve, its tip first."""
    behind = trace(curve, 1 - _ALONG**2) - curve[-1]
    back = complex(behind[np.argmax(np.abs(behind) >= HEAD_LENGTH)])
    back *= HEAD_LENGTH / (abs(back) or 1)
    return curve[-1], curve[-1] + back * (1 + 0.36j), curve[-1] + back * (1 - 0.36j)
