"""Shapes with their places on a page: what matplotlib, TikZ and the game board all draw."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from qlogic.view.geometry import Box, Curve, arrowhead, corners, trace
from qlogic.view.palette import INK
from qlogic.view.typesetting import LEADING, Text

__all__ = ["Arrow", "Scene", "Shape"]


class Shape(NamedTuple):
    """A node or a tag. The positions of its lines of text are relative to its center."""

    box: Box
    lines: tuple[Text, ...]
    fill: str
    thickness: float = 1.0
    dashed: bool = False


class Arrow(NamedTuple):
    """A curve with 0, 1 or 2 heads. `ends` are indices into the scene's nodes."""

    curve: Curve
    heads: int
    ends: tuple[int, int] | None = None
    color: str = INK
    dashed: bool = False

    @property
    def triangles(self) -> list[tuple[complex, complex, complex]]:
        return [arrowhead(curve) for curve in (self.curve, self.curve[::-1])[: self.heads]]


@dataclass
class Scene:
    """Arrows lie at the bottom, then come texts and nodes, and tags lie on top."""

    nodes: list[Shape] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    tags: list[Shape] = field(default_factory=list)

    def add(self, other: "Scene", shift: complex) -> None:
        """Copy another scene into this one, moved by `shift`."""
        before = len(self.nodes)
        for own, shapes in ((self.nodes, other.nodes), (self.tags, other.tags)):
            own += [s._replace(box=Box(s.box.center + shift, s.box.size)) for s in shapes]
        self.texts += [text._replace(at=text.at + shift) for text in other.texts]
        for arrow in other.arrows:
            a, b, c, d = (point + shift for point in arrow.curve)
            ends = arrow.ends and (arrow.ends[0] + before, arrow.ends[1] + before)
            self.arrows.append(arrow._replace(curve=(a, b, c, d), ends=ends))

    def frame(self, tag_room: float = 0) -> tuple[complex, complex]:
        """The top left and bottom right of everything.

        With `tag_room`, that margin around each node stands in for the tags, so that the frame
        stays put as they come and go. Edges and loops get half of it.
        """
        boxes = [Box(s.box.center, s.box.size + tag_room * (2 + 2j)) for s in self.nodes]
        boxes += [] if tag_room else [tag.box for tag in self.tags]
        boxes += [Box(text.at, complex(text.width, text.size * LEADING)) for text in self.texts]
        along = np.linspace(0, 1, 9)
        for arrow in self.arrows:
            room = tag_room * (1 + 1j) if arrow.ends else 0j
            boxes += [Box(point, room) for point in trace(arrow.curve, along)]
        return corners(*np.array(boxes).T) if boxes else (0j, 0j)
