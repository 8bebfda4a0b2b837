"""Decides whether two tallies get different answers for some choice of a step for each color.

Under `majority` this is a subset sum: a set must hold more than half of one neighborhood, and not
of the other. The search takes the colors from the largest down. A state is the sum so far in each
neighborhood, and claims that the two get equal answers however the choice goes on. It is dropped

- once the remaining colors can change neither answer, or
- if its claim follows from those of others, by transitivity. So a level has no more states than
  there are sums in the two neighborhoods together.

Sums are dense, so a small sample of each level's states usually leads to a difference if there is
one. The sample grows until that happens, or until no state was left out.
"""

import math
from typing import NamedTuple

import numpy as np

from qlogic.jit import Kernel, inline, subroutine
from qlogic.model.arrays import Ints
from qlogic.wl.counters import Counters, counters
from qlogic.wl.lines import Tables, table_start
from qlogic.wl.rows import Ragged
from qlogic.wl.tally import COLOR_BITS, merge_pairs, relation_end, successors_in

__all__ = ["ALIKE", "NO_ROOM", "UNLIKE", "Search", "compare_tallies"]

ALIKE, UNLIKE, NO_ROOM, _UNSURE = range(4)

FIRST_SAMPLE = 32
SAMPLE_GROWTH = 16

_COUNT_BITS = 31
_COUNT_MASK = (1 << _COUNT_BITS) - 1


class Search(NamedTuple):
    """Room to search in. Colors with the same two counts are of one kind, and go in bundles."""

    tables: Tables
    kinds: Ints  # pairs of a `_kind` and how many colors are of it
    bundles: Ints  # by level: a bundle's members here and there, and its number of colors
    states: Ints  # the sum here, the sum there, and how it was reached: see `_expand`
    parent: Ints  # of each sum, here and there in turn, in a union-find: 1 more, or 0 at a root
    # The `work` done, and the `sample` to begin with. Of the last difference found: its `line`,
    # the `levels` that it took, and how it was `reached`.
    state: Counters

    @classmethod
    def of(cls, tables: Tables, colors: int, states: int) -> "Search":
        """For two neighborhoods with at most so many colors between them."""
        return cls(
            tables,
            np.empty(2 * colors, dtype=np.int64),
            np.empty((colors, 3), dtype=np.int64),
            np.empty((states, 3), dtype=np.int32),
            np.zeros(2 * len(tables.first) * int(np.diff(tables.spans).max()), dtype=np.int32),
            counters(work=0, sample=FIRST_SAMPLE, line=0, levels=0, reached=0),
        )

    def choice(self, counts: Ints) -> Ints:
        """Of the last difference, between these two rows of counts: each color's step, by place."""
        colors = np.argsort(-_kind(counts[0], counts[1]), kind="stable")
        steps = int(np.diff(self.tables.steps.starts)[self.state["line"]])
        sizes, reached = self.bundles[: self.state["levels"], 2], int(self.state["reached"])
        chosen = np.zeros(len(sizes), dtype=np.int64)
        for level in reversed(range(len(sizes))):
            state, chosen[level] = divmod(reached, steps)
            reached = self.states.item(state, 2)
        places = np.zeros(len(colors), dtype=np.int64)
        places[colors[: sizes.sum()]] = np.repeat(chosen, sizes)
        return places


@Kernel
def compare_tallies(
    search: Search, tallies: Ragged, left: Ints, right: Ints, verdicts: Ints, work_limit: int
) -> int:
    """Give verdicts on pairs of tallies, until there is no room or time. Returns how many."""
    for i in range(len(left)):
        verdicts[i] = _compare(search, tallies, left[i], right[i])
        if verdicts[i] == NO_ROOM:
            return i
        if search.state["work"] > work_limit:
            return i + 1
    return len(left)


@inline
def _compare(search: Search, tallies: Ragged, left: int, right: int) -> int:
    """Relation by relation. One that a tally lacks is a dead end's there."""
    starts, pairs = tallies
    here, there = starts[left] + 1, starts[right] + 1
    here_end, there_end = starts[left + 1], starts[right + 1]
    search.state["work"] += here_end - here + there_end - there
    verdict = ALIKE if pairs[here - 1] == pairs[there - 1] else UNLIKE
    while verdict == ALIKE and (here < here_end or there < there_end):
        ours = pairs[here] >> COLOR_BITS if here < here_end else _COUNT_MASK
        theirs = pairs[there] >> COLOR_BITS if there < there_end else _COUNT_MASK
        here_stop = relation_end(pairs, here, here_end) if ours <= theirs else here
        there_stop = relation_end(pairs, there, there_end) if theirs <= ours else there
        verdict = _compare_neighborhoods(search, pairs[here:here_stop], pairs[there:there_stop])
        here, there = here_stop, there_stop
    return verdict


@subroutine
def _compare_neighborhoods(search: Search, ours: Ints, theirs: Ints) -> int:
    n, m = successors_in(ours, 0, len(ours)), successors_in(theirs, 0, len(theirs))
    end = _sort_into_kinds(search.kinds, ours, theirs)
    is_proportional, unit = True, 0
    for i in range(0, end, 2):
        here, there = _counts_of(search.kinds[i])
        is_proportional &= here * m == there * n
        unit = math.gcd(unit, here + there)
    if is_proportional and n == m:
        return ALIKE
    for line in range(len(search.tables.spans) - 1):
        if is_proportional and _alike_in_proportion(search.tables, line, n, m, (n + m) // unit):
            continue
        search.state["line"] = line
        levels, sample, verdict = _bundle(search, line, end), search.state["sample"], _UNSURE
        while verdict == _UNSURE:
            verdict = _attempt(search, line, n, m, levels, sample)
            sample *= SAMPLE_GROWTH
        if verdict != ALIKE:
            return verdict
    return ALIKE


@inline
def _kind(here: Ints, there: Ints) -> Ints:
    """Both counts in one number, which is larger for a larger color."""
    return (here + there) << _COUNT_BITS | here


@inline
def _counts_of(kind: int) -> tuple[int, int]:
    return kind & _COUNT_MASK, (kind >> _COUNT_BITS) - (kind & _COUNT_MASK)


@inline
def _sort_into_kinds(kinds: Ints, ours: Ints, theirs: Ints) -> int:
    """From two neighborhoods' (key, count) pairs. Returns where the kinds end."""
    i = j = end = 0
    while i < len(ours) or j < len(theirs):
        is_here = j == len(theirs) or (i < len(ours) and ours[i] <= theirs[j])
        is_there = i == len(ours) or (j < len(theirs) and theirs[j] <= ours[i])
        kind = _kind(ours[i + 1] if is_here else 0, theirs[j + 1] if is_there else 0)  # type: ignore[arg-type]
        i, j = i + 2 * is_here, j + 2 * is_there
        if end and kinds[end - 2] == kind:
            kinds[end - 1] += 1
        else:
            kinds[end], kinds[end + 1] = kind, 1
            end += 2
    return merge_pairs(kinds, 0, end)


@inline
def _alike_in_proportion(tables: Tables, line: int, n: int, m: int, parts: int) -> bool:
    """Whether the answers agree wherever each sum is the same multiple of one of so many parts."""
    here, there = table_start(tables, line, n), table_start(tables, line, m)
    for i in range(parts * (tables.spans[line + 1] - tables.spans[line]) + 1):
        if tables.answer[here + i * n // parts] != tables.answer[there + i * m // parts]:
            return False
    return True


@inline
def _bundle(search: Search, line: int, end: int) -> int:
    """List the bundles, from the largest kind down, and return how many there are.

    However the colors of a kind are spread over s steps, one step has at least 1/s of them. So
    that many can go together, and likewise with the rest.
    """
    steps, levels = search.tables.steps.starts[line + 1] - search.tables.steps.starts[line], 0
    for i in range(end - 2, -1, -2):
        (here, there), rest = _counts_of(search.kinds[i]), search.kinds[i + 1]
        while rest:
            search.bundles[levels, 2] = size = (rest + steps - 1) // steps
            search.bundles[levels, 0], search.bundles[levels, 1] = size * here, size * there
            levels, rest = levels + 1, rest - size
    return levels


@inline
def _attempt(search: Search, line: int, n: int, m: int, levels: int, sample: int) -> int:
    """Search with at most so many states on a level. Colors still to come are on step 0."""
    tables, states = search.tables, search.states
    steps = tables.steps.data[tables.steps.starts[line] : tables.steps.starts[line + 1]]
    starts = table_start(tables, line, n), table_start(tables, line, m)
    search.state["levels"] = states[0, 0] = states[0, 1] = 0
    if tables.answer[starts[0]] != tables.answer[starts[1]]:
        return UNLIKE
    first, stop, verdict = 0, 1, ALIKE  # the states of a level lie between `first` and `stop`
    for level in range(levels):
        if stop + (stop - first) * len(steps) > len(states):
            return NO_ROOM
        search.state["levels"] = level + 1
        search.state["work"] += (stop - first) * len(steps)
        bundle = search.bundles[level, 0], search.bundles[level, 1]
        n, m = n - bundle[0], m - bundle[1]
        first, stop = stop, _expand(search, steps, starts, bundle, (n, m), first, stop)
        if stop <= first:
            return verdict if stop == first else UNLIKE
        if stop - first > sample:
            stop, verdict = _keep_a_sample(states, first, stop, sample), _UNSURE
    return verdict


@inline
def _expand(
    search: Search,
    steps: Ints,
    starts: tuple[int, int],
    bundle: tuple[int, int],
    rest: tuple[int, int],
    first: int,
    stop: int,
) -> int:
    """Append the next level, and return where it ends; or -1, on finding a difference.

    A state was reached from the state `reached // len(steps)`, by the step `reached % len(steps)`.
    """
    tables, states, parent = search.tables, search.states, search.parent
    end, differs, state = stop, False, first
    while state < stop and not differs:
        for step in range(len(steps)):
            here = starts[0] + states[state, 0] + steps[step] * bundle[0]
            there = starts[1] + states[state, 1] + steps[step] * bundle[1]
            if tables.answer[here] != tables.answer[there]:
                differs, search.state["reached"] = True, state * len(steps) + step
            elif (
                tables.steady[here] < steps[-1] * rest[0]
                or tables.steady[there] < steps[-1] * rest[1]
            ):
                here, there = tables.fold[here], tables.fold[there]
                a, b = _root(parent, 2 * here), _root(parent, 2 * there + 1)
                if a != b:
                    parent[max(a, b)] = min(a, b) + 1
                    states[end, 0], states[end, 1] = here, there
                    states[end, 2], end = state * len(steps) + step, end + 1
        state += 1
    for state in range(stop, end):
        parent[2 * states[state, 0]] = parent[2 * states[state, 1] + 1] = 0
    return -1 if differs else end


@inline
def _root(parent: Ints, node: int) -> int:
    while parent[node]:
        if parent[parent[node] - 1]:
            parent[node] = parent[parent[node] - 1]
        node = parent[node] - 1
    return node


@inline
def _keep_a_sample(states: Ints, first: int, stop: int, sample: int) -> int:
    """Keep one state at random from each of so many equal stretches. Returns where they end."""
    seed = int(first)
    for i in range(sample):
        seed = (seed * 48271 + 11) % _COUNT_MASK
        low, high = i * (stop - first) // sample, (i + 1) * (stop - first) // sample
        for column in range(3):
            states[first + i, column] = states[first + low + seed % (high - low), column]
    return first + sample
