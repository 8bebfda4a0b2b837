"""The formulas that an exercise allows as answers."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from qlogic.errors import ArgumentError, whole_number
from qlogic.lab.ranges import named_in, ranges_of
from qlogic.logic import (
    SOME,
    Announcement,
    Edge,
    Equal,
    Family,
    Fixpoint,
    Formula,
    Logic,
    LogicLike,
    Predicate,
    Quantifier,
    Relation,
    Variable,
    parse,
    relation_text,
)
from qlogic.logic.builtin import PLAIN, Builtin
from qlogic.logic.families import Doubling, Graded, Ratio, above, at_least
from qlogic.semantics.local import is_sentence

__all__ = ["Language", "for_whole_graphs", "require_sentence"]

# A family of the lecturer's own is known only by its representations, and this one stands for it.
FAMILY_DEGREE = 32

_BEYOND_LOGICS = {Fixpoint: "a fixpoint", Announcement: "an announcement"}


class Language:
    """Formulas of a logic over some relations, up to a depth and a size. None sets no limit.

    `own` are quantifiers that an answer may call by name, besides those of the logic.

    >>> print(Language("graded", depth=1).read("<atleast(7)>p & <all>q"))
    <atleast(7)>p & <all>q
    """

    def __init__(
        self,
        logic: "LogicLike | None" = None,
        depth: int | None = None,
        size: int | None = None,
        relations: Iterable[str | None] = (),
        own: Iterable[Quantifier] = (),
    ) -> None:
        self.logic = None if logic is None else Logic(logic)
        self.depth = None if depth is None else whole_number(depth, "depth")
        self.size = None if size is None else whole_number(size, "size", least=1)
        self.relations = sorted(set(relations), key=str) or [None]
        members = self.logic.members if self.logic else ()
        self.own = {*own, *(q for member in members for q in _named_by(member))}

    def __str__(self) -> str:
        limits = {"depth": self.depth, "size": self.size}
        bounds = [f"{name} at most {most}" for name, most in limits.items() if most is not None]
        logic = "" if self.logic is None else f" of the logic '{self.logic}'"
        return f"a formula{logic}, in quotes" + (", of " + " and ".join(bounds)) * bool(bounds)

    def __contains__(self, formula: Formula) -> bool:
        try:
            self.read(formula)
        except ArgumentError:
            return False
        return True

    def read(self, answer: Any) -> Formula:
        """The answer as a formula. One that is outside the language is refused, with the reason."""
        formula = parse(answer, self.own)
        if self.logic is not None:
            self._require(self.logic, formula)
        for name, yours, most in (
            ("depth", formula.depth, self.depth),
            ("size", formula.size, self.size),
        ):
            if most is not None and yours > most:
                raise ArgumentError(f"your formula has {name} {yours:,}, and the limit is {most}")
        return formula

    def _require(self, logic: Logic, formula: Formula) -> None:
        def refuse(allowed: object, used: str) -> ArgumentError:
            return ArgumentError(f"this exercise allows only {allowed}, and you use {used}")

        has_variables = any(isinstance(relation, Variable) for relation in formula.relations)
        for node in formula.subformulas():
            has_variables |= isinstance(node, Predicate | Edge | Equal)
            for kind, name in _BEYOND_LOGICS.items():
                if isinstance(node, kind):
                    raise refuse(logic, name)
        if has_variables and not logic.modalities.variables:
            raise refuse(logic, "variables")
        if others := [q for q in formula.quantifiers if not _has(logic, q)]:
            raise refuse(logic.plain, ", ".join(sorted(map(str, others))))
        ranges = self._ranges(logic)
        if beyond := formula.relations - {*ranges, *ranges_of(logic, self.relations)}:
            over = "quantifiers over the variables" if logic.modalities.variables else "steps along"
            raise refuse(f"{over} {_written(ranges)}", _written(beyond))
        if foreign := formula.relation_names - {*self.relations, *named_in(logic)}:
            atoms = ", ".join(f"{name or '_'}(x, y)" for name in self.relations)
            raise refuse(f"the edges {atoms}", f"{min(foreign)}(x, y)")

    def _ranges(self, logic: Logic) -> list[Relation]:
        """What the modalities range over, as `compare` writes it: with no idle hidden relation."""
        hidden = tuple(name for name in logic.modalities.hidden if name in self.relations)
        return ranges_of(
            Logic(logic.members, replace(logic.modalities, hidden=hidden)), self.relations
        )


def for_whole_graphs(logic: Logic) -> Logic:
    """The logic, with what it needs for sentences: `@*`, unless it has variables."""
    if logic.modalities.variables:
        return logic
    return Logic(logic.members, replace(logic.modalities, everywhere=True))


def require_sentence(formula: Formula) -> None:
    if free := min(formula.free_variables, default=""):
        raise ArgumentError(f"{free} is free, and a sentence about a whole graph has to bind it")
    if not is_sentence(formula):
        raise ArgumentError(
            "the formula has to speak of a whole graph, and not of one world, so each of its "
            "parts belongs under a quantifier such as <@*> or <some x>"
        )


def _named_by(member: Quantifier | Family) -> Iterable[Quantifier]:
    if isinstance(member, Graded | Ratio | Doubling):
        return ()
    return member.representation(FAMILY_DEGREE) if isinstance(member, Family) else [member]


def _has(logic: Logic, quantifier: Quantifier) -> bool:
    """Whether the logic has the quantifier, by any of its names."""
    quantifier = _plainest(quantifier)
    kind, number = _parts(quantifier)
    count = 1 if quantifier is SOME else int(number) if kind == "atleast" else 0

    def within(member: Quantifier | Family) -> bool:
        if isinstance(member, Graded):
            return 1 <= count <= (member.cap or count)
        if isinstance(member, Doubling):
            return count.bit_count() == 1
        if isinstance(member, Ratio):
            is_share = kind == "morethan" and number < 1
            return quantifier is SOME or (is_share and member.threshold_from(number) == number)
        return quantifier in map(_plainest, _named_by(member))

    return any(map(within, logic.members))


def _plainest(quantifier: Quantifier) -> Quantifier:
    """One name for each built-in modality. `<all>` is `[some]`, so it counts as `some`."""
    match _parts(quantifier):
        case "all" | "some", _:
            return SOME
        case "atleast", count:
            return at_least(int(count))
        case "morethan", share:
            return above(share)
    return above(Fraction(1, 2)) if quantifier == PLAIN["majority"] else quantifier


def _parts(quantifier: Quantifier) -> tuple[str, Fraction]:
    if not isinstance(quantifier, Builtin):
        return "", Fraction()
    return quantifier.kind, Fraction(quantifier.parameter or 0)


def _written(ranges: Iterable[Relation]) -> str:
    def text(relation: Relation) -> str:
        if isinstance(relation, Variable):
            return str(relation)
        return "unnamed edges" if relation is None else f"@{relation_text(relation)}"

    return ", ".join(sorted(map(text, ranges)))
