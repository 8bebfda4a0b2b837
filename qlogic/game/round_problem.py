"""One round as a problem: the successors of both pebbles, and who wins from each pair of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.game.shapes import Shape
from qlogic.game.values import EITHER, wins
from qlogic.logic import Quantifier, Relation

__all__ = ["RoundProblem", "Twins", "find_twins"]

# The successors of the first pebble, and of the second, that no position tells apart.
Twins = tuple[list[int], list[int]]


class RoundProblem(NamedTuple):
    """A round in one relation: its shape, and the worlds of each set of twins in that."""

    pebbles: tuple[int, int]
    relation: Relation
    quantifiers: tuple[Quantifier, ...]
    twins: Sequence[Twins]
    shape: Shape

    def unlike(self, worlds: frozenset[int]) -> list[int]:
        """The successors from which Player 1 wins against each of these, a round later."""
        sets = [first + second for first, second in self.twins]
        met = [j for j, twins in enumerate(sets) if not worlds.isdisjoint(twins)]
        won = (i for i in range(len(sets)) if all(wins(self.shape.value(i, j), 1) for j in met))
        return sorted({u for i in won for u in sets[i]})


def find_twins(
    first: Sequence[int], second: Sequence[int], table: NDArray[np.uint8]
) -> tuple[list[Twins], Shape]:
    """From the successors of both pebbles, and the value of each of them with each."""
    by_row: dict[bytes, tuple[int, Twins]] = {}
    for i, world in enumerate([*first, *second]):
        _, twins = by_row.setdefault(table[i].tobytes(), (i, ([], [])))
        twins[i >= len(first)].append(world)
    found = sorted(by_row.values(), key=lambda entry: tuple(map(len, entry[1])))
    leaders = [i for i, _ in found]
    values = table[leaders][:, leaders].tobytes()
    # In an equivalence, each NEITHER of the diagonal is followed by a row's worth of EITHER.
    equivalence = bytes([EITHER] * len(found)).join([b"\0"] * len(found))
    sizes = tuple((len(near), len(far)) for _, (near, far) in found)
    return [twins for _, twins in found], Shape(sizes, b"" if values == equivalence else values)
