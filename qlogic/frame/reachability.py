"""What each of many nodes of a graph reaches."""

import numpy as np

from qlogic.frame.neighborhoods import MAX_MEMBERS, Adjacency, check_members, check_sample
from qlogic.jit import Kernel
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import checkpoint

__all__ = ["reachable_sets"]

STEPS_PER_BATCH = 4_000_000


def reachable_sets(graph: Adjacency, starts: Ints, what: str) -> Adjacency:
    """A row for each start: itself, and the nodes that paths lead to. `what` is for a refusal."""
    if len(starts) * graph.size > MAX_MEMBERS:
        check_sample(len(starts), lambda rows: _search(graph, starts[rows], what).lengths(), what)
    return _search(graph, starts, what)


def _search(graph: Adjacency, starts: Ints, what: str) -> Adjacency:
    starts, sizes = starts.astype(np.int32), np.empty(len(starts), dtype=np.int32)
    seen_from = np.full(graph.size, -1, dtype=np.int32)
    batches, done, total = [np.zeros(0, dtype=np.int32)], 0, 0
    budget = graph.size + len(graph.targets)  # it doubles, so that a small job is not compiled
    while done < len(starts):
        checkpoint()
        found = np.empty(budget + graph.size, dtype=np.int32)
        search = _search_batch.sized(budget)
        searched = search(graph, starts[done:], budget, seen_from, found, sizes[done:])
        batches.append(found[: sizes[done : done + searched].sum()].copy())
        done, total = done + searched, total + len(batches[-1])
        if total > MAX_MEMBERS:
            check_members(total * len(starts) / done, what, estimated=True)
        budget = max(budget, min(2 * budget, STEPS_PER_BATCH))
    return Adjacency.of(offsets_of(sizes), np.concatenate(batches))


@Kernel
def _search_batch(
    graph: Adjacency, starts: Ints, budget: int, seen_from: Ints, found: Ints, sizes: Ints
) -> int:
    """Search breadth first from one start after another, until the budget of steps is spent.

    What each reaches is appended to `found`, which is the queue too. Returns how many were done.
    """
    end = searched = 0
    while searched < len(starts) and budget > 0:
        start, first = starts[searched], end
        found[end], seen_from[start] = start, start
        unexplored, end = end, end + 1
        while unexplored < end:
            node = found[unexplored]
            unexplored += 1
            budget -= 1 + graph.offsets[node + 1] - graph.offsets[node]
            for edge in range(graph.offsets[node], graph.offsets[node + 1]):
                if seen_from[graph.targets[edge]] != start:
                    found[end], seen_from[graph.targets[edge]] = graph.targets[edge], start
                    end += 1
        sizes[searched] = end - first
        searched += 1
    return searched
