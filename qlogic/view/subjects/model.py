"""Models, alone or side by side; where a formula holds in them; and what a rule matches."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qlogic.errors import ArgumentError, LimitError, counted
from qlogic.gallery import Pair
from qlogic.logic import WORLD, Announcement, Fixpoint, Formula, Modality, Variable
from qlogic.model import GraphCollection, KripkeModel, Pointed
from qlogic.semantics.local import is_sentence
from qlogic.semantics.structure import CONNECTIVES
from qlogic.view.account import Account
from qlogic.view.claims import claim_about, claim_in
from qlogic.view.excerpt import Excerpt, excerpt, fits
from qlogic.view.marking import Layer, Marking, legend_of, unnegated
from qlogic.view.options import Options
from qlogic.view.palette import ACCENT, WARM, WHITE
from qlogic.view.picture import Key, Line, Node, Panel, Picture, Tag
from qlogic.view.subjects import is_networkx, picture_of
from qlogic.view.wording import formula_line, shown, truth

__all__ = ["evidence", "side_by_side"]

MAX_PANELS = 24
MAX_PATTERNS = 9

_Subject = KripkeModel | Pointed
# A formula that is counted, and the variable whose values are.
_Pattern = tuple[Formula, str]
_Drawn = tuple[Panel, Marking, Excerpt]


def side_by_side(subjects: Sequence[_Subject], options: Options) -> Picture:
    """A panel for each model. With a formula, its worlds are filled; with a rule, its matches."""
    options.refuse("rounds", "a model")
    if (formula := options.formula) is None:
        return Picture([excerpt(subject, options).panel(options) for subject in subjects])
    if patterns := _patterns(formula):
        return _picture([_matches(each, formula, patterns, options) for each in subjects], formula)
    picture = _picture([_extension(subject, formula, options) for subject in subjects], formula)
    legend = [Key(Tag("", ACCENT), "holds"), Key(Tag("", WHITE), "fails")]
    return replace(picture, legend=[*legend, *picture.legend])


def evidence(points: Sequence[_Subject], formula: Formula, options: Options) -> Picture:
    """A formula's verdict at each point, or a sentence's in each model, and what that rests on."""
    options.refuse("rounds", "a model")
    return _picture([_verdict(point, formula, options) for point in points], formula)


@picture_of.register(KripkeModel)
@picture_of.register(Pointed)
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
    models = [_as_model(subject) for subject in subjects]
    first, *rest = map(_model_of, models)
    if (
        options.layout == "auto"
        and _is_whole(first, options)
        and all(_is_part(each, first) for each in rest)
    ):
        options = replace(options, layout=first)  # as after announcements: the worlds stay put
    return side_by_side(models, options)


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
    if is_networkx(subject):
        return KripkeModel.from_networkx(subject)
    raise ArgumentError(f"a list to draw holds models, not a {type(subject).__name__}")


def _is_whole(model: KripkeModel, options: Options) -> bool:
    return fits(model) and options.around is None and options.radius is None


def _is_part(model: KripkeModel, whole: KripkeModel) -> bool:
    if not set(model.worlds) <= set(whole.worlds):
        return False
    return set(model.triples()) == set(whole.restrict(model.worlds).triples())


def _picture(drawn: Sequence[_Drawn], formula: Formula) -> Picture:
    panels, markings, parts = zip(*drawn, strict=True)
    return Picture(list(panels), [formula_line(formula)], legend_of(markings, parts))


def _model_of(subject: _Subject) -> KripkeModel:
    return subject.model if isinstance(subject, Pointed) else subject


def _extension(subject: _Subject, formula: Formula, options: Options) -> _Drawn:
    model, part = _model_of(subject), excerpt(subject, options)
    claim = claim_in(model, formula, part.point)
    holds, outer = claim.setting.evaluator(formula), unnegated(claim)
    marking = Marking([Layer(np.flatnonzero(holds), fill=ACCENT)])
    if isinstance(outer.formula, Fixpoint):
        marking.add_stages(outer)
    elif isinstance(outer.formula, Announcement):
        marking.add_removed(outer)
    if part.point is None:
        caption = f"holds at {holds.sum():,} of {counted(len(holds), 'world')}"
    else:
        caption = f"{truth(holds[part.point])} at {shown(model.worlds[part.point])}"
        marking.add_path(outer)
        part = excerpt(subject, options, marking.needed)
    return marking.panel(part, options, caption), marking, part


def _verdict(subject: _Subject, formula: Formula, options: Options) -> _Drawn:
    claim, marking = claim_about(subject, formula), Marking()
    marking.add_evidence(claim)
    point, part = claim.assignment.get(WORLD), excerpt(subject, options, marking.needed)
    where = "" if point is None else f" at {shown(claim.setting.name(point))}"

    def paint(index: int, node: Node) -> Node:
        return replace(node, fill=ACCENT) if claim.holds and index == point else node

    return marking.panel(part, options, truth(claim.holds) + where, paint), marking, part


def _patterns(formula: Formula) -> list[_Pattern]:
    """What a rule counts: the arguments of its outer quantifiers. Other formulas have none."""
    outer = formula.subformulas(lambda node: type(node) in CONNECTIVES)
    if not is_sentence(formula) or any(isinstance(node, Fixpoint) for node in outer):
        return []
    patterns = dict.fromkeys(
        (argument, node.relation.name if isinstance(node.relation, Variable) else WORLD)
        for node in outer
        if isinstance(node, Modality)
        for argument in node.children
    )
    return list(patterns) if len(patterns) <= MAX_PATTERNS else []


def _matches(
    subject: _Subject, rule: Formula, patterns: list[_Pattern], options: Options
) -> _Drawn:
    model, marking, several = _model_of(subject), Marking(), len(patterns) > 1
    claim, worlds, counts = claim_in(model, rule), np.arange(len(model.worlds)), []
    for i, (pattern, variable) in enumerate(patterns, start=1):
        matched = worlds[claim.about(pattern).values(variable, worlds)]
        tag = Tag(f"#{i}", WARM) if several else None
        text, _, latex = formula_line(pattern, 24)
        marking.layers.append(Layer(matched, text, tag, WARM, several, latex))
        counts.append(counted(len(matched), "match", "matches") + f" of #{i}" * several)
    marking.add_witnesses(claim)
    if subject is model and model.start is None and not marking.needed:
        # If it is too large to draw whole, draw it around a match.
        matches = (layer.worlds.item(0) for layer in marking.layers if len(layer.worlds))
        marking.needed = [next(matches, 0)]
    part = excerpt(subject, options, marking.needed)

    def paint(index: int, node: Node) -> Node:
        # A rule speaks of the whole graph, so only the center of a neighborhood gets an arrow.
        return replace(node, pointed=node.pointed and bool(part.note))

    caption = f"{truth(claim.holds)}, with {', '.join(counts)}"
    return marking.panel(part, options, caption, paint), marking, part
