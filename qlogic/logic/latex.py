"""The LaTeX notation for formulas, in commands that both LaTeX and MathJax know."""

import re

from qlogic.logic.formula import And, Box, Diamond, Iff, Implies, Not, Or, Scope
from qlogic.logic.printing import Notation
from qlogic.logic.quantifier import Quantifier
from qlogic.logic.syntax import printable, written_name

__all__ = ["LATEX"]

# MathJax reads no commands inside \text, so these characters are set in math mode.
_SPECIAL = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "<>|"},
    "\\": r"\backslash{}",
    "^": r"\hat{\ }",
    "~": r"{\sim}",
}
_IN_CONDITIONS = {
    "<=": r"\leq ",
    ">=": r"\geq ",
    "!=": r"\neq ",
    "≤": r"\leq ",
    "≥": r"\geq ",
    "≠": r"\neq ",
    "==": "=",
    "**": r"\mathbin{\uparrow}",
    "*": r"\cdot ",
    "%": r"\bmod ",
    **dict.fromkeys(("and", "&&", "&", "∧"), r"\land "),
    **dict.fromkeys(("or", "||", "|", "∨"), r"\lor "),
    **dict.fromkeys(("not", "~", "!", "¬"), r"\lnot "),
    "{": r"\{",
    "}": r"\}",
}


def _text(text: str) -> str:
    runs = re.findall(r"[#$%&_{}<>|\\^~]|[^#$%&_{}<>|\\^~]+", printable(text))
    return "".join(_SPECIAL.get(run) or rf"\text{{{run}}}" for run in runs)


def _name(name: str) -> str:
    if short := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{short[1]}_{{{short[2]}}}" if short[2] else name
    return _text(written_name(name))


def _quantifier(quantifier: Quantifier) -> str:
    if not quantifier.text.startswith("{"):
        return _text(quantifier.text)
    tokens = re.findall(r"[a-z]\w*|[<>=!]=|\*\*|&&|\|\||\S", quantifier.text)
    return "".join(_IN_CONDITIONS.get(t) or (_name(t) if t[0].isalpha() else t) for t in tokens)


LATEX = Notation(
    constants=(r"\bot ", r"\top "),
    connectives={
        Not: r"\lnot ",
        And: r" \land ",
        Or: r" \lor ",
        Implies: r" \rightarrow ",
        Iff: r" \leftrightarrow ",
    },
    bare={Diamond: r"\Diamond ", Box: r"\Box "},
    brackets={Diamond: (r"\langle ", r"\rangle "), Box: ("[", "]")},
    let=(r"\mathbf{let}\ ", r"\ \mathbf{in}\ "),
    scope=lambda scope: r"{\ast}" if scope is Scope.ALL_WORLDS else r"\_",
    name=_name,
    quantifier=_quantifier,
)
