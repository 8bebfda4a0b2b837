"""Proves that a least fixpoint, such as <@a*>p, could only be put off forever."""

from qlogic.decide.tableau import Tableau, World
from qlogic.decide.translation import Translation

__all__ = ["Induction"]

MAX_ATTEMPTS = 60
MAX_WIDENINGS = 4
MAX_GOALS = 16


class Induction:
    """Suppose that some world has both an invariant I and the least fixpoint X of a body f.

    Take one that iteration adds to X first. The worlds added before it lack I, so it has
    f(X & ~I). If I & f(X & ~I) is unsatisfiable, then so is I & X (Kozen 1983). The invariant that
    is tried is the goal of a world with X, widened by the goals of those that X is passed on to.
    """

    def __init__(self, translation: Translation, tableau: Tableau) -> None:
        self._translation, self._tableau = translation, tableau
        self._tried: set[tuple[int, frozenset[int]]] = set()
        self._given = list(translation.eventualities)

    def refutes_one_of(self, worlds: list[World], fixpoints: list[int] | None = None) -> bool:
        """Whether a lemma was proved, which the tableau has then learned."""
        chosen = set(self._given if fixpoints is None else fixpoints)
        for attempt in [(x, w.goal) for w in reversed(worlds) for x in sorted(chosen & w.label)]:
            if attempt not in self._tried and len(self._tried) < MAX_ATTEMPTS:
                self._tried.add(attempt)
                if self._refutes(*attempt):
                    return True
        return False

    def _refutes(self, fixpoint: int, first_goal: frozenset[int]) -> bool:
        circuit, eventualities = self._translation.circuit, self._translation.eventualities
        goals = [first_goal - {fixpoint}]
        for _ in range(MAX_WIDENINGS):
            invariant = circuit.any_of([circuit.all_of(goal) for goal in goals])
            earlier, known = circuit.all_of([fixpoint, -invariant]), len(eventualities)
            step = [invariant, eventualities[fixpoint](earlier)]
            inner = list(eventualities)[known:]  # those in the body need inductions of their own
            while (worlds := self._tableau.search(step)) and self.refutes_one_of(worlds, inner):
                pass
            if worlds is None:
                for goal in goals:
                    self._tableau.refute([fixpoint, *goal])
                return True
            further = [w.goal - {earlier, fixpoint} for w in worlds if earlier in w.label]
            goals += further
            if not further or len(goals) > MAX_GOALS:
                break
        return False
