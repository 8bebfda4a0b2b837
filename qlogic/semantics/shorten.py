"""Shortens a formula for as long as it still does its job on given examples."""

from collections.abc import Callable, Iterator, Sequence

from qlogic.errors import SelfCheckError
from qlogic.logic import FALSE, TRUE, Formula, Modality, fold, simplify
from qlogic.model import GraphCollection, KripkeModel
from qlogic.progress import checkpoint
from qlogic.semantics.local import Checker
from qlogic.semantics.structure import Structure

__all__ = ["confirm_separates", "shorten", "shorten_separator"]

# Each trial rebuilds the formula, so the work is quadratic in the number of subformulas.
MAX_SUBFORMULAS = 150


def shorten(formula: Formula, works: Callable[[Formula], bool]) -> Formula:
    """Cut parts out of a formula while it still `works`. It gains no depth, no quantifier
    and no free variable.

    A formula of more than 150 distinct subformulas is only simplified.

    >>> from qlogic.logic import parse
    >>> print(shorten(parse("p & <>(q | r)"), lambda f: f.depth == 1 and "r" in f.propositions))
    <>r
    """
    formula = simplify(formula)
    if len(formula.subformulas()) > MAX_SUBFORMULAS:
        return formula
    # Parts that could not be cut are tried again only in a last pass that finds nothing.
    tried: set[tuple[Formula, Formula]] = set()
    improved = False
    while True:
        for cut in _cuts(formula):
            if cut not in tried:
                tried.add(cut)
                checkpoint()
                shorter = simplify(_replace(formula, *cut))
                is_bound = shorter.free_variables <= formula.free_variables
                if shorter.size < formula.size and is_bound and works(shorter):
                    formula, improved = shorter, True
                    break
        else:
            if not improved:
                return formula
            tried, improved = set(), False


def shorten_separator(
    formula: Formula,
    model: KripkeModel | GraphCollection | Structure,
    positives: Sequence[int],
    negatives: Sequence[int],
) -> Formula:
    """Shorten a formula that is true at the positive world indices and false at the negative."""
    checker = Checker(model)
    return shorten(formula, lambda f: _separates(checker, f, positives, negatives))


def confirm_separates(
    formula: Formula,
    model: KripkeModel | GraphCollection,
    positives: Sequence[int],
    negatives: Sequence[int],
) -> None:
    """Raise unless the model checker finds the formula true at, and false at, these indices."""
    if not _separates(Checker(model), formula, positives, negatives):
        raise SelfCheckError(
            f"the model checker rejected {formula!r} as a distinguishing formula. Either a "
            "quantifier's test gave two answers to one question, or this is a bug in qlogic"
        )


def _separates(
    checker: Checker, formula: Formula, positives: Sequence[int], negatives: Sequence[int]
) -> bool:
    true_at_all = all(checker.holds(formula, world) for world in positives)
    return true_at_all and not any(checker.holds(formula, world) for world in negatives)


def _cuts(formula: Formula) -> Iterator[tuple[Formula, Formula]]:
    """Each subformula with something smaller to put in its place, outermost first."""
    for node in reversed(formula.subformulas()):
        if node not in (TRUE, FALSE):
            yield node, TRUE
            yield node, FALSE
        for i, child in enumerate(node.children):
            yield node, child
            if isinstance(node, Modality) and len(node.children) > 1:
                for constant in (TRUE, FALSE):
                    others = [*node.children[:i], constant, *node.children[i + 1 :]]
                    yield node, node.with_children(others)


def _replace(formula: Formula, old: Formula, new: Formula) -> Formula:
    return fold(formula, lambda node, parts: new if node is old else node.with_children(parts))
