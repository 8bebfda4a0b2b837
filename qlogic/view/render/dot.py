"""A picture in Graphviz's language. Names appear only in labels, so none can be misread."""

from collections.abc import Iterable, Iterator

from qlogic.logic.syntax import printable
from qlogic.view.palette import ACCENT, ink_on
from qlogic.view.picture import Node, Panel, Picture

__all__ = ["to_dot"]

# Graphviz reads backslash escapes and HTML entities even in a quoted label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def to_dot(picture: Picture) -> str:
    """One digraph, with a cluster for each panel."""
    legend = [f"{key.symbol.text}: {key.meaning}" for key in picture.legend if key.symbol.text]
    heading = [line.text for line in (*picture.heading, *picture.notes)] + legend
    lines = [
        f'graph [label={_label(heading)}, labelloc=t, fontname="Helvetica"];',
        'node [shape=box, style="rounded,filled", width=0.4, height=0.4, fontname="Helvetica"];',
        'edge [fontname="Helvetica"];',
    ]
    for i, panel in enumerate(picture.panels):
        caption = f"graph [label={_label(line.text for line in panel.caption)}, peripheries=0];"
        body = [caption, *_panel(panel, f"p{i}")]
        lines += [f"subgraph cluster_{i} {{", *(f"  {line}" for line in body), "}"]
    return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _label(lines: Iterable[str]) -> str:
    return '"' + "\\n".join(printable(line).translate(_ESCAPES) for line in lines if line) + '"'


def _panel(panel: Panel, prefix: str) -> Iterator[str]:
    for i, node in enumerate(panel.nodes):
        yield f"{prefix}n{i} [{', '.join(_attributes(node))}];"
        if node.pointed:
            yield f"{prefix}start{i} [shape=point, style=invis, width=0, height=0];"
            yield f"{prefix}start{i} -> {prefix}n{i};"
    for source, target, label, heads, color, _ in panel.edges:
        direction = ("none", "forward", "both")[heads]
        attributes = f'label={_label([label])}, dir={direction}, color="{color}"'
        yield f"{prefix}n{source} -> {prefix}n{target} [{attributes}];"
    if panel.partner is not None:
        yield from _panel(panel.partner, f"{prefix}b")
    for own, other in panel.related:
        attributes = f'style=dashed, dir=none, constraint=false, color="{ACCENT}"'
        yield f"{prefix}n{own} -> {prefix}bn{other} [{attributes}];"


def _attributes(node: Node) -> Iterator[str]:
    tags = " ".join(f"({tag.text})" for tag in node.tags)
    yield f"label={_label([*node.name.splitlines(), ', '.join(node.propositions), tags])}"
    yield f'fillcolor="{node.fill}", fontcolor="{ink_on(node.fill)}"'
    if node.pointed:
        yield "penwidth=2"
    if node.partial:
        yield 'style="rounded,filled,dashed"'
