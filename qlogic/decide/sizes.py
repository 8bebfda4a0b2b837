"""The arithmetic of a census: how many successors lie in each region, and have each measure."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import z3

from qlogic.decide.arithmetic import check, condition_on, value_in
from qlogic.decide.circuit import TRUE, UNREAD, Count
from qlogic.decide.opaque import OpaqueQuantifiers
from qlogic.decide.venn import cells_from, overlaps_read
from qlogic.errors import UndecidedError

__all__ = ["Arithmetic", "Literals", "Problem", "Unsolved"]

Literals = frozenset[int]

# A smaller solution is only a nicety, and gets this much of z3's effort at each step.
SHRINKING_EFFORT = 200_000


class Problem(NamedTuple):
    """Meet the counts with successors from disjoint regions, none of which has a whole conflict.

    The counts' overlaps, the regions and the conflicts are made of measures and their negations.
    The first measure is TRUE, which each region has. The world that counts has its `own` literals.
    """

    measures: Sequence[int]
    counts: Sequence[Count]
    own: Sequence[int]
    regions: Sequence[Literals]
    conflicts: Sequence[Literals]

    def renumbered(self) -> "Problem":
        """The same problem over the measures 1, 2, .., in a form that can be hashed."""
        own = [*(a for count in self.counts for a in count.own), *self.own]
        variables = dict.fromkeys([*self.measures, *map(abs, own)])
        new = {sign * x: sign * i for i, x in enumerate(variables, 1) for sign in (1, -1)}

        def renamed(literals: Iterable[int]) -> tuple[int, ...]:
            return tuple(UNREAD if x == UNREAD else new[x] for x in literals)

        return Problem(
            renamed(self.measures),
            tuple(
                c._replace(overlaps=renamed(c.overlaps), own=renamed(c.own)) for c in self.counts
            ),
            renamed(self.own),
            tuple(frozenset(renamed(region)) for region in self.regions),
            tuple(frozenset(renamed(conflict)) for conflict in self.conflicts),
        )


class Unsolved(NamedTuple):
    """The places of counts and own literals that conflict; proved, unless there is a doubt."""

    counts: Sequence[int]
    own: Sequence[int]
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
        wanted = [z3.Bool(f"count{i}", self._context) for i in range(len(problem.counts))]
        guesses = []
        for switch, count in zip(wanted, problem.counts, strict=True):
            overlaps = [
                total[x] if x != UNREAD else z3.FreshInt(ctx=self._context) for x in count.overlaps
            ]
            if count.own:
                for i in overlaps_read(count.quantifier):
                    overlaps[i] += self._own_share(count, i)
            cells = cells_from(overlaps)
            solver.add([cell >= 0 for cell in cells])
            if (answer := condition_on(count.quantifier, cells)) is None:
                answer = self._opaque.answer(count.quantifier, cells)
                guesses.append((count.quantifier, cells))
            solver.add(z3.Implies(switch, answer if count.truth else z3.Not(answer)))
        own = list(map(self._own, problem.own))
        nearby: list[z3.BoolRef] = []
        while check(solver, *wanted, *own):
            if nearby and not check(solver, *wanted, *own, *nearby):
                nearby = []
                continue
            model = _smallest(solver, wanted + own + nearby, total[TRUE])
            if (lessons := self._opaque.lessons(model, guesses)) is None:
                names = " or ".join(sorted({str(quantifier) for quantifier, _ in guesses}))
                doubt = f"{names} is not linear, and the sizes that were tried do not settle it"
                return Unsolved(range(len(wanted)), range(len(own)), doubt)
            if not lessons:
                return [_values(model, sizes, problem.measures) for sizes in regions]
            solver.add(lessons)
            nearby = [] if nearby else self._opaque.nearby(model, guesses)
        core = {assumption.get_id() for assumption in solver.unsat_core()}
        return Unsolved(
            [i for i, switch in enumerate(wanted) if switch.get_id() in core],
            [i for i, fact in enumerate(own) if fact.get_id() in core],
        )

    def _own(self, literal: int) -> z3.BoolRef:
        """That the world which counts has the literal."""
        if literal < 0:
            return z3.Not(self._own(-literal))
        if literal == TRUE:
            return z3.BoolVal(True, self._context)
        return z3.Bool(f"own{literal}", self._context)

    def _own_share(self, count: Count, chosen: int) -> z3.ArithRef:
        """1 if that world has the arguments whose bits are set, and else 0."""
        literals = [a for i, a in enumerate(count.own) if chosen >> i & 1] or [TRUE]
        if len(literals) > 1:
            return z3.If(z3.And([self._own(a) for a in literals]), 1, self._zero)
        share = z3.If(self._own(abs(literals[0])), 1, self._zero)
        return share if literals[0] > 0 else 1 - share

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


def _smallest(solver: z3.Solver, assumptions: list[z3.BoolRef], size: z3.ArithRef) -> z3.ModelRef:
    """From the solver's last solution to one of least size, as far as that comes easily."""
    model = solver.model()
    low, high = 0, value_in(model, size)
    bound = high - 1  # the first solution is often a least one
    solver.set(rlimit=SHRINKING_EFFORT)
    try:
        while low < high:
            if check(solver, *assumptions, size <= bound):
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
