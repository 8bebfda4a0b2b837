"""Models, alone or side by side; where a formula holds in them; and what a rule matches."""

from collections.abc import Sequence
from dataclasses import replace

import networkx as nx

from qlogic.errors import ArgumentError, LimitError, counted
from qlogic.gallery import Pair
from qlogic.logic import Constant, Formula, Modality, Not, Prop, Scope
from qlogic.logic.printing import UNICODE
from qlogic.model import GraphCollection, KripkeModel, Pointed
from qlogic.semantics import Checker, truth_values
from qlogic.semantics.extension import check_relations
from qlogic.view.account import Account
from qlogic.view.excerpt import Excerpt, excerpt
from qlogic.view.options import Options
from qlogic.view.palette import ACCENT, HIGHLIGHT, PALE, WARM, WHITE
from qlogic.view.picture import Key, Line, Node, Panel, Picture, Tag
from qlogic.view.subjects import picture_of
from qlogic.view.wording import brief, formula_line, shown

__all__ = ["evidence", "side_by_side"]

MAX_PANELS = 24
_YES, _NO = Tag("✓", ACCENT), Tag("✗", WARM)


def side_by_side(subjects: Sequence[KripkeModel | Pointed], options: Options) -> Picture:
    """A panel for each model. With a formula, its worlds are filled; with a rule, its matches."""
    options.refuse("rounds", "a model")
    parts, formula = [excerpt(subject, options) for subject in subjects], options.formula
    if formula is None:
        return Picture([part.panel(options) for part in parts])
    if patterns := _patterns(formula):
        legend = [
            Key(Tag(f"#{i}" if len(patterns) > 1 else "", WARM), brief(pattern, UNICODE, 24))
            for i, pattern in enumerate(patterns, start=1)
        ]
        panels = [_matches(part, formula, patterns, options) for part in parts]
        if len(patterns) == 1 and all(n.fill != WARM for panel in panels for n in panel.nodes):
            legend = []
    else:
        legend = [Key(Tag("", ACCENT), "holds"), Key(Tag("", WHITE), "fails")]
        panels = [_extension(part, formula, options) for part in parts]
    return Picture(panels, [formula_line(formula)], legend)


def evidence(points: Sequence[Pointed], formula: Formula, options: Options) -> Picture:
    """A formula's verdict at each point, and the successors that its outer modality counted."""
    options.refuse("rounds", "a model")
    outer = formula
    while isinstance(outer, Not):
        outer = outer.children[0]
    modality = outer if isinstance(outer, Modality) else None
    panels = [_counted(point, formula, modality, options) for point in points]
    used = {tag for panel in panels for node in panel.nodes for tag in node.tags}
    legend = [
        Key(tag, f"{brief(argument, UNICODE, 12)} {'holds' if value else 'fails'}")
        for argument, value, tag in _marks(modality)
        if tag in used
    ]
    return Picture(panels, [formula_line(formula)], legend)


@picture_of.register(KripkeModel)
@picture_of.register(Pointed)
@picture_of.register(nx.Graph)
def _model(subject: object, options: Options) -> Picture:
    return side_by_side([_as_model(subject)], options)


@picture_of.register(list)
@picture_of.register(tuple)
@picture_of.register(GraphCollection)
def _models(subjects: Sequence[object], options: Options) -> Picture:
    if len(subjects) == 0:
        raise ArgumentError("there are no models to draw")
    if len(subjects) > MAX_PANELS:
        raise LimitError(f"{len(subjects):,} models are too many; a picture holds {MAX_PANELS}")
    return side_by_side([_as_model(subject) for subject in subjects], options)


@picture_of.register
def _pair(pair: Pair, options: Options) -> Picture:
    return replace(side_by_side(list(pair), options), notes=[Line(pair.lesson)])


@picture_of.register
def _account(account: Account, options: Options) -> Picture:
    return evidence(
        [account.point], account.formula if options.formula is None else options.formula, options
    )


def _as_model(subject: object) -> KripkeModel | Pointed:
    if isinstance(subject, KripkeModel | Pointed):
        return subject
    if isinstance(subject, nx.Graph):
        return KripkeModel.from_networkx(subject)
    raise ArgumentError(f"a list to draw holds models, not a {type(subject).__name__}")


def _extension(part: Excerpt, formula: Formula, options: Options) -> Panel:
    truth = truth_values(part.model, formula)
    if part.point is None:
        caption = f"holds at {truth.sum():,} of {counted(len(truth), 'world')}"
    else:
        world = shown(part.model.worlds[part.point])
        caption = f"{'holds' if truth[part.point] else 'fails'} at {world}"
    return part.panel(
        options, [Line(caption)], lambda i, node: replace(node, fill=ACCENT) if truth[i] else node
    )


def _counted(
    point: Pointed, formula: Formula, modality: Modality | None, options: Options
) -> Panel:
    check_relations(point.model, formula.relations)
    checker = Checker(point.model)
    holds = checker.holds(formula, point.index)
    seen = set(checker.successors(point.index, modality.relation) if modality is not None else ())
    marks = _marks(modality)

    def paint(index: int, node: Node) -> Node:
        if index in seen:
            tags = tuple(tag for f, value, tag in marks if checker.holds(f, index) == value)
            node = replace(node, tags=tags, fill=PALE if tags in ((), (_NO,)) else HIGHLIGHT)
        return replace(node, fill=ACCENT) if holds and index == point.index else node

    caption = f"{'holds' if holds else 'fails'} at {shown(point.world)}"
    return excerpt(point, options).panel(options, [Line(caption)], paint)


def _marks(modality: Modality | None) -> list[tuple[Formula, bool, Tag]]:
    """The tag that a successor gets if an argument of the modality has this truth value there."""
    arguments = modality.children if modality is not None else ()
    if len(arguments) == 1:
        return [(arguments[0], True, _YES), (arguments[0], False, _NO)]
    return [(argument, True, Tag(str(i), ACCENT)) for i, argument in enumerate(arguments, start=1)]


def _patterns(formula: Formula) -> list[Formula]:
    """What a rule counts: the arguments of its outer @* modalities. Other formulas have none."""
    outer = {formula}
    patterns: list[Formula] = []
    for node in reversed(formula.subformulas()):
        if node not in outer or isinstance(node, Constant):
            continue
        if isinstance(node, Modality) and node.relation is Scope.ALL_WORLDS:
            patterns += reversed(node.children)
        elif isinstance(node, Modality | Prop):
            return []
        else:
            outer.update(node.children)
    patterns = list(dict.fromkeys(reversed(patterns)))
    return patterns if len(patterns) <= 9 else []


def _matches(part: Excerpt, rule: Formula, patterns: list[Formula], options: Options) -> Panel:
    matched = [truth_values(part.model, pattern) for pattern in patterns]

    def paint(index: int, node: Node) -> Node:
        tags = tuple(Tag(f"#{i}", WARM) for i, mask in enumerate(matched, start=1) if mask[index])
        # A rule speaks of the whole graph, so only the center of a neighborhood gets an arrow.
        node = replace(node, pointed=node.pointed and bool(part.note))
        return replace(node, fill=WARM, tags=tags if len(patterns) > 1 else ()) if tags else node

    caption = ", ".join(
        counted(int(mask.sum()), "match", "matches") + f" of #{i}" * (len(matched) > 1)
        for i, mask in enumerate(matched, start=1)
    )
    if len(part.model.worlds):
        caption = f"{'holds' if truth_values(part.model, rule)[0] else 'fails'}, with {caption}"
    return part.panel(options, [Line(caption)], paint)
