"""Fixpoints, by passing on each change once, through counters at the worlds.

As X grows toward `mu X. a`, each subformula of a changes its value at a world at most once, and
in a known direction; likewise as X shrinks toward `nu X. a`. A *gate* stands for one subformula
having its new value. It has a *cell* for each world, which counts the inputs that are still
missing, and *fires* at zero. A *wire* takes each cell that fires to the cells that it is an input
of. So the time is linear in the model for each subformula.

Inner fixpoints that move the same way are more gates of the same network. What cannot be counted
is *deferred*: it is evaluated afresh whenever the network has come to rest, until that adds
nothing. Those are a fixpoint that moves the other way, an announcement, a quantifier over a
variable, and a user's quantifier of several arguments.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from qlogic.errors import LimitError
from qlogic.jit import Kernel
from qlogic.logic import (
    SOME,
    WORLD,
    And,
    Announcement,
    Box,
    Diamond,
    Fixpoint,
    Formula,
    Implies,
    Modality,
    Mu,
    Not,
    Or,
    Relation,
    Scope,
    SetVariable,
    Variable,
)
from qlogic.logic.builtin import PLAIN
from qlogic.logic.formula import substitute
from qlogic.logic.monotonicity import bad_occurrence, trend
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import checkpoint
from qlogic.recursion import Nested, dependencies
from qlogic.semantics.counting import Neighborhoods
from qlogic.semantics.graphs import Given, Graphs
from qlogic.semantics.structure import Mask
from qlogic.semantics.terms import in_single_steps

__all__ = ["Network", "deciding_operands", "inputs_of"]

MAX_CELLS = 500_000_000

_NEVER = 2**30  # more inputs than any cell gets
_MORE, _MOST = PLAIN["more"], PLAIN["most"]

# The gate of each set variable that is free in a subformula.
_Bindings = frozenset[tuple[str, int]]
# For each cell of a gate, the cells that it is an input of; or None, for the cell of its own world.
_Links = tuple[Ints, Ints] | None


class _Evaluator(Protocol):
    def evaluate(self, formula: Formula) -> Nested[Mask]: ...

    def neighborhoods(self, relation: Relation) -> Neighborhoods: ...


class _Change(NamedTuple):
    """What a gate stands for: a subformula taking a value."""

    node: Formula
    value: bool
    bindings: _Bindings


def inputs_of(fixpoint: Fixpoint) -> list[Formula]:
    """The formulas without free set variables whose values its network is built from."""

    def parts(node: Formula) -> Sequence[Formula]:
        if not node.free_set_variables or isinstance(node, Announcement):
            return ()
        if (countable := _countable(node)) is not None:
            return [countable]
        return () if _binds_a_variable(node) else node.children

    return [node for node in dependencies(fixpoint.body, parts) if not node.free_set_variables]


def _binds_a_variable(node: Formula) -> bool:
    return isinstance(node, Modality) and isinstance(node.relation, Variable)


def _countable(node: Formula) -> Formula | None:
    """An equivalent of a modality that counters can follow, where it needs and has one."""
    if not isinstance(node, Modality):
        return None
    if node.relation == Variable(WORLD) and all(c.free_variables <= {WORLD} for c in node.children):
        return type(node)(node.quantifier, *node.children, relation=Scope.ALL_WORLDS)
    if node.quantifier == _MOST and not _binds_a_variable(node):
        among, wanted = node.children
        return Diamond(_MORE, among & wanted, among & ~wanted, relation=node.relation)
    return in_single_steps(node)


class Network:
    """The gates of one fixpoint without free set variables. Gate 0 is the fixpoint itself."""

    def __init__(
        self,
        fixpoint: Fixpoint,
        inputs: Mapping[Formula, Mask],
        graphs: Graphs,
        evaluator: _Evaluator,
    ) -> None:
        self._inputs, self._graphs, self._evaluator = inputs, graphs, evaluator
        self._require_monotone(fixpoint)
        self._changes = [_Change(fixpoint, isinstance(fixpoint, Mu), frozenset())]
        self._numbers: dict[_Change, int] = {}
        self._missing: dict[int, Ints] = {}  # of each gate's cells
        self._wires: list[tuple[int, int, _Links]] = []  # from a gate, to a gate
        self._deferred: dict[int, _Change] = {}
        self._cells = 0
        for gate, change in enumerate(self._changes):  # which grows meanwhile
            checkpoint()
            if gate not in self._missing:
                self._set(gate, self._define(gate, change))

    @property
    def is_linear(self) -> bool:
        """Whether nothing is deferred."""
        return not self._deferred

    def solve(self) -> Nested[Mask]:
        """The worlds of the fixpoint."""
        circuit = _Circuit([self._missing.pop(g) for g in range(len(self._changes))], self._wires)

        def value_of(gate: int) -> Mask:
            return circuit.fired(gate) if self._changes[gate].value else ~circuit.fired(gate)

        news = {gate: np.flatnonzero(circuit.fired(gate)) for gate in range(len(self._changes))}
        while True:
            self._order = circuit.fire(news)
            for gate, (node, value, bindings) in self._deferred.items():
                for name, bound in bindings:
                    node = substitute(node, name, Given(name, value_of(bound), self._graphs))
                changed = (yield self._evaluator.evaluate(node)) == value
                news[gate] = np.flatnonzero(changed & ~circuit.fired(gate))
            news = {gate: news[gate] for gate in self._deferred}
            if not any(map(len, news.values())):
                return value_of(0)

    def stages(self) -> Ints:
        """After `solve`, if it is linear: the stage at which each world changed, or else 0."""
        stages = np.zeros(self._graphs.size, dtype=np.int64)
        stages[self._order[0]] = self._order[1]
        return stages

    def _require_monotone(self, fixpoint: Fixpoint) -> None:
        below = fixpoint.body.subformulas(lambda f: f.free_set_variables)
        inner = [node for node in below if isinstance(node, Fixpoint) and node.free_set_variables]
        for node in [*inner, fixpoint]:
            if (occurrence := bad_occurrence(node, self._degrees)) is not None:
                raise occurrence.error()

    def _degrees(self, relation: Relation) -> list[int]:
        degrees: list[int] = self._evaluator.neighborhoods(relation).distinct_sizes.tolist()
        return degrees

    def _gate(self, node: Formula, value: bool, bindings: _Bindings) -> int:
        """The gate for a subformula taking a value. A new one is defined later."""
        while isinstance(node, Not) and node.free_set_variables:
            node, value = node.children[0], not value
        if isinstance(node, SetVariable):
            return dict(bindings)[node.name]
        needed = frozenset(pair for pair in bindings if pair[0] in node.free_set_variables)
        change = _Change(node, value, needed)
        if change not in self._numbers:
            self._numbers[change] = len(self._changes)
            self._changes.append(change)
        return self._numbers[change]

    def _set(self, gate: int, missing: Ints) -> None:
        self._missing[gate] = missing
        self._cells += len(missing)
        if self._cells > MAX_CELLS:
            raise LimitError(
                f"a fixpoint with {len(self._changes):,} or more parts, on {self._graphs.size:,} "
                f"worlds, is past the limit of {MAX_CELLS:,} counters"
            )

    def _define(self, gate: int, change: _Change) -> Ints:
        """Wire a gate to its inputs. Returns how many of them each cell waits for."""
        node, value, bindings = change
        if node not in self._inputs and _joins(node, value) and isinstance(node, Fixpoint):
            bindings = frozenset({**dict(bindings), node.variable: gate}.items())
            node = node.body
        # An operand that never changes needs no gate: it settles some cells, and leaves the rest.
        settled: list[tuple[Mask, int]] = []
        while node not in self._inputs:
            if isinstance(node, Not):
                node, value = node.children[0], not value
            elif (countable := _countable(node)) is not None:
                node = countable
            elif isinstance(node, And | Or | Implies):
                operands, both = deciding_operands(node, value)
                if operands[0][0] in self._inputs:
                    operands.reverse()
                if (fixed := self._inputs.get(operands[1][0])) is None:
                    break
                has_value = fixed if operands[1][1] else ~fixed
                settled.append((~has_value, _NEVER) if both else (has_value, 0))
                node, value = operands[0]
            else:
                break
        missing = self._wire(gate, node, value, bindings, alone=not settled)
        for cells, count in reversed(settled):
            np.putmask(missing, cells, count)
        return missing

    def _wire(
        self, gate: int, node: Formula, value: bool, bindings: _Bindings, alone: bool
    ) -> Ints:
        def waiting_for(count: int) -> Ints:
            return np.full(self._graphs.size, count, dtype=np.int32)

        if node in self._inputs:
            return np.where(self._inputs[node] == value, np.int32(0), np.int32(_NEVER))
        if isinstance(node, And | Or | Implies):
            operands, both = deciding_operands(node, value)
            self._wires += [(self._gate(*operand, bindings), gate, None) for operand in operands]
            return waiting_for(2 if both else 1)
        if isinstance(node, Modality) and _has_threshold(node):
            return self._modality(gate, node, value, bindings)
        if isinstance(node, SetVariable) or _joins(node, value) or not alone:
            self._wires.append((self._gate(node, value, bindings), gate, None))
            return waiting_for(1)
        self._deferred[gate] = _Change(node, value, bindings)
        return waiting_for(_NEVER)

    def _modality(self, gate: int, node: Modality, value: bool, bindings: _Bindings) -> Ints:
        sets = self._evaluator.neighborhoods(node.relation)
        needed, counted = _threshold(node, value, sets, lambda: self._degrees(node.relation))
        counter, missing = gate, needed
        if sets.of is not None:  # count once for each set, and tell the worlds that share it
            counter, missing = len(self._changes), np.ones(self._graphs.size, dtype=np.int32)
            self._changes.append(_Change(node, value, bindings))
            self._set(counter, needed)
            self._wires.append((counter, gate, sets.sharers))
        for argument, wanted in zip(node.children, counted, strict=False):
            source = self._gate(argument, wanted, bindings)
            self._wires.append((source, counter, sets.containing(self._graphs.size)))
        return missing


def _joins(node: Formula, value: bool) -> bool:
    """Whether it is a fixpoint whose iteration moves toward this value."""
    return isinstance(node, Fixpoint) and isinstance(node, Mu) == value


def _has_threshold(node: Modality) -> bool:
    return not _binds_a_variable(node) and (node.quantifier.width == 1 or node.quantifier == _MORE)


def deciding_operands(node: Formula, value: bool) -> tuple[list[tuple[Formula, bool]], bool]:
    """The values of its operands that give a connective this value, and whether it takes both."""
    left, right = node.children
    operands = [(left, value != isinstance(node, Implies)), (right, value)]
    return operands, isinstance(node, And) == value


def _threshold(
    node: Modality, value: bool, sets: Neighborhoods, degrees: Callable[[], Sequence[int]]
) -> tuple[Ints, list[bool]]:
    """How many times, in each set, an argument must take its value for the modality to take this.

    The second result is that value, for each argument that makes a difference.
    """
    if node.quantifier == _MORE:  # k1 > k2 means k1 + (n - k2) > n
        return (sets.sizes + value).astype(np.int32), [value, not value]
    answer = value != isinstance(node, Box)
    if node.quantifier == SOME:
        needed = np.ones(len(sets.offsets) - 1, np.int32) if answer else sets.sizes.astype(np.int32)
        return needed, [value]
    # The answers are monotone, so those that fall short come first.
    table, first_rows = sets.diagrams
    short = offsets_of(node.quantifier.holds_for_each(table) != answer)
    by_size = short[np.minimum(first_rows + np.arange(len(first_rows)) + 1, len(table))]
    by_size -= short[first_rows]
    rises, falls, _ = trend(node.quantifier, 0, degrees)
    return by_size.astype(np.int32).take(sets.sizes), [value == rises] if rises or falls else []


class _Circuit:
    """The cells and the wires of all gates, as the arrays that the kernel works on."""

    def __init__(self, missing: list[Ints], wires: list[tuple[int, int, _Links]]) -> None:
        self._first_cells = offsets_of([len(cells) for cells in missing])
        self._missing = _joined(missing, np.int32)
        wires = sorted(wires, key=lambda wire: wire[0])
        starts: dict[int, int] = {id(None): -1}  # of each distinct links among the offsets
        offsets: list[Ints] = []
        cells: list[Ints] = []
        rows = linked = 0
        for _, _, links in wires:
            if links is not None and id(links) not in starts:
                starts[id(links)] = rows
                offsets.append(links[0] + linked if linked else links[0])
                cells.append(links[1])
                rows, linked = rows + len(links[0]), linked + len(links[1])
        self._work = len(self._missing) + linked
        if self._work + rows > 2 * MAX_CELLS:
            raise LimitError(
                f"a fixpoint is past the limit of {2 * MAX_CELLS:,} counters and links"
            )
        self._wiring = (
            np.searchsorted([wire[0] for wire in wires], np.arange(len(missing) + 1)),
            np.array([(target, starts[id(links)]) for _, target, links in wires], np.int64).reshape(
                -1, 2
            ),
            _joined(offsets, np.int32),
            _joined(cells, np.int32),
        )

    def fired(self, gate: int) -> Mask:
        return self._cells_of(gate) <= 0

    def fire(self, news: Mapping[int, Ints]) -> tuple[Ints, Ints]:
        """Fire these cells of these gates, and all that follows. Returns gate 0's, with stages."""
        checkpoint()
        stack, height = np.empty((len(self._missing), 2), dtype=np.int32), 0
        queue, stages = np.empty((2, self._first_cells[1]), dtype=np.int32)
        tail = 0
        for gate, cells in news.items():
            self._cells_of(gate)[cells] = 0
            if gate == 0:
                tail = len(cells)
                queue[:tail], stages[:tail] = cells, 1
            else:
                stack[height : height + len(cells), 0] = gate
                stack[height : height + len(cells), 1] = cells
                height += len(cells)
        count = _propagate.sized(self._work)(
            self._missing, self._first_cells, *self._wiring, stack, height, queue, stages, tail
        )
        return queue[:count], stages[:count]

    def _cells_of(self, gate: int) -> Ints:
        return self._missing[self._first_cells[gate] : self._first_cells[gate + 1]]


def _joined(arrays: list[Ints], dtype: type) -> Ints:
    if len(arrays) == 1:
        return arrays[0].astype(dtype, copy=False)
    return np.concatenate([np.empty(0, dtype), *arrays], dtype=dtype)


@Kernel
def _propagate(
    missing: Any,
    first_cells: Any,
    first_wires: Any,
    wires: Any,
    link_offsets: Any,
    linked_cells: Any,
    stack: Any,
    height: int,
    queue: Any,
    stages: Any,
    tail: int,
) -> int:
    """Pass on each cell that has fired, until none is left. Returns how many of gate 0's did.

    Gate g has the wires from `first_wires[g]`. A wire is its target gate, and where its links
    start in `link_offsets`, or -1 if it stays at the world. The `stack` holds (gate, cell) pairs
    that have fired and are not yet passed on. Gate 0's wait in the `queue`, up to `tail`, until the
    stack is empty. So they are passed on in the order of their `stages` in the iteration.
    """
    head = stage = 0
    while height or head < tail:
        if height:
            height -= 1
            gate, cell = stack[height, 0], stack[height, 1]
        else:
            gate, cell, stage = 0, queue[head], stages[head]
            head += 1
        for wire in range(first_wires[gate], first_wires[gate + 1]):
            target, links = wires[wire, 0], wires[wire, 1]
            first, last = 0, 1
            if links >= 0:
                first, last = link_offsets[links + cell], link_offsets[links + cell + 1]
            for link in range(first, last):
                reached = linked_cells[link] if links >= 0 else cell
                missing[first_cells[target] + reached] -= 1
                if missing[first_cells[target] + reached] != 0:
                    continue
                if target == 0:
                    queue[tail], stages[tail] = reached, stage + 1
                    tail += 1
                else:
                    stack[height, 0], stack[height, 1] = target, reached
                    height += 1
    return tail
