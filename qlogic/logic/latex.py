"""The LaTeX notation for formulas, in commands that both LaTeX and MathJax know."""

import re
from collections.abc import Callable

from qlogic.logic.builtin import PLAIN, SOME, Builtin
from qlogic.logic.formula import (
    And,
    AnnouncedBox,
    AnnouncedDiamond,
    Diamond,
    Formula,
    Iff,
    Implies,
    Modality,
    Mu,
    Not,
    Nu,
    Or,
)
from qlogic.logic.printing import Notation, write
from qlogic.logic.quantifier import Quantifier
from qlogic.logic.relations import (
    Composition,
    Converse,
    Other,
    Relation,
    Scope,
    Star,
    Step,
    Term,
    Union,
    Variable,
)
from qlogic.logic.syntax import printable, written_name

__all__ = ["LATEX", "latex_text"]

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
_COMPARISONS = {"atleast": r"\ge ", "atmost": r"\le ", "exactly": "=", "morethan": ">"}
_GREEK: dict[str, str] = {
    letter: "\\" + command
    for letter, command in re.findall(
        r"(\w+)=(\w+)",
        """α=alpha β=beta γ=gamma δ=delta ε=varepsilon ζ=zeta η=eta θ=theta ι=iota κ=kappa λ=lambda
        μ=mu ν=nu ξ=xi π=pi ρ=rho σ=sigma τ=tau υ=upsilon φ=varphi ϕ=phi χ=chi ψ=psi ω=omega
        Γ=Gamma Δ=Delta Θ=Theta Λ=Lambda Ξ=Xi Π=Pi Σ=Sigma Φ=Phi Ψ=Psi Ω=Omega
        phi=varphi psi=psi chi=chi tau=tau""",
    )
}
_SYMBOL = re.compile(f"({'|'.join(_GREEK)}|[A-Za-z])(?:_?([0-9]+)|_([A-Za-z]))?")


def _text(text: str) -> str:
    runs = re.findall(r"[#$%&_{}<>|\\^~]|[^#$%&_{}<>|\\^~]+", printable(text))
    return "".join(_SPECIAL.get(run) or rf"\text{{{run}}}" for run in runs)


def _name(name: str) -> str:
    if symbol := _SYMBOL.fullmatch(name):
        letter: str = symbol[1]
        index: str | None = symbol[2] or symbol[3]
        if not index:
            return f"{_GREEK[letter]} " if letter in _GREEK else letter
        return _GREEK.get(letter, letter) + (f"_{index}" if len(index) == 1 else f"_{{{index}}}")
    return _text(written_name(name))


def _quantifier(quantifier: Quantifier) -> str:
    if not quantifier.text.startswith("{"):
        return _text(quantifier.text)
    tokens = re.findall(r"[a-z]\w*|[<>=!]=|\*\*|&&|\|\||\S", quantifier.text)
    return "".join(_IN_CONDITIONS.get(t) or (_name(t) if t[0].isalpha() else t) for t in tokens)


def _relation(relation: Relation, name: Callable[[str], str]) -> str:
    def operand(part: Step, *looser: type[Term]) -> str:
        text = _relation(part, name)
        return f"({text})" if isinstance(part, looser) else text

    match relation:
        case str():
            return name(relation)
        case Converse() | Star():
            mark = "^{-}" if isinstance(relation, Converse) else "^{*}"
            return operand(relation.of, Union, Composition, Converse, Star) + mark
        case Other():
            return rf"\overline{{{operand(Union.of_all(relation.names))}}}"
        case Composition():
            return r"\mathbin{;}".join(operand(part, Union) for part in relation.parts)
        case Union():
            return r" \cup ".join(map(operand, relation.parts))
    return r"\_"


def _index(quantifier: Quantifier) -> str:
    """A quantifier where it is written small, beside a diamond or an ∃."""
    if isinstance(quantifier, Builtin) and (kind := quantifier.kind) in _COMPARISONS:
        return _COMPARISONS[kind] + quantifier.parameter + (r"\,n" if kind == "morethan" else "")
    return _quantifier(quantifier)


def _modality(node: Modality, notation: Notation) -> str:
    relation, quantifier, diamond = node.relation, node.quantifier, isinstance(node, Diamond)
    if quantifier == PLAIN["all"] and isinstance(relation, Variable):
        quantifier, diamond = SOME, not diamond
    index = "" if quantifier == SOME else f"{{{_index(quantifier)}}}"
    if isinstance(relation, Variable):
        sign = r"\exists" if diamond else r"\forall"
        return rf"{sign}{index and '^' + index} {_name(relation.name)}\,"
    if relation is None:
        sign = r"\Diamond" if diamond else r"\Box"
    elif relation is Scope.ALL_WORLDS:
        sign = r"\mathsf{E}" if diamond else r"\mathsf{A}"
    else:
        along = _relation(relation, notation.name)
        sign = rf"\langle {along}\rangle" if diamond else f"[{along}]"
    return f"{sign}{index and '_' + index} "


LATEX = Notation(
    constants=(r"\bot ", r"\top "),
    connectives={
        Not: r"\lnot ",
        And: r" \land ",
        Or: r" \lor ",
        Implies: r" \rightarrow ",
        Iff: r" \leftrightarrow ",
    },
    brackets={
        AnnouncedDiamond: (r"\langle {!}", r"\rangle "),
        AnnouncedBox: ("[{!}", "]"),
        Mu: (r"\mu ", r".\,"),
        Nu: (r"\nu ", r".\,"),
    },
    unequal=r" \neq ",
    modality=_modality,
    let=(r"\mathbf{let}\ ", r"\ \mathbf{in}\ "),
    shared="φ",
    relation=_relation,
    name=_name,
)


def latex_text(formula: Formula) -> str:
    return write(formula, LATEX)
