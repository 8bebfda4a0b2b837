"""Names and formulas as text of a bounded length."""

from collections.abc import Iterable, Sized
from dataclasses import replace
from itertools import islice

from qlogic.logic import Formula, Modality, Other, Prop, Step, Term, fold
from qlogic.logic.latex import notation_for
from qlogic.logic.printing import ASCII, UNICODE, Notation, write
from qlogic.logic.syntax import printable
from qlogic.view.picture import Line

__all__ = ["brief", "formula_line", "listed", "shown", "truth"]

_OMITTED = Prop("\0omitted")


def shown(name: object, most: int = 40) -> str:
    """A name with its control codes escaped. A long one loses its middle.

    >>> shown("a\\tb"), shown("abcdefghijk", most=7)
    ('a\\\\tb', 'abc…ijk')
    """
    text = printable(str(name))
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def truth(holds: bool) -> str:
    return "holds" if holds else "fails"


def listed(names: Iterable[object], total: int | None = None, most: int = 12) -> str:
    """The first few of so many names.

    >>> listed("abcd", most=2)
    'a, b and 2 more'
    """
    if total is None:
        total = len(names) if isinstance(names, Sized) else len(names := list(names))
    text = ", ".join(map(shown, islice(names, most)))
    return text if total <= most else f"{text} and {total - most:,} more"


def brief(formula: Formula, notation: Notation = ASCII, most: int = 40) -> str:
    """The top of a formula, in at most so many symbols, with an ellipsis for each part left out.

    >>> from qlogic import parse
    >>> brief(parse("<>(p & <>(q | r))"), most=4)
    '<>(p & …)'
    >>> brief(parse("<@(a;b|c;d|e)*>p"), most=3)
    '<@(a;b|c;…|…)*>p'
    """
    top = formula if formula.size <= most else _top(formula, _levels(formula, most))
    top = fold(top, lambda node, parts: _with_short_term(node, parts, most))
    dots = "…" if notation in (ASCII, UNICODE) else r"\dots"

    def name(text: str) -> str:
        if text == _OMITTED.name:
            return dots
        return notation.name(text if len(text) <= 60 else f"{text[:30]}…{text[-29:]}")

    return write(top, replace(notation, name=name))


def formula_line(formula: Formula, most: int = 60) -> Line:
    """A formula as a line of a heading."""
    return Line(brief(formula, UNICODE, most), "title", brief(formula, notation_for(formula), most))


def _with_short_term(node: Formula, parts: list[Formula], most: int) -> Formula:
    if isinstance(node, Modality) and isinstance(node.relation, Term):
        return type(node)(node.quantifier, *parts, relation=_first_names(node.relation, most))
    return node.with_children(parts) if parts else node


def _first_names(term: Step, most: int) -> Step:
    """A term, cut off after so many names."""
    if not isinstance(term, Term) or term.size <= most:
        return term
    parts: list[Step] = []
    for part in term.parts:
        parts.append(_first_names(part, most) if most > 0 else _OMITTED.name)
        if most <= 0:
            break
        most -= part.size if isinstance(part, Term) else 1
    return Other(map(str, parts)) if isinstance(term, Other) else type(term)(*parts)


def _levels(formula: Formula, most: int) -> int:
    """How many levels of a larger formula fit in so many symbols, with one for each part below."""
    levels, size, parts = 0, 1, [formula]
    while parts:
        below = [child for part in parts for child in part.children]
        own = sum(part.size for part in parts) - sum(child.size for child in below)
        if (size := size + own - len(parts) + len(below)) > most:
            break
        levels, parts = levels + 1, below
    return levels


def _top(formula: Formula, levels: int) -> Formula:
    if not formula.children:
        return formula
    if levels == 0:
        return _OMITTED
    return formula.with_children(_top(child, levels - 1) for child in formula.children)
