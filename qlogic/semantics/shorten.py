"""Shortens a formula for as long as it still does its job on given examples."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Generic, NamedTuple, Protocol, TypeVar

from qlogic.errors import SelfCheckError
from qlogic.logic import FALSE, TRUE, Formula, Modality
from qlogic.logic.simplify import Simplifier
from qlogic.model import GraphCollection, KripkeModel
from qlogic.progress import checkpoint
from qlogic.semantics.bitsets import Bitsets, bits_at, lowest
from qlogic.semantics.graphs import as_structure
from qlogic.semantics.local import Checker
from qlogic.semantics.structure import Structure

__all__ = [
    "Limits",
    "Shortener",
    "confirm_separates",
    "has_few_parts",
    "shorten",
    "shorten_separator",
]

# The work is quadratic in the number of subformulas.
FEW_SUBFORMULAS = 150
MANY_SUBFORMULAS = 1_000

V = TypeVar("V", bound=Hashable)
_Value = TypeVar("_Value", covariant=True)
_Cut = tuple[Formula, Formula]  # a subformula, and what to put in its place


class Algebra(Protocol[_Value]):
    """Gives each formula a value that depends only on those of its children."""

    def value(self, formula: Formula) -> _Value: ...

    def operation(self, node: Formula) -> Callable[..., _Value]: ...


class Limits(NamedTuple):
    """What shortening need not try."""

    keep_depth: bool = False  # it is known that no shallower formula works
    # It stops after finding so many values of subformulas. If that is not given, it runs to the
    # end on a formula that `has_few_parts`, and only simplifies any other.
    steps: float | None = None

    def allow(self, formula: Formula) -> bool:
        """Whether shortening it is worth beginning."""
        if formula.size <= 1 + self.keep_depth * formula.depth:
            return False
        if self.steps is None:
            return has_few_parts(formula)
        return has_few_parts(formula, min(self.steps / 2, MANY_SUBFORMULAS))


_USUAL = Limits()


def shorten(formula: Formula, works: Callable[[Formula], bool], limits: Limits = _USUAL) -> Formula:
    """Cut parts out of a formula while it still `works`. It gains no depth, no quantifier
    and no free variable.

    >>> from qlogic.logic import parse
    >>> print(shorten(parse("p & <>(q | r)"), lambda f: f.depth == 1 and "r" in f.propositions))
    <>r
    """
    simplifier, free = Simplifier(), formula.free_variables
    return Shortener(simplifier, simplifier).shorten(
        formula, lambda forms: forms.true.free_variables <= free and works(forms.true), limits
    )


class Shortener(Generic[V]):
    """Judges formulas by their values in an algebra, so that a cut is tried without being made."""

    def __init__(self, algebra: Algebra[V], simplifier: Simplifier) -> None:
        self._algebra, self._simplified = algebra, simplifier

    def shorten(
        self, formula: Formula, works: Callable[[V], bool], limits: Limits = _USUAL
    ) -> Formula:
        formula, left = self._simplified(formula), limits.steps or math.inf
        if not limits.allow(formula):
            return formula
        free = formula.free_variables
        # Parts that could not be cut are tried again only in a last pass that finds nothing.
        tried: set[_Cut] = set()
        trials, improved = None, False
        while True:
            if trials is None or trials.formula is not formula:
                left -= trials.steps if trials else 0
                trials = _Trials(formula, self._algebra, limits.keep_depth)
            for cut in trials.cuts():
                if cut in tried:
                    continue
                if trials.steps > left:
                    return formula
                tried.add(cut)
                if (value := trials.after(cut)) is not None and works(value):
                    shorter = self._simplified(trials.made(*cut))
                    if shorter.size < formula.size and shorter.free_variables <= free:
                        formula, improved = shorter, True
                        break
            else:
                if not improved:
                    return formula
                tried, improved = set(), False


def has_few_parts(formula: Formula, most: float = FEW_SUBFORMULAS) -> bool:
    """Whether it has at most so many distinct subformulas."""
    return formula.size <= most or (formula.depth < most and len(formula.subformulas()) <= most)


class _Trials(Generic[V]):
    """The cuts of one formula. Its subformulas are numbered, children first."""

    def __init__(self, formula: Formula, algebra: Algebra[V], keep_depth: bool) -> None:
        checkpoint()
        self.formula, self._algebra = formula, algebra
        self._nodes = nodes = formula.subformulas()
        self._number = {node: i for i, node in enumerate(nodes)}
        self._children = [[self._number[child] for child in node.children] for node in nodes]
        self._parents = [0] * len(nodes)  # as bits
        for i, children in enumerate(self._children):
            for child in children:
                self._parents[child] |= 1 << i
        self._values = list(map(algebra.value, nodes))
        self._operations = [algebra.operation(node) for node in nodes]
        self._first: dict[tuple[int, V], _Cut] = {}  # the trial that gave a node a value
        self.steps = len(nodes)
        self._spine = set(_spine(nodes)) if keep_depth else ()

    def cuts(self) -> Iterator[_Cut]:
        """From the top down."""
        for node in reversed(self._nodes):
            for smaller in _replacements(node):
                if node not in self._spine or smaller.depth == node.depth:
                    yield node, smaller

    def after(self, cut: _Cut) -> V | None:
        """The formula's value after a cut; or None, if an earlier trial is known to have had it."""
        values, i, value = self._values.copy(), self._number[cut[0]], self._algebra.value(cut[1])
        pending = 0  # the nodes with a changed child, as bits
        while True:
            if value != values[i]:
                # With nothing else pending, the rest depends on this value alone.
                if not pending and self._first.setdefault((i, value), cut) is not cut:
                    return None
                values[i] = value
                pending |= self._parents[i]
            if not pending:
                return values[-1]
            i, pending = lowest(pending), pending & pending - 1
            value = self._operations[i](*map(values.__getitem__, self._children[i]))
            self.steps += 1

    def made(self, old: Formula, new: Formula) -> Formula:
        """The formula after a cut."""
        changed = {old: new}
        for node in self._nodes[self._number[old] + 1 :]:
            if not changed.keys().isdisjoint(node.children):
                changed[node] = node.with_children(changed.get(c, c) for c in node.children)
        return changed[self.formula]


def _replacements(node: Formula) -> Iterator[Formula]:
    """Smaller formulas to put in its place."""
    if node not in (TRUE, FALSE):
        yield TRUE
        yield FALSE
    for i, child in enumerate(node.children):
        yield child
        if len(node.children) > 1 and isinstance(node, Modality):
            for constant in (TRUE, FALSE):
                yield node.with_children([*node.children[:i], constant, *node.children[i + 1 :]])


def _spine(nodes: list[Formula]) -> Iterator[Formula]:
    """The subformulas that lie on every deepest branch of the last one."""
    branches = {nodes[-1]}
    for node in reversed(nodes):
        if node in branches:
            if len(branches) == 1:
                yield node
            if not node.depth:
                return
            deepest = max(child.depth for child in node.children)
            branches.remove(node)
            branches.update(child for child in node.children if child.depth == deepest)


def shorten_separator(
    formula: Formula,
    model: KripkeModel | GraphCollection | Structure,
    positives: Sequence[int],
    negatives: Sequence[int],
    limits: Limits = _USUAL,
) -> Formula:
    """Shorten a formula that is true at the positive world indices and false at the negative."""
    checker = Checker(structure := as_structure(model))
    works = partial(_separates, checker, positives=positives, negatives=negatives)
    if not (works(formula) and checker.went_everywhere_for(formula)):
        return shorten(formula, works, limits)
    # The examples see so much of the model that each trial might as well look at all of it.
    inside, outside = (bits_at(points, structure.size) for points in (positives, negatives))
    bitsets, examples = Bitsets(structure, checker.evaluator), inside | outside
    shortener = Shortener(bitsets, Simplifier())
    return shortener.shorten(formula, lambda bits: bits & examples == inside, limits)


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
    return all(checker.values(formula, positives)) and not any(checker.values(formula, negatives))
