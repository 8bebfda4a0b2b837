"""Has clingo decide who wins a round of each shape, once in the life of the process.

Small rounds of the same out-degrees differ only in a few facts, so they share one ground program.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, combinations, compress, product

from qlogic import asp
from qlogic.game import instances
from qlogic.game.rounds import FORCED, SATURATION
from qlogic.game.rules import Rules
from qlogic.game.shapes import Shape
from qlogic.game.values import EITHER, NEITHER, Value
from qlogic.game.venn import VennDiagram, check_venn_count
from qlogic.logic import Family, Logic, Quantifier
from qlogic.logic.builtin import Builtin
from qlogic.logic.quantifier import is_reserved
from qlogic.logic.venn import spreads

__all__ = ["Outcomes", "outcomes_under"]

Degrees = tuple[int, int]
# For each of some quantifiers of one width, its answers to all Venn diagrams at two out-degrees.
Tables = tuple[bytes, ...]

_MOST_SHAPES = 200_000  # that are remembered for one logic
# A small round has at most so many yes-or-no choices at a pebble, and so many Venn diagrams there.
_SMALL_CHOICES, _SMALL_DIAGRAMS = 16, 300
_FEW_CLASSES = 3
_FEW_SHAPES_UP_TO = 8  # successors of both pebbles


def outcomes_under(logic: Logic, rules: Rules, may_force: bool) -> "Outcomes":
    """Those of earlier games, unless the logic has a user's function, whose answers may change."""
    is_fixed = all(map(_is_fixed, logic.members))
    return (_remembered if is_fixed else Outcomes)(logic.plain, rules, may_force)


def _is_fixed(member: Quantifier | Family) -> bool:
    if isinstance(member, Family):
        return is_reserved(member.name)
    return isinstance(member, Builtin) or member.condition is not None


class Outcomes(dict[bytes, Value]):
    """For the text of a shape, the players who win by attacking in such a round."""

    def __init__(self, logic: Logic, rules: Rules, may_force: bool) -> None:
        self._logic, self._rules, self._may_force = logic, rules, may_force
        self.all_forced = may_force  # whether every round so far has had a forced reply
        self._by_width: dict[int, dict[int, instances.Numbered]] = {}
        self._answers: dict[tuple[int, int], dict[VennDiagram, bytes]] = {}
        self._tables: dict[tuple[Degrees, int], Tables] = {}
        self._forced: dict[Shape, bool] = {}

    def __missing__(self, text: bytes) -> Value:
        shape = Shape.read(text)
        self.all_forced &= shape.is_equivalence
        if self._may_force and shape.is_equivalence:
            outcome = EITHER if any(map(self._wins_forced, _coarsenings(shape))) else NEITHER
        elif self._rules.unfinished == "defender":  # the rules treat both players alike
            outcome = EITHER if self._wins(shape, 1) else NEITHER
        else:
            outcome = sum(attacker for attacker in (1, 2) if self._wins(shape, attacker))
        if len(self) >= _MOST_SHAPES:
            self.clear()
            self._forced.clear()
            self._answers.clear()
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
            won, choices = None, degrees[0] * (1 if attacker is None else width)
            if attacker is None and len(shape.sizes) <= min(_FEW_CLASSES, 4 // width):
                stand_in, diagrams = _renamed(shape, width)
                tables = self._tables_at(diagrams, degrees[0], width)
                won = _wins_small(stand_in, width, tables, self._rules, None)
            elif choices <= _SMALL_CHOICES and _are_few(degrees[0], width):
                if (degrees, width) not in self._tables:
                    diagrams = [venn for _, venn in _all_diagrams(degrees, width)]
                    self._tables[degrees, width] = self._tables_at(diagrams, degrees[0], width)
                won = _wins_small(shape, width, self._tables[degrees, width], self._rules, attacker)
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
            check_venn_count(degree, max(found, default=1))
            self._by_width[degree] = dict(sorted(found.items()))
        return self._by_width[degree]

    def _tables_at(self, diagrams: Sequence[VennDiagram], degree: int, width: int) -> Tables:
        """Those of the quantifiers on offer at this out-degree. None accepts the diagram ()."""
        numbered = self._quantifiers(degree)[width]
        known = self._answers.setdefault((degree, width), {(): bytes(len(numbered))})
        for venn in diagrams:
            if venn not in known:
                size = sum(venn)
                batch = list(spreads(size, 2**width)) if _are_few(size, width) else [venn]
                by_quantifier = instances.answers(numbered, batch)
                known.update(zip(batch, map(bytes, zip(*by_quantifier, strict=True)), strict=True))
        return tuple(sorted(map(bytes, set(zip(*map(known.__getitem__, diagrams), strict=True)))))


_remembered = functools.lru_cache(maxsize=256)(Outcomes)
_all_diagrams = functools.lru_cache(maxsize=256)(instances.all_diagrams)


def _are_few(degree: int, width: int) -> bool:
    return math.comb(degree + 2**width - 1, degree) <= _SMALL_DIAGRAMS


def _coarsenings(shape: Shape) -> Iterator[Shape]:
    """Some forced rounds in which the classes are merged into two; and then this one.

    That only takes moves from the attacker: forced.lp gives what is left the same counts
    in both rounds. So what he wins there, he wins here. Large games have many shapes but few
    coarsenings. Against the rest stands each class, and then those that lean most to pebble 1.
    """
    n, m = shape.degrees
    if len(shape.sizes) > 2 and n + m > _FEW_SHAPES_UP_TO:
        by_share = sorted(shape.sizes, key=lambda size: size[1] / sum(size))
        leading = zip(*map(accumulate, zip(*by_share, strict=True)), strict=True)
        for a, b in chain(dict.fromkeys(shape.sizes), leading):
            if 0 < a + b < n + m:
                yield Shape(((a, b), (n - a, m - b)))
    yield shape


def _renamed(shape: Shape, width: int) -> tuple[Shape, list[VennDiagram]]:
    """A small stand-in for a forced round of few classes, and what each of its diagrams stands for.

    forced.lp uses the sizes of classes only to name the diagram that they make. Classes of 4, 2
    and 1 make a different one in each arrangement, so theirs can serve as names for any others.
    """
    stand_in, arrangements = _stand_in(len(shape.sizes), width)
    diagrams: list[VennDiagram] = []
    for sizes in zip(*shape.sizes, strict=True):
        diagrams += [tuple([sum(compress(sizes, cell)) for cell in each]) for each in arrangements]
    return stand_in, diagrams


@functools.cache
def _stand_in(classes: int, width: int) -> tuple[Shape, list[list[list[int]]]]:
    """With it, for each Venn diagram and each cell, which classes are in it; [] if none make it."""
    sizes = [2**k for k in reversed(range(classes))]
    arrangements = []
    for venn in spreads(sum(sizes), 2**width):
        is_made = sum(count.bit_count() for count in venn) == classes
        arrangements.append([[count & size for size in sizes] for count in venn if is_made])
    return Shape(tuple((size, size) for size in sizes)), arrangements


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
