"""`draw`: a figure of a model, or of a result about models."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from qlogic.collector import collector_paused
from qlogic.errors import ArgumentError
from qlogic.logic import Formula, parse
from qlogic.model import KripkeModel, Pointed, World
from qlogic.model.arrays import propositions_of
from qlogic.view.options import MAX_ROUNDS, Options
from qlogic.view.picture import Line, undirected_if_all_are
from qlogic.view.subjects import load_subject, picture_of
from qlogic.view.wording import shown

if TYPE_CHECKING:
    from qlogic.view.render.figure import Drawing

__all__ = ["draw"]


@collector_paused()
def draw(
    subject: object,
    formula: Formula | str | None = None,
    *,
    around: World | None = None,
    radius: int | None = None,
    layout: str | Mapping[Any, Any] | KripkeModel | Pointed = "auto",
    names: bool = True,
    propositions: Iterable[str] | str | None = None,
    rounds: int | Iterable[int] | None = None,
    title: str | None = None,
    equivalence: bool | Iterable[str] | str = False,
) -> "Drawing":
    """A matplotlib figure of the subject. Its `save` writes PNG, SVG, PDF, DOT and TikZ.

    The subject is a model, a pointed model, a list of them, a refinement, a comparison, a game or
    its solution, or what a search of the lab found.

    - `formula` fills the worlds of a model where it holds. A rule, which is a Boolean combination
      of `@*` modalities, fills the worlds that it counts.
    - `around` and `radius` draw only the worlds within so many steps of one. A model past 150
      worlds or 800 edges is drawn around its chosen world, and refused if it has none.
    - `layout` is "auto", "layers", "spring", "circle", an (x, y) for each world, or a larger model
      whose positions to keep, such as the one before an announcement.
    - `names=False` leaves out the names of worlds, and `propositions` lists the only ones to show.
    - `rounds` picks the rounds of a refinement or a play.
    - `title` replaces the heading, and "" removes it.
    - `equivalence` names relations to draw without loops and arrowheads, or is True for all. It is
      an error if one of them is not an equivalence.

    >>> from qlogic import gallery
    >>> print(draw(gallery.loop).dot())  # doctest: +ELLIPSIS
    digraph {...p0n0 -> p0n0...
    """
    from qlogic.view.render.figure import Drawing

    chosen = None if rounds is None else rounds if isinstance(rounds, Iterable) else [rounds]
    options = Options(
        None if formula is None else parse(formula),
        around,
        radius,
        layout.model if isinstance(layout, Pointed) else layout,
        names,
        None if propositions is None else propositions_of(propositions),
        None if chosen is None else list(islice(chosen, MAX_ROUNDS + 1)),
        _relations(equivalence),
    )
    load_subject(subject)
    picture = picture_of(subject, options)
    picture = replace(picture, panels=undirected_if_all_are(picture.panels))
    if title is not None:
        lines = str(title).split("\n")
        picture = replace(picture, heading=[Line(shown(line, 400), "title") for line in lines])
    return Drawing(picture)


def _relations(asked: object) -> bool | frozenset[str]:
    if asked is None or isinstance(asked, bool):
        return bool(asked)
    names = [*asked] if isinstance(asked, Iterable) and not isinstance(asked, str) else [asked]
    if not all(isinstance(name, str) for name in names):
        raise ArgumentError(f"equivalence is True, or the names of relations, not {asked!r}")
    return frozenset(map(str, names))
