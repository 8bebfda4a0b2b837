"""Reads formulas, quantifiers and logics from text."""

import json
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from qlogic.errors import ArgumentError, FormulaSyntaxError, QuantifierError, suggestion
from qlogic.logic import formula as ast
from qlogic.logic.builtin import PARAMETRIC, PLAIN, SOME
from qlogic.logic.families import FAMILIES, Family
from qlogic.logic.formula import Formula, Relation, Scope
from qlogic.logic.quantifier import Quantifier
from qlogic.logic.syntax import MAX_DIGITS, Grammar, SyntaxFault

if TYPE_CHECKING:
    from lark import Token

    from qlogic.logic.logics import Logic

__all__ = ["as_quantifier", "box", "diamond", "parse", "parse_members"]

_GRAMMAR = Grammar(
    "formula.lark",
    ["formula", "logic"],
    {
        "_TRUE": "a formula",
        "CONDITION": "a quantifier",
        "STAR": "a relation",
        "PARAMETER": "a number",
        "_AND": "an operator",
        "_IN": "'in'",
        "_EQUALS": "'='",
        "_RIGHT_ANGLE": "'>'",
        "_RIGHT_SQUARE": "']'",
        "_COMMA": "','",
        "_CLOSE": "')'",
    },
)


def parse(text: str | Formula, quantifiers: "Iterable[Quantifier] | Logic" = ()) -> Formula:
    """The formula that a text spells. `quantifiers` are your own, which it may use by name.

    >>> parse("□p ∧ <atleast(2)@send> not q")
    parse('[]p & <atleast(2)@send>~q')
    """
    if isinstance(text, Formula):
        return text
    if not isinstance(text, str):
        raise ArgumentError(f"expected a formula or its text, not {text!r}")
    formula: Formula = _GRAMMAR.parse(text, "formula", _Builder(quantifiers))
    return formula


def parse_members(text: str) -> list[Quantifier | Family]:
    """The quantifiers and families of a comma-separated list."""
    members: list[Quantifier | Family] = _GRAMMAR.parse(text, "logic", _Builder((), families=True))
    return members


def as_quantifier(given: Quantifier | str) -> Quantifier:
    """A quantifier, from itself or from its text."""
    members = parse_members(given) if isinstance(given, str) else [given]
    if len(members) != 1 or not isinstance(members[0], Quantifier):
        raise QuantifierError(f"expected one quantifier, not {given!r}")
    return members[0]


def diamond(
    *arguments: Formula | str, quantifier: Quantifier | str = SOME, relation: Relation = None
) -> Formula:
    """The formula `<quantifier@relation>(arguments)`.

    >>> print(diamond("p", "q", quantifier="more") | box("p", relation="a"))
    <more>(p, q) | [@a]p
    """
    return ast.Diamond(as_quantifier(quantifier), *map(parse, arguments), relation=relation)


def box(
    argument: Formula | str, *, quantifier: Quantifier | str = SOME, relation: Relation = None
) -> Formula:
    """The formula `[quantifier@relation]argument`."""
    return ast.Box(as_quantifier(quantifier), parse(argument), relation=relation)


class _Prefix(NamedTuple):
    """A modality that still awaits its arguments."""

    kind: type[ast.Modality]
    token: "Token"
    quantifier: Quantifier | None = None
    relation: Relation = None


class _Builder:
    """One method for each named alternative of formula.lark."""

    def __init__(self, quantifiers: Any, families: bool = False) -> None:
        own = getattr(quantifiers, "members", quantifiers or ())  # a logic lists its own
        own = [own] if isinstance(own, Quantifier) else own
        self._own = {q.name: q for q in own if isinstance(q, Quantifier)}
        self._families = families
        self._bindings: dict[str, list[Formula]] = {}
        self._read: dict[tuple[str, str | None], Quantifier | Family] = {}

    iff = staticmethod(ast.Iff)
    implies = staticmethod(ast.Implies)
    either = staticmethod(ast.Or)
    both = staticmethod(ast.And)
    negation = staticmethod(ast.Not)

    def true(self) -> Formula:
        return ast.TRUE

    def false(self) -> Formula:
        return ast.FALSE

    def bind(self, name: "Token", value: Formula) -> str:
        self._bindings.setdefault(name, []).append(value)
        return name

    def let(self, name: str, body: Formula) -> Formula:
        self._bindings[name].pop()
        return body

    def proposition(self, token: "Token") -> Formula:
        bound = self._bindings.get(token)
        return bound[-1] if bound else ast.Prop(_name(token))

    def diamond(self, token: "Token", *parts: Any) -> _Prefix:
        return _Prefix(ast.Diamond, token, *parts)

    def box(self, token: "Token", *parts: Any) -> _Prefix:
        return _Prefix(ast.Box, token, *parts)

    def apply(self, prefix: _Prefix, *arguments: Formula) -> Formula:
        try:
            return prefix.kind(prefix.quantifier or SOME, *arguments, relation=prefix.relation)
        except QuantifierError as error:
            raise SyntaxFault.at(prefix.token, f"{error},") from None

    def relation(self, token: "Token") -> Relation:
        return Scope(str(token)) if token in ("_", "*") else _name(token)

    def logic(self, *members: Quantifier | Family) -> list[Quantifier | Family]:
        return list(members)

    def condition(self, token: "Token") -> Quantifier | Family:
        if (token, None) not in self._read:
            try:
                self._read[token, None] = Quantifier(None, token[1:-1])
            except FormulaSyntaxError as error:
                error.fault.start += (token.start_pos or 0) + 1
                raise error.fault from None
        return self._read[token, None]

    def named(self, token: "Token", parameter: "Token | None") -> Quantifier | Family:
        if (token, parameter) not in self._read:
            try:
                self._read[token, parameter] = self._look_up(token, parameter)
            except QuantifierError as error:
                raise SyntaxFault.at(parameter or token, f"{error},") from None
        return self._read[token, parameter]

    def _look_up(self, token: "Token", parameter: "Token | None") -> Quantifier | Family:
        name, plain = _name(token), PLAIN | self._own
        families = FAMILIES if self._families else {}
        if parameter is None:
            if name in plain:
                return plain[name]
            if name in families:
                return families[name]()
            if name in PARAMETRIC:
                example = "1/3" if name == "morethan" else "2"
                raise QuantifierError(f"{name} needs a number, as in {name}({example})")
        elif name in PARAMETRIC:
            return PARAMETRIC[name](_number(parameter))
        elif name in families and name in ("graded", "ratio"):
            return families[name](_number(parameter))
        elif name in plain or name in families:
            raise QuantifierError(f"{name} takes no number")
        if name in FAMILIES:
            hint = "; use one of its quantifiers, such as atleast(2) or morethan(1/3)"
            raise SyntaxFault.at(token, f"{name} is a family, not a quantifier,", hint)
        hint = suggestion(name, [*plain, *PARAMETRIC, *families])
        if not self._families and (not hint or len(name) < 3):
            hint = f"; a relation is written @{token}"
        elif not hint:
            hint = f"; the families are {', '.join(FAMILIES)}"
        raise SyntaxFault.at(token, f"unknown quantifier {name!r}", hint)


def _name(token: "Token") -> str:
    if token.type != "QUOTED":
        return str(token)
    try:
        return str(json.loads(token, strict=False))
    except ValueError:
        raise SyntaxFault.at(token, "a quoted name has an escape that is not JSON's") from None


def _number(token: "Token") -> Fraction:
    if len(token) > MAX_DIGITS:
        raise QuantifierError(f"a number is past the limit of {MAX_DIGITS:,} digits")
    numerator, _, denominator = token.replace("%", "/100").partition("/")
    if int(denominator or 1) == 0:
        raise QuantifierError(f"{token} divides by zero")
    return Fraction(numerator) / int(denominator or 1)
