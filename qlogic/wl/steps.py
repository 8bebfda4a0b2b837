"""One step of a round: splitting some classes by the colors of their members' neighbors.

Only what can have changed is recomputed, after Jacobs and Wißmann (POPL 2023). A step signs the
predecessors of what changed color since it was last taken, and one untouched member of each of
their classes, since a signed member may still agree with those.

Between steps, this is kept true: two subjects of one class have equal signatures over the
objects' classes that the step has `noticed`.
"""

from typing import NamedTuple

import numpy as np

from qlogic.frame import Adjacency
from qlogic.jit import inline, subroutine
from qlogic.model.arrays import Ints
from qlogic.wl.counters import Counters, counters
from qlogic.wl.hubs import Hubs, follow_class, tally_changes
from qlogic.wl.partition import Partition, mark, mark_all, split
from qlogic.wl.rows import Ragged, Rows, clear
from qlogic.wl.signature import WHOLE, Signer, Signing, sign_rows
from qlogic.wl.tally import tally

__all__ = ["Scratch", "Step", "take_step"]

# When more than one object in this many has moved, signing all subjects in order is quicker than
# chasing predecessors through memory. That can happen in only O(log n) rounds.
CROWD = 6
# Such a crowded step fetches the edges of this many subjects at a time.
BLOCK_SIZE = 64


class Step(NamedTuple):
    """`graph` has a row for each of the `subjects`, whose targets are among the `objects`."""

    graph: Adjacency
    subjects: Partition
    objects: Partition
    by_logic: bool  # whether subjects are grouped by their signatures, or else by their tallies
    incoming: Ints  # offsets, by object, into `predecessors`. Both are filled when first needed
    predecessors: Ints
    hubs: Hubs
    state: Counters  # how many of the objects' classes were `noticed`; whether it is `crowded`

    @classmethod
    def of(
        cls, graph: Adjacency, subjects: Partition, objects: Partition, *, by_logic: bool
    ) -> "Step":
        count = len(objects.color) if len(graph.targets) else 0
        incoming, predecessors = np.zeros(count + 1, np.int32), np.empty_like(graph.targets)
        state = counters(noticed=0, crowded=False)
        return cls(graph, subjects, objects, by_logic, incoming, predecessors, Hubs.none(), state)

    def with_hubs(self) -> "Step":
        """This step with counters at its hubs. They are filled by noticing every class anew."""
        hubs = Hubs.of(self.graph, len(self.objects.color))
        if len(hubs.bundle):
            self.state["noticed"] = 0
        return self._replace(hubs=hubs)


class Scratch(NamedTuple):
    """Room to work in, which all steps share."""

    moved: Ints  # the objects that changed color
    tallies: Rows  # the distinct ones of the class at hand
    signatures: Rows
    signature_of: Ints  # each tally's
    deferred: Ragged  # the tallies of the classes that lack decision diagrams
    first_deferred: Ints  # for each touched class, where those begin; or -1
    last_seen: Ints  # for `tally`
    # The `work` done; how many tallies are `deferred`, and whether those are `numbered`; the
    # `block` last fetched, and a `sink` for what was read.
    state: Counters

    @classmethod
    def of(cls, rows: int, edges: int) -> "Scratch":
        """For graphs with at most this many subjects, objects and edges."""
        items = rows + 2 * edges
        return cls(
            moved=np.empty(rows, dtype=np.int32),
            tallies=Rows.empty(rows, items),
            signatures=Rows.empty(rows, items),
            signature_of=np.empty(rows, dtype=np.int32),
            deferred=Ragged(np.zeros(rows + 1, dtype=np.int64), np.empty(items, dtype=np.int64)),
            first_deferred=np.empty(rows, dtype=np.int32),
            last_seen=np.zeros(rows, dtype=np.int32),
            state=counters(work=0, deferred=0, numbered=False, block=-1, sink=0),
        )

    def number_deferred(self, signer: Signer) -> None:
        """Fill in `signature_of` for the deferred tallies."""
        count, (starts, data) = int(self.state["deferred"]), self.deferred
        self.signature_of[:count] = signer.number(
            Ragged(starts[: count + 1], data[: starts[count]])
        )
        self.state["numbered"] = True


@inline
def take_step(step: Step, signing: Signing, scratch: Scratch, round_number: int) -> bool:
    """Split the subjects' classes.

    If some tallies are deferred, split none and return False. The step is then taken again, after
    `number_deferred`.
    """
    if len(step.graph.targets) == 0:
        return True
    subjects = step.subjects
    if not scratch.state["deferred"]:
        _mark_affected(step, scratch, round_number)
        for i in range(subjects.state["touched"]):
            is_done = _group(step, signing, scratch, subjects.touched[i], round_number)
            scratch.first_deferred[i] = -1 if is_done else _defer(scratch)
    if scratch.state["deferred"]:
        if not scratch.state["numbered"]:
            return False
        for i in range(subjects.state["touched"]):
            if scratch.first_deferred[i] >= 0:
                _regroup(subjects, subjects.touched[i], scratch, scratch.first_deferred[i])
        scratch.state["deferred"] = scratch.state["numbered"] = 0
    # Only now may colors change, since the subjects may be the objects too.
    for i in range(subjects.state["touched"]):
        split(subjects, subjects.touched[i], round_number)
    subjects.state["touched"] = 0
    return True


@inline
def _mark_affected(step: Step, scratch: Scratch, round_number: int) -> None:
    """Notice the objects' new classes, and mark the predecessors of their members."""
    objects, moved = step.objects, 0
    for color in range(step.state["noticed"], objects.state["classes"]):
        if len(step.hubs.bundle):
            follow_class(step.hubs, objects, color, round_number)
        for i in range(objects.first[color], objects.first[color] + objects.size[color]):
            scratch.moved[moved] = objects.members[i]  # a copy, since marking reorders members
            moved += 1
    step.state["noticed"] = objects.state["classes"]
    step.state["crowded"] = moved * CROWD >= len(objects.color)
    work = moved
    if step.state["crowded"]:
        mark_all(step.subjects)
    else:
        if moved and step.incoming[-1] == 0:
            _list_predecessors(step.graph, step.incoming, step.predecessors)
        for i in range(moved):
            for edge in range(step.incoming[scratch.moved[i]], step.incoming[scratch.moved[i] + 1]):
                mark(step.subjects, step.predecessors[edge])
                work += 1
    scratch.state["work"] += work


@subroutine
def _list_predecessors(graph: Adjacency, incoming: Ints, predecessors: Ints) -> None:
    """A counting sort, in which `incoming` moves from the end of each list to its start."""
    for target in graph.targets:
        incoming[target] += 1
    for target in range(1, len(incoming)):
        incoming[target] += incoming[target - 1]
    for row in range(len(graph.offsets) - 2, -1, -1):
        for edge in range(graph.offsets[row], graph.offsets[row + 1]):
            incoming[graph.targets[edge]] -= 1
            predecessors[incoming[graph.targets[edge]]] = row


@inline
def _group(step: Step, signing: Signing, scratch: Scratch, color: int, round_number: int) -> bool:
    """Set the `group` of a class's marked members. False if it is only by tally so far."""
    subjects, tallies = step.subjects, scratch.tallies
    _group_by_tally(step, scratch, color, round_number)
    distinct = tallies.state["count"]
    if distinct > 1 and step.by_logic and signing.form != WHOLE:  # no logic parts equal tallies
        clear(scratch.signatures, distinct)
        rows = Ragged(tallies.starts, tallies.data)
        if not sign_rows(signing, rows, distinct, scratch.signatures, scratch.signature_of):
            return False
        _regroup(subjects, color, scratch, 0)
    return True


@inline
def _regroup(subjects: Partition, color: int, scratch: Scratch, first_tally: int) -> None:
    """From groups by tally to groups by signature. The class's tallies begin at this place."""
    numbers = scratch.signature_of[first_tally:]
    for i in range(subjects.first[color], subjects.first[color] + subjects.marked[color]):
        subjects.group[i] = numbers[subjects.group[i]] - numbers[0]


@subroutine
def _defer(scratch: Scratch) -> int:
    """Add the tallies at hand to the deferred ones, and return the place of the first."""
    tallies, deferred, first = scratch.tallies, scratch.deferred, int(scratch.state["deferred"])
    count, start = tallies.state["count"], deferred.starts[first]
    for i in range(1, count + 1):
        deferred.starts[first + i] = start + tallies.starts[i]
    for i in range(tallies.starts[count]):
        deferred.data[start + i] = tallies.data[i]
    scratch.state["deferred"] += count
    return first


@inline
def _group_by_tally(step: Step, scratch: Scratch, color: int, round_number: int) -> None:
    subjects, offsets = step.subjects, step.graph.offsets
    first, marked = int(subjects.first[color]), int(subjects.marked[color])
    only_hubs, i = len(step.hubs.bundle) > 0, first
    while only_hubs and i < first + marked:
        member = subjects.members[i]
        only_hubs, i = offsets[member + 1] - offsets[member] > step.hubs.degree, i + 1
    # Going backwards from the first unmarked member, if there is one, makes its group number 0.
    work = tallied = min(marked + 1, subjects.size[color])
    clear(scratch.tallies, tallied)
    for i in range(first + tallied - 1, first - 1, -1):
        member = subjects.members[i]
        if step.state["crowded"] and scratch.state["block"] != i // BLOCK_SIZE:
            _prefetch(step.graph, subjects.members, step.objects.color, i // BLOCK_SIZE, scratch)
        if only_hubs:
            subjects.group[i] = tally_changes(step.hubs, member, round_number, scratch.tallies)
        else:
            subjects.group[i] = tally(
                step.graph, member, color, step.objects.color, scratch.last_seen, scratch.tallies
            )
            work += offsets[member + 1] - offsets[member]
    scratch.state["work"] += work


@subroutine
def _prefetch(graph: Adjacency, members: Ints, colors: Ints, block: int, scratch: Scratch) -> None:
    """Read what a block of members will need, in plain loops whose cache misses overlap.

    It changes no result, and pays on frames that outgrow the processor's cache. The sum is
    stored only so that the compiler keeps the reads.
    """
    (offsets, targets, relations), total = graph, 0
    rows = members[block * BLOCK_SIZE : min((block + 1) * BLOCK_SIZE, len(offsets) - 1)]
    for row in rows:
        if offsets[row] < len(targets):
            total += targets[offsets[row]] + relations[offsets[row]]
    for row in rows:
        for edge in range(offsets[row], min(offsets[row + 1], offsets[row] + BLOCK_SIZE)):
            total += colors[targets[edge]]
    scratch.state["block"], scratch.state["sink"] = block, total
