"""Sparse Boolean matrices, each an `Adjacency`: products, closures and strong components.

scipy has these too, but takes longer to check one matrix than a small model takes to refine.
"""

import numpy as np

from qlogic.frame.neighborhoods import MAX_MEMBERS, Adjacency, check_members, check_sample
from qlogic.jit import Kernel
from qlogic.model.arrays import Ints, distinct_pairs, offsets_of
from qlogic.progress import checkpoint

__all__ = ["function_of", "matrix_of", "product", "strong_components"]

FIRST_STEPS, STEPS_PER_BATCH = 1_000, 4_000_000


def matrix_of(rows: Ints, columns: Ints, size: int) -> Adjacency:
    """The matrix of so many rows that is true at these places. Each row is sorted."""
    return Adjacency.of(*distinct_pairs(size, rows, columns))


def function_of(values: Ints) -> Adjacency:
    """The matrix whose row i has only `values[i]`."""
    return Adjacency.of(np.arange(len(values) + 1), values)


def product(
    left: Adjacency, right: Adjacency, columns: int, what: str, *, star: bool = False
) -> Adjacency:
    """left;right or, with `star`, left;right*, where no row of `left` repeats an entry.

    The result has so many columns. One that would be too large is refused, if possible on a
    sample of its rows, and by the name `what`.

    >>> chain = matrix_of(np.array([0, 1]), np.array([1, 2]), 3)
    >>> [product(chain, chain, 3, "r", star=star).targets.tolist() for star in (False, True)]
    [[2], [1, 2, 2]]
    """

    def times_right(left: Adjacency) -> Adjacency:
        sizes, seen_in = np.empty(left.size, dtype=np.int32), np.zeros(columns, dtype=np.int32)
        batches, done, total = [np.zeros(0, dtype=np.int32)], 0, 0
        # It doubles, so that a small job is not compiled.
        budget = max(FIRST_STEPS, right.size + len(right.targets))
        while done < left.size:
            checkpoint()
            found, search = np.empty(budget + columns, dtype=np.int32), _search.sized(budget)
            done, count = search(left, right, star, done, budget, seen_in, found, sizes)
            batches.append(found[:count].copy())
            if (total := total + count) > MAX_MEMBERS:
                check_members(total * left.size / done, what, estimated=True)
            budget = max(budget, min(2 * budget, STEPS_PER_BATCH))
        return Adjacency.of(offsets_of(sizes), np.concatenate(batches))

    if left.size * columns > MAX_MEMBERS:
        check_sample(left.size, lambda rows: times_right(left.rows(rows)).lengths(), what)
    return times_right(left)


def strong_components(graph: Adjacency) -> tuple[int, Ints]:
    """How many strongly connected components a square matrix has, and each node's."""
    component, scratch = np.empty(graph.size, np.int32), np.zeros((4, graph.size), np.int32)
    return _tarjan.sized(graph.size + len(graph.targets))(graph, component, scratch), component


@Kernel
def _search(
    left: Adjacency,
    right: Adjacency,
    star: bool,
    row: int,
    budget: int,
    seen_in: Ints,
    found: Ints,
    sizes: Ints,
) -> tuple[int, int]:
    """Append one row after another to `found`, until the budget of steps is spent.

    With `star`, that is a queue too. `seen_in` has each column's last row, counted from 1. Returns
    the row to go on at, and how much was found.
    """
    end = 0
    while row < len(sizes) and budget > 0:
        first, queue = end, left.targets[left.offsets[row] : left.offsets[row + 1]]
        for node in queue[: len(queue) * star]:
            found[end], seen_in[node], end = node, row + 1, end + 1
        explored = 0
        while explored < (end - first if star else len(queue)):
            node = found[first + explored] if star else queue[explored]
            explored += 1
            budget -= 1 + right.offsets[node + 1] - right.offsets[node]
            for edge in range(right.offsets[node], right.offsets[node + 1]):
                if seen_in[right.targets[edge]] <= row:
                    found[end], seen_in[right.targets[edge]] = right.targets[edge], row + 1
                    end += 1
        sizes[row], row = end - first, row + 1
    return row, end


@Kernel
def _tarjan(graph: Adjacency, component: Ints, scratch: Ints) -> int:
    """Search depth first, along `path`. Nodes wait on the `stack` for their component.

    `low` is 0 at a node not yet met, and else the least height on the stack that it reaches.
    """
    path, stack, low, followed = scratch[0], scratch[1], scratch[2], scratch[3]
    count = height = 0
    for root in range(len(component)):
        path[0], depth = root, int(low[root] == 0)
        while depth:
            node = path[depth - 1]
            if low[node] == 0:
                stack[height], low[node], height = node, height + 1, height + 1
            edge = graph.offsets[node] + followed[node]
            if edge == graph.offsets[node + 1]:
                depth, bottom = depth - 1, int(low[node]) - 1
                if stack[bottom] == node:
                    for member in stack[bottom:height]:
                        component[member], low[member] = count, len(component) + 1
                    count, height = count + 1, bottom
            elif low[graph.targets[edge]] == 0:
                path[depth], depth = graph.targets[edge], depth + 1
            else:
                low[node] = min(low[node], low[graph.targets[edge]])
                followed[node] += 1
    return count
