"""Sets one graph: sizes its nodes, lays them out, and routes its edges."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qlogic.progress import checkpoint
from qlogic.view.geometry import Box, Curve, between_rims
from qlogic.view.palette import ACCENT, INK, SOFT_ACCENT, ink_on
from qlogic.view.picture import Edge, Node, Panel, Tag, Within
from qlogic.view.placement import EDGE_GAP, place, room_for
from qlogic.view.scene import Arrow, Label, Scene, Shape
from qlogic.view.spots import Spots
from qlogic.view.typesetting import LEADING, Text, text_width, wrap
from qlogic.view.ways import ways
from qlogic.view.wording import shown

__all__ = ["TAG_ROOM", "relate", "set_panel", "tag_shape"]

NAME_SIZE = 11.0
LABEL_SIZE = 10.0
TAG_SIZE = 8.5
TAG_ROOM = 13.0
MAX_NAME = 28
MAX_LABEL = 36
MAX_PROPOSITION_LINES = 4
FEW_LABELS = 48
MAX_STRETCHES = 10


class _Frame(NamedTuple):
    """What all pictures of one graph share: its nodes' boxes, its edges, and the room left."""

    boxes: list[Box]
    edges: Scene
    spots: Spots


def set_panel(panel: Panel) -> Scene:
    """The graph of a panel, without its caption. Fills, tags and start arrows move nothing else."""
    if not panel.nodes:
        return Scene(texts=[Text("no worlds", 0j, LABEL_SIZE)])
    boxes, edges, spots = _frame(_bare(panel))
    arrows = [a._replace(color=e.color) for a, e in zip(edges.arrows, panel.edges, strict=True)]
    scene, spots = Scene([], arrows, [*edges.texts]), copy(spots)
    scene.arrows += [Arrow(spots.start(i), 1) for i, node in enumerate(panel.nodes) if node.pointed]
    for i, (node, box) in enumerate(zip(panel.nodes, boxes, strict=True)):
        name = node.world or node.name
        scene.nodes.append(
            Shape(box, _lines(node), node.fill, 1.0 + node.pointed, node.partial, name)
        )
        for shape in map(tag_shape, node.tags):
            size = shape.box.size
            scene.tags.append(shape._replace(box=Box(spots.tag(i, size), size), owner=i))
    return scene


def relate(scene: Scene, pairs: Sequence[tuple[int, int]]) -> None:
    """Join pairs of a scene's nodes by dashed lines, which go around other nodes."""
    if not pairs:
        return
    # A line that ran into a start arrow would seem to end in its head.
    starts = [Box(a.curve[1], 2 + 2j) for a in scene.arrows if a.heads and not a.ends]
    boxes = [*(node.box for node in scene.nodes), *starts]
    color = ACCENT if len(pairs) <= len(scene.nodes) else SOFT_ACCENT
    centers, sizes = np.array(boxes).T
    for (u, v), way in zip(pairs, ways(centers, sizes, pairs, TAG_ROOM), strict=True):
        curve = between_rims(way, boxes[u], boxes[v])
        scene.arrows.insert(0, Arrow(curve, 0, (u, v), color, dashed=True))


def tag_shape(tag: Tag, center: complex = 0j) -> Shape:
    text = Text(tag.text, 0j, TAG_SIZE, bold=True, color=ink_on(tag.fill))
    return Shape(Box(center, complex(max(14, text.width + 7), 14)), (text,), tag.fill, 0.7)


def _bare(panel: Panel) -> Panel:
    """A panel without all that has no bearing on where things are."""
    nodes = tuple(Node(node.name, node.propositions) for node in panel.nodes)
    edges = (e._replace(label=shown(e.label, MAX_LABEL), color=INK) for e in panel.edges)
    return Panel(nodes, tuple(edges), layout=panel.layout)


@lru_cache(maxsize=8)  # the rounds of a refinement and of a play show one graph many times
def _frame(panel: Panel) -> _Frame:
    """The graph, stretched until each loop and each label has a spot of its own."""
    contents = [_lines(node) for node in panel.nodes]
    least = 36.0 if any(len(lines) > 1 for lines in contents) else 28.0
    sizes = np.array([_size(lines, least) for lines in contents])
    labels = [_label_size(edge.label) for edge in panel.edges]
    if isinstance(layout := panel.layout, Within):
        if (original := _bare(layout.panel)) == replace(panel, layout=original.layout):
            return _frame(original)
        centers, before = np.array(_frame(original).boxes)[list(layout.nodes)].T
        growth = ((sizes.real + EDGE_GAP) / (before.real + EDGE_GAP)).max()
        centers *= max(room_for(sizes, centers), growth, 1)
    else:
        given = layout if isinstance(layout, str) else np.array(layout)
        centers = place(sizes, panel.edges, labels, given).round(2)
    links = [i for i, edge in enumerate(panel.edges) if edge.source != edge.target]
    curves = dict(
        zip(links, ways(centers, sizes, [panel.edges[i][:2] for i in links]), strict=True)
    )
    # Among few labels, a little more room is also worth it if it gets an edge off one of them.
    fussy = 0 if isinstance(layout, Within) or np.count_nonzero(labels) > FEW_LABELS else 3
    stretch, frames = 1.0, list[_Frame]()
    for attempt in range(MAX_STRETCHES):
        boxes = [
            Box(*box) for box in zip((centers * stretch).tolist(), sizes.tolist(), strict=True)
        ]
        stretched = {i: tuple(point * stretch for point in curves[i]) for i in links}
        frames.append(frame := _labeled(boxes, panel.edges, stretched, labels))
        clashes = frame.spots.clashes
        if not clashes and (not frame.spots.crossed or attempt >= fussy):
            break
        stretch *= 1.12 + 2 * clashes / len(labels) + 0.03 * attempt
    return min(frames, key=lambda frame: (frame.spots.clashes, frame.spots.crossed))


def _labeled(
    boxes: list[Box], edges: Sequence[Edge], ways: dict[int, Curve], labels: Sequence[complex]
) -> _Frame:
    """The edges from rim to rim. Loops choose their spots first, and then the shortest edges."""
    checkpoint()
    arrows = {}
    for i, way in ways.items():
        u, v = ends = edges[i][:2]
        arrows[i] = Arrow(between_rims(way, boxes[u], boxes[v]), edges[i].heads, ends)
    spots, scene = Spots(boxes, [arrow.curve for arrow in arrows.values()]), Scene()
    spots.add_heads([triangle for arrow in arrows.values() for triangle in arrow.triangles])
    lengths = {i: round(abs(way[-1] - way[0])) for i, way in ways.items()}
    for i in sorted(range(len(edges)), key=lambda i: lengths.get(i, 0)):
        edge, along = edges[i], 0.5
        if i not in ways:
            curve, at, side = spots.loop(edge.source, labels[i])
            arrows[i] = Arrow(curve, min(edge.heads, 1), edge[:2])
            spots.add_heads(arrows[i].triangles)
        elif edge.label:
            along, at, side = spots.label(arrows[i].curve, labels[i])
        if edge.label:
            scene.texts.append(Text(edge.label, at, LABEL_SIZE, backed=True, role="label"))
            arrows[i] = arrows[i]._replace(label=Label(edge.label, along, side))
    scene.arrows = [arrows[i] for i in range(len(edges))]
    return _Frame(boxes, scene, spots)


def _label_size(label: str) -> complex:
    return complex(1.02 * text_width(label, LABEL_SIZE) + 4, LABEL_SIZE + 4) if label else 0j


def _lines(node: Node) -> tuple[Text, ...]:
    """A node's name, and under it its propositions in bold."""
    propositions = ", ".join(shown(name, MAX_NAME) for name in node.propositions[:40])
    longest = max(text_width(word, LABEL_SIZE, True) for word in propositions.split(" "))
    below = wrap(propositions, LABEL_SIZE, max(96, longest + 1), bold=True)
    if len(below) > MAX_PROPOSITION_LINES:
        below[MAX_PROPOSITION_LINES - 1 :] = ["…"]
    name_size = LABEL_SIZE if below else NAME_SIZE
    rows = [(shown(line, MAX_NAME), name_size, False) for line in node.name.splitlines()]
    rows += [(line, LABEL_SIZE, True) for line in below]
    step = LABEL_SIZE * LEADING
    return tuple(
        Text(text, 1j * step * (i - (len(rows) - 1) / 2), size, bold, ink_on(node.fill))
        for i, (text, size, bold) in enumerate(rows)
    )


def _size(lines: tuple[Text, ...], least: float) -> complex:
    height = max(least, len(lines) * LABEL_SIZE * LEADING + 11)
    width = max((line.width for line in lines), default=0) + (16 if len(lines) > 1 else 12)
    return complex(round(max(width, height), 1), round(height, 1))
