"""Reads a distinguishing formula off Player 1's strategy, under the standard rules."""

from collections.abc import Generator

from qlogic import asp
from qlogic.game.positions import Positions
from qlogic.logic import Diamond, Formula, Not, Prop, conjunction, disjunction
from qlogic.progress import task
from qlogic.semantics import Checker, confirm_separates, shorten_separator

__all__ = ["distinguishing_formula"]

# Yields the pairs that it needs told apart, is sent their formulas, and returns its own.
_Reading = Generator[tuple[int, int], Formula, Formula]


def distinguishing_formula(positions: Positions) -> Formula:
    """A formula of the least depth, true at the first pebble and false at the second.

    If the attacker wins by playing Q, X and P at w, then <Q>ψ holds at w and fails at v, where ψ
    says that a world is like one in X or P. The strategy for the contests gives ψ.
    """
    model, (w, v) = positions.game.model, positions.game.start
    formula = shorten_separator(_Reader(positions).read(w, v), model, [w], [v])
    confirm_separates(formula, model, [w], [v])
    return formula


class _Reader:
    def __init__(self, positions: Positions) -> None:
        self._positions, self._model = positions, positions.game.model
        self._checker = Checker(self._model)

    def read(self, w: int, v: int) -> Formula:
        known: dict[tuple[int, int], Formula] = {}
        stack = [((w, v), self._separating(w, v))]
        formula: Formula | None = None
        with task("Reading off a formula") as progress, asp.while_waiting(progress.advance):
            while stack:
                pair, reading = stack[-1]
                try:
                    needed = next(reading) if formula is None else reading.send(formula)
                except StopIteration as finished:
                    formula = known[pair] = finished.value
                    stack.pop()
                    progress.advance()
                else:
                    if (formula := known.get(needed)) is None:
                        stack.append((needed, self._separating(*needed)))
        return known[w, v]

    def _separating(self, w: int, v: int) -> _Reading:
        positions = self._positions
        rounds = int(positions.least_rounds(w, v, 1))
        if rounds == 0:
            at_w, at_v = self._model.propositions_at(w), self._model.propositions_at(v)
            return Prop(min(at_w - at_v)) if at_w - at_v else Not(Prop(min(at_v - at_w)))
        plans = (positions.solver.plan(outlook, 1) for outlook in positions.outlooks(w, v, rounds))
        attack, spill = next(filter(None, plans))
        seen = {u for pebble in (w, v) for u in positions.game.successors(pebble, attack.relation)}
        arguments = []
        for x, p in zip(attack.sets, spill, strict=True):
            inside = sorted(x | p)
            outside = [
                u
                for u in sorted(seen)
                if all(positions.winner(u, chosen, 1, rounds - 1) == 1 for chosen in inside)
            ]
            arguments.append((yield from self._between(inside, outside)))
        formula = Diamond(attack.quantifier, *arguments, relation=attack.relation)
        return formula if attack.pebble == w else Not(formula)

    def _between(self, inside: list[int], outside: list[int]) -> _Reading:
        """A formula true inside and false outside. A world already dealt with adds nothing."""
        cases: list[Formula] = []
        for w in inside:
            if not any(self._checker.holds(case, w) for case in cases):
                parts: list[Formula] = []
                for _, v in sorted((self._positions.least_rounds(w, v, 1), v) for v in outside):
                    if all(self._checker.holds(part, v) for part in parts):
                        parts.append((yield w, v))
                cases.append(conjunction(parts))
        return disjunction(cases)
