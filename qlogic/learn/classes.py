"""Sorts many graphs into the classes that no sentence of a logic tells apart, in small frames."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from qlogic import wl
from qlogic.jobs import run_jobs
from qlogic.learn.batches import assignment_counts, batches, check_frames
from qlogic.learn.copies import originals
from qlogic.logic import Logic
from qlogic.logic.families import Graded
from qlogic.logic.modalities import Modalities
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints, encode, offsets_of

__all__ = ["split_groups"]

# Small groups share a frame of about this many assignments.
BATCH_ASSIGNMENTS = 250_000
# Up to this many variables, sifting is too quick to delay a refusal.
_QUICK_VARIABLES = 2
# New graphs join a group's leaders so many times as fast, which bounds the work that is repeated.
_GROWTH = 3


def split_groups(
    graphs: GraphCollection, groups: Ints, logic: Logic, depth: int | None = None, jobs: int = 1
) -> Ints:
    """Numbers the graphs alike exactly when they are in one group and the logic cannot part them.

    Graphs that a fragment of the logic tells apart never need to be in one frame. So each fragment
    in turn splits the groups, and the next one sees only the graphs that are still in company.
    Frames of assignments are large, so a copy of another graph is kept out of them too.
    """
    own = original_of = np.arange(len(graphs))

    def in_company() -> Ints:
        is_original = original_of == own
        return np.flatnonzero(is_original & (np.bincount(groups, is_original)[groups] > 1))

    for fragment, bound in _fragments(logic, depth):
        if fragment.modalities.variables == _QUICK_VARIABLES and len(rows := in_company()):
            original_of = own.copy()
            original_of[rows] = rows[originals(graphs[rows], groups[rows])]
        rows = in_company()
        if not len(rows):
            break
        rows = rows[np.lexsort((graphs.sizes[rows], groups[rows]))]
        is_quick = fragment.modalities.variables <= _QUICK_VARIABLES
        _check_largest_pair(graphs, groups, rows, fragment if is_quick else logic)
        starts = offsets_of(np.unique(groups[rows], return_counts=True)[1])
        costs = np.add.reduceat(assignment_counts(graphs, fragment)[rows], starts[:-1])
        runs = batches(costs, BATCH_ASSIGNMENTS)
        parts = [graphs[rows[starts[run.start] : starts[run.stop]]] for run in runs]
        job, workers = partial(_classes, fragment, bound), jobs if len(parts) > 1 else 1
        classes = np.zeros(len(graphs), dtype=np.int64)
        classes[rows] = np.concatenate(list(run_jobs(job, parts, str(fragment), jobs=workers)))
        groups = encode(zip(groups.tolist(), classes[original_of].tolist(), strict=True))[0]
    return groups


def _fragments(logic: Logic, depth: int | None) -> Iterator[tuple[Logic, int | None]]:
    """Logics and depths whose sentences the logic can all express, ending with its own."""
    count = logic.modalities.variables
    # Two variables can count successors. Other quantifiers, such as majority, may not relativize.
    if count > 1 and Graded() in logic.members and depth != 0:
        yield logic.plain, depth and depth - 1
    for fewer in range(1, count):
        yield Logic(logic.plain, Modalities(variables=fewer)), depth
    yield logic, depth


def _check_largest_pair(graphs: GraphCollection, groups: Ints, rows: Ints, logic: Logic) -> None:
    """Any two graphs of a group must fit in a frame. The rows are sorted by group and size."""
    costs = assignment_counts(graphs, logic)[rows]
    is_pair = groups[rows[:-1]] == groups[rows[1:]]
    first = int(np.argmax((costs[:-1] + costs[1:]) * is_pair))
    check_frames(graphs[rows[first : first + 2]], [logic])


def _classes(logic: Logic, depth: int | None, graphs: GraphCollection) -> Ints:
    """For each graph its leader: the first of its class. Only leaders meet the later batches."""
    if len(graphs) == 2:  # stops as soon as they differ
        return np.array([0, int(wl.graphs_differ(graphs[0], graphs[1], logic, depth))])
    costs, leader_of = assignment_counts(graphs, logic), np.arange(len(graphs))
    leaders, done = leader_of[:0].copy(), 0
    while done < len(graphs):
        budget = max(BATCH_ASSIGNMENTS, _GROWTH * costs[leaders].sum())
        stop = done + next(batches(costs[done:], budget)).stop
        rows = np.concatenate([leaders, np.arange(done, stop)])
        if len(rows) > 1:
            classes = wl.graph_classes(graphs[rows], logic, depth)
            _, first, number = np.unique(classes, return_index=True, return_inverse=True)
            leader_of[rows] = rows[first[number]]
        leaders, done = rows[leader_of[rows] == rows], stop
    return leader_of
