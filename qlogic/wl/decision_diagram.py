"""Decision diagrams: a canonical form, of polynomial size, for what a logic sees at a world.

A world with c1..cj successors of j colors defines a function: put each color into a Venn cell,
and the logic observes the sizes of the cells. The diagram decides one color per level. Its state
is the sums so far that the logic depends on, so there are polynomially many states where there are
exponentially many choices. Nodes are hash-consed and levels that decide nothing are skipped, so two
count vectors have one root exactly if they define one function of their essential colors.
"""

import copy
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import comb, gcd, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import LimitError
from qlogic.jit import Kernel
from qlogic.logic.sums import distinct_cells
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint
from qlogic.wl.observer import Observer
from qlogic.wl.rows import Ragged, Rows, add_row, add_rows, clear, has_room, intern, next_start

__all__ = ["DecisionDiagrams", "DiagramTooLarge"]

MAX_STEPS = 50_000_000  # for one world's diagram
MAX_STORED = 200_000_000  # for all the diagrams of a run
BATCH_STEPS = 4_000_000
STATES_PER_CALL = 200_000  # of a kernel, which cannot be interrupted
LAST = -1

_Plan = tuple[Sequence[int], list[int]]  # a count vector, and a bound on the states of each level


class DiagramTooLarge(LimitError):
    """Or a search. It has the counts alone: callers that know whose they are say so with `at`."""

    def __init__(self, counts: Sequence[int], width: int) -> None:
        super().__init__(counts, width)
        self.counts, self.width = list(counts), width

    def __str__(self) -> str:
        return str(self.at("a world"))

    def at(self, place: str) -> LimitError:
        narrower = "quantifiers of smaller width, " if self.width > 1 else ""
        return LimitError(
            f"{place} has {sum(self.counts):,} successors of {len(self.counts):,} "
            f"colors, and deciding what quantifiers of width {self.width} see there would take "
            f"more than the limit of {MAX_STEPS:,} steps. Use {narrower}a smaller depth, or one "
            "of basic, graded, graded(c) and ratio, which have no such limit"
        )


class _States(NamedTuple):
    """Those of many diagrams. Each has a level for each color, and then a last one."""

    counts: Ints  # of each level's color, or `LAST`
    first: Ints  # each level's first state
    # For each state and choice of a cell, the state on the next level. On a last level, the first
    # column has the number of the state's Venn diagram.
    children: Ints


class DecisionDiagrams:
    """Builds diagrams over one store of nodes, so that their roots can be compared."""

    def __init__(self, observer: Observer) -> None:
        self._observer, self._width = observer, observer.widths[-1]
        self._nodes = Rows.empty(0, 0)
        self._cells, self._spans = distinct_cells(observer.sums), list(map(max, observer.sums))
        # What one member adds to the sums, and to the cells' sizes, for each choice of its cell.
        cells = range(2**self._width)
        self._moves = np.array(
            [[*(s[c] for s in observer.sums), *(int(i == c) for i in cells)] for c in self._cells]
        )

    @property
    def capacity(self) -> int:
        """How many integers the store of nodes has room for. It never falls."""
        return len(self._nodes.data)

    def copy(self) -> "DecisionDiagrams":
        other = copy.copy(self)
        other._nodes = self._nodes.copy()
        return other

    def costs(self, vectors: Ragged) -> NDArray[np.float64]:
        """Roughly how many steps `roots` would take for each. No vector may be empty."""
        lengths, cells = np.diff(vectors.starts), len(self._cells)
        totals = np.add.reduceat(vectors.data, vectors.starts[:-1])
        sums = np.log(np.outer(totals, self._spans) + 1).sum(axis=1)
        states = np.exp(np.minimum(np.minimum(sums, lengths * np.log(cells)), 100))
        return np.asarray(cells * states * lengths)

    def roots(self, vectors: Ragged) -> tuple[Ints, Ints]:
        """Each count vector's root, and for each count whether its color is essential."""
        roots, essential = [np.zeros(0, dtype=np.int32)], [np.zeros(0, dtype=np.int8)]
        starts, data = vectors.starts.tolist(), vectors.data.tolist()
        for batch in self._batches([data[a:b] for a, b in pairwise(starts)]):
            states, nodes, is_kept = self._build(batch, keep_all=False)
            is_last = states.counts == LAST
            roots += nodes[:1], nodes[states.first[1:-1][is_last[:-1]]]
            essential.append(is_kept[~is_last])
        return np.concatenate(roots), np.concatenate(essential)

    def disagreement(self, first: Sequence[int], second: Sequence[int]) -> list[int] | None:
        """A Venn cell for each color, such that the logic tells the two count vectors apart."""
        batch = [(counts, self._widths(counts)) for counts in (first, second)]
        states, nodes, _ = self._build(batch, keep_all=True)
        cells, pair = [], states.first[[0, len(first) + 1]]
        if nodes[pair[0]] == nodes[pair[1]]:
            return None
        for _ in first:
            ours, theirs = nodes[states.children[pair]]
            choice = int(np.argmax(ours != theirs))
            cells.append(self._cells[choice])
            pair = states.children[pair, choice]
        return cells

    def _batches(self, vectors: list[list[int]]) -> Iterator[list[_Plan]]:
        batch, spent = list[_Plan](), 0
        plans = [(counts, self._widths(counts)) for counts in vectors]  # any refusal comes first
        for counts, widths in plans:
            batch.append((counts, widths))
            if (spent := spent + sum(widths) * len(self._cells)) > BATCH_STEPS:
                yield batch
                batch, spent = [], 0
        if batch:
            yield batch

    def _widths(self, counts: Sequence[int]) -> list[int]:
        """A bound on the states of each level of a diagram, which must be within the limit."""
        cells, unit = len(self._cells), gcd(*counts)
        widths, repeats = [1], dict.fromkeys(counts, 0)
        steps, choices, total = cells, 1, 0
        for count in counts:
            widths.append(widths[-1])
            if count:
                # Colors with equal counts are interchangeable, and cell sizes add up to the total.
                repeats[count] += 1
                choices = choices * (repeats[count] + cells - 1) // repeats[count]
                total += count // unit
                sums = prod([span * total + 1 for span in self._spans])
                widths[-1] = min(choices, comb(total + cells - 1, cells - 1), sums)
                if (steps := steps + widths[-1] * cells) > MAX_STEPS:
                    raise DiagramTooLarge(list(filter(None, counts)), self._width)
        return widths

    def _build(self, batch: list[_Plan], keep_all: bool) -> tuple[_States, Ints, Ints]:
        """The states; the node of each; and for each level, whether its nodes were kept."""
        states, outcomes = self._expand(batch)
        observed = self._observer.observe(outcomes)
        # The -1 keeps a leaf from ever equaling a row of children.
        leaves = Ragged.of(np.column_stack([np.full(len(observed), -1), observed]))
        self._make_room(leaves.size, len(leaves.data))
        leaf_of, nodes = add_rows(self._nodes, leaves), np.empty(states.first[-1], dtype=np.int32)
        left, cells = len(states.counts), len(self._cells)
        is_kept = np.full(left, keep_all, dtype=np.int8)
        room = max(min(len(nodes), STATES_PER_CALL), max(widths[-1] for _, widths in batch))
        while left:
            self._make_room(room, room * cells)
            left = _reduce.sized(room * cells)(states, left, leaf_of, self._nodes, nodes, is_kept)
        return states, nodes, is_kept

    def _expand(self, batch: list[_Plan]) -> tuple[_States, Ints]:
        """All reachable states, top down; and the Venn diagrams in which they end."""
        counts = np.array([count for vector, _ in batch for count in (*vector, LAST)])
        room, ends = sum(sum(widths) for _, widths in batch), [widths[-1] for _, widths in batch]
        children = np.empty((room, len(self._cells)), dtype=np.int32)
        states = _States(counts, np.zeros(len(counts) + 2, dtype=np.int64), children)
        cells, widest = 2**self._width, max(ends)
        outcomes = Rows.empty(sum(ends), sum(ends) * cells)
        sums = Rows.empty(widest, (widest + 1) * len(self._spans))
        values = np.zeros((2, widest + 1, self._moves.shape[1]), dtype=np.int64)
        states.first[1], level, moves, key = 1, 0, self._moves, len(self._spans)
        while level < len(counts):
            checkpoint()
            level = _expand.sized(children.size)(states, level, moves, key, values, sums, outcomes)
        return states._replace(first=states.first[:-1]), outcomes.contents().data.reshape(-1, cells)

    def _make_room(self, rows: int, items: int) -> None:
        checkpoint()
        if next_start(self._nodes) > MAX_STORED:
            raise LimitError(
                f"this logic's decision diagrams outgrew the limit of {MAX_STORED:,} entries. "
                "Use a smaller depth, or one of basic, graded, graded(c) and ratio"
            )
        self._nodes = self._nodes.with_room(rows, items)


@Kernel
def _expand(
    states: _States,
    level: int,
    moves: Ints,
    key: int,
    values: Ints,
    sums: Rows,
    outcomes: Rows,
) -> int:
    """Find the children of one level after another, for a while. Returns the level to go on at.

    `values[level % 2]` has each state's `key` many sums, and then the cells' sizes on some way to
    it. States with equal sums are one.
    """
    counts, first, children = states
    stop = first[level] + STATES_PER_CALL
    while level < len(counts) and first[level] < stop:
        here, below = values[level % 2], values[1 - level % 2]
        width = first[level + 1] - first[level]
        if counts[level] == LAST:
            for i in range(width):
                children[first[level] + i, 0] = add_row(outcomes, here[i, key:])
            below[0], first[level + 2] = 0, first[level + 1] + 1
        else:
            clear(sums, min(width * len(moves), len(below) - 1))
            for i in range(width):
                for choice in range(len(moves)):
                    state = below[sums.state["count"]]  # which is kept if it is new
                    for j in range(len(state)):
                        state[j] = here[i, j] + counts[level] * moves[choice, j]
                    number = add_row(sums, state[:key])
                    children[first[level] + i, choice] = first[level + 1] + number
            first[level + 2] = first[level + 1] + sums.state["count"]
        level += 1
    return level


@Kernel
def _reduce(
    states: _States, left: int, leaf_of: Ints, store: Rows, nodes: Ints, is_kept: Ints
) -> int:
    """Find each state's node, bottom up, while the store has room. Returns the levels `left`.

    A level is kept if its color decides something. On any other, a state has its children's node.
    """
    counts, first, children = states
    cells = children.shape[1]
    while left:
        level = left - 1
        if counts[level] == LAST:
            for state in range(first[level], first[left]):
                nodes[state] = leaf_of[children[state, 0]]
        elif has_room(store, first[left] - first[level], (first[left] - first[level]) * cells):
            for state in range(first[level], first[left]):
                nodes[state] = nodes[children[state, 0]]
                for choice in range(1, cells):
                    if nodes[children[state, choice]] != nodes[state]:
                        is_kept[level] = True
            for state in range(first[level], first[left] if is_kept[level] else 0):
                start = next_start(store)
                for choice in range(cells):
                    store.data[start + choice] = nodes[children[state, choice]]
                nodes[state] = intern(store, start + cells)
        else:
            break
        left = level
    return left
