"""Fixpoints, by passing on each change once, through counters at the worlds.

As X grows toward `mu X. a`, each subformula of a changes its value at a world at most once, and
in a known direction; likewise as X shrinks toward `nu X. a`. So a gate of a `Circuit` can stand
for one subformula having its new value, with a cell for each world, and the time is linear in the
model for each subformula.

Inner fixpoints are more gates of the same network. What cannot be counted is *deferred*: it is
evaluated afresh whenever the network has come to rest, until that adds nothing. Those are a
quantifier over a variable that `guards` cannot turn into a modality, and a fixpoint that moves the
other way. The latter is equal to its body, so its counters miss only the changes around a cycle.
Where those come one after another, as on a chain of cycles, `_flipped` finds them all at once.
"""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from qlogic.errors import LimitError
from qlogic.logic import (
    SOME,
    And,
    Box,
    Fixpoint,
    Formula,
    Implies,
    Modality,
    Mu,
    Not,
    Nu,
    Or,
    Quantifier,
    Relation,
    SetVariable,
    Term,
)
from qlogic.logic.builtin import PLAIN
from qlogic.logic.diagrams import diagrams
from qlogic.logic.formula import substitute
from qlogic.logic.inequalities import Inequality, Junction, inequalities_in, linear_condition
from qlogic.logic.monotonicity import bad_occurrence, linear_trend, trend
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import checkpoint
from qlogic.recursion import Nested
from qlogic.semantics.circuit import MAX_CELLS, NEVER, Circuit, Wire
from qlogic.semantics.counting import Neighborhoods, venn_cells
from qlogic.semantics.graphs import Given, Graphs
from qlogic.semantics.guards import deciding_operands
from qlogic.semantics.reductions import announced_modality, binds_a_variable, reduced
from qlogic.semantics.structure import Mask
from qlogic.semantics.terms import is_single_step

__all__ = ["Network"]

_MORE = PLAIN["more"]
SWEEPS_PER_FLIP = 16  # evaluations of what is deferred; more while flips settle less than those

# The gate of each set variable that is free in a subformula.
_Bindings = frozenset[tuple[str, int]]


class _Evaluator(Protocol):
    def evaluate(self, formula: Formula) -> Nested[Mask]: ...

    def neighborhoods(self, relation: Relation) -> Neighborhoods: ...


class _Change(NamedTuple):
    """What a gate stands for: a subformula taking a value."""

    node: Formula
    value: bool
    bindings: _Bindings


class _Venn(NamedTuple):
    """A modality with several arguments, before any of them has moved."""

    change: _Change
    sets: Neighborhoods
    wanted: Mapping[int, bool]  # the value that each moving argument moves toward
    cells: Ints  # for each world, NEVER + the Venn cell that it lies in
    sizes: Ints  # for each set, a row of the sizes of its cells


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
        self._wires: list[Wire] = []
        self._moves: list[Ints] = [np.zeros(1, dtype=np.int32)]  # state 0 has fired
        self._deferred: dict[int, _Change] = {}
        self._covered: set[int] = set()  # deferred gates, and fixpoints that depend on them
        self._can_flip = True  # while all is wired, and all inner fixpoints move the other way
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
        gates = range(len(self._changes))
        circuit = Circuit([self._missing.pop(gate) for gate in gates], self._wires, self._moves)

        def value_of(gate: int) -> Mask:
            return circuit.fired(gate) if self._changes[gate].value else ~circuit.fired(gate)

        self._order = circuit.start()
        read = {binding for change in self._deferred.values() for binding in change.bindings}
        given: dict[tuple[str, int], Given] = {}
        stale = self._deferred  # those that read a set which has changed
        due = wait = SWEEPS_PER_FLIP
        settled = 0  # worlds, after the last flip
        while stale:
            if (due := due - 1) == 0 and self._can_flip:
                swept = int(circuit.fired(0).sum())
                holds = yield self._evaluator.evaluate(self._flipped(circuit.on_cycles()))
                circuit.fire(0, holds == self._changes[0].value)
                by_sweeps, settled = swept - settled, int(circuit.fired(0).sum())
                due = wait = SWEEPS_PER_FLIP if settled - swept > by_sweeps else 2 * wait
            moved = set()
            for name, bound in read:
                holds = value_of(bound)
                if (name, bound) not in given or (holds != given[name, bound].holds).any():
                    given[name, bound] = Given(name, holds, self._graphs)
                    moved.add((name, bound))
            stale = {g: change for g, change in self._deferred.items() if moved & change.bindings}
            for gate, (node, value, bindings) in stale.items():
                for name, bound in bindings:
                    node = substitute(node, name, given[name, bound])
                circuit.fire(gate, (yield self._evaluator.evaluate(node)) == value)
        return value_of(0)

    def _flipped(self, on_cycles: Mask) -> Formula:
        """A formula without alternation that implies `mu X. a`, or follows from `nu X. a`.

        Let C have each unsettled world at which X depends on itself through what is unsettled.
        The formula is `nu X. a[X & ~C]`, or dually `mu X. a[X | C]`. For let the verifier follow
        a winning strategy for it until play comes to something settled, which she wins in
        `mu X. a` too. Until then play avoids X at C, so it meets X at no world twice. So who wins
        does not depend on how X is bound.
        """
        fixpoint = self._changes[0].node
        assert isinstance(fixpoint, Fixpoint)
        name, body = fixpoint.variable, fixpoint.body
        variable, cyclic = SetVariable(name), Given(name, on_cycles, self._graphs)
        if isinstance(fixpoint, Mu):
            return Nu(name, substitute(body, name, variable & ~cyclic))
        return Mu(name, substitute(body, name, variable | cyclic))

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
        if node not in self._inputs and isinstance(node, Fixpoint):
            if isinstance(node, Mu) != value or self._is_covered(change):
                self._defer(gate, change)
            self._can_flip &= gate == 0 or isinstance(node, Mu) != value
            bindings = frozenset({**dict(bindings), node.variable: gate}.items())
            node = node.body
        # An operand that never changes needs no gate: it settles some cells, and leaves the rest.
        settled: list[tuple[Mask, int]] = []
        left = None
        while node not in self._inputs:
            if isinstance(node, Not):
                node, value = node.children[0], not value
            elif (simpler := reduced(node)) is not None:
                node = simpler
            elif isinstance(node, And | Or | Implies):
                operands, both = deciding_operands(node, value)
                if operands[0][0] in self._inputs:
                    operands.reverse()
                if (fixed := self._inputs.get(operands[1][0])) is None:
                    break
                has_value = fixed if operands[1][1] else ~fixed
                settled.append((~has_value, NEVER) if both else (has_value, 0))
                node, value = operands[0]
            else:
                if (modality := announced_modality(node)) is not None:
                    node, left = modality, self._inputs[node.children[0]]
                    settled.append((~left, NEVER if value else 0))
                break
        if node not in self._inputs and isinstance(node, Modality) and not binds_a_variable(node):
            sets = self._neighborhoods(node.relation, left)
            missing = self._modality(gate, _Change(node, value, bindings), sets)
        else:
            missing = self._wire(gate, node, value, bindings, alone=not settled)
        for cells, count in reversed(settled):
            np.putmask(missing, cells, count)
        return missing

    def _neighborhoods(self, relation: Relation, left: Mask | None) -> Neighborhoods:
        """Those in the model or, after an announcement, in what is `left` of it."""
        if left is None:
            return self._evaluator.neighborhoods(relation)
        if not isinstance(relation, Term) or is_single_step(relation):
            return self._evaluator.neighborhoods(relation).within(left)
        worlds, of = np.flatnonzero(left).astype(np.int32), np.zeros(len(left), dtype=np.int64)
        if not len(worlds):
            return Neighborhoods(offsets_of([0]), worlds, of)
        offsets, members, shared = self._graphs.restricted(left).paths(relation).neighborhoods()
        of[worlds] = np.arange(len(worlds)) if shared is None else shared
        return Neighborhoods(offsets, worlds[members], of)

    def _wire(
        self, gate: int, node: Formula, value: bool, bindings: _Bindings, alone: bool
    ) -> Ints:
        def waiting_for(count: int) -> Ints:
            return np.full(self._graphs.size, count, dtype=np.int32)

        if node in self._inputs:
            return np.where(self._inputs[node] == value, np.int32(0), np.int32(NEVER))
        if isinstance(node, And | Or | Implies):
            operands, both = deciding_operands(node, value)
            self._wires += [Wire(self._gate(*operand, bindings), gate) for operand in operands]
            return waiting_for(2 if both else 1)
        if isinstance(node, SetVariable | Fixpoint) or not alone:
            self._wires.append(Wire(self._gate(node, value, bindings), gate))
            return waiting_for(1)
        self._defer(gate, _Change(node, value, bindings))
        self._can_flip = False
        return waiting_for(NEVER)

    def _defer(self, gate: int, change: _Change) -> None:
        if not self._is_covered(change):
            self._deferred[gate] = change
        self._covered.add(gate)

    def _is_covered(self, change: _Change) -> bool:
        """Whether it occurs only within a deferred fixpoint, and so is evaluated with that."""
        return any(bound in self._covered for _, bound in change.bindings)

    def _modality(self, gate: int, change: _Change, sets: Neighborhoods) -> Ints:
        node, value, bindings = change
        assert isinstance(node, Modality)
        # The value that each argument moves toward, unless it is fixed or makes no difference.
        wanted = {}
        for i in range(len(node.children)):
            rises, falls, _ = trend(node.quantifier, i, lambda: sets.distinct_sizes.tolist())
            if rises != falls:
                wanted[i] = value == rises
        size, quantifier = self._graphs.size, node.quantifier
        if quantifier.width == 1 or quantifier == _MORE:
            missing = _threshold(node, value, sets)
            counter = gate if sets.of is None else self._add_gate(change, missing)
            for i in wanted:
                source = self._gate(node.children[i], wanted[i], bindings)
                self._wires.append(Wire(source, counter, sets.containing(size)))
            if counter == gate:
                return missing
        else:
            wanted = {i: wanted[i] for i in wanted if node.children[i] not in self._inputs}
            at_first = venn_cells(
                [
                    self._inputs.get(argument, np.full(size, not wanted.get(i)))
                    for i, argument in enumerate(node.children)
                ]
            )
            sizes = np.column_stack([sets.count(cell) for cell in at_first])
            venn = _Venn(change, sets, wanted, NEVER + np.argmax(at_first, axis=0), sizes)
            condition = linear_condition(quantifier, value)
            if condition and _can_weigh(quantifier, condition, venn):
                counter = self._weighing(condition, venn)
            else:
                counter = self._following(quantifier, venn)
        # That gate has a cell for each set, which tells its worlds.
        self._wires.append(Wire(counter, gate, None if sets.of is None else sets.sharers))
        return np.ones(size, dtype=np.int32)

    def _add_gate(self, change: _Change, missing: Ints) -> int:
        """A further gate that serves this change."""
        self._set(len(self._changes), missing)
        self._changes.append(change)
        return len(self._changes) - 1

    def _watching(self, venn: _Venn, missing: Ints, start: int, weighted: bool) -> int:
        """The two gates of `Wire`s with a bit, whose columns lie side by side from `start`."""
        (node, _, bindings), links = venn.change, venn.sets.containing(self._graphs.size)
        counter = self._add_gate(venn.change, missing)
        self._add_gate(venn.change, venn.cells)
        for i, value in venn.wanted.items():
            source, column = self._gate(node.children[i], value, bindings), i * venn.sizes.shape[1]
            self._wires.append(Wire(source, counter, links, 1 << i, start + column, weighted))
        return counter

    def _weighing(self, condition: Junction | Inequality, venn: _Venn) -> int:
        """The gate of a linear condition. A set counts how far an inequality's sum falls short."""
        if isinstance(condition, Junction):
            parts = [self._weighing(part, venn) for part in condition.parts]
            needed = len(parts) if condition.needs_all else 1
            gate = self._add_gate(venn.change, np.full(len(venn.sizes), needed, dtype=np.int32))
            self._wires += [Wire(part, gate) for part in parts]
            return gate
        start, arguments = sum(map(len, self._moves)), range(len(venn.change.node.children))
        self._moves.append(np.abs([gain for i in arguments for gain in condition.gains(i)]))
        least = max(-NEVER, min(condition.least, NEVER))  # no sum gets that far
        short = least - venn.sizes @ np.array(condition.weights)
        return self._watching(venn, short.clip(0, NEVER), start, weighted=True)

    def _following(self, quantifier: Quantifier, venn: _Venn) -> int:
        """The gate of any quantifier. A set's state is its Venn diagram."""
        table = diagrams(quantifier, tuple(venn.sets.distinct_sizes.tolist()))
        width, cells = quantifier.width, np.arange(2**quantifier.width)
        moves = np.zeros((len(table.answers), width, len(cells)), dtype=np.int32)
        states = sum(map(len, self._moves)) + np.arange(len(moves)) * width * len(cells)
        states[table.answers == venn.change.value] = 0
        for i in venn.wanted:
            moves[table.alike, i, cells[:, None]] = states[table.alike[cells ^ 1 << i]]
        self._moves.append(moves.ravel())
        return self._watching(venn, states[table.rows(venn.sizes)], 0, weighted=False)


def _can_weigh(quantifier: Quantifier, condition: Junction, venn: _Venn) -> bool:
    """Whether the sums only grow as the arguments move, and stay within the counters' range."""
    weights = (abs(weight) for part in inequalities_in(condition) for weight in part.weights)
    fits = 2 * max(weights, default=0) * int(venn.sets.sizes.max(initial=1)) < NEVER
    return fits and all(linear_trend(quantifier, i) for i in venn.wanted)


def _threshold(node: Modality, value: bool, sets: Neighborhoods) -> Ints:
    """How many times, in each set, an argument must change for the modality to take this value."""
    if node.quantifier == _MORE:  # k1 > k2 means k1 + (n - k2) > n
        return (sets.sizes + value).astype(np.int32)
    answer = value != isinstance(node, Box)
    if node.quantifier == SOME:
        return np.ones(len(sets.offsets) - 1, np.int32) if answer else sets.sizes.astype(np.int32)
    # The answers are monotone, so those that fall short come first.
    table, first_rows = sets.diagrams
    short = offsets_of(node.quantifier.holds_for_each(table) != answer)
    by_size = short[np.minimum(first_rows + np.arange(len(first_rows)) + 1, len(table))]
    by_size -= short[first_rows]
    return by_size.astype(np.int32).take(sets.sizes)
