"""The propositional part: a SAT solver chooses what is true at one world."""

from collections.abc import Collection
from typing import Any

from qlogic.decide.circuit import TRUE, Circuit
from qlogic.progress import checkpoint

__all__ = ["Labeler"]

MAX_SOLVERS = 256
# The solver returns this often, so that the time limit and Ctrl-C are heard.
PROPAGATIONS_PER_SLICE = 1_000_000


class Labeler:
    """Extends goals, which are sets of literals, to labels that obey the lemmas learned so far.

    A label has all that its literals need, and one of the choices of each. A solver spends time on
    every variable that it knows, so there is one for each modal depth, and it is told only what
    its goals reach. Lemmas hold at every world, so all solvers share them and any can be dropped.
    """

    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._lemmas: dict[int, list[list[int]]] = {}
        self._solvers: dict[int, _Solver] = {}

    def conflict(self, goal: Collection[int]) -> list[int] | None:
        """Literals of the goal that no label has together, or None if one has them all."""
        return self._solver(goal).conflict(goal)

    def label(self, goal: Collection[int]) -> set[int] | list[int]:
        """A label with no more than the goal asks for, or else the list that `conflict` gives."""
        solver = self._solver(goal)
        if (core := solver.conflict(goal)) is not None:
            return core
        needs, choices = self._circuit.needs, self._circuit.choices
        assignment, local = solver.assignment(), solver.local
        label, pending = set(goal), list(goal)
        undecided: list[int] = []
        # Choices wait for the needs, which may settle them.
        while pending or undecided:
            for literal in pending:
                if literal in choices:
                    undecided.append(literal)
                elif literal in needs:
                    for part in needs[literal]:
                        if part not in label:
                            label.add(part)
                            pending.append(part)
            pending = []
            for literal in undecided:
                if label.isdisjoint(options := choices[literal]):
                    for option in options:
                        if local[option] in assignment:
                            label.add(option)
                            pending.append(option)
                            break
            undecided = []
        return label

    def learn(self, literals: list[int]) -> None:
        """Note that no world has all these literals. It is recalled wherever the first comes up."""
        clause = [-literal for literal in literals]
        self._lemmas.setdefault(literals[0], []).append(clause)
        for solver in self._solvers.values():
            if literals[0] in solver.known:
                solver.add(clause)

    def require(self, literal: int, consequence: int) -> None:
        """`Circuit.require`, for a circuit that is in use."""
        self._circuit.require(literal, consequence)
        for solver in self._solvers.values():
            if literal in solver.known:
                solver.load([consequence])
                solver.add([-literal, consequence])

    def _solver(self, goal: Collection[int]) -> "_Solver":
        depth = max(map(self._circuit.depth.__getitem__, goal), default=0)
        if (solver := self._solvers.get(depth)) is None:
            if len(self._solvers) >= MAX_SOLVERS:
                del self._solvers[next(iter(self._solvers))]
            solver = self._solvers[depth] = _Solver(self._circuit, self._lemmas)
        return solver


class _Solver:
    """MiniSat, with the clauses of the `known` literals, over `local` variables of its own."""

    def __init__(self, circuit: Circuit, lemmas: dict[int, list[list[int]]]) -> None:
        from pysat.solvers import Minisat22

        self._circuit, self._lemmas = circuit, lemmas
        self._minisat: Any = Minisat22()
        self.known: set[int] = set()
        self.local: dict[int, int] = {}
        self._literal: dict[int, int] = {}
        self.add([TRUE])

    def add(self, clause: list[int]) -> None:
        self._declare(clause)
        self._minisat.add_clause([self.local[literal] for literal in clause])

    def load(self, literals: Collection[int]) -> None:
        needs, choices, known = self._circuit.needs, self._circuit.choices, self.known
        pending = list(literals)
        self._declare([-literal for literal in pending])
        while pending:
            if (literal := pending.pop()) not in known:
                known.add(literal)
                parts = needs.get(literal) or choices.get(literal) or ()
                pending += parts
                self._declare([-part for part in parts])
                if literal in choices:
                    self.add([-literal, *parts])
                else:
                    for part in parts:
                        self.add([-literal, part])
                for lemma in self._lemmas.get(literal, ()):
                    self.add(lemma)
                if len(known) % 4096 == 0:
                    checkpoint()

    def conflict(self, goal: Collection[int]) -> list[int] | None:
        if not self.known.issuperset(goal):
            self.load(goal)
        assumptions = [self.local[literal] for literal in goal]
        while True:
            self._minisat.prop_budget(PROPAGATIONS_PER_SLICE)
            # Unless told to expect an interrupt, PySAT takes Ctrl-C away from Python.
            answer = self._minisat.solve_limited(assumptions, expect_interrupt=True)
            if answer is not None:
                return (
                    None if answer else [self._literal[x] for x in self._minisat.get_core() or ()]
                )
            checkpoint()

    def assignment(self) -> set[int]:
        return set(self._minisat.get_model())

    def _declare(self, preferred: list[int]) -> None:
        """MiniSat tries false first. Let that avoid modalities, and satisfy what has none."""
        for literal in preferred:
            if literal not in self.local:
                variable = len(self.local) // 2 + 1
                if self._circuit.depth[literal]:
                    variable = -variable
                self.local[literal], self.local[-literal] = variable, -variable
                self._literal[variable], self._literal[-variable] = literal, -literal
