"""A beam search for the test "at least c worlds match this pattern" that best parts the classes."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.jit import Kernel
from qlogic.learn.rules.patterns import Batch, Pattern, PatternSpace
from qlogic.learn.rules.products import by_count
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint

__all__ = ["Test", "best_test", "entropy"]

BEAM_WIDTH = 6
MAX_STEPS = 10
PATIENCE = 2  # steps without a better test, after which the search stops
COUNTS = np.arange(256, dtype=np.uint8)  # a greater one is taken for the last
DISCOUNT = 0.25  # on the cost of a literal, in a search for nothing but a perfect test


class Test(NamedTuple):
    """`worth` is the information gained about the classes, less that needed to state the test.

    A test `is_perfect` if the graphs that pass it are of one class, and the rest of another.
    """

    worth: float
    pattern: Pattern
    least: int
    is_perfect: bool


def entropy(counts: Ints) -> float:
    """The entropy of class counts, in nats, times their sum."""
    return float(_x_log_x(counts.sum()) - _x_log_x(counts).sum())


def _x_log_x(x: Any) -> Any:
    return x * np.log(np.maximum(x, 1))


def best_test(space: PatternSpace, rows: Ints, classes: Ints) -> Test | None:
    """The best test found for some of the space's graphs; None if none is worth stating.

    A test that is perfect on all the graphs comes before any other, whatever its length. On what
    earlier rules left over, it may only be picking out a wrong label.
    """
    if len(np.unique(classes)) < 2:
        return None
    table, cost = space.table[rows], math.log(max(space.choices, 2))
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
    rows = np.arange(len(classes))
    counts = by_count(table, rows, batch.types, batch.truth, COUNTS, 0 * rows)
    gains, thresholds = _best_thresholds(counts, classes)
    perfect = gains > entropy(np.bincount(classes)) - 1e-3
    for i in np.argsort(-gains, kind="stable")[: 3 * BEAM_WIDTH].tolist():
        pattern = batch.make(i)
        if gains[i] > 0:
            worth = float(gains[i]) - cost * space.length(pattern)
            yield Test(worth, pattern, int(thresholds[i]), bool(perfect[i])), counts[:, i].tobytes()


def _best_thresholds(counts: NDArray[np.uint8], classes: Ints) -> tuple[NDArray[Any], Ints]:
    """For each column, the most information gained by a test `count >= c`, and the least such c."""
    totals, columns = np.bincount(classes), counts.shape[1]
    histogram = np.zeros((int(counts.max()) + 2, len(totals), columns), dtype=np.int32)
    gains, thresholds = np.zeros(columns), np.ones(columns, dtype=np.int32)
    x_log_x = _x_log_x(np.arange(len(classes) + 1))
    _try_thresholds.sized(counts.size)(
        counts, classes, totals, x_log_x, histogram, gains, thresholds
    )
    return gains, thresholds


@Kernel
def _try_thresholds(
    counts: NDArray[np.uint8],
    classes: Ints,
    totals: Ints,
    x_log_x: Any,
    histogram: Ints,
    gains: Any,
    thresholds: Ints,
) -> None:
    """The histogram is by count, class and column: first of the rows with that count, and then of
    those that reach it."""
    for row in range(len(classes)):
        own, kind = counts[row], classes[row]
        for column in range(len(own)):
            histogram[own[column], kind, column] += 1
    before = x_log_x[len(classes)]
    for total in totals:
        before -= x_log_x[total]
    for count in range(len(histogram) - 2, 0, -1):
        for column in range(len(gains)):
            passing, gain = 0, before
            for kind in range(len(totals)):
                part = histogram[count, kind, column] + histogram[count + 1, kind, column]
                histogram[count, kind, column], passing = part, passing + part
                gain += x_log_x[part] + x_log_x[totals[kind] - part]
            gain -= x_log_x[passing] + x_log_x[len(classes) - passing]
            gain = np.rint(gain * 1e6) / 1e6  # so that rounding errors break no tie
            if gain >= gains[column]:
                gains[column], thresholds[column] = gain, count
