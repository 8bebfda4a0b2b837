"""The lab's results: separating pairs, the diagram of logics, counterexamples and reports."""

from dataclasses import replace

from qlogic.decide.definability import Pair
from qlogic.errors import counted
from qlogic.lab.answers import Answer
from qlogic.lab.counterexamples import CounterexampleSearch
from qlogic.lab.definitions import Definability
from qlogic.lab.hierarchy import LogicDiagram
from qlogic.lab.report import Disagreement, Report
from qlogic.lab.separation import Separation
from qlogic.lab.shortest import Shortest
from qlogic.lab.stars import count_rows
from qlogic.logic import Formula
from qlogic.logic.printing import UNICODE
from qlogic.view import markup
from qlogic.view.excerpt import legible
from qlogic.view.options import Options
from qlogic.view.palette import ACCENT, FAINT, HIGHLIGHT, WHITE
from qlogic.view.picture import Edge, Line, Node, Panel, Picture
from qlogic.view.rich_display import bounded, figure_html
from qlogic.view.subjects import NotDrawableError, html_of, picture_of
from qlogic.view.subjects.model import evidence, side_by_side
from qlogic.view.wording import brief, formula_line, shown

__all__: list[str] = []

_FOR_MODELS = ("formula", "around", "radius", "rounds")
_MAX_INCOMPARABLE = 8


@picture_of.register
def _separation(pair: Separation, options: Options) -> Picture:
    if pair.is_large and options.formula is None:
        picture = _by_counts(pair.formula, options, pair.counts)
    else:
        formula = pair.formula if options.formula is None else options.formula
        picture = evidence(pair, formula, options)
    verdict = f"{shown(pair.finer, 80)} tells them apart, and {shown(pair.coarser, 80)} does not"
    return replace(picture, heading=[Line(verdict), *picture.heading])


@picture_of.register
def _definability(answer: Definability, options: Options) -> Picture:
    if answer.separation is not None:
        return _separation(answer.separation, options)
    if answer.rays is None:
        raise NotDrawableError("there is nothing to draw, as the quantifier is definable")
    verdict = f"Each formula of {shown(answer.logic, 80)} gives them one value, once t is large"
    picture = _by_counts(answer.target, options, *answer.rays)
    return replace(picture, heading=[Line(verdict), *picture.heading])


def _by_counts(
    formula: Formula, options: Options, pair: Pair, steps: Pair | None = None
) -> Picture:
    """Two points, with one node for all their successors of each color."""
    for name in _FOR_MODELS:
        options.refuse(name, "a pair that is drawn by its counts")
    panels = []
    for side, (point, verdict, fill) in enumerate(
        [("w0", "holds", ACCENT), ("v0", "fails", WHITE)]
    ):
        leaves = [
            Node(f"× {sizes[side]}", names)
            for names, sizes in count_rows(pair, steps)
            if sizes[side] != "0"
        ]
        nodes = (Node(point, fill=fill, pointed=True), *leaves)
        edges = tuple(Edge(0, leaf) for leaf in range(1, len(nodes)))
        panels.append(Panel(nodes, edges, (Line(f"{verdict} at {point}"),), "layers"))
    return Picture(panels, [formula_line(formula)])


@picture_of.register
def _diagram(diagram: LogicDiagram, options: Options) -> Picture:
    for name in _FOR_MODELS:
        options.refuse(name, "a diagram of logics")
    nodes = tuple(
        Node("\n".join(map(shown, diagram.equation(i))), fill=HIGHLIGHT)
        for i in range(len(diagram.classes))
    )
    edges = []
    for lower, upper, witness in diagram.steps:
        edge = Edge(upper, lower, brief(witness.formula, UNICODE, 8), heads=0, downward=True)
        is_settled = diagram.is_settled(lower, upper)
        edges.append(edge if is_settled else edge._replace(label=f"{edge.label} ?", color=FAINT))
    notes = ["Higher is stronger. Each formula tells apart a pair that the logic below it cannot."]
    if diagram.unsettled:
        notes.append("?: no pair was found that says otherwise, but none is ruled out.")
    for i, j in diagram.incomparable[:_MAX_INCOMPARABLE]:
        first, second = (
            f"{shown(pair.finer)} has {brief(pair.formula, UNICODE, 8)}"
            for pair in diagram.witnesses(i, j)
        )
        notes.append(f"Incomparable: {first}, and {second}.")
    if (more := len(diagram.incomparable) - _MAX_INCOMPARABLE) > 0:
        notes.append(f"Print the diagram for {counted(more, 'more incomparable pair')}.")
    return Picture(
        [Panel(nodes, tuple(edges), layout="layers")],
        [Line(diagram.heading, "title")],
        notes=[Line(note, "note") for note in notes],
    )


@picture_of.register
def _counterexample(search: CounterexampleSearch, options: Options) -> Picture:
    if (found := search.counterexample) is None:
        raise NotDrawableError(f"there is nothing to draw. {search.verdict}")
    picture = side_by_side(found if isinstance(found, tuple) else [found], options)
    return replace(picture, heading=[Line(search.verdict), *picture.heading])


@picture_of.register
def _answer(answer: Answer, options: Options) -> Picture:
    if answer.model is None:
        raise NotDrawableError(f"there is no model to draw. {answer.headline}")
    picture = side_by_side([answer.model], options)
    return replace(picture, heading=[Line(f"{answer.headline} {answer.caption}"), *picture.heading])


@picture_of.register
def _disagreement(example: Disagreement, options: Options) -> Picture:
    picture = side_by_side(example.pair, options)
    heading = Line(f"The check '{example.check}' fails in the logic {shown(example.logic, 80)}")
    notes = [Line(f"{shown(example.message, 400)}.", "note")]
    return replace(picture, heading=[heading, *picture.heading], notes=notes)


@picture_of.register
def _first_disagreement(report: Report, options: Options) -> Picture:
    if not report.examples:
        raise NotDrawableError(f"there is nothing to draw. {report.verdict}")
    return _disagreement(report.examples[0], options)


@html_of.register
def _search_html(search: CounterexampleSearch) -> markup.Html:
    picture = figure_html(search, search.verdict, title="")
    return markup.join(_verdict(search.verdict), picture, markup.facts(search.coverage()))


@html_of.register
def _answer_html(answer: Answer) -> markup.Html:
    verdict = markup.paragraph(markup.element("b", answer.headline), " ", answer.caption)
    if not answer.found:
        return verdict
    is_legible = answer.model is not None and legible(answer.model.model)
    picture = figure_html(answer.model, answer.caption) if is_legible else markup.Html()
    return markup.join(verdict, picture or markup.preformatted(bounded(answer.evidence)))


@html_of.register
def _report_html(report: Report) -> markup.Html:
    pictures = [figure_html(example, str(example)) for example in report.examples]
    return markup.join(_verdict(report.verdict), markup.facts(report.coverage()), *pictures)


@html_of.register
def _definability_html(answer: Definability) -> markup.Html:
    verdict, _, reason = str(answer).partition("\n")
    if answer:
        return markup.join(markup.preformatted(verdict), markup.paragraph(reason))
    return markup.join(
        _verdict(verdict), figure_html(answer, reason) or markup.preformatted(reason)
    )


@html_of.register
def _shortest_html(found: Shortest) -> markup.Html:
    text = [] if found.formula is None else [markup.preformatted(brief(found.formula, most=200))]
    return markup.join(*text, markup.paragraph(found.verdict))


def _verdict(text: str) -> markup.Html:
    return markup.paragraph(markup.element("b", text))
