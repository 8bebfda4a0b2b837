"""The arithmetic of a census: how many successors lie in each region, and have each measure."""

from collections.abc import Sequence
from typing import NamedTuple

import z3

from qlogic.decide.arithmetic import check, condition_on, value_in
from qlogic.decide.circuit import TRUE, Count
from qlogic.decide.opaque import OpaqueQuantifiers
from qlogic.errors import UndecidedError

__all__ = ["Arithmetic", "Literals", "Problem", "Unsolved"]

Literals = frozenset[int]

# A smaller solution is only a nicety, and gets this much of z3's effort at each step.
SHRINKING_EFFORT = 200_000


class Problem(NamedTuple):
    """Meet the counts with successors from disjoint regions, none of which has a whole conflict.

    All literals are measures or their negations. The first measure is TRUE, which each region has.
    """

    measures: Sequence[int]
    counts: Sequence[Count]
    regions: Sequence[Literals]
    conflicts: Sequence[Literals]

    def renumbered(self) -> "Problem":
        """The same problem over the measures 1, 2, .., in a form that can be hashed."""
        new = {sign * x: sign * i for i, x in enumerate(self.measures, 1) for sign in (1, -1)}
        return Problem(
            range(1, len(self.measures) + 1),
            tuple(c._replace(overlaps=tuple(new[x] for x in c.overlaps)) for c in self.counts),
            tuple(frozenset(new[x] for x in region) for region in self.regions),
            tuple(frozenset(new[x] for x in conflict) for conflict in self.conflicts),
        )


class Unsolved(NamedTuple):
    """The places of counts that cannot be met together; proved, unless there is a doubt."""

    counts: list[int]
    doubt: str | None = None


class Arithmetic:
    """Solves problems with z3, each shape once."""

    def __init__(self) -> None:
        self._context = z3.Context()
        self._zero = z3.IntVal(0, self._context)
        self._solved: dict[Problem, list[list[int]] | Unsolved] = {}
        self._opaque = OpaqueQuantifiers()

    def solve(self, problem: Problem) -> list[dict[int, int]] | Unsolved:
        """For each region, the number of its successors that have each literal. They are few."""
        if (shape := problem.renumbered()) not in self._solved:
            self._solved[shape] = self._solve(shape)
        if isinstance(rows := self._solved[shape], Unsolved):
            return rows
        return [
            {
                literal: size
                for measure, having in zip(problem.measures, row, strict=True)
                for literal, size in ((measure, having), (-measure, row[0] - having))
            }
            for row in rows
        ]

    def _solve(self, problem: Problem) -> list[list[int]] | Unsolved:
        solver = z3.SimpleSolver(self._context)
        regions = [self._region(solver, i, problem) for i in range(len(problem.regions))]
        total = {}
        for measure in problem.measures:
            having = [sizes[measure] for sizes in regions if measure in sizes]
            total[measure] = z3.Sum(having) if having else self._zero
            total[-measure] = total[TRUE] - total[measure]
        switches = [z3.Bool(f"count{i}", self._context) for i in range(len(problem.counts))]
        guesses = []
        for switch, count in zip(switches, problem.counts, strict=True):
            cells = _cells([total[overlap] for overlap in count.overlaps])
            solver.add([cell >= 0 for cell in cells])
            if count.own_cell is not None:
                cells[count.own_cell] += 1
            if (answer := condition_on(count.quantifier, cells)) is None:
                answer = self._opaque.answer(count.quantifier, cells)
                guesses.append((count.quantifier, cells))
            solver.add(z3.Implies(switch, answer if count.truth else z3.Not(answer)))
        while check(solver, *switches):
            model = _smallest(solver, switches, total[TRUE])
            if (lessons := self._opaque.lessons(model, guesses)) is None:
                names = " or ".join(sorted({str(quantifier) for quantifier, _ in guesses}))
                doubt = f"{names} is not linear, and the sizes that were tried do not settle it"
                return Unsolved(list(range(len(switches))), doubt)
            if not lessons:
                return [_values(model, sizes, problem.measures) for sizes in regions]
            solver.add(lessons)
        core = {switch.get_id() for switch in solver.unsat_core()}
        return Unsolved([i for i, switch in enumerate(switches) if switch.get_id() in core])

    def _region(self, solver: z3.Solver, place: int, problem: Problem) -> dict[int, z3.ArithRef]:
        """The number of a region's successors with each literal that some of them may have."""
        region, whole = problem.regions[place], z3.Int(f"region{place}", self._context)
        solver.add(whole >= 0)
        sizes = dict.fromkeys(region, whole)
        for measure in problem.measures:
            if measure not in region and -measure not in region:
                part = z3.Int(f"region{place}_{measure}", self._context)
                sizes[measure], sizes[-measure] = part, whole - part
                solver.add(part >= 0, part <= whole)
        for conflict in problem.conflicts:
            if conflict <= sizes.keys():  # each successor lacks one of its literals
                solver.add(z3.Sum([sizes.get(-x, self._zero) for x in conflict]) >= whole)
        return sizes


def _cells(overlaps: list[z3.ArithRef]) -> list[z3.ArithRef]:
    """The sizes of the Venn cells from those of the intersections, by inclusion and exclusion."""
    cells = list(overlaps)
    for argument in range(len(cells).bit_length() - 1):
        for cell in range(len(cells)):
            if not cell >> argument & 1:
                cells[cell] = cells[cell] - cells[cell | 1 << argument]
    return cells


def _smallest(solver: z3.Solver, switches: list[z3.BoolRef], size: z3.ArithRef) -> z3.ModelRef:
    """From the solver's last solution to one of least size, as far as that comes easily."""
    model = solver.model()
    low, high = 0, value_in(model, size)
    bound = high - 1  # the first solution is often a least one
    solver.set(rlimit=SHRINKING_EFFORT)
    try:
        while low < high:
            if check(solver, *switches, size <= bound):
                model = solver.model()
                high = value_in(model, size)
            else:
                low = bound + 1
            bound = (low + high) // 2
    except UndecidedError:
        pass
    solver.set(rlimit=0)
    return model


def _values(
    model: z3.ModelRef, sizes: dict[int, z3.ArithRef], measures: Sequence[int]
) -> list[int]:
    whole = value_in(model, sizes[TRUE])
    return [
        0 if not whole or x not in sizes else value_in(model, sizes[x]) if -x in sizes else whole
        for x in measures
    ]
