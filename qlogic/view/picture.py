"""What a picture shows, before anything has a place on the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from qlogic.view.palette import INK, WHITE

__all__ = ["Edge", "Key", "Layout", "Line", "Node", "Panel", "Picture", "Tag"]

# The name of a method, or a position for each node, with y pointing down.
Layout = Literal["auto", "layers", "spring", "circle"] | tuple[complex, ...]


class Line(NamedTuple):
    """A line of a heading, a caption or a note. A formula brings its LaTeX along, for TikZ."""

    text: str
    style: Literal["title", "plain", "note"] = "plain"
    latex: str | None = None


class Tag(NamedTuple):
    """A small badge on a node's rim: a color's letter, a pebble, or the name of a set."""

    text: str
    fill: str = WHITE


class Key(NamedTuple):
    """An entry of the legend."""

    symbol: Tag
    meaning: str


@dataclass(frozen=True)
class Node:
    """A world, or a logic. `name` may have several lines. `partial`: successors are left out."""

    name: str
    propositions: tuple[str, ...] = ()
    fill: str = WHITE
    pointed: bool = False
    partial: bool = False
    tags: tuple[Tag, ...] = ()


class Edge(NamedTuple):
    """A line between two nodes, by index, with an arrowhead at 0, 1 or 2 of its ends."""

    source: int
    target: int
    label: str = ""
    heads: int = 1
    color: str = INK
    downward: bool = False  # a line without heads that still has an upper and a lower end


@dataclass(frozen=True)
class Panel:
    """A graph under its caption, and maybe a `partner` beside it. A layout starts from `root`."""

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    caption: tuple[Line, ...] = ()
    layout: Layout = "auto"
    root: int | None = None
    partner: "Panel | None" = None


@dataclass(frozen=True)
class Picture:
    """Panels in rows, between a heading and a legend."""

    panels: Sequence[Panel]
    heading: Sequence[Line] = ()
    legend: Sequence[Key] = ()
    notes: Sequence[Line] = ()
