"""The propositional part: a SAT solver chooses what is true at one world."""

from collections.abc import Collection, Iterable
from typing import Any

from qlogic.decide.circuit import TRUE, Circuit
from qlogic.decide.pigeonholes import is_overcrowded
from qlogic.progress import checkpoint

__all__ = ["Labeler"]

MAX_SOLVERS = 256
# The solver returns this often, so that the time limit and Ctrl-C are heard.
PROPAGATIONS_PER_SLICE = 300_000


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
        """Literals of the goal that no label has together, or None if none are in sight."""
        return self._solver(goal).conflict(goal)

    def label(self, goal: Collection[int]) -> set[int] | list[int]:
        """A label with no more than the goal asks for, or else literals that conflict."""
        solver = self._solver(goal)
        while (core := solver.conflict(goal)) is None:
            label = solver.label(goal)
            if label <= solver.known:
                return label
            solver.horizon *= 4
            solver.load(label - solver.known)
        return core

    def learn(self, literals: list[int]) -> None:
        """Note that no world has all these literals. It is recalled where the deepest comes up."""
        clause = [-literal for literal in literals]
        deepest = max(literals, key=self._circuit.depth.__getitem__)
        self._lemmas.setdefault(deepest, []).append(clause)
        for solver in self._solvers.values():
            if deepest in solver.known:
                solver.add(clause)

    def require(self, literal: int, consequence: int) -> None:
        """`Circuit.require`, for a circuit that is in use."""
        if consequence in self._circuit.needs.get(literal, ()):
            return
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
    """MiniSat, with the clauses of the `known` literals, over variables of its own.

    On reflexive frames a goal reaches to the bottom of its formula, though a label seldom does. So
    loading stops at a `horizon`, so many modalities further down, and goes on only if need be.
    """

    def __init__(self, circuit: Circuit, lemmas: dict[int, list[list[int]]]) -> None:
        from pysat.solvers import Minisat22

        self._circuit, self._lemmas = circuit, lemmas
        self._minisat: Any = Minisat22()
        self.known: set[int] = set()
        self.horizon = 8
        self._local: dict[int, int] = {}
        self._literal: dict[int, int] = {}
        self.add([TRUE])

    def add(self, clause: list[int]) -> None:
        self._declare(clause)
        self._minisat.add_clause([self._local[literal] for literal in clause])

    def load(self, literals: Collection[int]) -> None:
        circuit, known = self._circuit, self.known
        pending = list(literals)
        self._declare(pending)
        floor = min(map(circuit.depth.__getitem__, pending)) - self.horizon
        while pending:
            if (literal := pending.pop()) not in known and circuit.depth[literal] >= floor:
                known.add(literal)
                parts = circuit.needs.get(literal) or circuit.choices.get(literal, ())
                pending += parts
                self._declare(parts)
                if literal in circuit.choices:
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
            self.load([literal for literal in goal if literal not in self.known])
        assumptions = [self._local[literal] for literal in goal]
        answer = self._solve(assumptions)
        if answer is None:
            _, implied = self._minisat.propagate(assumptions)
            if is_overcrowded(self._circuit, {*goal, *map(self._literal.__getitem__, implied)}):
                self.add([-literal for literal in goal])
        while answer is None:
            checkpoint()
            answer = self._solve(assumptions)
        return None if answer else [self._literal[x] for x in self._minisat.get_core() or ()]

    def _solve(self, assumptions: list[int]) -> bool | None:
        self._minisat.prop_budget(PROPAGATIONS_PER_SLICE)
        # Unless told to expect an interrupt, PySAT takes Ctrl-C away from Python.
        answer: bool | None = self._minisat.solve_limited(assumptions, expect_interrupt=True)
        return answer

    def label(self, goal: Collection[int]) -> set[int]:
        """What the goal asks for in the last assignment, as far as the known literals go."""
        needs, choices, known = self._circuit.needs, self._circuit.choices, self.known
        assignment, local = set(self._minisat.get_model()), self._local
        label, pending = set(goal), list(goal)
        while pending:
            undecided = []  # choices wait for the needs, which may settle them
            for literal in pending:
                if literal not in known:
                    continue
                if literal in choices:
                    undecided.append(choices[literal])
                elif literal in needs:
                    for part in needs[literal]:
                        if part not in label:
                            label.add(part)
                            pending.append(part)
            pending = []
            for options in undecided:
                if label.isdisjoint(options):
                    for option in options:
                        if local[option] in assignment:
                            label.add(option)
                            pending.append(option)
                            break
        return label

    def _declare(self, literals: Iterable[int]) -> None:
        """MiniSat tries false first. Let that make a literal true, unless it is a demand."""
        for literal in literals:
            if literal not in self._local:
                variable = len(self._local) // 2 + 1
                if literal not in self._circuit.demands:
                    variable = -variable
                self._local[literal], self._local[-literal] = variable, -variable
                self._literal[variable], self._literal[-variable] = literal, -literal
