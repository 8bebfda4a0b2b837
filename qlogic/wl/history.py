"""What formulas are built from: the colors that a frame's points had in each round."""

from collections.abc import Iterator
from typing import Protocol

from qlogic.model.arrays import Ints

__all__ = ["History"]


class History(Protocol):
    def color(self, point: int, depth: int) -> int: ...

    def colors(self, points: Ints, depth: int) -> Ints: ...

    def parting_depth(self, first: int, second: int) -> int | None: ...

    def splits(self, point: int, depth: int) -> Iterator[tuple[int, list[int]]]:
        """For each split of the point's class, the latest first: a point of its part, and one of
        each other part."""
