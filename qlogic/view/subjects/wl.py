"""Q-WL round by round, and two models beside the formula that tells them apart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from qlogic.errors import counted
from qlogic.model import KripkeModel, Pointed
from qlogic.view import markup
from qlogic.view.excerpt import Excerpt, excerpt, fits, legible
from qlogic.view.options import Options, chosen_rounds
from qlogic.view.palette import class_fill, class_letter
from qlogic.view.picture import Line, Node, Panel, Picture, Tag
from qlogic.view.rich_display import figure_html
from qlogic.view.subjects import html_of, picture_of, text_of
from qlogic.view.subjects.model import evidence, side_by_side
from qlogic.view.wording import shown
from qlogic.wl import Comparison, Refinement

__all__: list[str] = []

MAX_RELATED = 200  # dashed lines


@picture_of.register
def _refinement(refinement: Refinement, options: Options) -> Picture:
    options.refuse("formula", "a refinement")
    rounds = chosen_rounds(refinement.depth, options.rounds)
    part = excerpt(refinement.model, options)
    panels = _rounds(refinement, [(part, {i: i for i in part.indices})], rounds, options)
    return Picture(panels, [Line(_headline(refinement), "title")])


@picture_of.register
def _comparison(comparison: Comparison, options: Options) -> Picture:
    logic = shown(comparison.logic, 80)
    formula = comparison.formula if options.formula is None else options.formula
    if comparison.depth is None:
        verdict = shown(comparison, 200)
    else:
        verdict = f"{logic} tells them apart at depth {comparison.depth:,}"
    sides = [_unstarted(side, options) for side in (comparison.first, comparison.second)]
    if formula is not None and options.rounds is None:
        if points := [side for side in sides if isinstance(side, Pointed)]:
            picture = evidence(points, formula, options)
        else:
            picture = side_by_side(sides, replace(options, formula=formula))
        return replace(picture, heading=[Line(verdict), *picture.heading])
    parts = [excerpt(side, options) for side in sides]
    rounds = [comparison.round] if options.rounds is None else chosen_rounds(0, options.rounds)
    placed = [(part, _places(comparison, side, part)) for side, part in enumerate(parts)]
    panels = _rounds(comparison.refinement, placed, rounds, options)
    notes = ["In each round, worlds with the same letter are equivalent."]
    if comparison.at_every_depth and options.rounds is None:
        panels, notes = _with_bisimulation(panels[0], comparison)
    return Picture(panels, [Line(verdict, "title")], notes=[Line(text, "note") for text in notes])


@html_of.register
def _table(refinement: Refinement) -> markup.Html:
    model = refinement.model
    if legible(model) and (picture := figure_html(refinement, _headline(refinement))):
        return picture
    rounds = chosen_rounds(refinement.depth, None, most=16)
    return markup.join(
        markup.paragraph(f"{_headline(refinement)}, on {counted(len(model.worlds), 'world')}"),
        markup.table(["round", "colors"], [(f"{d:,}", f"{refinement.count(d):,}") for d in rounds]),
    )


@text_of.register
def _text(comparison: Comparison) -> str:
    long = comparison.formula is not None and comparison.formula.size > 300
    return repr(comparison) if long else str(comparison)


def _with_bisimulation(panel: Panel, comparison: Comparison) -> tuple[list[Panel], list[str]]:
    """The panel with a dashed line between each two worlds of one letter, and what to say of it."""
    assert panel.partner is not None
    related = tuple(
        (i, j)
        for i, own in enumerate(panel.nodes)
        for j, other in enumerate(panel.partner.nodes)
        if own.tags and own.tags == other.tags
    )
    letters = "Worlds with the same letter are equivalent"
    if len(related) > MAX_RELATED:
        return [panel], [f"{letters}. Their {len(related):,} pairs are too many to draw."]
    whole = "part of the" if comparison.logic.modalities.variables else "the"
    return [replace(panel, related=related)], [f"{letters}. Dashed lines are {whole} bisimulation."]


def _unstarted(side: KripkeModel | Pointed, options: Options) -> KripkeModel | Pointed:
    """A graph that was compared as a whole gets no start arrow, unless it is drawn around it."""
    if isinstance(side, Pointed) or not fits(side) or options.radius is not None:
        return side
    return side.with_start(None)


def _places(comparison: Comparison, side: int, part: Excerpt) -> dict[int, int]:
    """The index in the refined model of each of an excerpt's worlds that was refined."""
    wanted = {comparison.refined_name(side, part.model.worlds[i]): i for i in part.indices}
    refined = enumerate(comparison.refinement.model.worlds)
    found = {wanted[world]: place for place, world in refined if world in wanted}
    return {i: found[i] for i in part.indices if i in found}


def _rounds(
    refinement: Refinement,
    parts: Sequence[tuple[Excerpt, dict[int, int]]],
    rounds: Sequence[int],
    options: Options,
) -> list[Panel]:
    """A panel for each round, of one or two excerpts and their places in the refined model."""
    indices = [place for _, places in parts for place in places.values()]
    colorings = _steady([refinement.colors(d)[indices] for d in rounds])
    panels = []
    for d, colors in zip(rounds, colorings, strict=True):
        number = dict(zip(indices, colors, strict=True))
        first, *rest = (_colored(part, places, number, options) for part, places in parts)
        count = Line(f"round {d:,}: {counted(refinement.count(d), 'color')}")
        caption = (count, *first.caption, *(line for panel in rest for line in panel.caption))
        panels.append(replace(first, caption=caption, partner=rest[0] if rest else None))
    return panels


def _headline(refinement: Refinement) -> str:
    ending = "stable after" if refinement.stable else "stopped after"
    return f"Q-WL for {shown(refinement.logic, 80)}: {ending} round {refinement.depth:,}"


def _steady(colorings: Sequence[np.ndarray]) -> Iterator[list[int]]:
    """Ever finer colorings, renumbered so that the largest part of a class keeps its number."""
    numbers, fresh = [0] * len(colorings[0]), 1
    for colors in colorings:
        classes: dict[int, list[int]] = {}
        for world, color in enumerate(colors.tolist()):
            classes.setdefault(color, []).append(world)
        by_size = sorted(classes.values(), key=len, reverse=True)
        heirs = {numbers[members[0]]: members for members in reversed(by_size)}
        numbers = list(numbers)
        for members in classes.values():
            if heirs[numbers[members[0]]] is not members:
                for world in members:
                    numbers[world] = fresh
                fresh += 1
        yield numbers


def _colored(
    part: Excerpt, places: dict[int, int], number: dict[int, int], options: Options
) -> Panel:
    def paint(index: int, node: Node) -> Node:
        if index not in places:
            return node
        color = number[places[index]]
        return replace(node, fill=class_fill(color), tags=(Tag(class_letter(color)),))

    return part.panel(options, paint=paint)
