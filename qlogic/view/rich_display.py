"""How results show in a notebook: as LaTeX, HTML or a picture, and always as plain text too."""

import math
from typing import TYPE_CHECKING, Any

from qlogic.errors import LimitError, counted
from qlogic.logic import Formula
from qlogic.logic.latex import notation_for
from qlogic.model import KripkeModel, Pointed
from qlogic.view import markup
from qlogic.view.account import Account
from qlogic.view.drawing import draw
from qlogic.view.excerpt import legible
from qlogic.view.subjects import NotDrawableError, html_of, load_subject, text_of
from qlogic.view.wording import brief, listed

if TYPE_CHECKING:
    from qlogic.view.render.figure import Drawing

__all__ = ["bounded", "figure_html", "image_html", "mime_bundle"]

# MathJax does not break lines, so a longer formula is shown as text.
MAX_LATEX_SIZE = 60
MAX_FORMULA_SIZE = 200
MAX_LINES = 200
MAX_CHARACTERS = 20_000
# A picture that is shown unasked must be legible in a notebook, and must not bloat its file.
MAX_SQUARE_INCHES = 300
MAX_PIXELS = 2_000_000


def mime_bundle(subject: object) -> dict[str, Any]:
    """The subject by MIME type: plain text, and at most one richer form. Its size is bounded."""
    if isinstance(subject, Formula):
        return _formula(subject)
    if isinstance(subject, KripkeModel | Pointed):
        return {"text/plain": bounded(repr(subject)), "text/html": markup.page(_model(subject))}
    load_subject(subject)
    text = bounded(text_of(subject))
    if isinstance(subject, Account):
        return {"text/plain": text, "text/html": markup.page(subject.html())}
    content = html_of(subject) or figure_html(subject, text) or markup.preformatted(text)
    return {"text/plain": text, "text/html": markup.page(content)}


def figure_html(subject: object, description: str = "", **options: Any) -> markup.Html:
    """The subject's picture as an image, or nothing if it has none or is too large for one."""
    try:
        figure = draw(subject, **options)
    except (LimitError, NotDrawableError):
        return markup.Html()
    width, height = figure.get_size_inches()
    if width * height > MAX_SQUARE_INCHES:
        return markup.Html()
    figure.set_dpi(min(figure.dpi, math.sqrt(MAX_PIXELS / (width * height))))
    return image_html(figure, description)


def image_html(figure: "Drawing", description: str) -> markup.Html:
    return markup.element(
        "img",
        src="data:image/png;base64," + figure.inline_png(),
        width=str(round(figure.get_figwidth() * 96)),
        alt=description[:300],
        style="max-width: 100%; height: auto",
    )


def _formula(formula: Formula) -> dict[str, Any]:
    text = brief(formula, most=MAX_FORMULA_SIZE)
    if formula.size <= MAX_LATEX_SIZE:
        latex = brief(formula, notation_for(formula), MAX_LATEX_SIZE)
        return {"text/plain": text, "text/latex": f"${latex}$"}
    if formula.size > MAX_FORMULA_SIZE:
        text += f"\n(the top of a formula of depth {formula.depth:,}; print it to see all)"
    return {"text/plain": text, "text/html": markup.page(markup.preformatted(text))}


def _model(subject: KripkeModel | Pointed) -> markup.Html:
    model = subject.model if isinstance(subject, Pointed) else subject
    size = f"{counted(len(model.worlds), 'world')} and {counted(model.edge_count, 'edge')}"
    if legible(model) and (picture := figure_html(subject, f"A model of {size}")):
        return picture
    relations = listed(model.relations) if model.has_named_edges else "one, unnamed"
    facts = [
        ("worlds", listed(model.worlds)),
        ("propositions", listed(sorted(model.propositions())) or "none"),
        ("relations", relations if model.relations else "none"),
    ]
    summary = markup.table(["model", size], facts)
    if isinstance(subject, KripkeModel) and subject.start is None:
        hint = markup.paragraph("To see a part: ", markup.code("ql.draw(model, around=world)"))
        return markup.join(summary, hint)
    center = subject.world if isinstance(subject, Pointed) else subject.start
    return markup.join(summary, figure_html(subject, "A part of the model", around=center))


def bounded(text: str) -> str:
    """As much of a text as a notebook should hold."""
    kept = "\n".join(text[:MAX_CHARACTERS].split("\n")[:MAX_LINES])
    return text if kept == text else f"{kept}\n… (print it to see the rest)"
