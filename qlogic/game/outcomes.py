"""Has clingo decide who wins a round of each shape, once in the life of the process.

Small rounds of the same out-degrees differ only in a few facts, so they share one ground program.
"""

import functools
import math
from collections.abc import Iterator
from itertools import combinations, product

from qlogic import asp
from qlogic.game import instances
from qlogic.game.rounds import FORCED, SATURATION
from qlogic.game.rules import Rules
from qlogic.game.shapes import Shape
from qlogic.game.values import EITHER, NEITHER, Value
from qlogic.game.venn import check_venn_count
from qlogic.logic import Logic, Quantifier

__all__ = ["Outcomes", "outcomes_under"]

Degrees = tuple[int, int]
# For each of some quantifiers of one width, its answers to all Venn diagrams at two out-degrees.
Tables = tuple[bytes, ...]

_MOST_SHAPES = 200_000  # that are remembered for one logic
# A small round has at most so many yes-or-no choices at a pebble, and so many Venn diagrams there.
_SMALL_CHOICES, _SMALL_DIAGRAMS = 16, 300
_FEW_SHAPES_UP_TO = 8  # successors of both pebbles


def outcomes_under(logic: Logic, rules: Rules, may_force: bool) -> "Outcomes":
    """Those of earlier games, unless a quantifier is a function, whose answers may change."""
    earlier = _remembered(logic.plain, rules, may_force)
    return earlier if earlier.is_lasting else Outcomes(logic, rules, may_force)


class Outcomes(dict[bytes, Value]):
    """For the text of a shape, the players who win by attacking in such a round."""

    def __init__(self, logic: Logic, rules: Rules, may_force: bool) -> None:
        self._logic, self._rules, self._may_force = logic, rules, may_force
        self.is_lasting = True
        self._by_width: dict[int, dict[int, instances.Numbered]] = {}
        self._tables: dict[tuple[Degrees, int], Tables] = {}
        self._forced: dict[Shape, bool] = {}

    def __missing__(self, text: bytes) -> Value:
        shape = Shape.read(text)
        if self._may_force and shape.is_equivalence:
            outcome = EITHER if any(map(self._wins_forced, _coarsenings(shape))) else NEITHER
        elif self._rules.unfinished == "defender":  # the rules treat both players alike
            outcome = EITHER if self._wins(shape, 1) else NEITHER
        else:
            outcome = sum(attacker for attacker in (1, 2) if self._wins(shape, attacker))
        if len(self) >= _MOST_SHAPES:
            self.clear()
            self._forced.clear()
        self[text] = outcome
        return outcome

    def _wins_forced(self, shape: Shape) -> bool:
        if (won := self._forced.get(shape)) is None:
            won = self._forced[shape] = self._wins(shape, None)
        return won

    def _wins(self, shape: Shape, attacker: int | None) -> bool:
        """Whether this attacker wins; with None, whether either does when the reply is forced."""
        shape = _standardized(shape)
        degrees = shape.degrees
        for width, numbered in self._quantifiers(degrees[0]).items():
            won = None
            choices = degrees[0] * (1 if attacker is None else width)
            diagrams = math.comb(degrees[0] + 2**width - 1, degrees[0])
            if choices <= _SMALL_CHOICES and diagrams <= _SMALL_DIAGRAMS:
                tables = self._answers(degrees, width, numbered)
                won = _wins_small(shape, width, tables, self._rules, attacker)
            if won is None:
                won = _wins_large(instances.Instance([shape], [numbered]), self._rules, attacker)
            if won:
                return True
        return False

    def _quantifiers(self, degree: int) -> dict[int, instances.Numbered]:
        """Those on offer at this out-degree, by width."""
        if degree not in self._by_width:
            found: dict[int, list[tuple[int, Quantifier]]] = {}
            for number, q in enumerate(self._logic.representation(degree)):
                found.setdefault(q.width, []).append((number, q))
                self.is_lasting &= q.condition is not None
            check_venn_count(degree, max(found, default=1))
            self._by_width[degree] = dict(sorted(found.items()))
        return self._by_width[degree]

    def _answers(self, degrees: Degrees, width: int, numbered: instances.Numbered) -> Tables:
        if (degrees, width) not in self._tables:
            found = instances.answers_of(numbered, _all_diagrams(degrees, width))
            self._tables[degrees, width] = tuple(sorted(answers for _, answers in found))
        return self._tables[degrees, width]


_remembered = functools.lru_cache(maxsize=256)(Outcomes)
_all_diagrams = functools.lru_cache(maxsize=256)(instances.all_diagrams)


def _coarsenings(shape: Shape) -> Iterator[Shape]:
    """Some forced rounds in which the classes are merged into two; and then this one.

    That only takes moves from the attacker: forced.lp gives what is left the same counts
    in both rounds. So what he wins there, he wins here. Large games have many shapes but few
    coarsenings. Against the rest stands each class, and then those with a larger share at pebble 1.
    """
    n, m = shape.degrees
    if len(shape.sizes) > 2 and n + m > _FEW_SHAPES_UP_TO:
        ahead = [(a, b) for a, b in shape.sizes if a * m > b * n]
        for a, b in *dict.fromkeys(shape.sizes), Shape(tuple(ahead)).degrees:
            if 0 < a + b < n + m:
                yield Shape(((a, b), (n - a, m - b)))
    yield shape


def _standardized(shape: Shape) -> Shape:
    """The same round, with the larger out-degree first; in an equivalence, large classes too."""
    n, m = shape.degrees
    sizes = [shape.sizes] * (n >= m) + [tuple([(b, a) for a, b in shape.sizes])] * (n <= m)
    if shape.is_equivalence:
        sizes = [tuple(sorted(each, key=lambda s: (-s[0] - s[1], s))) for each in sizes]
    return Shape(min(sizes), shape.values)


def _wins_large(instance: instances.Instance, rules: Rules, attacker: int | None) -> bool:
    if attacker is None:
        files, facts = FORCED, instances.forced_facts(instance)
    else:
        files, facts = SATURATION, instances.round_facts(instance, rules, attacker)
    return asp.solve(asp.encoding("qlogic.game", *files), facts) is not None


@functools.lru_cache(maxsize=_MOST_SHAPES)
def _wins_small(
    shape: Shape, width: int, tables: Tables, rules: Rules, attacker: int | None
) -> bool | None:
    """None if it takes a long search. Logics that answer alike here share the result."""
    degrees = shape.degrees
    diagrams = _all_diagrams(degrees, width)
    facts = [f for q, t in enumerate(tables) for f in instances.accepts_facts(q, 0, diagrams, t)]
    if attacker is None:
        return _program(degrees, width, len(tables), None).admits(
            facts + instances.class_facts(shape)
        )
    facts += instances.value_facts(shape, attacker)
    return _program(degrees, width, len(tables), rules).admits(facts)


@functools.lru_cache(maxsize=512)
def _program(degrees: Degrees, width: int, count: int, rules: Rules | None) -> asp.OpenProgram:
    """For all rounds with `count` quantifiers: by saturation under `rules`, or else forced."""
    (n, m), diagrams = degrees, _all_diagrams(degrees, width)
    fixed = [*instances.side_facts(), *(("width", q, width) for q in range(count))]
    always = [True] * len(diagrams)
    possible = [f for q in range(count) for f in instances.accepts_facts(q, 0, diagrams, always)]
    if rules is None:
        fixed += instances.diagram_facts(0, width, diagrams, range(-n, m + 1))
        possible += (  # large classes come first
            ("class", k, 0, a, b)
            for k, a, b in product(range(n + m), range(n + 1), range(m + 1))
            if 0 < (a + b) * (k + 1) <= n + m
        )
    else:
        fixed += instances.rule_facts(rules, {width: n}) + instances.successor_facts(degrees)
        possible += product(["wins", "wins_swapped"], range(n + m), range(n + m))
        possible += (("twin", u, u + 1) for u in range(n + m - 1))
        for first, degree in (0, n), (n, m):
            possible += (("peer", *pair) for pair in combinations(range(first, first + degree), 2))
    files = FORCED if rules is None else SATURATION
    return asp.OpenProgram(asp.encoding("qlogic.game", *files), fixed, possible)
