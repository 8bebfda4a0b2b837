"""The lab's results: separating pairs, the diagram of logics, counterexamples and reports."""

from dataclasses import replace

from qlogic.lab.counterexamples import CounterexampleSearch
from qlogic.lab.report import Disagreement, Report
from qlogic.lab.separation import LogicDiagram, Separation
from qlogic.lab.shortest import Shortest
from qlogic.logic.printing import UNICODE
from qlogic.view import markup
from qlogic.view.options import Options
from qlogic.view.palette import HIGHLIGHT
from qlogic.view.picture import Edge, Line, Node, Panel, Picture
from qlogic.view.rich_display import figure_html
from qlogic.view.subjects import NotDrawableError, html_of, picture_of
from qlogic.view.subjects.model import evidence, side_by_side
from qlogic.view.wording import brief, shown

__all__: list[str] = []


@picture_of.register
def _separation(pair: Separation, options: Options) -> Picture:
    picture = evidence(pair, options.formula or pair.formula, options)
    verdict = f"{shown(pair.finer, 80)} tells them apart, and {shown(pair.coarser, 80)} does not"
    return replace(picture, heading=[Line(verdict), *picture.heading])


@picture_of.register
def _diagram(diagram: LogicDiagram, options: Options) -> Picture:
    for name in ("formula", "around", "radius", "rounds"):
        options.refuse(name, "a diagram of logics")
    nodes = tuple(
        Node("\n= ".join(shown(logic) for logic in logics), fill=HIGHLIGHT)
        for logics in diagram.classes
    )
    edges = tuple(
        Edge(upper, lower, brief(witness.formula, UNICODE, 8), heads=0, downward=True)
        for lower, upper, witness in diagram.steps
    )
    heading = f"Distinguishing power, up to out-degree {diagram.max_degree}"
    note = "Higher is stronger. Each formula tells apart a pair that the logic below it cannot."
    return Picture(
        [Panel(nodes, edges, layout="layers")], [Line(heading, "title")], notes=[Line(note, "note")]
    )


@picture_of.register
def _counterexample(search: CounterexampleSearch, options: Options) -> Picture:
    if (found := search.counterexample) is None:
        raise NotDrawableError(f"there is nothing to draw. {search.verdict}")
    picture = side_by_side(found if isinstance(found, tuple) else [found], options)
    return replace(picture, heading=[Line(search.verdict), *picture.heading])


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
def _report_html(report: Report) -> markup.Html:
    pictures = [figure_html(example, str(example)) for example in report.examples]
    return markup.join(_verdict(report.verdict), markup.facts(report.coverage()), *pictures)


@html_of.register
def _shortest_html(found: Shortest) -> markup.Html:
    text = [] if found.formula is None else [markup.preformatted(brief(found.formula, most=200))]
    return markup.join(*text, markup.paragraph(found.verdict))


def _verdict(text: str) -> markup.Html:
    return markup.paragraph(markup.element("b", text))
