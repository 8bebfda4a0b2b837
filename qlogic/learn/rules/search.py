"""A beam search for the test "at least c worlds match this pattern" that best parts the classes."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from qlogic.jit import Kernel
from qlogic.learn.rules.patterns import Batch, Pattern, PatternSpace
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint

__all__ = ["Test", "best_test", "entropy"]

BEAM_WIDTH = 6
MAX_STEPS = 10
PATIENCE = 2  # steps without a better test, after which the search stops
MAX_COUNT = 255
DISCOUNT = 0.25  # on the cost of a literal, in a search for nothing but a perfect test


class Test(NamedTuple):
    """`worth` is the information gained about the classes, less that needed to state the test.

    A test `is_perfect` if the graphs that pass it are of one class, and the rest of another.
    """

    worth: float
    pattern: Pattern
    least: int
    is_perfect: bool


def entropy(counts: NDArray[Any]) -> Any:
    """The entropy of the class counts along the last axis, in nats, times their sum."""
    total = counts.sum(axis=-1)
    return xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)


def best_test(space: PatternSpace, rows: Ints, classes: Ints) -> Test | None:
    """The best test found for some of the space's graphs; None if none is worth stating.

    A test that is perfect on all the graphs comes before any other, whatever its length. On what
    earlier rules left over, it may only be picking out a wrong label.
    """
    if len(np.unique(classes)) < 2:
        return None
    table, cost = space.table[rows].tocsc(), math.log(max(space.choices, 2))
    found = list(_search(space, table, classes, cost))
    if len(rows) == space.table.shape[0]:
        perfect = [test for test in found if test.is_perfect]
        # So few graphs cannot pay for a long pattern, and the search has kept to short ones.
        if not perfect and entropy(np.bincount(classes)) < 2 * MAX_STEPS * cost:
            perfect = [t for t in _search(space, table, classes, DISCOUNT * cost) if t.is_perfect]
        if perfect:
            return max(perfect, key=lambda test: test.worth)
    worthwhile = (test for test in found if test.worth > cost)  # the count has to be stated too
    return max(worthwhile, key=lambda test: test.worth, default=None)


def _search(space: PatternSpace, table: Any, classes: Ints, cost: float) -> Iterator[Test]:
    """The best and the perfect tests that the beam meets, if each literal has this cost."""
    best, idle = -math.inf, 0
    beam: list[Pattern] = [()]
    # Patterns that count alike in every graph are one pattern, or the beam would fill with them.
    expanded: dict[bytes, float] = {}
    for _ in range(MAX_STEPS):
        batches = (batch for pattern in beam for batch in space.neighbors(pattern))
        found = [each for batch in batches for each in _best_of(space, batch, table, classes, cost)]
        found.sort(key=lambda each: -each[0].worth)
        beam, idle = [], idle + 1
        for _, tied in groupby(found, key=lambda each: each[0].worth):
            kept = [each for each in tied if len(beam) < BEAM_WIDTH or each[0].is_perfect]
            for test, counts in sorted(kept, key=lambda each: space.formula(each[0].pattern).size):
                yield test
                if len(beam) < BEAM_WIDTH and test.worth > expanded.get(counts, -math.inf):
                    expanded[counts] = test.worth
                    beam.append(test.pattern)
        if found and found[0][0].worth > best:
            best, idle = found[0][0].worth, 0
        if idle > PATIENCE:
            break


def _best_of(
    space: PatternSpace, batch: Batch, table: Any, classes: Ints, cost: float
) -> Iterator[tuple[Test, bytes]]:
    """The most promising patterns of a batch, each with its counts in all graphs."""
    checkpoint()
    if not batch.truth.size:
        return
    counts = (table[:, batch.types] @ batch.truth).clip(max=MAX_COUNT).astype(np.uint8, order="C")
    gains, thresholds = _best_thresholds(counts, classes)
    perfect = gains > entropy(np.bincount(classes)) - 1e-3
    for i in np.argsort(-gains, kind="stable")[: 3 * BEAM_WIDTH].tolist():
        pattern = batch.make(i)
        if gains[i] > 0:
            worth = float(gains[i]) - cost * space.length(pattern)
            yield Test(worth, pattern, int(thresholds[i]), bool(perfect[i])), counts[:, i].tobytes()


def _best_thresholds(counts: NDArray[np.uint8], classes: Ints) -> tuple[NDArray[Any], Ints]:
    """For each column, the most information gained by a test `count >= c`, and the least such c."""
    totals = np.bincount(classes)
    shape = int(counts.max()) + 2, len(totals), counts.shape[1]
    histogram = np.zeros(shape, dtype=np.int32)
    _count_rows.sized(counts.size)(counts, classes, histogram)
    passing = histogram[:0:-1].cumsum(axis=0)[::-1].transpose(2, 0, 1)
    # Most of the thresholds are past a column's counts, and gain nothing.
    gains, is_reached = np.zeros(passing.shape[:2]), passing.any(axis=2)
    passing = passing[is_reached]
    gains[is_reached] = (entropy(totals) - entropy(passing) - entropy(totals - passing)).round(6)
    return gains.max(axis=1), gains.argmax(axis=1) + 1


@Kernel
def _count_rows(counts: NDArray[np.uint8], classes: Ints, histogram: Ints) -> None:
    """How many rows there are, by count, class and column."""
    for row in range(len(classes)):
        for column in range(counts.shape[1]):
            histogram[counts[row, column], classes[row], column] += 1
