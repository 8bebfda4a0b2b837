"""Tries all successor-count vectors up to an out-degree, for two that only one logic tells apart.

It takes any quantifier, and shares no code with `decide.definability`, which says why 2^m colors
are enough for width m.
"""

from collections.abc import Sequence
from itertools import product, takewhile
from math import comb
from typing import cast

import numpy as np

from qlogic.logic import Logic, Quantifier
from qlogic.logic.diagrams import spread_table
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint, task

__all__ = ["MAX_QUESTIONS", "is_searchable", "quick_degree", "relabeled", "separating_counts"]

MAX_QUESTIONS = 50_000_000
QUICK_QUESTIONS = 3_000_000
_QUICK_DEGREES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)

# Entry i counts the successors that have just the propositions whose bits are set in i.
Counts = tuple[int, ...]


def is_searchable(finer: Logic, coarser: Logic, max_degree: int) -> bool:
    """Whether all vectors up to this out-degree can be tried within the limit."""
    # Upward by doubling, since a family's representation at a huge degree is itself slow to list.
    degrees = [*(2**i for i in range(max_degree.bit_length())), max_degree]
    return all(_questions(finer, coarser, degree) <= MAX_QUESTIONS for degree in degrees)


def quick_degree(finer: Logic, coarser: Logic) -> int:
    """An out-degree up to which the search takes a second or so; -1 if it never does."""
    quick = takewhile(lambda d: _questions(finer, coarser, d) <= QUICK_QUESTIONS, _QUICK_DEGREES)
    return max(quick, default=-1)


def separating_counts(
    finer: Logic, coarser: Logic, max_degree: int
) -> tuple[Counts, Counts] | None:
    """Two vectors that only `finer` tells apart: of least out-degree, and then of least sum."""
    telling, blind = finer.representation(max_degree), coarser.representation(max_degree)
    direct, every = _Observer(telling), _Observer(blind)
    # For each class of the coarser logic, the first vector to give each answer in the finer one.
    classes: dict[bytes, dict[bytes, Counts]] = {}
    with task("comparing count vectors", max_degree + 1) as progress:
        for degree in range(max_degree + 1):
            vectors = spread_table(degree, _colors(telling))[:, ::-1]
            rows = vectors.tolist(), every.on_all_sets(vectors), direct.on_propositions(vectors)
            found = []
            for vector, signature, answer in zip(*rows, strict=True):
                seen = classes.setdefault(signature, {})
                other = next((v for its, v in seen.items() if its != answer), None)
                if other is not None:
                    found.append((tuple(vector), other))
                seen.setdefault(answer, tuple(vector))
            if found:
                return relabeled(*min(found, key=lambda pair: sum(pair[1])))
            progress.advance()
    return None


def relabeled(first: Counts, second: Counts) -> tuple[Counts, Counts]:
    """The commonest colors get the fewest propositions. No logic minds which color is which."""
    columns = sorted(zip(first, second, strict=True), key=sum, reverse=True)
    by_cell = dict(zip(sorted(range(len(first)), key=int.bit_count), columns, strict=True))
    first, second = zip(*(by_cell[cell] for cell in range(len(first))), strict=True)
    return first, second


def _colors(quantifiers: Sequence[Quantifier]) -> int:
    return 1 << max((quantifier.width for quantifier in quantifiers), default=1)


def _questions(finer: Logic, coarser: Logic, max_degree: int) -> int:
    """The most that a search up to this out-degree can ask of quantifiers."""
    telling, blind = finer.representation(max_degree), coarser.representation(max_degree)
    colors = _colors(telling)
    sets: int = sum((2**width) ** colors for width in {quantifier.width for quantifier in blind})
    return comb(max_degree + colors, colors) * (sets + len(telling) + len(blind))


class _Observer:
    """What a list of quantifiers can see of count vectors, as bytes that are equal if that is."""

    def __init__(self, quantifiers: Sequence[Quantifier]) -> None:
        self._by_width: dict[int, list[Quantifier]] = {}
        for quantifier in quantifiers:
            self._by_width.setdefault(quantifier.width, []).append(quantifier)
        self._ids: dict[bytes, int] = {}

    def on_propositions(self, vectors: Ints) -> list[bytes]:
        """Their answers when argument i is proposition i."""
        colors = range(vectors.shape[1])
        return self._observe(vectors, {w: [[c % 2**w for c in colors]] for w in self._by_width})

    def on_all_sets(self, vectors: Ints) -> list[bytes]:
        """Their answers when the arguments are any sets of colors."""
        colors = vectors.shape[1]
        ways = {w: list(product(range(2**w), repeat=colors)) for w in self._by_width}
        return self._observe(vectors, dict(ways))

    def _observe(self, vectors: Ints, ways: dict[int, Sequence[Sequence[int]]]) -> list[bytes]:
        """`ways[w]` lists ways to put each color in a Venn cell of w arguments."""
        columns = [np.zeros(len(vectors), dtype=np.int32)]
        for width, cell_lists in ways.items():
            known: dict[bytes, int] = {}
            for cells in cell_lists:
                checkpoint()
                sizes = vectors @ np.eye(2**width, dtype=np.int64)[list(cells)]
                keys = _rows(sizes)
                if new := {key: row for row, key in enumerate(keys) if key not in known}:
                    answers = self._answers(width, sizes[list(new.values())])
                    known.update(zip(new, answers, strict=True))
                columns.append(np.fromiter(map(known.__getitem__, keys), np.int32))
        return _rows(np.column_stack(columns))

    def _answers(self, width: int, sizes: Ints) -> list[int]:
        table = np.column_stack([q.holds_for_each(sizes) for q in self._by_width[width]])
        return [self._ids.setdefault(row, len(self._ids)) for row in _rows(table.view(np.int8))]


def _rows(table: Ints) -> list[bytes]:
    whole_row = np.dtype((np.void, table.itemsize * table.shape[1]))
    return cast(list[bytes], np.ascontiguousarray(table).view(whole_row).ravel().tolist())
