"""Shapes with their places on a page: what matplotlib, TikZ and the game board all draw."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from qlogic.view.geometry import Box, Curve, arrowhead, corners, trace
from qlogic.view.palette import INK
from qlogic.view.typesetting import LEADING, Text

__all__ = ["Arrow", "Label", "Scene", "Shape"]


class Shape(NamedTuple):
    """A node or a tag. The positions of its lines of text are relative to its center.

    A node has its world's `name`, and a tag on a node has that node's index as its `owner`.
    """

    box: Box
    lines: tuple[Text, ...]
    fill: str
    thickness: float = 1.0
    dashed: bool = False
    name: str = ""
    owner: int | None = None


class Label(NamedTuple):
    """How one of a scene's texts hangs on an arrow: at which parameter, and to which `side`."""

    text: str
    along: float
    side: complex  # each coordinate is -1, 0 or 1


class Arrow(NamedTuple):
    """A curve with 0, 1 or 2 heads. `ends` are indices into the scene's nodes."""

    curve: Curve
    heads: int
    ends: tuple[int, int] | None = None
    color: str = INK
    dashed: bool = False
    label: Label | None = None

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
            for shape in shapes:
                box = Box(shape.box.center + shift, shape.box.size)
                owner = None if shape.owner is None else shape.owner + before
                own.append(shape._replace(box=box, owner=owner))
        self.texts += [text._replace(at=text.at + shift) for text in other.texts]
        for arrow in other.arrows:
            curve = tuple(point + shift for point in arrow.curve)
            ends = arrow.ends and (arrow.ends[0] + before, arrow.ends[1] + before)
            self.arrows.append(arrow._replace(curve=curve, ends=ends))

    def frame(self, tag_room: float = 0) -> tuple[complex, complex]:
        """The top left and bottom right of everything.

        With `tag_room`, that margin around each node stands in for the tags, so that the frame
        stays put as they come and go. Edges and loops get half of it.
        """
        boxes = [Box(s.box.center, s.box.size + tag_room * (2 + 2j)) for s in self.nodes]
        boxes += [] if tag_room else [tag.box for tag in self.tags]
        boxes += [Box(text.at, complex(text.width, text.size * LEADING)) for text in self.texts]
        along = np.linspace(0, 1, 17)
        for arrow in self.arrows:
            room = tag_room * (1 + 1j) if arrow.ends else 0j
            boxes += [Box(point, room) for point in corners(trace(arrow.curve, along))]
        return corners(*np.array(boxes).T) if boxes else (0j, 0j)
