"""Formulas, quantifiers and logics: how they are built, read and printed."""

from qlogic.logic.builtin import SOME
from qlogic.logic.families import Family
from qlogic.logic.formula import (
    FALSE,
    TRUE,
    And,
    Box,
    Constant,
    Diamond,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Or,
    Prop,
    Relation,
    Scope,
    conjunction,
    disjunction,
    fold,
)
from qlogic.logic.logics import Logic, LogicLike
from qlogic.logic.parser import box, diamond, parse
from qlogic.logic.quantifier import Quantifier
from qlogic.logic.simplify import simplify

__all__ = [
    "FALSE",
    "SOME",
    "TRUE",
    "And",
    "Box",
    "Constant",
    "Diamond",
    "Family",
    "Formula",
    "Iff",
    "Implies",
    "Logic",
    "LogicLike",
    "Modality",
    "Not",
    "Or",
    "Prop",
    "Quantifier",
    "Relation",
    "Scope",
    "box",
    "conjunction",
    "diamond",
    "disjunction",
    "fold",
    "parse",
    "simplify",
]
