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
from qlogic.game.shapes import Shape
from qlogic.game.values import wins
from qlogic.game.venn import MAX_TABLE, VennDiagram
from qlogic.logic import Quantifier
from qlogic.logic.venn import grown, spreads
from qlogic.progress import checkpoint

__all__ = [
    "Diagrams",
    "Instance",
    "Numbered",
    "accepts_facts",
    "all_diagrams",
    "answers",
    "class_facts",
    "class_numbers",
    "diagram_facts",
    "forced_facts",
    "round_facts",
    "rule_facts",
    "side_facts",
    "slots",
    "successor_facts",
    "value_facts",
]

# A quantifier's number in the facts, and the quantifier.
Numbered = Sequence[tuple[int, Quantifier]]
# Some Venn diagrams, each after the pebble at which it can arise.
Diagrams = Sequence[tuple[int, VennDiagram]]

_VECTORIZE_FROM = 16


class Instance(NamedTuple):
    """A round, in one relation or in several, with the quantifiers on offer in each."""

    shapes: Sequence[Shape]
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
    facts, first_class = side_facts(len(instance.shapes), instance.pebbles), 0
    for r, shape in enumerate(instance.shapes):
        facts += class_facts(shape, r, first_class)
        first_class += len(shape.sizes)
    for r, width, numbered in _by_width(instance):
        shape = instance.shapes[r]
        first, second = zip(*shape.sizes, strict=True)
        gaps = _sums(b - a for a, b in shape.sizes)
        _check_size(shape, 2**width * len(_sums(first)) * (len(gaps) + len(first)))
        made = [(w, s) for w, sizes in ((1, first), (2, second)) for s in _made_of(sizes, 2**width)]
        facts += diagram_facts(r, width, made, sorted(gaps)) + _tables(shape, r, numbered, made)
    return list(dict.fromkeys(facts))


def round_facts(instance: Instance, rules: Rules, attacker: int) -> list[Fact]:
    """The input of round.lp."""
    facts = side_facts(len(instance.shapes), instance.pebbles)
    most: dict[int, int] = {}
    for r, width, numbered in _by_width(instance):
        shape, cells = instance.shapes[r], 2**width
        n, m = shape.degrees
        most[width] = max(most.get(width, 0), n, m)
        counting = 4 * cells * math.comb(max(n, m) + cells - 1, cells)
        _check_size(shape, counting + 4 * width * (n + m) ** 2)
        facts += _tables(shape, r, numbered, all_diagrams((n, m), width))
    facts += rule_facts(rules, most)
    first = 0
    for r, shape in enumerate(instance.shapes):
        facts += successor_facts(shape.degrees, r, first) + value_facts(shape, attacker, first)
        first += sum(shape.degrees)
    return facts


def side_facts(relations: int = 1, pebbles: Sequence[int] = (1, 2)) -> list[Fact]:
    return [("side", w, 3 - w, r) for r in range(relations) for w in pebbles]


def class_facts(shape: Shape, r: int = 0, first: int = 0) -> list[Fact]:
    return [("class", k, r, *sizes) for k, sizes in enumerate(shape.sizes, first)]


def diagram_facts(r: int, width: int, diagrams: Diagrams, gaps: Iterable[int]) -> list[Fact]:
    return [
        *(("diagram", pebble, r, width, venn) for pebble, venn in diagrams),
        *(("size", venn, *cell) for _, venn in diagrams for cell in enumerate(venn) if cell[1]),
        *(("gap", gap) for gap in gaps),
    ]


def rule_facts(rules: Rules, degrees: dict[int, int]) -> list[Fact]:
    """The rules in force, and how to count, at each width, up to its out-degree."""
    named = (name.replace("-", "_") for name in RULE_NAMES if name not in rules.without)
    facts: list[Fact] = [("rule", name) for name in named]
    for width, degree in degrees.items():
        facts.append(("empty", width, (0,) * 2**width))
        for venn in itertools.chain(*(spreads(size, 2**width) for size in range(degree))):
            checkpoint()
            facts += (("add", venn, cell, grown(venn, cell)) for cell in range(2**width))
    return facts


def successor_facts(degrees: tuple[int, int], r: int = 0, first: int = 0) -> list[Fact]:
    facts: list[Fact] = []
    for pebble, degree in enumerate(degrees, 1):
        facts.append(("degree", pebble, r, degree))
        facts += (("succ", pebble, r, j + 1, first + j) for j in range(degree))
        first += degree
    return facts


def value_facts(shape: Shape, attacker: int, first: int = 0) -> list[Fact]:
    """Who wins from each pair of successors, which are numbered from `first` as in `slots`."""
    places = [
        (side, i) for side in (0, 1) for i, n in enumerate(shape.sizes) for _ in range(n[side])
    ]
    alike = (one == other for one, other in itertools.pairwise(places))
    facts: list[Fact] = [("twin", u, u + 1) for u, same in enumerate(alike, first) if same]
    for u, (side, i) in enumerate(places, first):
        leads = u == first or places[u - first - 1] != (side, i)
        if leads and i + 1 < len(shape.sizes) and shape.are_peers(i, i + 1):
            facts.append(("peer", u, u + shape.sizes[i][side]))
        row = [shape.value(i, j) for j in range(len(shape.sizes))]
        for other, (_, j) in enumerate(places, first):
            if wins(row[j], attacker):
                facts.append(("wins", u, other))
            if not wins(row[j], 3 - attacker):
                facts.append(("wins_swapped", u, other))
    return facts


def all_diagrams(degrees: tuple[int, int], width: int) -> Diagrams:
    return [(w, venn) for w, degree in enumerate(degrees, 1) for venn in spreads(degree, 2**width)]


def answers(numbered: Numbered, venns: Sequence[VennDiagram]) -> Iterator[bytes]:
    """Each quantifier's answers to these diagrams."""
    rows = np.array(venns) if len(venns) >= _VECTORIZE_FROM else None
    for _, q in numbered:
        checkpoint()
        yield bytes(map(q.holds, venns)) if rows is None else q.holds_for_each(rows).tobytes()


def accepts_facts(number: int, r: int, diagrams: Diagrams, table: Iterable[int]) -> list[Fact]:
    return [("accepts", number, w, r, venn) for w, venn in itertools.compress(diagrams, table)]


def _by_width(instance: Instance) -> Iterator[tuple[int, int, Numbered]]:
    for r, numbered in enumerate(instance.quantifiers):
        for width in sorted({q.width for _, q in numbered}):
            yield r, width, [(number, q) for number, q in numbered if q.width == width]


def _tables(shape: Shape, r: int, numbered: Numbered, diagrams: Diagrams) -> list[Fact]:
    """The answers at both pebbles. Of quantifiers that answer alike, only the first is listed."""
    facts: list[Fact] = []
    venns, seen = [venn for _, venn in diagrams], set()
    for (number, q), table in zip(numbered, answers(numbered, venns), strict=True):
        if table not in seen:
            seen.add(table)
            facts += [("width", number, q.width), *accepts_facts(number, r, diagrams, table)]
            _check_size(shape, len(facts))
    return facts


def _sums(numbers: Iterable[int]) -> set[int]:
    sums = {0}
    for number in numbers:
        sums |= {total + number for total in sums}
    return sums


def _made_of(sizes: Sequence[int], cells: int) -> list[VennDiagram]:
    """The Venn diagrams that arise when each class, of these sizes, lies within one cell."""
    base = sum(sizes) + 1  # a diagram is kept as a number, with a digit for each cell
    places, made = [base**cell for cell in reversed(range(cells))], {0}
    for size in filter(None, sizes):
        checkpoint()
        steps = [size * place for place in places]
        made = {venn + step for step in steps for venn in made}
    return [tuple([venn // place % base for place in places]) for venn in sorted(made)]


def _check_size(shape: Shape, rules: int) -> None:
    if rules > MAX_TABLE:
        n, m = shape.degrees
        raise LimitError(
            f"a round at out-degrees {n:,} and {m:,} needs more than {MAX_TABLE:,} ground rules, "
            "which is the game's limit; compare has no such limit"
        )
