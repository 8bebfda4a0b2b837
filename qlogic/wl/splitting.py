"""Refinement to stability, recomputing only what can have changed.

After Jacobs and Wißmann (POPL 2023), but round by round, so that each round's partition is exactly
the equivalence of that depth. A round signs the predecessors of the worlds that changed color, and
one untouched member of each of their classes, since a signed world may still agree with those.
"""

import math
from typing import NamedTuple

import numpy as np

from qlogic.jit import Kernel, inline, subroutine
from qlogic.logic import Logic
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import task
from qlogic.wl.diagram import DiagramTooLarge
from qlogic.wl.hubs import Hubs, follow_class, tally_changes
from qlogic.wl.partition import CLASSES, TOUCHED, Partition, mark, mark_all, split
from qlogic.wl.rows import COUNT, Ragged, Rows, clear
from qlogic.wl.signature import CAPPED, WHOLE, Signer, Signing, blame, sign_rows
from qlogic.wl.split_tree import SplitTree
from qlogic.wl.tally import Graph, tally

__all__ = ["Splitter"]

STABLE, STOPPED, PAUSED, WAITING = range(4)
# The last finished round; the first class not yet announced; whether this round is crowded; the
# block last fetched; and a place to store what was read, so that the compiler keeps the reads.
ROUND, FRESH, CROWDED, BLOCK, SINK = range(5)

# When more than one world in this many has moved, signing all worlds in order is quicker than
# chasing predecessors through memory. That can happen in only O(log n) rounds.
CROWD = 6
# Such a round fetches the edges of this many worlds at a time.
BLOCK_SIZE = 64


class _Loop(NamedTuple):
    graph: Graph
    incoming: Ints  # offsets, by target, into `predecessors`
    predecessors: Ints
    partition: Partition
    hubs: Hubs
    tallies: Rows  # of the class being signed
    signatures: Rows
    numbers: Ints  # scratch: the signature of each tally, or the worlds that moved
    state: Ints  # indexed by ROUND, FRESH and the rest


class Splitter:
    """Runs rounds on request, and can go on from where it stopped."""

    def __init__(self, model: KripkeModel, logic: Logic) -> None:
        self._model = model
        self._signer = Signer(logic, model.max_degree, _has_dead_end(model))
        size, graph = len(model.worlds), Graph(*model.adjacency[:3])
        incoming = offsets_of(np.bincount(graph.targets, minlength=size))
        # Sorting the pairs as single numbers is several times faster than an argsort.
        pairs = graph.targets.astype(np.int64) << 32
        pairs |= model.adjacency.sources()
        pairs.sort()
        room = size + 2 * model.edge_count
        self._loop = _Loop(
            graph,
            incoming,
            pairs.astype(np.int32),
            Partition.of(model.labels.ids, len(model.labels.sets)),
            Hubs.of(model, wanted=self._signer.signing.form in (WHOLE, CAPPED)),
            Rows.empty(size, room),
            Rows.empty(size, room),
            np.empty(size, dtype=np.int32),
            np.zeros(5, dtype=np.int64),
        )

    def run(
        self, depth: int | None, until_parted: tuple[int, int] = (0, 0), passes: float = math.inf
    ) -> SplitTree:
        """Refine up to a round, or to stability.

        It stops early once the two given worlds differ, or after about so many passes' work.
        """
        loop, size = self._loop, len(self._model.worlds)
        last_round = size if depth is None else min(depth, size)
        # Kernels cannot be interrupted, so they return after about this much work.
        budget = 2 * (size + self._model.edge_count)
        with task("refining") as progress:
            status = PAUSED if size else STABLE
            while status in (PAUSED, WAITING) and passes > 0:
                passes -= 1
                progress.advance(note=f"round {loop.state[ROUND]:,}")
                if status == WAITING:
                    self._catch_up()
                signing = self._signer.signing
                status = _run.sized(2 * budget)(loop, signing, last_round, *until_parted, budget)
        p, count = loop.partition, int(loop.partition.counts[CLASSES])
        rounds = None if status == STABLE or count == size else int(loop.state[ROUND])
        return SplitTree(
            p.color[:size].copy(), p.parent[:count].copy(), p.born[:count].copy(), rounds
        )

    def _catch_up(self) -> None:
        try:
            self._signer.catch_up()
        except DiagramTooLarge as error:
            raise blame(error, self._model, self._loop.partition.color) from None


def _has_dead_end(model: KripkeModel) -> bool:
    return len(model.relations) != 1 or not np.diff(model.adjacency.offsets).all()


@Kernel
def _run(loop: _Loop, signing: Signing, last_round: int, left: int, right: int, budget: int) -> int:
    p, state = loop.partition, loop.state
    while state[ROUND] < last_round and p.color[left] == p.color[right]:
        if budget < 0:
            return PAUSED
        round_number = state[ROUND] + 1
        budget -= _announce(loop, round_number)
        complete = True
        for i in range(p.counts[TOUCHED]):
            work = _group(loop, signing, p.touched[i], round_number)
            complete, budget = complete and work > 0, budget - work
        if not complete:
            return WAITING
        for i in range(p.counts[TOUCHED]):
            split(p, p.touched[i], round_number)
        p.counts[TOUCHED], state[ROUND] = 0, round_number
        if p.counts[CLASSES] == state[FRESH]:
            return STABLE
    return STOPPED


@inline
def _announce(loop: _Loop, round_number: int) -> int:
    """Mark the predecessors of the worlds in fresh classes. Returns the work done."""
    p, moved, work = loop.partition, 0, 0
    for color in range(loop.state[FRESH], p.counts[CLASSES]):
        if len(loop.hubs.bundle):
            follow_class(loop.hubs, p, color, round_number)
        for i in range(p.first[color], p.first[color] + p.size[color]):
            loop.numbers[moved] = p.members[i]  # a copy, since marking reorders the members
            moved += 1
    loop.state[FRESH] = p.counts[CLASSES]
    loop.state[CROWDED] = moved * CROWD > len(loop.numbers)
    if loop.state[CROWDED]:
        mark_all(p)
        return moved
    for i in range(moved):
        for edge in range(loop.incoming[loop.numbers[i]], loop.incoming[loop.numbers[i] + 1]):
            mark(p, loop.predecessors[edge])
            work += 1
    return work


@inline
def _group(loop: _Loop, signing: Signing, color: int, round_number: int) -> int:
    """Group a class's marked worlds by signature. Returns the work done, or 0 if it must wait."""
    p, offsets, tallies = loop.partition, loop.graph.offsets, loop.tallies
    first, marked = int(p.first[color]), int(p.marked[color])
    all_hubs, i = len(loop.hubs.bundle) > 0, first
    while all_hubs and i < first + marked:
        all_hubs = offsets[p.members[i] + 1] - offsets[p.members[i]] > loop.hubs.degree
        i += 1
    # Going backwards from the first unmarked world, if there is one, makes its group number 0.
    work = signed = min(marked + 1, p.size[color])
    clear(tallies, signed)
    for i in range(first + signed - 1, first - 1, -1):
        world = p.members[i]
        if loop.state[CROWDED] and loop.state[BLOCK] != i // BLOCK_SIZE:
            _prefetch(loop, i // BLOCK_SIZE)
        if all_hubs:
            p.group[i] = tally_changes(loop.hubs, world, round_number, tallies)
        else:
            p.group[i] = tally(loop.graph, p.color, world, tallies)
            work += offsets[world + 1] - offsets[world]
    distinct = tallies.state[COUNT]
    if distinct > 1 and signing.form != WHOLE:  # no logic parts equal tallies
        clear(loop.signatures, distinct)
        rows = Ragged(tallies.starts, tallies.data)
        if not sign_rows(signing, rows, distinct, loop.signatures, loop.numbers):
            return 0
        for i in range(first, first + marked):
            p.group[i] = loop.numbers[p.group[i]]
    return int(work)


@subroutine
def _prefetch(loop: _Loop, block: int) -> None:
    """Read what a block of members will need, in plain loops whose cache misses overlap.

    It changes no result, and pays on models that outgrow the processor's cache.
    """
    (offsets, targets, relations), p, total = loop.graph, loop.partition, 0
    worlds = p.members[block * BLOCK_SIZE : min((block + 1) * BLOCK_SIZE, len(loop.numbers))]
    for world in worlds:
        if offsets[world] < len(targets):
            total += targets[offsets[world]] + relations[offsets[world]]
    for world in worlds:
        for edge in range(offsets[world], min(offsets[world + 1], offsets[world] + BLOCK_SIZE)):
            total += p.color[targets[edge]]
    loop.state[BLOCK], loop.state[SINK] = block, total
