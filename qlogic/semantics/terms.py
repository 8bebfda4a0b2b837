"""Relation terms: as fixpoints under `some` and `all`, and as sets of worlds under the others."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from qlogic.errors import LimitError
from qlogic.jit import Kernel
from qlogic.logic import (
    SOME,
    Box,
    Composition,
    Converse,
    Diamond,
    Formula,
    Modality,
    Mu,
    Not,
    Or,
    Quantifier,
    SetVariable,
    Star,
    Step,
    Term,
    Union,
    disjunction,
)
from qlogic.logic.builtin import PLAIN, atleast, atmost, exactly, morethan
from qlogic.model.arrays import Ints, distinct_pairs, offsets_of, owners
from qlogic.progress import checkpoint

__all__ = [
    "Paths",
    "Transition",
    "automaton",
    "in_single_steps",
    "is_single_step",
    "needs_no_count",
    "product",
    "strong_components",
    "witness_value",
]

# From a state, along a single step, to a state. None stays at the world.
Transition = tuple[int, Step | None, int]

MAX_MEMBERS = 100_000_000  # of all the distinct sets that one term gives
MAX_SEARCH = 2_000_000_000  # edges followed to find them
BATCH_MEMBERS = 1_000_000
MEMBERS_PER_STEP = 4  # So many are counted while a fixpoint follows one edge.
BRIEF_SEARCH = 20_000  # So many edges are followed sooner than components are found.

# These are `some`, once the argument and the answer are negated or not.
_LIKE_SOME: dict[Quantifier, tuple[bool, bool]] = {
    **dict.fromkeys([SOME, atleast(1), morethan(0)], (False, False)),
    **dict.fromkeys([atmost(0), exactly(0)], (False, True)),
    PLAIN["all"]: (True, True),
}


def is_single_step(term: Step) -> bool:
    """Whether a term follows exactly one edge, forward or backward."""
    if isinstance(term, Converse | Union):
        return all(map(is_single_step, term.parts))
    return not isinstance(term, Star | Composition)


def needs_no_count(node: Modality) -> bool:
    return node.quantifier in _LIKE_SOME


def witness_value(node: Modality, value: bool) -> bool | None:
    """If one world is enough to give a modality this value: what its argument must be there."""
    if not needs_no_count(node):
        return None
    inside, outside = _negations(node)
    return not inside if value != outside else None


def _negations(node: Modality) -> list[bool]:
    return [negated != isinstance(node, Box) for negated in _LIKE_SOME[node.quantifier]]


def in_single_steps(node: Formula) -> Formula | None:
    """The same formula with fixpoints in place of its term, if its quantifier allows that.

    >>> from qlogic.logic import parse
    >>> print(in_single_steps(parse("<@a;converse(b|c)*>p")))
    <@a>(mu Z0. p | <@converse(b|c)>Z0)
    """
    if not isinstance(node, Modality) or not isinstance(term := node.relation, Term):
        return None
    if is_single_step(term) or not needs_no_count(node):
        return None
    inside, outside = _negations(node)
    some = _some(term, Not(node.children[0]) if inside else node.children[0], backward=False)
    return Not(some) if outside else some


def _some(term: Step, goal: Formula, backward: bool) -> Formula:
    """<@term>goal, or <@converse(term)>goal."""
    if is_single_step(term):
        return Diamond(SOME, goal, relation=Converse(term) if backward else term)
    match term:
        case Converse():
            return _some(term.of, goal, not backward)
        case Composition():
            for part in term.parts if backward else reversed(term.parts):
                goal = _some(part, goal, backward)
            return goal
        case Union():
            return disjunction(_some(part, goal, backward) for part in _alternatives(term))
    assert isinstance(term, Star)
    name = next(z for i in itertools.count() if (z := f"Z{i}") not in goal.free_set_variables)
    return Mu(name, Or(goal, _some(term.of, SetVariable(name), backward)))


def _alternatives(union: Union) -> list[Step]:
    """Its parts, with all the single steps among them as one."""
    single = [part for part in union.parts if is_single_step(part)]
    longer = [part for part in union.parts if not is_single_step(part)]
    return [Union.of_all(single), *longer] if single else longer


def automaton(
    term: Step, source: int, target: int, states: Iterator[int], backward: bool = False
) -> Iterator[Transition]:
    """Transitions whose paths from source to target spell the term. It draws on fresh `states`."""
    if is_single_step(term):
        yield source, Converse(term) if backward else term, target
    elif isinstance(term, Converse):
        yield from automaton(term.of, source, target, states, not backward)
    elif isinstance(term, Union):
        for part in _alternatives(term):
            yield from automaton(part, source, target, states, backward)
    elif isinstance(term, Composition):
        stops = [source, *(next(states) for _ in term.parts[1:]), target]
        for i, part in enumerate(term.parts[:: -1 if backward else 1]):
            yield from automaton(part, stops[i], stops[i + 1], states, backward)
    elif isinstance(term, Star):
        loop = next(states)
        yield from [(source, None, loop), (loop, None, target)]
        yield from automaton(term.of, loop, loop, states, backward)


def product(
    transitions: Iterable[Transition], size: int, edges: Callable[[Step], tuple[Ints, Ints]]
) -> tuple[int, list[Ints], list[Ints]]:
    """An automaton run on a model: its number of nodes, and each transition's tails and heads.

    (state, w) is node `state * size + w`.
    """
    worlds, sources, targets = np.arange(size, dtype=np.int32), [], []
    total = last_state = 0
    for source, step, target in transitions:
        tails, heads = (worlds, worlds) if step is None else edges(step)
        if (total := total + size + len(tails)) > MAX_MEMBERS:
            raise LimitError(f"a search among over {MAX_MEMBERS:,} steps")
        sources.append(tails + source * size)
        targets.append(heads + target * size)
        last_state = max(last_state, source, target)
    return (last_state + 1) * size, sources, targets


def strong_components(offsets: Ints, successors: Ints) -> Ints:
    """The number of each node's strongly connected component. No edge may come twice."""
    from scipy.sparse import csgraph, csr_array

    edges = np.ones(len(successors)), successors, offsets.astype(np.int32)
    graph = csr_array(edges, (len(offsets) - 1,) * 2)
    component: Ints = csgraph.connected_components(graph, connection="strong")[1]
    return component


class Paths:
    """The paths that a term describes, as the `product` of its automaton and the model.

    The term leads from w to v exactly if that has a path from (0, w) to (1, v). No edge enters
    state 0 or leaves state 1.
    """

    def __init__(self, term: Term, size: int, edges: Callable[[Step], tuple[Ints, Ints]]) -> None:
        self._term, self._size = term, size
        transitions = list(automaton(term, 0, 1, itertools.count(2)))
        self._has_stars = any(step is None for _, step, _ in transitions)
        try:
            nodes, tails, heads = product(transitions, size, edges)
        except LimitError as error:
            raise self._too_large(str(error)) from None
        self._graph = distinct_pairs(nodes, np.concatenate(tails), np.concatenate(heads))

    def reached(self, world: int) -> Sequence[int]:
        """The worlds that the term leads to from this one."""
        ends = np.arange(self._size, 2 * self._size)
        return np.sort(self._listed(np.array([world]), ends, *self._graph)[1]).data

    def neighborhoods(self, share: float = 1) -> tuple[Ints, Ints, Ints | None]:
        """As in `Structure`, within a share of the limits. A strong component may have one set."""
        size, graph = self._size, self._graph
        if size * len(graph[1]) <= BRIEF_SEARCH:
            return *self._listed(np.arange(size), np.arange(size, 2 * size), *graph), None
        component, offsets, successors = self._condensed()
        starts, of = np.unique(component[:size], return_inverse=True)
        # In random order, the first few sets tell how large all of them are.
        order = np.random.default_rng(0).permutation(len(starts))
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        ends = component[size : 2 * size]
        return *self._listed(starts[order], ends, offsets, successors, share), place[of]

    def few_neighborhoods(self) -> tuple[Ints, Ints, Ints | None]:
        """The same, but refused if they would take longer to go through than a fixpoint does."""
        return self.neighborhoods(min(1, MEMBERS_PER_STEP * len(self._graph[1]) / MAX_MEMBERS))

    def _listed(
        self, starts: Ints, ends: Ints, offsets: Ints, successors: Ints, share: float = 1
    ) -> tuple[Ints, Ints]:
        """The worlds that each start reaches in a graph, in which world w is the node `ends[w]`."""
        world_of, visitor, queue = np.full((3, len(offsets) - 1), -1, dtype=np.int32)
        world_of[ends] = np.arange(self._size)
        graph = offsets, successors, world_of, visitor, queue
        sizes = np.zeros(len(starts), dtype=np.int64)
        room = np.empty(self._size + min(self._size * len(starts), BATCH_MEMBERS), dtype=np.int32)
        batches, done, found, work = [room[:0]], 0, 0, 0
        while done < len(starts):
            checkpoint()
            batch = slice(done, done + min(max(done, 16), 1 + 10**8 * (done + 16) // (work + 1)))
            kernel = _search.sized(min(len(starts[batch]), 30) * (len(successors) + 1))
            searched, listed, steps = kernel(starts[batch], *graph, sizes[batch], room, self._size)
            batches.append(room[:listed].copy())
            done, found, work = done + searched, found + listed, work + steps
            due = share * min(1, 4 * done / len(starts))  # of each limit, with room for bad luck
            if found > due * MAX_MEMBERS or work > due * MAX_SEARCH:
                pairs, steps = (count * len(starts) // done for count in (found, work))
                raise self._too_large(
                    f"about {pairs:,} pairs of worlds, found in {steps:,} steps, and the limits "
                    f"are {MAX_MEMBERS:,} and {MAX_SEARCH:,}"
                )
        return offsets_of(sizes), np.concatenate(batches)

    def _condensed(self) -> tuple[Ints, Ints, Ints]:
        """Each node's component, and the edges between components as offsets and successors."""
        offsets, heads = self._graph
        count = len(offsets) - 1
        if not self._has_stars:  # so it has no cycles
            return np.arange(count), offsets, heads
        component = strong_components(offsets, heads)
        count = int(component.max(initial=-1)) + 1
        tails, heads = component[owners(offsets)], component[heads]
        offsets, heads = distinct_pairs(count, tails[tails != heads], heads[tails != heads])
        # A component with one successor reaches the same worlds as that successor: skip ahead.
        for _ in range(2):
            ahead, single = np.arange(count, dtype=np.int32), np.diff(offsets) == 1
            ahead[single] = heads[offsets[:-1][single]]
            while not np.array_equal(further := ahead[ahead], ahead):
                ahead = further
            component = ahead[component]
            offsets, heads = distinct_pairs(count, owners(offsets), ahead[heads])
        return component.astype(np.int64), offsets, heads

    def _too_large(self, what: str) -> LimitError:
        return LimitError(
            f"counting along @{self._term} takes {what}; some and all follow any term without "
            "listing where it leads"
        )


@Kernel
def _search(
    starts: Any,
    offsets: Any,
    successors: Any,
    world_of: Any,
    visitor: Any,
    queue: Any,
    sizes: Any,
    members: Any,
    worlds: int,
) -> tuple[int, int, int]:
    """List the worlds that each start reaches in `members`, and count them in `sizes`.

    `world_of` is -1 at a component where no path ends. `visitor` holds the last start that came to
    each component. Returns the numbers of starts done, of members, and of edges followed.
    """
    listed = work = 0
    for i in range(len(starts)):
        if listed + worlds > len(members):  # the next set might not fit
            return i, listed, work
        start = starts[i]
        queue[0], head, tail = start, 0, 1
        while head < tail:
            here = queue[head]
            head += 1
            if world_of[here] >= 0:
                sizes[i] += 1
                members[listed] = world_of[here]
                listed += 1
            for edge in range(offsets[here], offsets[here + 1]):
                work += 1
                if visitor[successors[edge]] != start:
                    visitor[successors[edge]] = start
                    queue[tail] = successors[edge]
                    tail += 1
    return len(starts), listed, work
