"""Small rounds differ only in a few facts, and so share a ground program.

A quantifier comes as a table: its answers to a list of Venn diagrams. Whether the attacker wins by
it is None if the round is not small, or takes a long search.
"""

import functools
import math
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, combinations, compress, pairwise, product, repeat

import numpy as np

from qlogic import asp
from qlogic.game import instances
from qlogic.game.rounds import FORCED, SATURATION
from qlogic.game.rules import Rules
from qlogic.game.shapes import Shape
from qlogic.game.venn import VennDiagram
from qlogic.logic.venn import spreads
from qlogic.model.arrays import Ints

__all__ = ["Offer", "forced_verdicts", "searched_verdicts"]

# For each size that some classes of a round have, how many have it.
Multiplicities = tuple[int, ...]

_FEW_CELLS = 1200  # in all Venn diagrams at a pebble
_FEW_CHOICES = 16  # yes-or-no choices in one reply
_FEW_ARRANGEMENTS = 256


class Offer:
    """Some quantifiers of one width, and the answers that they have given."""

    def __init__(self, numbered: instances.Numbered) -> None:
        self.numbered, self.width = numbered, numbered[0][1].width
        self._known: dict[VennDiagram, bytes] = {}

    def tables(self, at_first: list[bytes], at_second: list[bytes]) -> Iterable[bytes]:
        """The different tables that they have, given their `answers` at each pebble."""
        rows, count = b"".join(at_first + at_second), len(self.numbered)
        return dict.fromkeys([rows[i::count] for i in range(count)])

    def answers(self, counts: Multiplicities, sizes: Sequence[int]) -> list[bytes]:
        """Those of all, to each of the `_arrangements` of so many classes of each size."""
        diagrams, known = _arrangements(sizes, counts, self.width), self._known
        if missing := set(diagrams).difference(known):
            if _has_few_diagrams(degree := sum(diagrams[0]), self.width):
                missing.update(spreads(degree, 2**self.width))
            batch = sorted(missing)
            by_diagram = zip(*instances.answers(self.numbered, batch), strict=True)
            known.update(zip(batch, map(bytes, by_diagram), strict=True))
        return list(map(known.__getitem__, diagrams))


_answers = functools.lru_cache(maxsize=1024)(Offer.answers)
_all_diagrams = functools.lru_cache(maxsize=256)(instances.all_diagrams)


def forced_verdicts(shape: Shape, offer: Offer) -> Iterator[bool | None]:
    """Whether the attacker wins by each quantifier, if the reply is forced."""
    sizes, counts = zip(*Counter(shape.sizes).most_common(), strict=True)
    ways = math.prod([_count_spreads(count, offer.width) for count in counts])
    if ways > _FEW_ARRANGEMENTS or ways << offer.width > _FEW_CELLS:
        yield None
        return
    first, second = zip(*sizes, strict=True)
    for table in offer.tables(_answers(offer, counts, first), _answers(offer, counts, second)):
        mirrored = table[ways:] + table[:ways]  # he may pick either pebble, so it has one verdict
        yield wins_forced(counts, offer.width, min(table, mirrored))


def searched_verdicts(
    shape: Shape, offer: Offer, rules: Rules, attacker: int
) -> Iterator[bool | None]:
    """Whether the attacker wins by each quantifier and at each pebble, against all replies."""
    degree = max(shape.degrees)
    if degree * offer.width > _FEW_CHOICES or not _has_few_diagrams(degree, offer.width):
        yield None
        return
    for turned in (shape, shape.mirrored())[: len(shape.pebbles)]:
        for table in offer.tables(*(_answers(offer, (n,), (1,)) for n in turned.degrees)):
            yield wins_searched(turned, offer.width, rules, attacker, table)


@functools.lru_cache(maxsize=100_000)
def wins_forced(counts: Multiplicities, width: int, table: bytes) -> bool | None:
    """The table is of the `_arrangements` at one pebble, and then at the other."""
    program, accepts = _forced_program(counts, width)
    return program.admits(compress(accepts, table))


@functools.lru_cache(maxsize=100_000)
def wins_searched(
    shape: Shape, width: int, rules: Rules, attacker: int, table: bytes
) -> bool | None:
    """The attack is at the first pebble, and the table is of `instances.all_diagrams`."""
    n, m = shape.degrees
    facts = instances.accepts_facts(0, 0, _all_diagrams((n, m), width), table)
    facts += _successor_facts(n, m) + instances.value_facts(shape, attacker, first=-n)
    return _searched_program(max(n, m), width, rules).admits(facts)


@functools.lru_cache(maxsize=256)
def _forced_program(counts: Multiplicities, width: int) -> tuple[asp.OpenProgram, list[asp.Fact]]:
    """The program, and the fact that each entry of a table stands for.

    forced.lp uses the sizes of classes only to name the diagram that they make. Here each size is
    more than all smaller classes together. They then make a different diagram in each arrangement,
    and so theirs can serve as names for those of any other sizes.
    """
    sizes = list(accumulate([count + 1 for count in counts[:-1]], operator.mul, initial=1))
    classes = [(n, n) for n, count in zip(sizes, counts, strict=True) for _ in range(count)]
    diagrams = list(product((1, 2), _arrangements(sizes, counts, width)))
    fixed = instances.side_facts() + instances.class_facts(Shape(tuple(classes)))
    fixed += [("width", 0, width), *instances.diagram_facts(0, width, diagrams, gaps=[0])]
    accepts = instances.accepts_facts(0, 0, diagrams, repeat(1))
    return asp.OpenProgram(asp.encoding("qlogic.game", *FORCED), fixed, accepts), accepts


@functools.lru_cache(maxsize=256)
def _searched_program(most: int, width: int, rules: Rules) -> asp.OpenProgram:
    """For attacks at the first pebble, and out-degrees up to the `most`."""
    near, far = range(-most, 0), range(most)
    possible: list[asp.Fact] = [*product(["wins", "wins_swapped"], [*near, *far], [*near, *far])]
    for successors in near, far:
        possible += (("twin", *pair) for pair in pairwise(successors))
        possible += (("peer", *pair) for pair in combinations(successors, 2))
    for n in range(most + 1):
        possible += _successor_facts(n, n)
        possible += instances.accepts_facts(0, 0, _all_diagrams((n, n), width), repeat(1))
    fixed = [("width", 0, width), *instances.side_facts(pebbles=[1])]
    fixed += instances.rule_facts(rules, {width: most})
    return asp.OpenProgram(asp.encoding("qlogic.game", *SATURATION), fixed, possible)


def _successor_facts(n: int, m: int) -> list[asp.Fact]:
    """They are numbered from -n up, so that the J-th has one number at every out-degree."""
    near = [("succ", 1, 0, j + 1, -j - 1) for j in range(n)]
    far = [("succ", 2, 0, j + 1, j) for j in range(m)]
    return [("degree", 1, 0, n), ("degree", 2, 0, m), *near, *far]


def _has_few_diagrams(degree: int, width: int) -> bool:
    return _count_spreads(degree, width) << width <= _FEW_CELLS


def _count_spreads(size: int, width: int) -> int:
    return math.comb(size + 2**width - 1, size)


def _arrangements(sizes: Sequence[int], counts: Multiplicities, width: int) -> list[VennDiagram]:
    """The diagram that so many classes of each size make, for each way to put them into cells.

    >>> _arrangements([1, 5], (2, 1), width=1)
    [(7, 0), (2, 5), (6, 1), (1, 6), (5, 2), (0, 7)]
    """
    return list(map(tuple, (_placings(counts, width) @ sizes).tolist()))


@functools.lru_cache(maxsize=256)
def _placings(counts: Multiplicities, width: int) -> Ints:
    """For each arrangement and each cell, how many classes of each size are in it."""
    return np.array(list(product(*(spreads(count, 2**width) for count in counts)))).swapaxes(1, 2)
