"""Small rounds of the same out-degrees differ only in a few facts, and share a ground program."""

import functools
import math
from itertools import combinations, compress, product

from qlogic import asp
from qlogic.game import instances
from qlogic.game.rounds import FORCED, SATURATION
from qlogic.game.rules import Rules
from qlogic.game.shapes import Degrees, Shape
from qlogic.game.venn import VennDiagram
from qlogic.logic.venn import spreads

__all__ = ["can_be_renamed", "has_few_diagrams", "is_small", "renamed", "wins_small"]

_FEW_CELLS = 1200  # in all Venn diagrams at a pebble
_FEW_CHOICES = 16  # successors at a pebble; or, if replies are searched, yes-or-no choices in one

_all_diagrams = functools.lru_cache(maxsize=256)(instances.all_diagrams)


def has_few_diagrams(degree: int, width: int) -> bool:
    return math.comb(degree + 2**width - 1, degree) << width <= _FEW_CELLS


def is_small(degree: int, width: int, is_forced: bool) -> bool:
    choices = degree if is_forced else degree * width
    return choices <= _FEW_CHOICES and has_few_diagrams(degree, width)


def can_be_renamed(shape: Shape, width: int) -> bool:
    """Whether the stand-in for this forced round has an out-degree of at most 7, and is small."""
    return len(shape.sizes) <= min(3, 4 // width)


def renamed(shape: Shape, width: int) -> tuple[Shape, list[VennDiagram]]:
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


@functools.lru_cache(maxsize=100_000)
def wins_small(
    shape: Shape, width: int, table: bytes, rules: Rules, attacker: int | None
) -> bool | None:
    """Whether the attacker wins by a quantifier with these answers to `all_diagrams`.

    Without an attacker, the reply is forced. The result is None if it takes a long search.
    """
    degrees = shape.degrees
    facts = instances.accepts_facts(0, 0, _all_diagrams(degrees, width), table)
    if attacker is None:
        return _program(degrees, width, None).admits(facts + instances.class_facts(shape))
    return _program(degrees, width, rules).admits(facts + instances.value_facts(shape, attacker))


@functools.lru_cache(maxsize=256)
def _program(degrees: Degrees, width: int, rules: Rules | None) -> asp.OpenProgram:
    """For all rounds with one quantifier: by saturation under `rules`, or else forced."""
    (n, m), diagrams = degrees, _all_diagrams(degrees, width)
    fixed = [*instances.side_facts(), ("width", 0, width)]
    possible = instances.accepts_facts(0, 0, diagrams, [True] * len(diagrams))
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
