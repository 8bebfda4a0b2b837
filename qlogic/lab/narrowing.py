"""Closes in on the size of the shortest fitting formula, from both sides at once.

From below, sizes are ruled out in turn: by listing formulas while that is cheap, and then by
clingo. From above, local search shortens the best formula, between the steps of the listing and
while clingo works. So the work can be stopped at any time.
"""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from qlogic.asp.child import while_waiting
from qlogic.errors import LimitError
from qlogic.lab.first_formula import WitnessCover, decision_tree
from qlogic.lab.formula_pool import FormulaPool
from qlogic.lab.formula_search import MAX_GROUND, MAX_SIZE, FormulaSearch
from qlogic.lab.quotient import Quotient
from qlogic.lab.rewriting import Rewriter
from qlogic.logic import Formula, simplify
from qlogic.model import GraphCollection
from qlogic.progress import task
from qlogic.semantics import confirm_separates, shorten_separator
from qlogic.wl import Refinement

__all__ = ["Narrowing"]

FEW_EXAMPLES = 16  # for more, a decision tree is a quicker first formula than witnesses are
ENOUGH_WORLDS = 2_000  # with more, the listing looks no deeper than it must
HEAD_START = 100  # steps of the listing before the first trial: most questions end within them
LISTING_STEPS = 3_000  # further steps before clingo takes over
BRIEF_STEPS, BRIEF_CPU_SECONDS = 300, 1.0  # a brief search ends with either
PATIENCE = 5_000  # trials without gain, after which the local search ends
TURN_SECONDS = 0.1  # its turn while clingo works


class _Met(Exception):
    """The two bounds have met."""


class Narrowing:
    """`best` has passed the model checker, and no fitting formula is smaller than `least`.

    The examples are worlds of distinct colors, which Q-WL has parted by the round `least_depth`.
    """

    def __init__(
        self,
        refinement: Refinement,
        graphs: GraphCollection,
        examples: tuple[Sequence[int], Sequence[int]],
        least_depth: int,
        depth: int | None,
    ) -> None:
        self._refinement, self._graphs, self._examples = refinement, graphs, examples
        self._least_depth, self._depth = least_depth, depth
        self.best: Formula | None = None
        self.least = least_depth + 1
        self._trials: Iterator[Formula] = iter(())
        self._fruitless = 0

    @property
    def is_open(self) -> bool:
        return self.best is None or self.least < self.best.size

    def close(self, is_brief: bool) -> None:
        """Work until the bounds meet, or only briefly. If an error ends that, both still hold."""
        cover = WitnessCover(self._refinement, self._graphs)
        with suppress(_Met), task("searching for a short formula") as self._progress:
            if not self._refinement.logic.is_plain:  # only cutting parts out knows any logic
                self._offer(first := cover(*self._examples))
                self._offer(shorten_separator(first, self._graphs, *self._examples))
            elif is_brief:
                listing = self._start(cover)
                end = time.process_time() + BRIEF_CPU_SECONDS
                for _ in range(BRIEF_STEPS):
                    if time.process_time() < end:
                        next(listing, None)
                        self._try_rewriting()
            else:
                for _ in islice(self._start(cover), LISTING_STEPS):
                    self._try_rewriting()
                self._ask_clingo()

    def _start(self, cover: WitnessCover) -> Iterator[None]:
        """Get a first formula, and set the local search up. This gives the rest of the listing."""
        if sum(map(len, self._examples)) <= FEW_EXAMPLES:
            self._offer(cover(*self._examples))
        quotient = self._quotient(self._least_depth, ENOUGH_WORLDS)
        pool = FormulaPool(quotient, is_bounded=quotient.radius == self._depth)
        listing = self._listing(pool, quotient.radius)
        for _ in islice(listing, HEAD_START):
            pass
        if self.best is None:
            self._offer(decision_tree(quotient, pool, cover))
        assert self.best is not None
        self._trials = Rewriter(quotient, pool).trials(self.best)
        return listing

    def _listing(self, pool: FormulaPool, radius: int) -> Iterator[None]:
        with suppress(LimitError):
            for size in range(1, MAX_SIZE + 1):
                for found in pool.grow(size):
                    if found is not None:
                        self._offer(found)
                    yield
                # Formulas deeper than the radius were passed over, if this size has any.
                if size - 1 <= radius or radius == self._depth:
                    self._rule_out(size)

    def _ask_clingo(self) -> None:
        try:
            search = FormulaSearch(self._quotient(0, MAX_GROUND))
            with while_waiting(self._take_turn):
                while True:
                    if (found := search.of_size(self.least, self._depth)) is None:
                        self._rule_out(self.least)
                    else:
                        self._offer(found)
        except LimitError:
            self._take_turn(math.inf)
            raise

    def _quotient(self, least: int, enough: int) -> Quotient:
        """The worlds that a formula which could still be the shortest can see."""
        radius = max(self._least_depth, min(self._size, MAX_SIZE))
        radius = radius if self._depth is None else min(radius, self._depth)
        return Quotient(self._refinement, self._examples, int(radius), least, enough)

    @property
    def _size(self) -> float:
        return math.inf if self.best is None else self.best.size

    def _take_turn(self, seconds: float = TURN_SECONDS) -> None:
        end = time.monotonic() + seconds
        while self._fruitless < PATIENCE and time.monotonic() < end:
            self._try_rewriting()

    def _try_rewriting(self) -> None:
        if self._fruitless < PATIENCE:
            self._fruitless += 1
            self._offer(next(self._trials))

    def _offer(self, formula: Formula) -> None:
        """Take a fitting formula, if it is smaller than the best."""
        if formula.size < self._size:
            formula = min(simplify(formula), formula, key=lambda f: f.size)
            confirm_separates(formula, self._graphs, *self._examples)
            self.best, self._fruitless = formula, 0
            self._report()

    def _rule_out(self, size: int) -> None:
        """Record that no formula up to this size is smaller than the best, and fits."""
        self.least = max(self.least, int(min(size + 1, self._size)))
        self._report()

    def _report(self) -> None:
        if not self.is_open:
            raise _Met
        best = "" if self.best is None or self.best.size > 10**9 else f"size {self.best.size}; "
        self._progress.advance(note=f"{best}none below size {self.least}")
