"""A picture as TikZ that an author can restyle from the preamble, and edit by hand.

Each world is a node of its own name. Edges, labels, start arrows and tags hang on those nodes.
"""

import cmath
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator

from qlogic.logic.latex import symbol
from qlogic.view import palette
from qlogic.view.geometry import Box, Curve, clearance, trace
from qlogic.view.render.tex import LETTER_MACRO, escaped, guarded, node_names
from qlogic.view.scene import Arrow, Label, Scene, Shape
from qlogic.view.typesetting import Text

__all__ = ["to_tikz"]


def _color(color: str) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(color[1:]))


_FILLS = {
    palette.ACCENT: "accent",
    palette.HIGHLIGHT: "highlight",
    palette.PALE: "pale",
    palette.WARM: "warm",
    palette.FAINT: "faint",
    palette.INK: "pebble",
}
_LINES = {palette.TRACE: "path", palette.FAINT: "unsettled"}
_STYLES = {
    "picture": "x=1pt, y=1pt, >=latex, inner sep=0pt, align=center, line width=0.6pt",
    "world": r"draw, fill=white, font=\fontsize{10}{12}\selectfont",
    "chosen": "line width=1.4pt",
    "partial": "dashed",
    "edge": "",
    "loop": "",
    "start": "->",
    "path": f"draw={_color(palette.TRACE)}, line width=1pt",
    "unsettled": f"draw={_color(palette.FAINT)}",
    "related": f"draw={_color(palette.ACCENT)}, dashed",
    "divider": f"draw={_color(palette.FAINT)}",
    "label": r"fill=white, inner sep=1pt, outer sep=2pt, font=\fontsize{10}{12}\selectfont",
    "tag": r"draw, fill=white, line width=0.4pt, font=\fontsize{8}{9}\selectfont\bfseries",
    "title": r"font=\fontsize{12}{17}\selectfont",
    "caption": r"font=\fontsize{10}{12}\selectfont",
    "note": rf"text={_color(palette.MUTED)}, font=\fontsize{{9}}{{11}}\selectfont",
}
_PROPOSITIONS_MACRO = r"\providecommand{\qlPropositions}[1]{{\bfseries\boldmath#1}}"
_HEAD = r"""% Needs \usepackage{tikz,amsmath,amssymb}. To move a world, change its `at`.
% To restyle, set a style below in the preamble: \tikzset{ql world/.style={fill=yellow}}
\begin{tikzpicture}["""
_DOCUMENT = r"""\documentclass{article}
\usepackage{tikz,amsmath,amssymb}
\begin{document}
\setbox0=\hbox{%
PICTURE}
% The page is as large as the picture.
\ifdefined\pdfpagewidth\else\let\pdfpagewidth\pagewidth\let\pdfpageheight\pageheight\fi
\pdfpagewidth=\dimexpr\wd0+16pt\relax \pdfpageheight=\dimexpr\ht0+16pt\relax
\hoffset=\dimexpr8pt-1in\relax \voffset=\hoffset
\shipout\box0
\end{document}
"""
WORLD_CORNER = 7.0  # TikZ ends an edge as if corners were square, so rounder ones leave a gap
MAX_BEND = 400.0  # TikZ's arithmetic for a bend overflows on long edges
MAX_EXTENT = 15_000.0  # points; TeX has no length past 16,383


def to_tikz(scene: Scene, standalone: bool = False) -> str:
    """The scene as a `tikzpicture`, or as a document that holds one."""
    writer = _Writer(scene)
    body = list(writer.statements())
    macros = [m for m in (_PROPOSITIONS_MACRO, LETTER_MACRO) if _is_used(m, "".join(body))]
    # What the author's preamble has set comes after these defaults, and so prevails.
    styles = [f"{name}/.prefix style={{{look}}}," for name, look in writer.styles.items()]
    lines = "\n".join([*styles, "ql picture]", *macros, *body])
    picture = f"{_HEAD}\n{textwrap.indent(lines, '  ')}\n\\end{{tikzpicture}}"
    return _DOCUMENT.replace("PICTURE", picture) if standalone else picture + "\n"


class _Writer:
    """Writes a scene's statements, and notes the styles that they use."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._names = scene, node_names(node.name for node in scene.nodes)
        low, high = scene.frame()
        self._middle, self._width = (low + high) / 2, (high - low).real
        self.styles: dict[str, str] = {}
        self._style("picture")
        self._shrink = MAX_EXTENT / max(self._width, (high - low).imag, MAX_EXTENT)
        lines = [line for node in scene.nodes for line in node.lines]
        self._world = _setter(line.text for line in lines if not line.bold)
        self._propositions = _setter(line.text for line in lines if line.bold)
        self._relations = _setter(arrow.label.text for arrow in scene.arrows if arrow.label)

    def statements(self) -> Iterator[str]:
        scene = self._scene
        yield from map(self._node, scene.nodes, self._names)
        # Edges with labels come last, so that no other is drawn across a label.
        yield from map(self._arrow, sorted(scene.arrows, key=lambda arrow: bool(arrow.label)))
        yield from map(self._tag, scene.tags)
        for text, after in zip(scene.texts, [*scene.texts[1:], None], strict=False):
            if text.role != "label" and text.latex != "":
                yield self._text(text, goes_on=after is not None and after.latex == "")

    def _style(self, name: str, look: str = "") -> str:
        self.styles.setdefault(f"ql {name}", look or _STYLES[name])
        return f"ql {name}"

    def _at(self, point: complex) -> str:
        return _point((point - self._middle) * self._shrink)

    def _options(self, shape: Shape, radius: float, *styles: str) -> str:
        size, fill = shape.box.size, shape.fill
        options = [
            f"circle, minimum size={size.real:.0f}pt"
            if size.real == size.imag
            else f"rounded corners={radius:.0f}pt, "
            f"minimum width={size.real:.0f}pt, minimum height={size.imag:.0f}pt",
            *map(self._style, styles),
        ]
        if fill != palette.WHITE:
            look = f"fill={_color(fill)}" + ", text=white" * (palette.ink_on(fill) == palette.WHITE)
            options.append(self._style(_FILLS.get(fill) or _class_name(fill), look))
        return ", ".join(options)

    def _node(self, node: Shape, name: str) -> str:
        styles = ["world", *["chosen"] * (node.thickness > 1), *["partial"] * node.dashed]
        lines = (
            rf"\qlPropositions{{{self._propositions(line.text)}}}"
            if line.bold
            else self._world(line.text)
            for line in node.lines
        )
        content, options = r"\\".join(lines), self._options(node, WORLD_CORNER, *styles)
        return rf"\node[{options}] ({name}) at {self._at(node.box.center)} {{{content}}};"

    def _tag(self, tag: Shape) -> str:
        at = self._at(tag.box.center)
        if tag.owner is not None:
            shift = _point(tag.box.center - self._scene.nodes[tag.owner].box.center)
            at = f"([shift={{{shift}}}]{self._names[tag.owner]}.center)"
        options = self._options(tag, tag.box.radius - 0.5, "tag")
        return rf"\node[{options}] at {at} {{{escaped(tag.lines[0].text)}}};"

    def _text(self, text: Text, goes_on: bool) -> str:
        options = self._style({"plain": "caption", "key": "note"}.get(text.role, text.role))
        at, content = text.at, f"${guarded(text.latex)}$" if text.latex else escaped(text.text)
        if goes_on:
            options += f", text width={self._width:.0f}pt, anchor=base"
            at += 0.34j * text.size
        elif text.role == "key":
            options, at = f"{options}, anchor=west", at - text.width / 2
        return rf"\node[{options}] at {self._at(at)} {{{content}}};"

    def _arrow(self, arrow: Arrow) -> str:
        curve = arrow.curve
        if arrow.ends is None and arrow.heads:
            return self._start(curve)
        if arrow.ends is None:
            return (
                rf"\draw[{self._style('divider')}] {self._at(curve[0])} -- {self._at(curve[-1])};"
            )
        u, v = arrow.ends
        options = [("-", "->", "<->")[arrow.heads]]
        options += [self._style("related" if arrow.dashed else "edge")]
        options += [self._style("loop")] if u == v else []
        options += [self._style(_LINES[arrow.color])] if arrow.color in _LINES else []
        steps = self._steps(curve, self._scene.nodes[u].box, self._scene.nodes[v].box)
        ends = [*map(self._at, curve[3:-1:3]), f"({self._names[v]})"]
        if label := arrow.label:
            piece, along = divmod(label.along * len(steps), 1)
            steps[int(piece)] += " " + self._label(label, along)
        way = " ".join(f"{step} {end}" for step, end in zip(steps, ends, strict=True))
        return rf"\draw[{', '.join(options)}] ({self._names[u]}) {way};"

    def _steps(self, curve: Curve, source: Box, target: Box) -> list[str]:
        """What stands between the ends of each piece of a curve."""
        if len(curve) == 4 and source != target:
            bend = _bend(curve, source.center, target.center)
            if bend == "--" or abs(source.center - target.center) < MAX_BEND:
                return [bend]
        controls = [self._at(point) for i, point in enumerate(curve) if i % 3]
        controls[0] = "+" + _point((curve[1] - source.center) * self._shrink)
        controls[-1] = "+" + _point((curve[-2] - target.center) * self._shrink)
        pairs = zip(controls[::2], controls[1::2], strict=True)
        return [f".. controls {first} and {second} .." for first, second in pairs]

    def _label(self, label: Label, along: float) -> str:
        vertical = ("", "below", "above")[int(label.side.imag)]
        side = f"{vertical} {('', 'right', 'left')[int(label.side.real)]}".strip()
        options = ", ".join(filter(None, [f"pos={along:.2f}", side, self._style("label")]))
        return f"node[{options}] {{{self._relations(label.text)}}}"

    def _start(self, curve: Curve) -> str:
        gaps = [clearance(curve[-1], *node.box) for node in self._scene.nodes]
        length, phase = cmath.polar(curve[0] - curve[-1])
        angle = round(-math.degrees(phase)) % 360
        rim = f"({self._names[gaps.index(min(gaps))]}.{angle})"
        return rf"\draw[{self._style('start')}] {rim} +({angle}:{length:.0f}) -- {rim};"


def _bend(curve: Curve, start: complex, end: complex) -> str:
    """A line, or the bend that leaves the nodes where the arc does, and rises as high."""
    heading = (end - start) / abs(end - start)
    first, apex, last = (complex(trace(curve, t) - start) / heading for t in (0, 0.5, 1))
    if abs(apex.imag) < 0.5:
        return "--"
    angle = (abs(cmath.phase(first)) + abs(cmath.phase(abs(end - start) - last))) / 2
    rise = abs(apex.imag - (first.imag + last.imag) / 2)
    # TikZ puts the control points 0.3915 of the distance away, times the looseness.
    looseness = rise / (0.75 * 0.3915 * abs(last - first) * max(math.sin(angle), 0.01))
    side = "left" if apex.imag < 0 else "right"
    loose = f", looseness={looseness:.2f}" * (abs(looseness - 1) * rise > 1)
    return f"to[bend {side}={math.degrees(angle):.0f}{loose}]"


def _setter(texts: Iterable[str]) -> Callable[[str], str]:
    """How to set lists of names of one kind: as mathematics if all are like p, w1 or φ."""
    names = {name for text in texts for name in text.removesuffix(",").split(", ")}
    looks = {name: symbol(name) for name in names}
    if None in looks.values() or len(set(looks.values())) < len(names):
        return escaped
    return lambda text: re.sub(r"[^, ]+", lambda name: f"${looks[name[0]]}$", text)


def _is_used(definition: str, source: str) -> bool:
    return re.findall(r"\\ql\w+", definition)[0] in source


def _class_name(fill: str) -> str:
    classes = (palette.class_letter(i) for i in range(26) if palette.class_fill(i) == fill)
    return f"color {next(classes, fill[1:])}"


def _point(point: complex) -> str:
    return f"({round(point.real, 1) + 0:g},{round(-point.imag, 1) + 0:g})"
