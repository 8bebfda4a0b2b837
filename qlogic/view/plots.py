"""`plot`: figures that are not drawings of graphs: a study's chart, and a molecule's reasons."""

import io
import os
from pathlib import Path
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

from qlogic.errors import ArgumentError, FormatError
from qlogic.learn.molecules import import_rdkit
from qlogic.learn.reasons import Reasons
from qlogic.learn.studies import Study, p_text
from qlogic.view.drawing import draw
from qlogic.view.palette import ACCENT, FAINT, INK, MUTED, WHITE
from qlogic.view.picture import Tag
from qlogic.view.prediction import ledger, marks, shown_breakdown
from qlogic.view.render.figure import DPI, Drawing
from qlogic.view.typesetting import font, wrap
from qlogic.view.wording import shown

__all__ = ["Plot", "check_plot_name", "plot"]

_SUFFIXES = (".png", ".svg", ".pdf")
_PLAIN: Any = {"parse_math": False, "usetex": False}
# In points.
_WIDTH, _MOLECULE_HEIGHT, _LINE = 560, 270, 14


class Plot(Drawing):
    """A matplotlib figure that saves and shows as a `Drawing` does, but has no TikZ or DOT."""

    def __init__(self, width: float, height: float) -> None:
        Figure.__init__(self, (width / 72, height / 72), DPI, facecolor=WHITE)
        FigureCanvasAgg(self)

    def tikz(self, standalone: bool = False) -> str:
        return self.dot()

    def dot(self) -> str:
        raise FormatError(f"a plot can only be written as {', '.join(_SUFFIXES)}")


def check_plot_name(file: str | os.PathLike[str]) -> None:
    if Path(file).suffix.lower() not in _SUFFIXES:
        raise FormatError(f"{file}: a plot's name must end in one of {', '.join(_SUFFIXES)}")


def plot(subject: Study | Reasons) -> Drawing:
    """A figure of a study, or of the reasons for one prediction. Its `save` writes a file.

    A molecule is drawn by RDKit, and any other graph by `draw`.
    """
    if isinstance(subject, Study):
        return _study(subject)
    if not isinstance(subject, Reasons):
        kind = type(subject).__name__
        raise ArgumentError(f"plot takes a study, or one item of what why returns, not a {kind}")
    molecule = _molecule(subject)
    return draw(subject) if molecule is None else _molecule_reasons(subject, molecule)


def _study(study: Study) -> Plot:
    figure = Plot(760, 110 + 24 * max(len(study.scores), len(study.differences)))
    figure.set_layout_engine("constrained")
    figure.suptitle(shown(study.heading, 110), fontsize=12, **_PLAIN)
    scores, pairs = figure.subplots(1, 2)
    for y, each in enumerate(study.scores):
        runs = each.evaluation.values(study.metric)
        scores.plot(runs, [y] * len(runs), "|", color=MUTED, alpha=0.5, markersize=9)
        scores.plot(each.evaluation.score, y, "o", color=ACCENT)
    for y, pair in enumerate(study.differences):
        color, fill = (ACCENT, ACCENT) if pair.is_significant else (MUTED, WHITE)
        pairs.plot([pair.low, pair.high], [y, y], color=color)
        pairs.plot(pair.difference, y, "o", color=color, markerfacecolor=fill)
        beside = pairs.get_yaxis_transform()
        pairs.text(1.03, y, p_text(pair.p_holm), transform=beside, va="center", color=color)
    pairs.text(1.03, 1, "Holm's p", transform=pairs.transAxes, color=MUTED)
    pairs.axvline(0, color=FAINT, zorder=0)
    pair_names = [f"{shown(each.first)} − {shown(each.second)}" for each in study.differences]
    for axes, names, meaning in [
        (scores, [shown(each.logic) for each in study.scores], f"{study.metric}: runs and mean"),
        (pairs, pair_names, "difference and its 95% interval"),
    ]:
        axes.set_yticks(range(len(names)), names, **_PLAIN)
        axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=meaning)
        axes.locator_params("x", nbins=5)
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _molecule(reasons: Reasons) -> Any:
    """The molecule with just the hydrogens that are worlds, so that atom i is world i."""
    if reasons.molecule is None or not reasons.breakdowns:
        return None
    chem, given = import_rdkit().Chem, reasons.molecule
    with import_rdkit().rdBase.BlockLogs():
        whole = chem.MolFromSmiles(given.strip()) if isinstance(given, str) else given
        forms = (remove(whole) for remove in (chem.RemoveHs, chem.RemoveAllHs))
        return next((m for m in forms if m.GetNumAtoms() == len(reasons.graph.worlds)), None)


def _molecule_reasons(reasons: Reasons, molecule: Any) -> Plot:
    breakdown = shown_breakdown(reasons)
    entries = [
        (tag, amount, wrap(text, 9, _WIDTH - 110)) for tag, amount, text in ledger(breakdown)
    ]
    height = 56 + _MOLECULE_HEIGHT + _LINE * sum(len(lines) for *_, lines in entries)
    figure = Plot(_WIDTH, height)
    axes = figure.add_axes((0, 0, 1, 1))
    image = _depiction(molecule, marks(breakdown))
    axes.imshow(image, extent=(0, _WIDTH, 40 + _MOLECULE_HEIGHT, 40), aspect="auto")
    axes.set(xlim=(0, _WIDTH), ylim=(height, 0))
    axes.set_axis_off()

    def write(x: float, y: float, text: str, size: float = 9, **style: Any) -> None:
        axes.text(x, y, text, fontproperties=font(size, False), color=INK, **style, **_PLAIN)

    write(_WIDTH / 2, 20, shown(breakdown.heading, 70), 13.5, ha="center")
    write(_WIDTH / 2, 35, shown(reasons.heading, 90), ha="center")
    y = 54 + _MOLECULE_HEIGHT
    for tag, amount, lines in entries:
        if tag:
            write(16, y, tag.text, bbox={"boxstyle": "round,pad=0.15", "fc": tag.fill, "lw": 0})
        write(84, y, amount, ha="right")
        for line in lines:
            write(94, y, line)
            y += _LINE
    return figure


def _depiction(molecule: Any, tags: dict[Any, list[Tag]]) -> Image.Image:
    from rdkit.Chem.Draw import rdMolDraw2D

    for atom, own in tags.items():
        molecule.GetAtomWithIdx(atom).SetProp("atomNote", ",".join(tag.text for tag in own))
    canvas: Any = rdMolDraw2D.MolDraw2DCairo(_WIDTH * DPI // 72, _MOLECULE_HEIGHT * DPI // 72)
    options = canvas.drawOptions()
    options.useBWAtomPalette()
    options.bondLineWidth, options.maxFontSize, options.annotationFontScale = 3, 44, 0.8
    options.fixedBondLength = 110
    colors = {atom: to_rgb(own[0].fill) for atom, own in tags.items()}
    rdMolDraw2D.PrepareAndDrawMolecule(
        canvas, molecule, highlightAtoms=list(colors), highlightBonds=[], highlightAtomColors=colors
    )
    canvas.FinishDrawing()
    return Image.open(io.BytesIO(canvas.GetDrawingText()))
