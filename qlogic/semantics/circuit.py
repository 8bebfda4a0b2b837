"""Counters that pass on each change once.

A *gate* has *cells*, each of which counts the inputs that it still misses, and *fires* at zero.
A *wire* takes each cell that fires to the cells of another gate that it is an input of.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from qlogic.errors import LimitError
from qlogic.jit import Kernel
from qlogic.model.arrays import Ints, distinct_pairs, offsets_of, owners
from qlogic.progress import checkpoint
from qlogic.semantics.structure import Mask
from qlogic.semantics.terms import MAX_MEMBERS, strong_components

__all__ = ["MAX_CELLS", "NEVER", "Circuit", "Wire"]

MAX_CELLS = 500_000_000
NEVER = 2**30  # more inputs than any cell gets


class Wire(NamedTuple):
    """`links` has the target's cells for each of the source's. None links cell i to cell i.

    A wire with a `bit` brings one of several arguments, which no single count can follow. Its
    target's cells hold states instead, and state s becomes `moves[s + column + c]`, where c is the
    Venn cell that the source's world leaves. The gate after the target holds NEVER + c for each
    world, and the wire flips that bit of it. If the wire is `weighted`, the target's cells still
    count, and go down by `moves[column + c]`.
    """

    source: int
    target: int
    links: tuple[Ints, Ints] | None = None
    bit: int = 0
    column: int = 0
    weighted: bool = False


class Circuit:
    """The cells and the wires of all gates, as the arrays that the kernel works on."""

    def __init__(self, missing: list[Ints], wires: Sequence[Wire], moves: list[Ints]) -> None:
        self._first_cells = offsets_of([len(cells) for cells in missing])
        self._missing = _joined(missing)
        self._wires = wires = sorted(wires, key=lambda wire: wire.source)
        starts: dict[int, int] = {id(None): -1}  # of each distinct links among the offsets
        offsets: list[Ints] = []
        cells: list[Ints] = []
        rows = linked = 0
        for wire in wires:
            if (links := wire.links) is not None and id(links) not in starts:
                starts[id(links)] = rows
                offsets.append(links[0] + linked if linked else links[0])
                cells.append(links[1])
                rows, linked = rows + len(links[0]), linked + len(links[1])
        self._work = len(self._missing) + linked
        if self._work + rows + sum(map(len, moves)) > 2 * MAX_CELLS:
            raise LimitError(
                f"a fixpoint is past the limit of {2 * MAX_CELLS:,} counters and links"
            )
        table = [(wire.target, starts[id(wire.links)], *wire[3:]) for wire in wires]
        self._wiring = (
            np.searchsorted([wire.source for wire in wires], np.arange(len(missing) + 1)),
            np.array(table, dtype=np.int64).reshape(-1, 5),
            _joined(offsets),
            _joined(cells),
            _joined(moves),
        )

    def fired(self, gate: int) -> Mask:
        return np.equal(self._cells_of(gate), 0)

    def on_cycles(self) -> Mask:
        """Which cells of gate 0 may be inputs of themselves, by way of cells yet to fire."""
        is_open, first, found = self._missing != 0, self._first_cells, []
        for source, target, links, *_ in self._wires:
            checkpoint()
            each = np.arange(first[source + 1] - first[source])
            tails, heads = (each, each) if links is None else (owners(links[0]), links[1])
            tails, heads = tails + first[source], heads + first[target]
            found.append(np.array([tails, heads], np.int32)[:, is_open[tails] & is_open[heads]])
            if found[-1].shape[1] * len(self._wires) > MAX_MEMBERS:
                return ~self.fired(0)
        tails, heads = np.concatenate(found, axis=1)
        component = strong_components(*distinct_pairs(len(is_open), tails, heads))
        is_on_cycle = np.zeros(len(is_open), dtype=bool)
        is_on_cycle[tails[component[tails] == component[heads]]] = True
        return is_on_cycle[: first[1]]

    def start(self) -> tuple[Ints, Ints]:
        """Fire the cells that miss nothing, and all that follows. Returns gate 0's, with stages."""
        return self._pass_on((self._missing == 0).nonzero()[0])

    def fire(self, gate: int, chosen: Mask) -> None:
        """Fire these cells of a gate, unless they have, and all that follows."""
        cells = self._cells_of(gate)
        if len(news := np.logical_and(chosen, cells).nonzero()[0]):
            cells[news] = 0
            self._pass_on(news + self._first_cells[gate])

    def _pass_on(self, places: Ints) -> tuple[Ints, Ints]:
        checkpoint()
        stack = np.empty((len(self._missing), 2), dtype=np.int32)
        queue, stages = np.empty((2, self._first_cells[1]), dtype=np.int32)
        count = _propagate.sized(self._work)(
            places, self._missing, self._first_cells, *self._wiring, stack, queue, stages
        )
        return queue[:count], stages[:count]

    def _cells_of(self, gate: int) -> Ints:
        return self._missing[self._first_cells[gate] : self._first_cells[gate + 1]]


def _joined(arrays: list[Ints]) -> Ints:
    if len(arrays) == 1:
        return arrays[0].astype(np.int32, copy=False)
    return np.concatenate([np.empty(0, np.int32), *arrays], dtype=np.int32)


@Kernel
def _propagate(
    places: Any,
    missing: Any,
    first_cells: Any,
    first_wires: Any,
    wires: Any,
    link_offsets: Any,
    linked_cells: Any,
    moves: Any,
    stack: Any,
    queue: Any,
    stages: Any,
) -> int:
    """Pass on the cells at these rising `places`, and all that then fire. Counts gate 0's.

    Gate g has the `wires` from `first_wires[g]`. In these, the links are given by where they start
    in `link_offsets`, or by -1. The `stack` holds (gate, cell) pairs that have fired and are not
    yet passed on. Gate 0's wait in the `queue`, up to `tail`, until the stack is empty. So they
    are passed on in the order of their `stages` in the iteration.
    """
    gate = height = head = tail = stage = 0
    for place in places:
        while place >= first_cells[gate + 1]:
            gate += 1
        if gate == 0:
            queue[tail], stages[tail] = place, 1
            tail += 1
        else:
            stack[height, 0], stack[height, 1] = gate, place - first_cells[gate]
            height += 1
    while height or head < tail:
        if height:
            height -= 1
            gate, cell = stack[height, 0], stack[height, 1]
        else:
            gate, cell, stage = 0, queue[head], stages[head]
            head += 1
        for wire in range(first_wires[gate], first_wires[gate + 1]):
            target, links, bit = wires[wire, 0], wires[wire, 1], wires[wire, 2]
            weighted, first, last, move, weight = wires[wire, 4], 0, 1, 0, 1
            if bit:
                move = wires[wire, 3] + missing[first_cells[target + 1] + cell] - NEVER
                missing[first_cells[target + 1] + cell] ^= bit
            if weighted:
                weight = moves[move]
            if links >= 0:
                first, last = link_offsets[links + cell], link_offsets[links + cell + 1]
            for link in range(first, last):
                reached = linked_cells[link] if links >= 0 else cell
                place = first_cells[target] + reached
                if missing[place] == 0:
                    continue
                if bit and not weighted:
                    missing[place] = moves[missing[place] + move]
                else:
                    missing[place] = max(missing[place] - weight, 0)
                if missing[place] != 0:
                    continue
                if target == 0:
                    queue[tail], stages[tail] = reached, stage + 1
                    tail += 1
                else:
                    stack[height, 0], stack[height, 1] = target, reached
                    height += 1
    return tail
