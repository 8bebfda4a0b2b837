"""Reads formulas, quantifiers and logics from text."""

import functools
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from qlogic.errors import ArgumentError, FormulaSyntaxError, QuantifierError, suggestion
from qlogic.logic import formula as ast
from qlogic.logic.builtin import PARAMETRIC, PLAIN, SOME
from qlogic.logic.families import FAMILIES, Family, distinctly_named
from qlogic.logic.formula import Formula
from qlogic.logic.modalities import HIDDEN, Modalities
from qlogic.logic.monotonicity import bad_occurrence
from qlogic.logic.quantifier import Quantifier, is_reserved, unreserved
from qlogic.logic.relations import (
    WORLD,
    Composition,
    Converse,
    Other,
    Relation,
    Scope,
    Star,
    Step,
    Union,
    Variable,
)
from qlogic.logic.syntax import MAX_DIGITS, Grammar, SyntaxFault, written_name

if TYPE_CHECKING:
    from lark import Token

    from qlogic.logic.logics import Logic

__all__ = [
    "as_quantifier",
    "box",
    "diamond",
    "naming",
    "parse",
    "parse_definition",
    "parse_logic",
    "parse_relation",
]

_Part = Quantifier | Family | Modalities

_named: ContextVar[tuple[Quantifier, ...]] = ContextVar("named", default=())

_GRAMMAR = Grammar(
    "formula.lark",
    ["formula", "logic", "range"],
    {
        "_TRUE": "a formula",
        "CONDITION": "a quantifier",
        "COUNT": "converse, global, weak, @term or a number of variables",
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
    formula: Formula = _GRAMMAR.parse(text, "formula", _Builder(text, quantifiers))
    return formula


def parse_relation(text: str) -> Relation:
    """The relation or the term that a text spells, as it would follow an @.

    >>> parse_relation("a ; (b)*") == Composition("a", Star("b"))
    True
    """
    relation: Relation = _GRAMMAR.parse(text, "range", _Builder(text)) if text else None
    return relation


def parse_logic(text: str) -> list[_Part]:
    """The quantifiers and families that a logic's text lists, and the clauses of its `with`."""
    return _logic_parts(text) if _named.get() else list(_remembered_logic_parts(text))


def _logic_parts(text: str) -> list[_Part]:
    names = text.split(", ")
    if all(name in FAMILIES or name in PLAIN for name in names):  # so most commands need no lark
        return [PLAIN.get(name) or FAMILIES[name]() for name in names]
    parts: list[_Part] = _GRAMMAR.parse(text, "logic", _Builder(text, families=True))
    return parts


_remembered_logic_parts = functools.lru_cache(maxsize=256)(_logic_parts)


def parse_definition(text: str) -> Quantifier:
    """The quantifier that a text of the form NAME=CONDITION defines.

    >>> parse_definition("third = 3*k >= n")(n=6, k=2)
    True
    """
    name, _, condition = (part.strip() for part in text.partition("="))
    if not name.isidentifier() or not condition or condition.startswith("="):
        raise QuantifierError(f"expected NAME=CONDITION, as in 'third=3*k >= n', not {text!r}")
    if is_reserved(name) or written_name(name) != name or name == "with":
        other = unreserved(name) if is_reserved(name) else f"{name}_"
        raise QuantifierError(f"the name {name!r} is built in; choose another, such as {other!r}")
    return Quantifier(name, condition)


@contextmanager
def naming(quantifiers: Iterable[Quantifier]) -> Iterator[None]:
    """Inside this block, the text of any formula or logic may use these quantifiers by name.

    What has been read holds the quantifier itself, so it can be saved or sent to a worker.

    >>> with naming([parse_definition("third=3*k >= n")]):
    ...     parse("<third>p").quantifier.condition
    '3*k >= n'
    """
    token = _named.set(distinctly_named([*_named.get(), *quantifiers]))
    try:
        yield
    finally:
        _named.reset(token)


def as_quantifier(given: Quantifier | str) -> Quantifier:
    """A quantifier, from itself or from its text."""
    members = parse_logic(given) if isinstance(given, str) else [given]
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

    def __init__(self, text: str, quantifiers: Any = (), families: bool = False) -> None:
        self._text = text
        own = getattr(quantifiers, "members", quantifiers or ())  # a logic lists its own
        own = [own] if isinstance(own, Quantifier) else own
        self._own = {q.name: q for q in (*_named.get(), *own) if isinstance(q, Quantifier)}
        self._families = families
        self._bindings: dict[str, list[Formula]] = {}
        self._fixpoints: dict[str, list[str]] = {}  # the variables in scope, by their spelling
        self._occurrences: dict[Formula, list[int]] = {}  # where each of those is written
        self._has_let = False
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
        self._has_let = True
        return name

    def let(self, name: str, body: Formula) -> Formula:
        self._bindings[name].pop()
        return body

    def proposition(self, token: "Token") -> Formula:
        bound = self._bindings.get(token)
        if bound and bound[-1] in self._occurrences:
            self._occurrences[bound[-1]].append(token.start_pos or 0)
        return bound[-1] if bound else ast.Prop(_name(token))

    def predicate(self, name: "Token", variable: "Token") -> Formula:
        if not self._bindings.get(name):
            return ast.Predicate(_name(name), _name(variable))
        # A name from a fixpoint or a `let` stands for a formula, so move the world at hand there.
        formula, there = self.proposition(name), _name(variable)
        if there == WORLD:
            return formula
        return ast.Diamond(SOME, ast.Equal(WORLD, there) & formula, relation=Variable(WORLD))

    def edge(self, relation: "Token", source: "Token", target: "Token") -> Formula:
        return ast.Edge(self.relation(relation), _name(source), _name(target))

    def equal(self, left: "Token", right: "Token") -> Formula:
        return ast.Equal(_name(left), _name(right))

    def unequal(self, left: "Token", right: "Token") -> Formula:
        return ast.Not(self.equal(left, right))

    def variable(self, token: "Token") -> Variable:
        return Variable(_name(token))

    def announced_diamond(self, _: "Token", __: "Token", news: Formula, claim: Formula) -> Formula:
        return ast.AnnouncedDiamond(news, claim)

    def announced_box(self, _: "Token", __: "Token", news: Formula, claim: Formula) -> Formula:
        return ast.AnnouncedBox(news, claim)

    def binder(self, word: "Token", name: "Token") -> tuple["Token", "Token"]:
        # A `let` may carry an outer variable of this name into the body, so keep the two apart.
        outer = self._fixpoints.setdefault(name, [])
        outer.append(f"{name}{self._unwritten}{len(outer) + 1}" if outer else str(name))
        if name == "_":
            raise SyntaxFault.at(name, "a fixpoint's variable needs a name, such as X,")
        variable = ast.SetVariable(outer[-1])
        self._bindings.setdefault(name, []).append(variable)
        self._occurrences[variable] = []
        return word, name

    def fixpoint(self, binder: tuple["Token", "Token"], body: Formula) -> Formula:
        word, name = binder
        places = self._occurrences.pop(self._bindings[name].pop())
        variable = self._fixpoints[name].pop()
        others = body.free_set_variables - {variable}
        if variable != name and not any(v in self._fixpoints[name] for v in others):
            variable, body = name, ast.substitute(body, variable, ast.SetVariable(name))
        fixpoint = (ast.Nu if word[0] in "nν" else ast.Mu)(variable, body)
        if (occurrence := bad_occurrence(fixpoint)) is None:
            return fixpoint
        raise occurrence.error() if self._has_let else occurrence.fault(places[occurrence.rank()])

    @functools.cached_property
    def _unwritten(self) -> str:
        """More underscores than the text has in a row."""
        return max(re.findall("_+", self._text), key=len, default="") + "_"

    def diamond(self, token: "Token", *parts: Any) -> _Prefix:
        return _Prefix(ast.Diamond, token, *parts)

    def box(self, token: "Token", *parts: Any) -> _Prefix:
        return _Prefix(ast.Box, token, *parts)

    def apply(self, prefix: _Prefix, *arguments: Formula) -> Formula:
        try:
            return prefix.kind(prefix.quantifier or SOME, *arguments, relation=prefix.relation)
        except QuantifierError as error:
            raise SyntaxFault.at(prefix.token, f"{error},") from None

    def all_worlds(self, _: "Token") -> Scope:
        return Scope.ALL_WORLDS

    def relation(self, token: "Token") -> str | Scope:
        return Scope.ANY_EDGE if token == "_" else _name(token)

    def union(self, *parts: Step) -> Step:
        return Union.of_all(parts)

    def composition(self, *parts: Step) -> Step:
        return Composition.of_all(parts)

    def star(self, part: Step, _: "Token") -> Step:
        return Star(part)

    def converse(self, word: "Token", part: Step) -> Step:
        if word != "converse":
            hint = suggestion(word, ["converse"]) or "; a name with brackets goes in double quotes"
            raise SyntaxFault.at(word, "only converse takes a term in brackets,", hint)
        return Converse(part)

    def other(self, bang: "Token", part: Step) -> Step:
        names: Any = part.parts if isinstance(part, Union) else [part]
        try:
            return Other(names)
        except ArgumentError as error:
            raise SyntaxFault.at(bang, f"{error},") from None

    def logic(self, *parts: _Part) -> list[_Part]:
        return list(parts)

    def word(self, word: "Token", *names: "Token") -> Modalities:
        if word == "weak":
            if "_" in names:
                raise SyntaxFault.at(word, "weak takes the names of relations, and _ is none,")
            return Modalities(hidden=tuple(dict.fromkeys(map(_name, names))) or HIDDEN)
        if word not in ("converse", "global"):
            hint = suggestion(word, ["converse", "global", "weak"])
            hint = "; say how many, as in 3 variables" if word.startswith("var") else hint
            expected = "expected converse, global, weak, @term or a number of variables"
            raise SyntaxFault.at(word, expected, hint)
        if names:
            hint = "; for one relation, write @converse(r)" if word == "converse" else ""
            raise SyntaxFault.at(word, f"{word} takes no names", hint)
        return Modalities(converse=word == "converse", everywhere=word == "global")

    def along(self, relation: Relation) -> Modalities:
        everywhere = relation is Scope.ALL_WORLDS
        return Modalities(everywhere=True) if everywhere else Modalities(terms=(relation,))

    def variables(self, count: "Token", word: "Token") -> Modalities:
        if word not in ("variables", "variable"):
            raise SyntaxFault.at(word, "expected 'variables'")
        if len(count) > MAX_DIGITS or int(count) == 0:
            raise SyntaxFault.at(count, "expected a small number of variables, 1 or more,")
        return Modalities(variables=int(count))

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
            hint += f", and a variable follows a quantifier: <some {token}>" * (name in "xyz")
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
