"""What any picture of a prediction's reasons says: a letter for each, at its worlds."""

from qlogic.learn.reasons import Breakdown, Reasons
from qlogic.model import World
from qlogic.view.palette import HIGHLIGHT, WARM, class_letter
from qlogic.view.picture import Tag
from qlogic.view.subjects import NotDrawableError
from qlogic.view.wording import brief, shown

__all__ = ["LOWERS", "RAISES", "ledger", "marks", "shown_breakdown"]

RAISES, LOWERS = WARM, HIGHLIGHT


def shown_breakdown(reasons: Reasons) -> Breakdown:
    """Of several targets, the one whose prediction is farthest from its base."""
    if not reasons.breakdowns:
        raise NotDrawableError(f"row {reasons.row} has no prediction: {reasons.problem}")
    return max(reasons.breakdowns, key=lambda each: abs(each.prediction - each.base))


def marks(breakdown: Breakdown) -> dict[World, list[Tag]]:
    """At each world, the reasons that count it, with the strongest first."""
    found: dict[World, list[Tag]] = {}
    for tag, reason in zip(_tags(breakdown), breakdown.reasons, strict=True):
        uncounted = set(reason.uncounted)
        for world in (each for each in reason.worlds if each not in uncounted):
            found.setdefault(world, []).append(tag)
    return found


def ledger(breakdown: Breakdown) -> list[tuple[Tag | None, str, str]]:
    """The base, each reason and the rest, as a tag, an amount and a text."""
    base, *lines, rest = breakdown.lines()
    entries: list[tuple[Tag | None, str, str]] = [(None, *base)]
    for tag, (amount, _), reason in zip(_tags(breakdown), lines, breakdown.reasons, strict=True):
        is_marked = len(reason.worlds) > len(reason.uncounted)
        absent = (
            "" if is_marked else "only at worlds of new types: " if reason.worlds else "nowhere: "
        )
        text = shown(absent + brief(reason.formula, most=80), 1000)
        entries.append((tag if is_marked else None, amount, text))
    return [*entries, (None, *rest)]


def _tags(breakdown: Breakdown) -> list[Tag]:
    """Small letters, which are neither the numbers of worlds nor the symbols of elements."""
    return [
        Tag(class_letter(i).lower(), RAISES if reason.contribution > 0 else LOWERS)
        for i, reason in enumerate(breakdown.reasons)
    ]
