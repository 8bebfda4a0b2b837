"""Decision diagrams: a canonical form, of polynomial size, for what a logic sees at a world.

A world with c1..cj successors of j colors defines a function: put each color into a Venn cell,
and the logic observes the sizes of the cells. The diagram decides one color per level. Its state
is the sums so far that the logic depends on, so there are polynomially many states where there are
exponentially many choices. Nodes are hash-consed and levels that decide nothing are skipped, so two
count vectors have one root exactly if they define one function of their essential colors.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import comb, gcd, prod
from typing import NamedTuple

import numpy as np

from qlogic.errors import LimitError
from qlogic.logic.sums import distinct_cells
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint
from qlogic.wl.observer import Observer
from qlogic.wl.rows import Ragged, Rows, add_rows

__all__ = ["DecisionDiagrams", "DiagramTooLarge"]

MAX_STEPS = 50_000_000  # for one world's diagram
MAX_STORED = 200_000_000  # for all the diagrams of a run
BATCH_STEPS = 4_000_000
LEVEL_STEPS = 1_000  # a level takes as long as this many steps, however few states it has


class DiagramTooLarge(LimitError):
    """Or a search. It has the counts alone: callers that know whose they are say so with `at`."""

    def __init__(self, counts: Sequence[int], width: int) -> None:
        super().__init__(counts, width)
        self.counts, self.width = list(counts), width

    def at(self, place: str) -> LimitError:
        narrower = "quantifiers of smaller width, " if self.width > 1 else ""
        return LimitError(
            f"{place} has {sum(self.counts):,} successors of {len(self.counts):,} "
            f"colors, and deciding what quantifiers of width {self.width} see there would take "
            f"more than the limit of {MAX_STEPS:,} steps. Use {narrower}a smaller depth, or one "
            "of basic, graded, graded(c) and ratio, which have no such limit"
        )


class _Level(NamedTuple):
    """The states of many diagrams after the same number of colors."""

    deciding: Ints  # the states that have a color left to decide
    color: Ints  # for each of those, that color's place in the data of the count vectors
    children: Ints  # and its state on the next level, for each choice of a cell
    finished: Ints  # the other states
    outcome: Ints  # for each of those, the number of its Venn diagram


class DecisionDiagrams:
    """Builds diagrams over one store of nodes, so that their roots can be compared."""

    def __init__(self, observer: Observer) -> None:
        self._observer, self._width = observer, observer.widths[-1]
        self._nodes = Rows.empty(0, 0)
        self._cells, self._spans = distinct_cells(observer.sums), list(map(max, observer.sums))
        # Times a state, this gives what tells it from others: its vector, and its sums.
        self._to_key = np.zeros((1 + 2**self._width, 1 + len(self._spans)), dtype=np.int64)
        self._to_key[0, 0], self._to_key[1:, 1:] = 1, np.transpose(observer.sums)

    def cost(self, vectors: Ragged) -> float:
        """Roughly how many steps `roots` would take. No vector may be empty."""
        lengths, cells = np.diff(vectors.starts), len(self._cells)
        totals = np.add.reduceat(vectors.data, vectors.starts[:-1])
        sums = np.log(np.outer(totals, self._spans) + 1).sum(axis=1)
        states = np.exp(np.minimum(np.minimum(sums, lengths * np.log(cells)), 100))
        return float(cells * states @ lengths + LEVEL_STEPS * lengths.max(initial=0))

    def roots(self, vectors: Ragged) -> tuple[Ints, Ints]:
        """Each count vector's root, and for each count whether its color is essential."""
        essential = np.zeros(len(vectors.data), dtype=np.int8)
        roots = [np.zeros(0, dtype=np.int32)]
        for starts in self._batches(vectors):
            levels, leaves = self._expand(Ragged(starts, vectors.data))
            roots.append(self._reduce(levels, leaves, essential)[0])
        return np.concatenate(roots), essential

    def disagreement(self, first: Sequence[int], second: Sequence[int]) -> list[int] | None:
        """A Venn cell for each color, such that the logic tells the two count vectors apart."""
        for counts in (first, second):
            self._steps([count for count in counts if count])
        vectors = Ragged.of(np.array([first, second]))
        levels, leaves = self._expand(vectors)
        nodes = self._reduce(levels, leaves, essential=np.ones(len(vectors.data), dtype=np.int8))
        if nodes[0][0] == nodes[0][1]:
            return None
        cells, states = [], np.arange(2)
        for level, below in zip(levels, nodes[1:], strict=False):
            ours, theirs = below[level.children[states]]
            choice = int(np.argmax(ours != theirs))
            cells.append(self._cells[choice])
            states = level.children[states, choice]
        return cells

    def _batches(self, vectors: Ragged) -> Iterator[Ints]:
        starts, data = vectors.starts.tolist(), vectors.data.tolist()
        costs = [self._steps(data[a:b]) for a, b in pairwise(starts)]
        first = spent = 0
        for last, cost in enumerate(costs, start=1):
            spent += cost
            if spent > BATCH_STEPS or last == len(costs):
                yield vectors.starts[first : last + 1]
                first, spent = last, 0

    def _steps(self, counts: list[int]) -> int:
        """A bound on the work for one diagram, which must be within the limit."""
        cells = len(self._cells)
        unit = gcd(*counts) or 1
        steps = cells
        choices, total, repeats = 1, 0, Counter[int]()
        for count in counts:
            # Colors with equal counts are interchangeable, and cell sizes add up to the total.
            repeats[count] += 1
            choices = choices * (repeats[count] + cells - 1) // repeats[count]
            total += count // unit
            sums = prod(span * total + 1 for span in self._spans)
            states = min(choices, comb(total + cells - 1, cells - 1), sums)
            steps += states * cells
            if steps > MAX_STEPS:
                raise DiagramTooLarge(counts, self._width)
        return steps

    def _expand(self, vectors: Ragged) -> tuple[list[_Level], Ints]:
        """All reachable states, top down; and the leaf node of each Venn diagram reached."""
        cells = 2**self._width
        # A state is its vector's index, and then the size of each cell on some way to it.
        states = np.zeros((vectors.size, 1 + cells), dtype=np.int64)
        states[:, 0] = np.arange(vectors.size)
        levels: list[_Level] = []
        outcomes = Rows.empty(0, 0)
        while len(states):
            checkpoint()
            color = vectors.starts[states[:, 0]] + len(levels)
            has_color = color < vectors.starts[states[:, 0] + 1]
            deciding, finished = np.flatnonzero(has_color), np.flatnonzero(~has_color)
            outcomes = outcomes.with_room(len(finished), len(finished) * cells)
            outcome = add_rows(outcomes, Ragged.of(states[finished, 1:]))
            states, color = states[deciding], color[deciding]
            moved = np.repeat(states[:, None], len(self._cells), axis=1)
            for choice, cell in enumerate(self._cells):
                moved[:, choice, 1 + cell] += vectors.data[color]
            moved = moved.reshape(-1, 1 + cells)
            keys = Ragged.of(moved @ self._to_key)
            following = Rows.empty(keys.size, len(keys.data))
            children = add_rows(following, keys)
            states = np.empty((following.size, 1 + cells), dtype=np.int64)
            states[children] = moved
            children = children.reshape(-1, len(self._cells))
            levels.append(_Level(deciding, color, children, finished, outcome))
        observed = self._observer.observe(outcomes.contents().data.reshape(-1, cells))
        # The -1 keeps a leaf from ever equaling a row of children.
        return levels, self._store(np.column_stack([np.full(len(observed), -1), observed]))

    def _reduce(self, levels: list[_Level], leaves: Ints, essential: Ints) -> list[Ints]:
        """The node of every state, level by level. Marks the colors that decide something."""
        nodes = [np.zeros(0, dtype=np.int32)]
        for level in reversed(levels):
            checkpoint()
            children = nodes[-1][level.children]
            essential[level.color[(children != children[:, :1]).any(axis=1)]] = True
            kept = essential[level.color] != 0
            here = np.empty(len(level.deciding) + len(level.finished), dtype=np.int32)
            here[level.finished] = leaves[level.outcome]
            here[level.deciding] = children[:, 0]
            here[level.deciding[kept]] = self._store(children[kept])
            nodes.append(here)
        return nodes[:0:-1]

    def _store(self, rows: Ints) -> Ints:
        if len(self._nodes.contents().data) > MAX_STORED:
            raise LimitError(
                f"this logic's decision diagrams outgrew the limit of {MAX_STORED:,} entries. "
                "Use a smaller depth, or one of basic, graded, graded(c) and ratio"
            )
        self._nodes = self._nodes.with_room(len(rows), rows.size)
        return add_rows(self._nodes, Ragged.of(rows))
