"""What a picture shows, before anything has a place on the page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from qlogic.view.palette import INK, WHITE

__all__ = [
    "Edge",
    "Key",
    "Layout",
    "Line",
    "Node",
    "Panel",
    "Picture",
    "Tag",
    "Within",
    "undirected_if_all_are",
]


class Within(NamedTuple):
    """A layout in which each node is where one of another panel's is."""

    panel: "Panel"
    nodes: tuple[int, ...]


# The name of a method; a position for each node, with y pointing down; or another panel's places.
Layout = Literal["auto", "layers", "spring", "circle"] | tuple[complex, ...] | Within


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
    """An entry of the legend. If it speaks of a formula, it brings its LaTeX along."""

    symbol: Tag
    meaning: str
    latex: str | None = None


@dataclass(frozen=True)
class Node:
    """A world, or a logic. `name` may have several lines. `partial`: successors are left out."""

    name: str
    propositions: tuple[str, ...] = ()
    fill: str = WHITE
    pointed: bool = False
    partial: bool = False
    tags: tuple[Tag, ...] = ()
    world: str = ""  # what TikZ calls it, whatever name it shows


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
    """A graph under its caption, and maybe a `partner` beside it."""

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    caption: tuple[Line, ...] = ()
    layout: Layout = "auto"
    partner: "Panel | None" = None
    related: tuple[tuple[int, int], ...] = ()  # a node of its own and one of the partner's


@dataclass(frozen=True)
class Picture:
    """Panels in rows, between a heading and a legend."""

    panels: Sequence[Panel]
    heading: Sequence[Line] = ()
    legend: Sequence[Key] = ()
    notes: Sequence[Line] = ()

    @property
    def related(self) -> list[tuple[int, int]]:
        """All related nodes, numbered through the panels and their partners, as on the page."""
        pairs, before = list[tuple[int, int]](), 0
        for panel in self.panels:
            pairs += [(before + i, before + len(panel.nodes) + j) for i, j in panel.related]
            before += len(panel.nodes) + len(panel.partner.nodes if panel.partner else ())
        return pairs


def undirected_if_all_are(panels: Sequence[Panel]) -> list[Panel]:
    """The panels without arrowheads, if every edge in every one of them runs both ways."""
    sides = [side for panel in panels for side in (panel, panel.partner) if side is not None]
    symmetric = all(e.heads == 2 or e.source == e.target for side in sides for e in side.edges)
    # Without arrowheads, a loop or a pair of worlds would not look like a relation.
    if symmetric and any(side.edges and len(side.nodes) > 2 for side in sides):
        return [_headless(panel) for panel in panels]
    return list(panels)


def _headless(panel: Panel) -> Panel:
    edges = tuple(edge._replace(heads=0) for edge in panel.edges)
    return replace(panel, edges=edges, partner=panel.partner and _headless(panel.partner))
