"""Boolean circuits with gates that count, and values of their inputs that make one true."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from qlogic import asp
from qlogic.errors import LimitError

__all__ = ["OFF", "ON", "Circuit", "Law", "Literal", "check_size"]

# A node's number, or its negative for the node's negation.
Literal = int
ON, OFF = 1, -1
# Three inputs. If the first two are true, the third must be.
Law = tuple[Literal, Literal, Literal]

MAX_WIRES = 5_000_000
# Below both of these, any circuit is solved in a moment, by its truth table.
_BRIEF_INPUTS, _BRIEF_WIRES = 16, 2_000


class Circuit:
    """Equal gates are built once, and a gate that constants decide is not built at all.

    >>> circuit = Circuit()
    >>> a, b, c = circuit.input(), circuit.input(), circuit.input()
    >>> circuit.solve(circuit.all([circuit.at_least(2, [a, b, c]), -b])) == {a, c}
    True
    """

    def __init__(self) -> None:
        self._nodes = ON
        self._wires = 0
        # A gate says that at least so many of these literals are true.
        self._gates: dict[int, tuple[int, tuple[Literal, ...]]] = {}
        self._numbers: dict[tuple[int, tuple[Literal, ...]], int] = {}

    def input(self) -> Literal:
        self._nodes += 1
        return self._nodes

    def any(self, literals: Iterable[Literal]) -> Literal:
        distinct = set(literals) - {OFF}
        if ON in distinct or not distinct.isdisjoint([-literal for literal in distinct]):
            return ON
        if len(distinct) <= 1:
            return distinct.pop() if distinct else OFF
        return self._gate(1, tuple(sorted(distinct)))

    def all(self, literals: Iterable[Literal]) -> Literal:
        return -self.any([-literal for literal in literals])

    def both(self, first: Literal, second: Literal) -> Literal:
        return second if first == ON else -self.any((-first, -second))

    def branch(self, test: Literal, then: Literal, otherwise: Literal) -> Literal:
        if then in (ON, OFF):
            return self.any((test, otherwise)) if then == ON else self.both(-test, otherwise)
        if otherwise == ON:
            return self.any((-test, then))
        return self.any((self.both(test, then), self.both(-test, otherwise)))

    def at_least(self, count: int, literals: Sequence[Literal]) -> Literal:
        count -= literals.count(ON)
        unknown = tuple(literal for literal in literals if abs(literal) != ON)
        if not 0 < count <= len(unknown):
            return ON if count <= 0 else OFF
        if count in (1, len(unknown)):
            return self.any(unknown) if count == 1 else self.all(unknown)
        if unknown[0] < 0:  # a list and its negation share one counter
            return -self._gate(len(unknown) - count + 1, tuple(-literal for literal in unknown))
        return self._gate(count, unknown)

    def solve(
        self,
        goal: Literal,
        laws: Iterable[Law] = (),
        shifts: Sequence[int] = (0,),
        pruning: Sequence[str] = (),
        facts: Iterable[asp.Fact] = (),
    ) -> set[Literal] | None:
        """The inputs to set so that the goal and the laws hold, or None if none will do.

        A law stands for its copies, which have one of the `shifts` added to all three numbers.
        Further encodings of the lab's, with their facts, may spare clingo some of the settings.
        """
        if goal == OFF:
            return None
        if self._nodes - ON - len(self._gates) <= _BRIEF_INPUTS and self._wires <= _BRIEF_WIRES:
            copies = ((a + s, b + s, c + s) for a, b, c in laws for s in shifts)
            return self._by_truth_table(goal, copies)
        shifted = (("shift", shift) for shift in shifts)
        facts = chain(self._facts(goal), (("law", *law) for law in laws), shifted, facts)
        answer = asp.solve(asp.encoding("qlogic.lab", "circuit.lp", *pruning), facts)
        return None if answer is None else {node for (node,) in answer["chosen"]}

    def _by_truth_table(self, goal: Literal, laws: Iterable[Law]) -> set[Literal] | None:
        """Bit s of a node's column is its value under the setting whose inputs are s's bits."""
        inputs = [node for node in range(ON + 1, self._nodes + 1) if node not in self._gates]
        columns, settings = {ON: -1}, 1
        for node in inputs:
            for earlier in columns.keys() - {ON}:
                columns[earlier] |= columns[earlier] << settings
            columns[node], settings = (1 << settings) - 1 << settings, 2 * settings

        def column(literal: Literal) -> int:
            return columns[literal] if literal > 0 else ~columns[-literal]

        for node, (count, literals) in self._gates.items():
            at_least = [-1] + [0] * count
            for true in map(column, literals):
                for k in range(count, 0, -1):
                    at_least[k] |= at_least[k - 1] & true
            columns[node] = at_least[count]
        fitting = column(goal) & (1 << settings) - 1
        for a, b, c in laws:
            fitting &= ~(columns[a] & columns[b]) | columns[c]
        if not fitting:
            return None
        first = (fitting & -fitting).bit_length() - 1
        return {node for bit, node in enumerate(inputs) if first >> bit & 1}

    def _gate(self, count: int, literals: tuple[Literal, ...]) -> Literal:
        if (node := self._numbers.get(gate := (count, literals))) is None:
            self._wires += len(literals)
            check_size(self._wires)
            node = self._numbers[gate] = self.input()
            self._gates[node] = gate
        return node

    def _facts(self, goal: Literal) -> Iterator[asp.Fact]:
        """The part of the circuit that the goal depends on, for circuit.lp."""
        yield "goal", goal
        counting: dict[tuple[Literal, ...], dict[int, int]] = {}
        seen, unexplored = {ON, abs(goal)}, [abs(goal)] * (goal != ON)
        while unexplored:
            if (node := unexplored.pop()) not in self._gates:
                yield "input", node
                continue
            count, literals = self._gates[node]
            if count == 1:
                yield from (("any", node, literal) for literal in literals)
            else:
                counting.setdefault(literals, {})[count] = node
            unexplored += (found := set(map(abs, literals)) - seen)
            seen |= found
        partial_counts = 0
        for number, (literals, gates) in enumerate(counting.items()):
            size, least, most = len(literals), min(gates), max(gates)
            check_size(partial_counts := partial_counts + most * (size - least + 1))
            yield "list", number, size, least, most
            yield from (("item", number, *item) for item in enumerate(literals))
            yield from (("at_least", node, number, count) for count, node in gates.items())


def check_size(wires: int) -> None:
    """Refuse a circuit that takes so many wires, or so many of something that stands for one."""
    if wires > MAX_WIRES:
        raise LimitError(
            f"on so many worlds and edges, the formula's circuit is past the limit of "
            f"{MAX_WIRES:,} wires"
        )
