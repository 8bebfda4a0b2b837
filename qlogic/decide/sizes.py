"""The arithmetic of a census: how many successors lie in each region, and have each measure."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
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


class _Statement(NamedTuple):
    """The `meaning` of a count that is switched on. If it is a guess, z3 may choose the answer."""

    switch: z3.BoolRef
    meaning: z3.BoolRef
    cells: list[z3.ArithRef]
    is_guess: bool


class Arithmetic:
    """Solves problems with z3, each shape once."""

    def __init__(self) -> None:
        self._context = z3.Context()
        self._solver = z3.SimpleSolver(self._context)  # setting one up takes longer than most uses
        self._zero = z3.IntVal(0, self._context)
        self._solved: dict[Problem, list[list[int]] | Unsolved] = {}
        self._statements: dict[Count, _Statement] = {}
        self._numbers: dict[str, tuple[z3.ArithRef, z3.BoolRef]] = {}
        self._opaque = OpaqueQuantifiers()

    def solve(self, problem: Problem) -> list[dict[int, int]] | Unsolved:
        """For each region, the number of its successors that have each literal. They are few."""
        if (shape := problem.renumbered()) not in self._solved:
            # Not on the way out: after a second Ctrl-C, z3 may still be at work then.
            self._solver.pop(self._solver.num_scopes())
            self._solver.push()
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
        solver, facts = self._solver, list[z3.BoolRef]()
        regions = [self._region(i, problem, facts) for i in range(len(problem.regions))]
        for measure in problem.measures:
            having = [sizes[measure] for sizes in regions if measure in sizes]
            facts.append(self._total(measure) == self._sum(having))
        statements = list(map(self._statement, problem.counts))
        wanted = [statement.switch for statement in statements]
        guesses = [
            (count.quantifier, statement.cells)
            for count, statement in zip(problem.counts, statements, strict=True)
            if statement.is_guess
        ]
        solver.add(*facts, *(statement.meaning for statement in statements))
        own = list(map(self._own, problem.own))
        nearby: list[z3.BoolRef] = []
        while check(solver, *wanted, *own):
            if nearby and not check(solver, *wanted, *own, *nearby):
                nearby = []
                continue
            model = _smallest(solver, wanted + own + nearby, self._total(TRUE))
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

    def _statement(self, count: Count) -> _Statement:
        if count not in self._statements:
            overlaps = list(map(self._total, count.overlaps))
            for i in overlaps_read(count.quantifier) if count.own else ():
                overlaps[i] += self._own_share(count, i)
            cells, switch = cells_from(overlaps), z3.FreshBool(ctx=self._context)
            if is_guess := (answer := condition_on(count.quantifier, cells)) is None:
                answer = self._opaque.answer(count.quantifier, cells)
            said = z3.Implies(switch, answer if count.truth else z3.Not(answer))
            meaning = z3.And(*(cell >= self._zero for cell in cells), said)
            self._statements[count] = _Statement(switch, meaning, cells, is_guess)
        return self._statements[count]

    def _total(self, literal: int) -> z3.ArithRef:
        """The number of successors that have it."""
        if literal < 0:
            return self._total(TRUE) - self._total(-literal)
        if literal == UNREAD:
            return z3.FreshInt(ctx=self._context)
        return self._number(f"total{literal}")[0]

    def _number(self, name: str) -> tuple[z3.ArithRef, z3.BoolRef]:
        """An unknown, and that it is not negative."""
        if name not in self._numbers:
            self._numbers[name] = (unknown := z3.Int(name, self._context)), unknown >= self._zero
        return self._numbers[name]

    def _sum(self, terms: list[z3.ArithRef]) -> z3.ArithRef:
        return z3.Sum(terms) if len(terms) > 1 else terms[0] if terms else self._zero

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

    def _region(
        self, place: int, problem: Problem, facts: list[z3.BoolRef]
    ) -> dict[int, z3.ArithRef]:
        """The number of a region's successors with each literal that some of them may have."""
        region, (whole, is_natural) = problem.regions[place], self._number(f"region{place}")
        facts.append(is_natural)
        sizes = dict.fromkeys(region, whole)
        for measure in problem.measures:
            if measure not in region and -measure not in region:
                part, is_natural = self._number(f"region{place}_{measure}")
                sizes[measure], sizes[-measure] = part, whole - part
                facts += is_natural, part <= whole
        for conflict in problem.conflicts:
            if conflict <= sizes.keys():  # each successor lacks one of its literals
                facts.append(self._sum([sizes[-x] for x in conflict if -x in sizes]) >= whole)
        return sizes


def _smallest(solver: z3.Solver, assumptions: list[z3.BoolRef], size: z3.ArithRef) -> z3.ModelRef:
    """From the solver's last solution to one of least size, as far as that comes easily."""
    model = solver.model()
    low, high = 0, value_in(model, size)
    bound = high - 1  # the first solution is often a least one
    with suppress(UndecidedError):
        while low < high:
            if check(solver, *assumptions, size <= bound, effort=SHRINKING_EFFORT):
                model = solver.model()
                high = value_in(model, size)
            else:
                low = bound + 1
            bound = (low + high) // 2
    return model


def _values(
    model: z3.ModelRef, sizes: dict[int, z3.ArithRef], measures: Sequence[int]
) -> list[int]:
    whole = value_in(model, sizes[TRUE])
    return [
        0 if not whole or x not in sizes else value_in(model, sizes[x]) if -x in sizes else whole
        for x in measures
    ]
