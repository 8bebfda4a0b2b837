"""The cells of a Venn diagram of successors, whose sizes are all that a quantifier sees."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from operator import sub

__all__ = ["Cells", "argument_size", "grown", "spreads"]

# The sizes of the 2^m Venn cells. Bit i of an index says whether the cell is in argument i + 1.
Cells = Sequence[int]


def argument_size(cells: Cells, index: int) -> int:
    """How many successors satisfy the argument with this index, counted from 1."""
    return sum(size for cell, size in enumerate(cells) if cell >> (index - 1) & 1)


def grown(cells: Cells, cell: int, by: int = 1) -> tuple[int, ...]:
    """The sizes after more successors have joined one cell."""
    return (*cells[:cell], cells[cell] + by, *cells[cell + 1 :])


def spreads(size: int, cells: int) -> Iterator[tuple[int, ...]]:
    """Every way to spread this many successors over so many cells, the first cell fullest first.

    >>> list(spreads(2, 2))
    [(2, 0), (1, 1), (0, 2)]
    """
    for cuts in combinations_with_replacement(range(size, -1, -1), cells - 1):
        rising = cuts[::-1]
        yield tuple(map(sub, (*rising, size), (0, *rising)))
