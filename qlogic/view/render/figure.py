"""A picture as a matplotlib figure."""

import base64
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import patches, path
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.figure import Figure
from PIL import Image

from qlogic.errors import FormatError
from qlogic.view.geometry import Box
from qlogic.view.page import set_page
from qlogic.view.palette import INK, WHITE
from qlogic.view.panels import relate
from qlogic.view.picture import Picture
from qlogic.view.render.dot import to_dot
from qlogic.view.render.tikz import to_tikz
from qlogic.view.scene import Arrow, Shape
from qlogic.view.typesetting import Text, font

__all__ = ["Drawing", "format_of"]

MARGIN = 8.0
DPI = 192
MAX_PIXELS = 6000
_FORMATS = {
    **{f".{name}": name for name in ("png", "svg", "pdf", "dot", "tikz", "tex")},
    ".gv": "dot",
}
_SAVING: Any = {
    "svg.fonttype": "none",  # text stays text
    "pdf.fonttype": 42,
    "svg.hashsalt": "qlogic",  # one picture always gives the same bytes
    "text.hinting": "none",  # text is as wide as it was measured, at any resolution
}
_QUARTER_CIRCLE = (1, 1 + 0.5523j, 0.5523 + 1j, 1j)
_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def format_of(file: str | os.PathLike[str]) -> str:
    """The format that a file's suffix names."""
    if (suffix := Path(file).suffix.lower()) not in _FORMATS:
        raise FormatError(f"{file}: a picture's name must end in one of {', '.join(_FORMATS)}")
    return _FORMATS[suffix]


class Drawing(Figure):
    """A matplotlib figure that can also be written as TikZ and DOT.

    pyplot does not know of it, so a notebook shows it once, and it needs no closing.
    """

    def __init__(self, picture: Picture) -> None:
        self.picture, self.scene = picture, set_page(picture)
        relate(self.scene, picture.related)
        low, high = self.scene.frame()
        low, high = low - MARGIN * (1 + 1j), high + MARGIN * (1 + 1j)
        inches = (high - low).real / 72, (high - low).imag / 72
        dpi = min(DPI, MAX_PIXELS / max(inches))
        super().__init__(inches, dpi, facecolor=WHITE)
        self.set_layout_engine("none")
        FigureCanvasAgg(self)
        axes = self.add_axes((0, 0, 1, 1), xlim=(low.real, high.real), ylim=(high.imag, low.imag))
        axes.set_axis_off()
        _draw_arrows(axes, self.scene.arrows)
        for text in self.scene.texts:
            _draw_text(axes, text, layer=2)
        for layer, shapes in ((3, self.scene.nodes), (5, self.scene.tags)):
            for shape in shapes:
                _draw_shape(axes, shape, layer)

    def tikz(self, standalone: bool = False) -> str:
        """A `tikzpicture` to put in a paper or, if `standalone`, a whole LaTeX document."""
        return to_tikz(self.scene, standalone)

    def dot(self) -> str:
        """The picture in Graphviz's language, for Graphviz to lay out."""
        return to_dot(self.picture)

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write a .png, .svg, .pdf, .dot, .tikz (a `tikzpicture`) or .tex (a document) file."""
        from qlogic.formats.writing import atomic_write

        content = self.encoded(format_of(file))
        with atomic_write(Path(file)) as stream:
            stream.write(content)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(_SAVING):
            super().savefig(*arguments, **options)

    def __repr__(self) -> str:
        return f"<Drawing: {self.get_figwidth():.1f} by {self.get_figheight():.1f} inches>"

    def _repr_mimebundle_(
        self, include: Any = None, exclude: Any = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        size = {"width": round(self.get_figwidth() * 96)}
        return {"image/png": self.inline_png(), "text/plain": repr(self)}, {"image/png": size}

    def inline_png(self) -> str:
        """A PNG in base 64. It has 256 colors, since a notebook keeps every picture in its file."""
        with matplotlib.rc_context(_SAVING):
            pixels, size = FigureCanvasAgg(self).print_to_buffer()  # type: ignore[no-untyped-call]
        image, stream = Image.frombuffer("RGBA", size, pixels).convert("RGB"), io.BytesIO()
        image.quantize(method=Image.Quantize.MAXCOVERAGE).save(stream, "png")
        return base64.b64encode(stream.getvalue()).decode()

    def encoded(self, kind: str) -> bytes:
        if kind not in _UNDATED:
            return (self.dot() if kind == "dot" else self.tikz(kind == "tex")).encode()
        stream = io.BytesIO()
        self.savefig(stream, format=kind, dpi=self.dpi, metadata=_UNDATED[kind])
        return stream.getvalue()


def _xy(point: complex) -> tuple[float, float]:
    return point.real, point.imag


def _draw_arrows(axes: Axes, arrows: Sequence[Arrow]) -> None:
    """One artist for all lines and one for all heads, as an artist each is slow."""
    curves = [
        path.Path([*map(_xy, a.curve)], [path.Path.MOVETO, *[path.Path.CURVE4] * len(a.curve[1:])])
        for a in arrows
    ]
    styles: Any = [(0, (4, 3)) if arrow.dashed else "solid" for arrow in arrows] or "solid"
    colors = [arrow.color for arrow in arrows]
    lines = PathCollection(curves, facecolor="none", edgecolor=colors, linestyle=styles, lw=0.9)
    heads = [([*map(_xy, head)], arrow.color) for arrow in arrows for head in arrow.triangles]
    tips = PolyCollection([h for h, _ in heads], color=[c for _, c in heads], lw=0.5, gid="heads")
    for collection in (lines, tips):
        axes.add_collection(collection, autolim=False)


def _outline(box: Box) -> path.Path:
    """Four quarter circles, joined. matplotlib's own round corners are not circular."""
    inner, points = box.size / 2 - box.radius * (1 + 1j), []
    for quarter, (x, y) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))):
        pivot = box.center + complex(x * inner.real, y * inner.imag)
        points += [_xy(pivot + box.radius * 1j**quarter * point) for point in _QUARTER_CIRCLE]
    codes = [path.Path.LINETO, *[path.Path.CURVE4] * 3] * 4
    return path.Path([*points, points[0]], [path.Path.MOVETO, *codes[1:], path.Path.CLOSEPOLY])


def _draw_shape(axes: Axes, shape: Shape, layer: int) -> None:
    box = shape.box
    outline = patches.PathPatch(
        _outline(box),
        facecolor=shape.fill,
        edgecolor=INK,
        linewidth=shape.thickness,
        linestyle=(0, (3, 2)) if shape.dashed else "solid",
        zorder=layer,
    )
    axes.add_artist(outline)
    for line in shape.lines:
        _draw_text(axes, line._replace(at=line.at + box.center), layer + 1)


def _draw_text(axes: Axes, text: Text, layer: int) -> None:
    axes.text(
        *_xy(text.at + 0.34j * text.size),
        text.text,
        fontproperties=font(text.size, text.bold),
        color=text.color,
        horizontalalignment="center",
        verticalalignment="baseline",
        bbox={"facecolor": WHITE, "edgecolor": "none", "pad": 1} if text.backed else None,
        zorder=layer,
        parse_math=False,
        usetex=False,
    )
