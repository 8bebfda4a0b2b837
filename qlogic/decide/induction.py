"""Proves that a least fixpoint, such as <@a*>p, could only be put off forever."""

from collections.abc import Callable

from qlogic.decide.tableau import Tableau, World
from qlogic.decide.translation import Translation

__all__ = ["Induction"]

MAX_ATTEMPTS = 40
MAX_WIDENINGS = 4


class Induction:
    """Suppose that some world has both an invariant I and the least fixpoint X of a body f.

    Take one that iteration adds to X first. The worlds added before it lack I, so it has
    f(X & ~I). If I & f(X & ~I) is unsatisfiable, then so is I & X (Kozen 1983). The invariant that
    is tried is the goal of a world with X, widened by the goals of those that X is passed on to.
    """

    def __init__(self, translation: Translation, tableau: Tableau) -> None:
        self._translation, self._tableau = translation, tableau
        self._tried: set[tuple[int, frozenset[int]]] = set()

    def refutes_one_of(self, worlds: list[World]) -> bool:
        """Whether a lemma was proved, which the tableau has then learned."""
        eventualities = self._translation.eventualities
        attempts = [(x, w.goal) for w in reversed(worlds) for x in eventualities.keys() & w.label]
        for fixpoint, goal in attempts:
            if (fixpoint, goal) not in self._tried and len(self._tried) < MAX_ATTEMPTS:
                self._tried.add((fixpoint, goal))
                if self._refutes(fixpoint, eventualities[fixpoint], [goal]):
                    return True
        return False

    def _refutes(
        self, fixpoint: int, body: Callable[[int], int], goals: list[frozenset[int]]
    ) -> bool:
        circuit = self._translation.circuit
        for _ in range(MAX_WIDENINGS):
            invariant = circuit.any_of([circuit.all_of(goal - {fixpoint}) for goal in goals])
            earlier = circuit.all_of([fixpoint, -invariant])
            worlds = self._tableau.search([invariant, body(earlier)])
            if worlds is None:
                for goal in goals:
                    self._tableau.refute([fixpoint, *goal - {fixpoint}])
                return True
            if not (further := [w.goal - {earlier} for w in worlds if earlier in w.label]):
                break
            goals += further
        return False
