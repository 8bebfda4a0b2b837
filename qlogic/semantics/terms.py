"""Relation terms: as fixpoints under `some` and `all`, and as sets of worlds under the others."""

import itertools
from collections.abc import Callable, Iterable, Iterator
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
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import checkpoint
from qlogic.semantics.counting import distinct_pairs, owners

__all__ = [
    "Paths",
    "Transition",
    "automaton",
    "in_single_steps",
    "is_single_step",
    "needs_no_count",
    "product",
    "witness_value",
]

# From a state, along a single step, to a state. None stays at the world.
Transition = tuple[int, Step | None, int]

MAX_MEMBERS = 100_000_000  # of all the distinct sets that one term gives
MAX_SEARCH = 2_000_000_000  # edges followed to find them
BATCH_MEMBERS = 1_000_000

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
    if not isinstance(node, Modality) or not needs_no_count(node):
        return None
    if not isinstance(term := node.relation, Term) or is_single_step(term):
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
) -> Any:
    """An automaton run on a model, as a sparse matrix. (state, w) is node `state * size + w`.

    An entry is the number of the model's edges that it follows: 1, or next to none.
    """
    from scipy.sparse import csr_array

    worlds, sources, targets, lengths = np.arange(size), [], [], []
    total = last_state = 0
    for source, step, target in transitions:
        tails, heads = (worlds, worlds) if step is None else edges(step)
        if (total := total + size + len(tails)) > MAX_MEMBERS:
            raise LimitError(f"a search among over {MAX_MEMBERS:,} steps")
        sources.append(tails + source * size)
        targets.append(heads + target * size)
        lengths.append(np.full(len(tails), 1e-9 if step is None else 1.0))
        last_state = max(last_state, source, target)
    nodes = (last_state + 1) * size
    ends = np.concatenate(sources, dtype=np.int32), np.concatenate(targets, dtype=np.int32)
    graph = csr_array((np.concatenate(lengths), ends), shape=(nodes, nodes))
    np.minimum(graph.data, 1, out=graph.data)  # parallel edges were added up
    return graph


class Paths:
    """The paths that a term describes, as the `product` of its automaton and the model.

    The term leads from w to v exactly if that has a path from (0, w) to (1, v). No edge leaves
    state 1.
    """

    def __init__(self, term: Term, size: int, edges: Callable[[Step], tuple[Ints, Ints]]) -> None:
        self._term, self._size = term, size
        transitions = list(automaton(term, 0, 1, itertools.count(2)))
        self._has_stars = any(step is None for _, step, _ in transitions)
        try:
            self._graph = product(transitions, size, edges)
        except LimitError as error:
            raise self._too_large(str(error)) from None

    def reached(self, world: int) -> list[int]:
        """The worlds that the term leads to from this one."""
        from scipy.sparse.csgraph import breadth_first_order

        nodes = breadth_first_order(self._graph, world, return_predecessors=False)
        worlds: list[int] = np.sort(nodes[nodes // self._size == 1] - self._size).tolist()
        return worlds

    def neighborhoods(self) -> tuple[Ints, Ints, Ints]:
        """As in `Structure`. The worlds of a strongly connected component share a set."""
        component, offsets, successors = self._condensed()
        starts, of = np.unique(component[: self._size], return_inverse=True)
        world_of = np.full(len(offsets) - 1, -1, dtype=np.int32)
        world_of[component[self._size : 2 * self._size]] = np.arange(self._size)
        visitor, stack = np.full_like(world_of, -1), np.empty_like(world_of)
        # In random order, the first few sets tell how large all of them are.
        order = np.random.default_rng(0).permutation(len(starts))
        starts, place = starts[order], np.empty_like(order)
        place[order] = np.arange(len(order))
        sizes = np.zeros(len(starts), dtype=np.int64)
        room = np.empty(self._size + BATCH_MEMBERS, dtype=np.int32)
        batches, done, found, work = [room[:0]], 0, 0, 0
        while done < len(starts):
            checkpoint()
            batch = slice(done, done + min(max(done, 16), 1 + 10**8 * (done + 16) // (work + 1)))
            kernel = _search.sized(min(len(starts[batch]), 30) * (len(successors) + 1))
            graph = offsets, successors, world_of, visitor, stack
            searched, listed, steps = kernel(starts[batch], *graph, sizes[batch], room, self._size)
            batches.append(room[:listed].copy())
            done, found, work = done + searched, found + listed, work + steps
            share = min(1, 4 * done / len(starts))  # of each limit, with room for bad luck
            if found > share * MAX_MEMBERS or work > share * MAX_SEARCH:
                pairs, steps = (count * len(starts) // done for count in (found, work))
                raise self._too_large(
                    f"about {pairs:,} pairs of worlds, found in {steps:,} steps, and the limits "
                    f"are {MAX_MEMBERS:,} and {MAX_SEARCH:,}"
                )
        return offsets_of(sizes), np.concatenate(batches), place[of]

    def _condensed(self) -> tuple[Ints, Ints, Ints]:
        """Each node's component, and the edges between components as offsets and successors."""
        from scipy.sparse.csgraph import connected_components

        if not self._has_stars:  # so it has no cycles
            return np.arange(self._graph.shape[0]), self._graph.indptr, self._graph.indices
        count, component = connected_components(self._graph, connection="strong")
        tails, heads = component[owners(self._graph.indptr)], component[self._graph.indices]
        offsets, heads = distinct_pairs(count, tails[tails != heads], heads[tails != heads])
        # A component with one successor reaches the same worlds as that successor: skip ahead.
        for _ in range(2):
            ahead, single = np.arange(count, dtype=np.int32), np.diff(offsets) == 1
            ahead[single] = heads[offsets[:-1][single]]
            while not np.array_equal(further := ahead[ahead], ahead):
                ahead = further
            component = ahead[component]
            offsets, heads = distinct_pairs(count, owners(offsets), ahead[heads])
        return component, offsets, heads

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
    stack: Any,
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
        stack[0], height, sizes[i] = start, 1, 0
        while height:
            height -= 1
            here = stack[height]
            if world_of[here] >= 0:
                sizes[i] += 1
                members[listed] = world_of[here]
                listed += 1
            for edge in range(offsets[here], offsets[here + 1]):
                work += 1
                if visitor[successors[edge]] != start:
                    visitor[successors[edge]] = start
                    stack[height] = successors[edge]
                    height += 1
    return len(starts), listed, work
