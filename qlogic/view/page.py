"""Sets a whole picture: its heading, rows of captioned panels, legend and notes."""

from collections.abc import Sequence

from qlogic.view.geometry import segment
from qlogic.view.palette import FAINT, INK, MUTED
from qlogic.view.panels import TAG_ROOM, set_panel, tag_shape
from qlogic.view.picture import Key, Line, Panel, Picture
from qlogic.view.scene import Arrow, Scene
from qlogic.view.typesetting import Text, text_width, wrap

__all__ = ["set_graphs", "set_page"]

PAGE_WIDTH = 760.0
LEAST_TEXT_WIDTH = 400.0
PANEL_GAP = 30.0
_STYLES = {"title": (13.5, INK), "plain": (11.0, INK), "note": (9.5, MUTED)}


def set_page(picture: Picture) -> Scene:
    """Everything in a picture, centered on the line x = 0."""
    graphs = [set_graphs(panel) for panel in picture.panels]
    frames = [graph.frame(TAG_ROOM) for graph in graphs]
    captions = [
        _paragraph(panel.caption, max((high - low).real, 300 if panel.partner else 170))
        for panel, (low, high) in zip(picture.panels, frames, strict=True)
    ]
    widths = [
        max((high - low).real, _extent(caption).real) + PANEL_GAP
        for (low, high), caption in zip(frames, captions, strict=True)
    ]
    columns = _columns(widths, compared=len(widths) == 2 and not picture.panels[0].partner)
    widths = [max(widths[column::columns]) for column in range(columns)]
    text_room = max(sum(widths) - PANEL_GAP, LEAST_TEXT_WIDTH)
    page = Scene()
    y = _append(page, _paragraph(picture.heading, text_room), 0) + 4
    for first in range(0, len(graphs), columns):
        row = range(first, min(first + columns, len(graphs)))
        top = y + max(_extent(captions[i]).imag for i in row) + 4
        for i in row:
            (low, high), column = frames[i], i - first
            x = sum(widths[:column]) + widths[column] / 2 - sum(widths) / 2
            page.add(captions[i], complex(x, y))
            page.add(graphs[i], complex(x - (low + high).real / 2, top - low.imag))
        bottom = top + max((frames[i][1] - frames[i][0]).imag for i in row)
        for column in range(1, len(row)):
            x = sum(widths[:column]) - sum(widths) / 2
            color = MUTED if picture.panels[0].partner else FAINT
            page.arrows.append(_divider(x, y, bottom, color))
        y = bottom + 12
    y = _append(page, _legend(picture.legend, text_room), y - 8)
    _append(page, _paragraph(picture.notes, text_room), y)
    return page


def set_graphs(panel: Panel) -> Scene:
    """A panel's graph, with its partner on the right. Their topmost nodes are level."""
    scene = set_panel(panel)
    if panel.partner is not None:
        partner = set_panel(panel.partner)
        x = scene.frame(TAG_ROOM)[1].real + PANEL_GAP / 3
        across = x + PANEL_GAP / 3 - partner.frame(TAG_ROOM)[0].real
        scene.add(partner, complex(across, _top(scene) - _top(partner)))
        low, high = scene.frame(TAG_ROOM)
        scene.arrows.append(_divider(x, low.imag, high.imag, FAINT))
    return scene


def _divider(x: float, top: float, bottom: float, color: str) -> Arrow:
    return Arrow(segment(complex(x, top), complex(x, bottom)), 0, color=color)


def _top(scene: Scene) -> float:
    return min((node.box.center.imag for node in scene.nodes), default=0)


def _columns(widths: Sequence[float], compared: bool) -> int:
    """How many panels go in a row: as many as fit, evened out over the rows."""
    # Two models that are to be compared belong side by side, even if that is a little wide.
    room = PAGE_WIDTH * (1.5 if compared else 1)
    rows = -(-len(widths) // max(int(room // max(widths)), 1))
    return -(-len(widths) // rows)


def _extent(scene: Scene) -> complex:
    low, high = scene.frame()
    return complex((high - low).real, high.imag)


def _append(page: Scene, block: Scene, y: float) -> float:
    page.add(block, 1j * y)
    return y + _extent(block).imag + (6 if block.texts else 0)


def _paragraph(lines: Sequence[Line], width: float) -> Scene:
    scene, y = Scene(), 0.0
    for line in lines:
        size, color = _STYLES[line.style]
        whole = text_width(line.text, size)
        even = whole / (whole // width + 1) + 4 * size  # so that no word is left alone on a line
        pieces = wrap(line.text, size, min(even, width))
        for i, piece in enumerate(pieces):
            source = line.latex and ("" if i else line.latex)  # LaTeX breaks a formula itself
            at = 1j * (y + 0.7 * size)
            scene.texts.append(Text(piece, at, size, color=color, latex=source, role=line.style))
            y += 1.4 * size
    return scene


def _legend(keys: Sequence[Key], width: float) -> Scene:
    size, _ = _STYLES["note"]
    legend, rows, x = Scene(), [Scene()], 0.0
    for key in keys:
        symbol, meaning = tag_shape(key.symbol).box.size.real, text_width(key.meaning, size)
        if x and x + symbol + meaning > width:
            rows.append(Scene())
            x = 0.0
        rows[-1].tags.append(tag_shape(key.symbol, x + symbol / 2))
        at = x + symbol + 5 + meaning / 2
        rows[-1].texts.append(Text(key.meaning, at, size, latex=key.latex, role="key"))
        x += symbol + meaning + 21
    for i, row in enumerate(rows):
        legend.add(row, complex(-_extent(row).real / 2, 8 + 19 * i))
    return legend
