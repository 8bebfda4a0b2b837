"""Sets one graph: sizes its nodes, lays them out, and routes its edges."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache

from qlogic.view.geometry import Box
from qlogic.view.layout import place
from qlogic.view.palette import ACCENT, INK, WHITE, ink_on
from qlogic.view.picture import Edge, Node, Panel, Tag
from qlogic.view.routing import Router
from qlogic.view.scene import Arrow, Scene, Shape
from qlogic.view.typesetting import LEADING, Text, text_width, wrap
from qlogic.view.wording import shown

__all__ = ["TAG_ROOM", "relate", "set_panel", "tag_shape"]

NAME_SIZE = 11.0
LABEL_SIZE = 10.0
TAG_SIZE = 8.5
TAG_ROOM = 13.0
MAX_NAME = 28
MAX_LABEL = 36
MAX_PROPOSITION_LINES = 4
SOFT_ACCENT = "#8fb2d9"  # for so many dashed lines that they would hide the edges


def set_panel(panel: Panel) -> Scene:
    """The graph of a panel, without its caption. Fills and tags do not move anything else."""
    if not panel.nodes:
        return Scene(texts=[Text("no worlds", 0j, LABEL_SIZE)])
    bare = tuple(replace(node, fill=WHITE, tags=()) for node in panel.nodes)
    boxes, lines, router = _skeleton(
        replace(panel, nodes=bare, caption=(), partner=None, related=())
    )
    scene, router = Scene([], [*lines.arrows], [*lines.texts]), copy(router)
    for i, (node, box) in enumerate(zip(panel.nodes, boxes, strict=True)):
        scene.nodes.append(Shape(box, _lines(node), node.fill, 1.0 + node.pointed, node.partial))
        for shape in map(tag_shape, node.tags):
            size = shape.box.size
            scene.tags.append(shape._replace(box=Box(router.tag(i, size), size)))
    return scene


def relate(scene: Scene, pairs: Sequence[tuple[int, int]]) -> None:
    """Join pairs of a scene's nodes by dashed lines, which go around other nodes."""
    # A line that ran into a start arrow would seem to end in its head.
    starts = [
        Box((a.curve[0] + a.curve[3]) / 2, 2 + 2j) for a in scene.arrows if a.heads and not a.ends
    ]
    router = Router([*(node.box for node in scene.nodes), *starts])
    color = ACCENT if len(pairs) <= len(scene.nodes) else SOFT_ACCENT
    for edge in sorted((Edge(*pair) for pair in pairs), key=router.span):
        curve = router.edge(edge, opposed=False, room=TAG_ROOM)
        scene.arrows.insert(0, Arrow(curve, 0, edge[:2], color, dashed=True))


def tag_shape(tag: Tag, center: complex = 0j) -> Shape:
    text = Text(tag.text, 0j, TAG_SIZE, bold=True, color=ink_on(tag.fill))
    return Shape(Box(center, complex(max(14, text.width + 7), 14)), (text,), tag.fill, 0.7)


@lru_cache(maxsize=8)  # the rounds of a refinement and of a play show one graph many times
def _skeleton(panel: Panel) -> tuple[list[Box], Scene, Router]:
    """The nodes' boxes, the arrows with their labels, and a router that knows of them all."""
    contents = [_lines(node) for node in panel.nodes]
    least = 36.0 if any(len(lines) > 1 for lines in contents) else 28.0
    sizes = [_size(lines, least) for lines in contents]
    edges = tuple(edge._replace(label=shown(edge.label, MAX_LABEL)) for edge in panel.edges)
    links = [
        (e.source, e.target, _label_size(e.label).real, e.heads != 1 and not e.downward)
        for e in edges
    ]
    centers = place(sizes, links, panel.root, panel.layout).tolist()
    boxes = [Box(*box) for box in zip(centers, sizes, strict=True)]
    scene, router = Scene(), Router(boxes)
    _route(replace(panel, edges=edges), router, scene)
    return boxes, scene, router


def _route(panel: Panel, router: Router, scene: Scene) -> None:
    """Edges first, as they have least freedom; then loops, start arrows and labels."""
    pairs = {edge[:2] for edge in panel.edges}
    links = [edge for edge in panel.edges if edge.source != edge.target]
    links.sort(key=router.span)  # a long detour goes around the short ones
    curves = [router.edge(edge, (edge.target, edge.source) in pairs) for edge in links]
    for edge in panel.edges:
        if edge.source == edge.target:
            curve, at = router.loop(edge.source, _label_size(edge.label))
            scene.arrows.append(Arrow(curve, min(edge.heads, 1), edge[:2], edge.color))
            scene.texts += [Text(edge.label, at, LABEL_SIZE)] if edge.label else []
    scene.arrows += [Arrow(router.start(i), 1) for i, n in enumerate(panel.nodes) if n.pointed]
    for edge, curve in zip(links, curves, strict=True):
        scene.arrows.append(Arrow(curve, edge.heads, edge[:2], edge.color))
        if edge.label:
            at = router.label(curve, _label_size(edge.label))
            scene.texts.append(Text(edge.label, at, LABEL_SIZE, color=INK, backed=True))


def _label_size(label: str) -> complex:
    return complex(text_width(label, LABEL_SIZE) + 3, LABEL_SIZE * LEADING) if label else 0j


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
