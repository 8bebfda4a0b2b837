"""The facts that go with each encoding. Pebbles are 1 and 2; all else is numbered from 0."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qlogic.asp import Fact
from qlogic.errors import LimitError
from qlogic.game.round_problem import RoundProblem
from qlogic.game.rules import RULE_NAMES, Rules
from qlogic.game.venn import MAX_TABLE, VennDiagram
from qlogic.logic import Quantifier
from qlogic.logic.venn import grown, spreads
from qlogic.progress import checkpoint

__all__ = ["Instance", "Numbered", "class_numbers", "forced_facts", "round_facts", "slots"]

# A quantifier's number in the facts, and the quantifier.
Numbered = Sequence[tuple[int, Quantifier]]

_VECTORIZE_FROM = 16


class Instance(NamedTuple):
    """A round, in one relation or in several, with the quantifiers on offer in each."""

    problems: Sequence[RoundProblem]
    quantifiers: Sequence[Numbered]
    pebbles: tuple[int, ...] = (1, 2)


def class_numbers(problems: Sequence[RoundProblem]) -> list[tuple[int, int]]:
    """For each class of forced.lp, its relation and its place among that one's twins."""
    return [(r, i) for r, problem in enumerate(problems) for i in range(len(problem.twins))]


def slots(problems: Sequence[RoundProblem]) -> list[tuple[int, int, int, int]]:
    """For each successor U of round.lp: its relation, pebble, place among the twins, and world."""
    return [
        (r, pebble, i, world)
        for r, problem in enumerate(problems)
        for pebble in (1, 2)
        for i, twins in enumerate(problem.twins)
        for world in twins[pebble - 1]
    ]


def forced_facts(instance: Instance) -> list[Fact]:
    """The input of forced.lp."""
    facts = _sides(instance)
    for k, (r, i) in enumerate(class_numbers(instance.problems)):
        facts.append(("class", k, r, *instance.problems[r].sizes[i]))
    made: dict[VennDiagram, None] = {}
    for r, width, numbered in _by_width(instance):
        problem = instance.problems[r]
        first, second = zip(*problem.sizes, strict=True)
        surpluses = _sums(b - a for a, b in problem.sizes)
        _check_size(problem, 2**width * len(_sums(first)) * (len(surpluses) + len(first)))
        both = _made_of(first, 2**width), _made_of(second, 2**width)
        for pebble, at_pebble in enumerate(both, 1):
            facts += (("diagram", pebble, r, width, venn) for venn in at_pebble)
            made.update(dict.fromkeys(at_pebble))
        facts += _tables(problem, r, numbered, both)
    facts += (("size", venn, *cell) for venn in made for cell in enumerate(venn))
    return facts


def round_facts(instance: Instance, rules: Rules, attacker: int) -> list[Fact]:
    """The input of round.lp."""
    facts = _sides(instance)
    facts += (("rule", name.replace("-", "_")) for name in RULE_NAMES if name not in rules.without)
    most: dict[int, int] = {}
    for r, width, numbered in _by_width(instance):
        problem, cells = instance.problems[r], 2**width
        n, m = problem.degrees
        most[width] = max(most.get(width, 0), n, m)
        counting = 4 * cells * math.comb(max(n, m) + cells - 1, cells)
        _check_size(problem, counting + 4 * width * (n + m) ** 2)
        facts += _tables(problem, r, numbered, (list(spreads(n, cells)), list(spreads(m, cells))))
    for width, degree in most.items():
        facts.append(("empty", width, (0,) * 2**width))
        for venn in itertools.chain(*(spreads(size, 2**width) for size in range(degree))):
            facts += (("add", venn, cell, grown(venn, cell)) for cell in range(2**width))
    numbered_slots = list(enumerate(slots(instance.problems)))
    for r, problem in enumerate(instance.problems):
        here = [(u, pebble, i) for u, (relation, pebble, i, _) in numbered_slots if relation == r]
        facts += _successors(problem, r, here)
        for (u, _, i), (other, _, j) in itertools.product(here, repeat=2):
            if attacker in problem.values[i][j]:
                facts.append(("wins", u, other))
            if 3 - attacker not in problem.values[i][j]:
                facts.append(("wins_swapped", u, other))
    return facts


def _sides(instance: Instance) -> list[Fact]:
    return [("side", w, 3 - w, r) for r in range(len(instance.problems)) for w in instance.pebbles]


def _successors(problem: RoundProblem, r: int, here: list[tuple[int, int, int]]) -> Iterator[Fact]:
    for pebble, degree in enumerate(problem.degrees, 1):
        yield "degree", pebble, r, degree
        own = [(u, i) for u, side, i in here if side == pebble]
        yield from (("succ", pebble, r, j, u) for j, (u, _) in enumerate(own, 1))
        yield from (("twin", u, other) for (u, i), (other, j) in itertools.pairwise(own) if i == j)


def _by_width(instance: Instance) -> Iterator[tuple[int, int, Numbered]]:
    for r, numbered in enumerate(instance.quantifiers):
        for width in sorted({q.width for _, q in numbered}):
            yield r, width, [(number, q) for number, q in numbered if q.width == width]


def _tables(
    problem: RoundProblem,
    r: int,
    numbered: Numbered,
    both: tuple[list[VennDiagram], list[VennDiagram]],
) -> list[Fact]:
    """The answers at both pebbles. Of quantifiers that answer alike, only the first is listed."""
    asked = [(pebble, venn) for pebble in (1, 2) for venn in both[pebble - 1]]
    rows = both[0] + both[1]
    table = np.array(rows) if len(rows) >= _VECTORIZE_FROM else None
    facts: list[Fact] = []
    seen = set()
    for number, q in numbered:
        checkpoint()
        answers = bytes(map(q.holds, rows)) if table is None else q.holds_for_each(table).tobytes()
        if answers not in seen:
            seen.add(answers)
            facts.append(("width", number, q.width))
            facts += (("accepts", number, w, r, s) for w, s in itertools.compress(asked, answers))
            _check_size(problem, len(facts))
    return facts


def _sums(numbers: Iterable[int]) -> set[int]:
    sums = {0}
    for number in numbers:
        sums |= {total + number for total in sums}
    return sums


def _made_of(sizes: Iterable[int], cells: int) -> list[VennDiagram]:
    """The Venn diagrams that arise when each class, of these sizes, lies within one cell."""
    made = {(0,) * cells}
    for size in filter(None, sizes):
        checkpoint()
        made = {grown(venn, cell, size) for venn in made for cell in range(cells)}
    return sorted(made)


def _check_size(problem: RoundProblem, rules: int) -> None:
    if rules > MAX_TABLE:
        n, m = problem.degrees
        raise LimitError(
            f"a round at out-degrees {n:,} and {m:,} needs more than {MAX_TABLE:,} ground rules, "
            "which is the game's limit; compare has no such limit"
        )
