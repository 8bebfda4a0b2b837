"""Rewrites by laws that hold on every model and for every quantifier."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from qlogic.logic.builtin import SOME
from qlogic.logic.formula import (
    FALSE,
    TRUE,
    And,
    AnnouncedBox,
    AnnouncedDiamond,
    Box,
    Constant,
    Diamond,
    Fixpoint,
    Formula,
    Implies,
    Modality,
    Mu,
    Not,
    Or,
    SetVariable,
    fold,
)

__all__ = ["Simplifier", "simplify"]


class _Forms(NamedTuple):
    """The shortest known forms of a formula and of its negation."""

    true: Formula
    false: Formula

    def negated(self) -> "_Forms":
        return _Forms(self.false, self.true)


_TRUE, _FALSE = _Forms(TRUE, FALSE), _Forms(FALSE, TRUE)


def simplify(formula: Formula) -> Formula:
    """An equivalent formula, with constants folded and negations placed where they cost least.

    It is no deeper, and uses no new quantifier.

    >>> from qlogic.logic import parse
    >>> print(simplify(parse("~<>~p & ~(~q | false)")))
    []p & q
    """
    return fold(formula, _step).true


class Simplifier:
    """`simplify` for many formulas that share parts. A formula's value is its shortest forms."""

    def __init__(self) -> None:
        self._known: dict[Formula, _Forms] = {}

    def __call__(self, formula: Formula) -> Formula:
        return self.value(formula).true

    def value(self, formula: Formula) -> _Forms:
        return self._known.get(formula) or fold(formula, self._learn, self._known)

    def operation(self, node: Formula) -> Callable[..., _Forms]:
        """From the values of its children to its own."""
        return lambda *operands: _step(node, operands)

    def _learn(self, node: Formula, operands: list[_Forms]) -> _Forms:
        return self._known.setdefault(node, _step(node, operands))


def _step(node: Formula, operands: Sequence[_Forms]) -> _Forms:
    match node:
        case Constant():
            return _TRUE if node.value else _FALSE
        case Not():
            return operands[0].negated()
        case And():
            return _both(*operands)
        case Or():
            return _both(operands[0].negated(), operands[1].negated()).negated()
        case Implies():
            return _both(operands[0], operands[1].negated()).negated()
        case Diamond() if len(operands) == 1:
            return _diamond(node, operands[0])
        case Box():
            return _diamond(node, operands[0].negated()).negated()
        case AnnouncedDiamond():
            return _announced(*operands)
        case AnnouncedBox():
            return _announced(operands[0], operands[1].negated()).negated()
        case Fixpoint() if node.variable not in operands[0].true.free_set_variables:
            return operands[0]
        case Fixpoint() if isinstance(operands[0].true, SetVariable):
            return _FALSE if isinstance(node, Mu) else _TRUE
    plain = node.with_children(operand.true for operand in operands)
    return _Forms(plain, Not(plain))


def _both(left: _Forms, right: _Forms) -> _Forms:
    if _FALSE in (left, right) or left.true is right.false:
        return _FALSE
    if left in (_TRUE, right):
        return right
    if right == _TRUE:
        return left
    return _shortest(And(left.true, right.true), Or(left.false, right.false))


def _diamond(node: Modality, operand: _Forms) -> _Forms:
    if node.quantifier == SOME and operand == _FALSE:
        return _FALSE
    diamond = Diamond(node.quantifier, operand.true, relation=node.relation)
    box = Box(node.quantifier, operand.false, relation=node.relation)
    if node.quantifier != SOME and box.size >= diamond.size:
        return _Forms(diamond, Not(diamond))  # [Q] is hard to read, so it must save two negations
    return _shortest(diamond, box)


def _announced(news: _Forms, claim: _Forms) -> _Forms:
    if {news, claim} & {_TRUE, _FALSE}:
        return _both(news, claim)
    return _shortest(AnnouncedDiamond(news.true, claim.true), AnnouncedBox(news.true, claim.false))


def _shortest(true: Formula, false: Formula) -> _Forms:
    return _Forms(
        true if true.size <= false.size + 1 else Not(false),
        false if false.size <= true.size + 1 else Not(true),
    )
