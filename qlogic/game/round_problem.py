"""One round as a problem: the successors of both pebbles, and who wins from each pair of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from qlogic.game.values import EITHER, NEITHER, Value
from qlogic.logic import Quantifier, Relation

__all__ = ["RoundProblem", "Twins"]

# The successors of the first pebble, and of the second, that no position tells apart.
Twins = tuple[list[int], list[int]]


@dataclass(frozen=True)
class RoundProblem:
    """All that decides a round in one relation.

    `values[i][j]` is the value, a round later, of a pair of worlds from `twins[i]` and `twins[j]`.
    """

    pebbles: tuple[int, int]
    relation: Relation
    quantifiers: tuple[Quantifier, ...]
    twins: Sequence[Twins]
    values: tuple[tuple[Value, ...], ...]

    @cached_property
    def sizes(self) -> tuple[tuple[int, int], ...]:
        return tuple((len(first), len(second)) for first, second in self.twins)

    @property
    def degrees(self) -> tuple[int, int]:
        return sum(n for n, _ in self.sizes), sum(n for _, n in self.sizes)

    @cached_property
    def is_equivalence(self) -> bool:
        """Whether the defender's winning positions are reflexive, symmetric and transitive.

        They are exactly when the defender wins between twins, and nowhere else.
        """
        return all(
            row[i] == NEITHER and row.count(EITHER) == len(row) - 1
            for i, row in enumerate(self.values)
        )
