"""The LaTeX notation for formulas, in commands that both LaTeX and MathJax know."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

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

__all__ = ["LATEX", "MATH", "latex_text", "notation_for", "symbol"]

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


def _commands(table: str) -> dict[str, str]:
    return {key: "\\" + command for key, command in re.findall(r"(\S+)=(\w+)", table)}


_GREEK = _commands(
    """α=alpha β=beta γ=gamma δ=delta ε=varepsilon ϵ=epsilon ζ=zeta η=eta θ=theta ϑ=vartheta ι=iota
    κ=kappa λ=lambda μ=mu ν=nu ξ=xi π=pi ρ=rho σ=sigma ς=varsigma τ=tau υ=upsilon φ=varphi ϕ=phi
    χ=chi ψ=psi ω=omega Γ=Gamma Δ=Delta Θ=Theta Λ=Lambda Ξ=Xi Π=Pi Σ=Sigma Υ=Upsilon Φ=Phi Ψ=Psi
    Ω=Omega"""
)
_SIGNS = _commands(
    """¬=lnot ∧=land ∨=lor →=to ←=gets ↔=leftrightarrow ⇒=Rightarrow ⇐=Leftarrow ⇔=Leftrightarrow
    ↑=uparrow ↓=downarrow ↦=mapsto ⊤=top ⊥=bot ◇=Diamond ◊=Diamond □=Box ⟨=langle ⟩=rangle ≤=leq
    ≥=geq ≠=neq ≈=approx ≡=equiv ∼=sim ∪=cup ∩=cap ∈=in ∉=notin ⊂=subset ⊆=subseteq ⊃=supset
    ⊇=supseteq ∅=emptyset ∀=forall ∃=exists ⊢=vdash ⊨=models ∞=infty ×=times ·=cdot ∘=circ ±=pm
    ⊕=oplus ⊗=otimes ℓ=ell ℵ=aleph ✓=checkmark ✗=times …=dots ♠=spadesuit ♥=heartsuit
    ♦=diamondsuit ♣=clubsuit"""
)
# pdfLaTeX stops at most of these characters. Each has a spelling for math mode.
MATH: dict[str, str] = {
    **{character: f"{{{command}}}" for character, command in (_GREEK | _SIGNS).items()},
    **{
        greek: rf"\mathrm{{{latin}}}"
        for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)
    },
    **{digit: f"{{}}_{i}" for i, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{digit: f"{{}}^{i}" for i, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{bold: rf"\mathbb{{{plain}}}" for bold, plain in zip("ℕℤℚℝ", "NZQR", strict=True)},
    "−": "{-}",
    "′": "{}'",
}
_LETTERS = _GREEK | _commands("alpha=alpha beta=beta phi=varphi psi=psi chi=chi tau=tau")
_INDEX = r"_?(?P<number>[0-9]+)|(?P<low>[₀-₉]+)|_(?P<letter>[A-Za-z])"
_SYMBOL = re.compile(f"(?P<stem>{'|'.join(_LETTERS)}|[A-Za-z])(?:{_INDEX})?(?P<primes>'*)")
_INDEXED_WORD = re.compile("([A-Za-z]+)_([0-9]+|[A-Za-z])")
_IN_MATH = MATH | _SPECIAL
_RUN = re.compile("[{0}]|[^{0}]+".format(re.escape("".join(_IN_MATH))))


def symbol(name: str) -> str | None:
    r"""A letter with its index, for math mode. Any other name gives None.

    >>> symbol("p1"), symbol("φ₁₂"), symbol("w'"), symbol("rain")
    ('p_1', '\\varphi_{12}', "w'", None)
    """
    if not (parts := _SYMBOL.fullmatch(name)):
        return None
    stem: str = _LETTERS.get(parts["stem"], parts["stem"])
    index = unicodedata.normalize("NFKC", parts["number"] or parts["low"] or parts["letter"] or "")
    return f"{stem}{_subscript(index)}{parts['primes']}"


def _subscript(index: str) -> str:
    return f"_{{{index}}}" if len(index) > 1 else index and f"_{index}"


def _text(text: str) -> str:
    runs = _RUN.findall(unicodedata.normalize("NFC", printable(text)))
    return "".join(_IN_MATH.get(run) or rf"\text{{{run}}}" for run in runs)


def _name(name: str) -> str:
    if found := symbol(name):
        return found
    if word := _INDEXED_WORD.fullmatch(name):
        return _text(word[1]) + _subscript(word[2])
    return _text(written_name(name))


def _quantifier(quantifier: Quantifier) -> str:
    if not quantifier.text.startswith("{"):
        return _text(quantifier.text)
    power = r"\*\*\s*\w++(?!\s*(?:\*\*|[.(]))"  # whose exponent is one number or name
    return "".join(
        map(_token, re.findall(rf"{power}|[a-z]\w*|[<>=!]=|\*\*|&&|\|\||\S", quantifier.text))
    )


def _token(token: str) -> str:
    if token in _IN_CONDITIONS:
        return _IN_CONDITIONS[token]
    if token.startswith("**"):
        return f"^{{{_token(token[2:].strip())}}}"
    return _name(token) if token[0].isalpha() else token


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
    constants=(r"\bot", r"\top"),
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


def notation_for(formula: Formula) -> Notation:
    """LaTeX in which names that would look alike, such as p1 and p_1, are spelled out."""
    looks = Counter(map(_name, formula.propositions | formula.relation_names))

    def name(text: str) -> str:
        return look if looks[look := _name(text)] < 2 else _text(written_name(text))

    return replace(LATEX, name=name)


def latex_text(formula: Formula) -> str:
    return write(formula, notation_for(formula))
