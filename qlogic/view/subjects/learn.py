"""Results of learning: the reasons for a prediction, and a study."""

from dataclasses import replace

from qlogic.learn.reasons import Reasons
from qlogic.learn.studies import Study
from qlogic.view import markup
from qlogic.view.excerpt import excerpt
from qlogic.view.options import Options
from qlogic.view.picture import Key, Line, Node, Picture, Tag
from qlogic.view.prediction import LOWERS, RAISES, ledger, marks, shown_breakdown
from qlogic.view.rich_display import bounded, image_html
from qlogic.view.subjects import NotDrawableError, html_of, picture_of
from qlogic.view.wording import shown

__all__: list[str] = []

MAX_NEEDED = 30


@picture_of.register
def _reasons(reasons: Reasons, options: Options) -> Picture:
    for name in ("formula", "rounds"):
        options.refuse(name, "a prediction")
    breakdown, graph = shown_breakdown(reasons), reasons.graph
    tags = {graph.index(world): tuple(own) for world, own in marks(breakdown).items()}

    def paint(index: int, node: Node) -> Node:
        return replace(node, tags=own, fill=own[0].fill) if (own := tags.get(index)) else node

    panel = excerpt(graph, options, list(tags)[:MAX_NEEDED] or [0]).panel(options, paint=paint)
    heading = [
        Line(shown(breakdown.heading, 70), "title"),
        Line(shown(reasons.heading, 90), "note"),
    ]
    legend = [Key(Tag("", RAISES), "raises it"), Key(Tag("", LOWERS), "lowers it")]
    notes = [
        Line(f"{amount}  {f'at {tag.text}: ' if tag else ''}{text}", "note")
        for tag, amount, text in ledger(breakdown)
    ]
    return Picture([panel], heading, legend, notes)


@picture_of.register
def _study(study: Study, options: Options) -> Picture:
    raise NotDrawableError("a study has no graph to draw; qlogic.view.plots.plot makes its chart")


@html_of.register(Reasons)
@html_of.register(Study)
def _with_plot(subject: Reasons | Study) -> markup.Html | None:
    from qlogic.view.plots import plot

    if isinstance(subject, Reasons) and subject.problem:
        return None
    image = image_html(plot(subject), subject.heading)
    return markup.join(image, markup.preformatted(bounded(str(subject))))
