"""Tuples of subsets, seen as Venn diagrams, which is all that a quantifier sees of them.

A world's cell has bit i set if it is in the i-th set. A Venn diagram gives the size of each cell.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from qlogic.errors import LimitError
from qlogic.logic import Quantifier
from qlogic.logic.venn import spreads
from qlogic.progress import checkpoint

__all__ = [
    "MAX_TABLE",
    "Sets",
    "VennDiagram",
    "accepted_supersets",
    "cell_of",
    "check_venn_count",
    "sets_of",
    "supersets",
    "venn_sizes",
]

VennDiagram = tuple[int, ...]
Sets = tuple[frozenset[int], ...]

MAX_TABLE = 2_000_000


def cell_of(world: int, sets: Sets) -> int:
    return sum((world in chosen) << i for i, chosen in enumerate(sets))


def sets_of(cells: Mapping[int, int], width: int) -> Sets:
    """The sets in which each world has the given cell."""
    return tuple(frozenset(u for u in cells if cells[u] >> i & 1) for i in range(width))


def venn_sizes(domain: Iterable[int], sets: Sets) -> VennDiagram:
    """The size of each cell.

    >>> venn_sizes(range(5), (frozenset({0, 1}), frozenset({1})))
    (3, 1, 0, 1)
    """
    sizes = Counter(cell_of(world, sets) for world in domain)
    return tuple(sizes[cell] for cell in range(2 ** len(sets)))


def check_venn_count(degree: int, width: int) -> None:
    """Refuse a quantifier whose table of answers could not be written down."""
    if math.comb(degree + 2**width - 1, degree) * 2**width > MAX_TABLE:
        raise LimitError(
            f"at out-degree {degree:,}, the Venn diagrams of a quantifier of width {width} have "
            f"more than {MAX_TABLE:,} cells in all, which is the game's limit"
        )


def supersets(domain: Sequence[int], least: Sets) -> Iterator[Sets]:
    """Every tuple of subsets of the domain that includes `least`, set by set."""
    choices = [_cells_above(cell_of(world, least), len(least)) for world in domain]
    for cells in itertools.product(*choices):
        yield sets_of(dict(zip(domain, cells, strict=True)), len(least))


def accepted_supersets(q: Quantifier, domain: Sequence[int], least: Sets) -> Iterator[Sets]:
    """One of the `supersets` for each Venn diagram among them that the quantifier accepts.

    Worlds that come early in the domain are put in the sets first.
    """
    groups: dict[int, list[int]] = {} if domain else {0: []}
    for world in domain:
        groups.setdefault(cell_of(world, least), []).append(world)
    targets = [_cells_above(cell, q.width) for cell in groups]
    first, *rest = [spreads(len(g), len(t)) for g, t in zip(groups.values(), targets, strict=True)]
    # Most callers want only one, and `product` would list all ways of the first group at once.
    others = list(map(tuple, rest))
    seen = set()
    for spread in (each for way in first for each in itertools.product([way], *others)):
        checkpoint()
        sizes = [0] * 2**q.width
        for cell, size in zip(itertools.chain(*targets), itertools.chain(*spread), strict=True):
            sizes[cell] += size
        if (venn := tuple(sizes)) not in seen and q.holds(venn):
            cells: dict[int, int] = {}
            for group, above, part in zip(groups.values(), targets, spread, strict=True):
                filled = [c for c, size in zip(above, part, strict=True) for _ in range(size)]
                cells.update(zip(group, reversed(filled), strict=True))
            yield sets_of(cells, q.width)
        seen.add(venn)


def _cells_above(cell: int, width: int) -> list[int]:
    return [other for other in range(2**width) if other & cell == cell]
