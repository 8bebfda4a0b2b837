"""Rounded boxes and Bézier curves. A point is a complex number, in points, with y pointing down."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "Box",
    "Curve",
    "Points",
    "Reals",
    "arrowhead",
    "clearance",
    "corners",
    "segment",
    "trace",
]

Points = NDArray[np.complex128]
Reals = NDArray[np.float64]
# The start, two control points and the end of a cubic Bézier curve.
Curve = tuple[complex, complex, complex, complex]

MAX_RADIUS = 19.0
HEAD_LENGTH = 7.5


class Box(NamedTuple):
    """A rectangle with round corners. `size` is width + height·i; a small square is a circle."""

    center: complex
    size: complex

    @property
    def radius(self) -> float:
        return min(self.size.real / 2, self.size.imag / 2, MAX_RADIUS)

    def rim(self, direction: complex) -> complex:
        """The point where a ray from the center leaves the box."""
        ray = self.center + direction / abs(direction) * np.linspace(0, abs(self.size) / 2, 200)
        return complex(ray[np.argmax(clearance(ray, self.center, self.size) >= 0)])


def clearance(points: Any, centers: Any, sizes: Any) -> Reals:
    """The distance from points to boxes, negative inside. The arguments broadcast."""
    half_width, half_height = np.real(sizes) / 2, np.imag(sizes) / 2
    radius = np.minimum(np.minimum(half_width, half_height), MAX_RADIUS)
    x = np.abs(np.real(points - centers)) - half_width + radius
    y = np.abs(np.imag(points - centers)) - half_height + radius
    outside = np.hypot(np.maximum(x, 0), np.maximum(y, 0))
    distance: Reals = outside + np.minimum(np.maximum(x, y), 0) - radius
    return distance


def segment(start: complex, end: complex) -> Curve:
    """A straight line, as a curve."""
    return start, (2 * start + end) / 3, (start + 2 * end) / 3, end


def trace(curve: Curve, t: Any) -> Points:
    """The curve's points at the parameters t, from 0 to 1."""
    a, b, c, d = curve
    s = 1 - t
    return np.asarray(s**3 * a + 3 * s**2 * t * b + 3 * s * t**2 * c + t**3 * d, dtype=complex)


def arrowhead(curve: Curve) -> tuple[complex, complex, complex]:
    """The triangle at the end of a curve, its tip first."""
    tip, before = curve[3], trace(curve, np.linspace(1, 0, 200))
    back = complex(before[np.argmin(np.abs(np.abs(before[:100] - tip) - HEAD_LENGTH))]) - tip
    back *= HEAD_LENGTH / (abs(back) or 1)
    return tip, tip + back * (1 + 0.36j), tip + back * (1 - 0.36j)


def corners(centers: Any, sizes: Any = 0) -> tuple[complex, complex]:
    """The top left and bottom right of the smallest rectangle around some boxes or points."""
    low, high = np.asarray(centers) - sizes / 2, np.asarray(centers) + sizes / 2
    return complex(low.real.min(), low.imag.min()), complex(high.real.max(), high.imag.max())
