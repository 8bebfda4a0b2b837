"""Proves that a least fixpoint, such as <@a*>p, could only be put off forever."""

from qlogic.decide.tableau import Tableau, World
from qlogic.decide.translation import Translation

__all__ = ["Induction"]

MAX_ATTEMPTS = 60  # for each lemma
MAX_WIDENINGS = 4
MAX_GOALS = 16

# A least fixpoint, and the literals of an invariant.
_Attempt = tuple[int, frozenset[int]]


class Induction:
    """Suppose that some world has both an invariant I and the least fixpoint X of a body f.

    Take one that iteration adds to X first. The worlds added before it lack I, so it has
    f(X & ~I). If I & f(X & ~I) is unsatisfiable, then so is I & X (Kozen 1983). The invariants that
    are tried are the formula's other fixpoints, and the goal or the whole label of a world with X.
    One that fails is widened by the goals of the worlds that X is passed on to.
    """

    def __init__(self, translation: Translation, tableau: Tableau) -> None:
        self._translation, self._tableau = translation, tableau
        self._proved: set[_Attempt] = set()
        self._failed: set[_Attempt] = set()
        self._attempts_left = MAX_ATTEMPTS
        self._given = list(translation.eventualities)

    def refutes_one_of(self, worlds: list[World]) -> bool:
        """Whether a lemma was proved, which the tableau has then learned."""
        self._attempts_left = MAX_ATTEMPTS
        return self._refutes_one_of(worlds, set(self._given))

    def _refutes_one_of(self, worlds: list[World], fixpoints: set[int]) -> bool:
        for attempt in self._attempts(worlds, fixpoints):
            if attempt not in self._proved | self._failed and self._attempts_left:
                self._attempts_left -= 1
                if self._refutes(*attempt):
                    self._proved.add(attempt)
                    self._failed.clear()  # the lemma may be what they lacked
                    return True
                self._failed.add(attempt)
        return False

    def _attempts(self, worlds: list[World], chosen: set[int]) -> list[_Attempt]:
        """The likeliest come first."""
        open_at = [(x, world) for world in reversed(worlds) for x in sorted(chosen & world.label)]
        others = self._given[:MAX_ATTEMPTS]
        return [
            *((x, frozenset([-y])) for x, world in open_at for y in others if -y in world.label),
            *((x, world.goal) for x, world in open_at),
            *((x, frozenset([y])) for x in dict(open_at) for y in others if x != y),
            *((x, frozenset(world.label)) for x, world in open_at),
        ]

    def _refutes(self, fixpoint: int, first_goal: frozenset[int]) -> bool:
        circuit, eventualities = self._translation.circuit, self._translation.eventualities
        goals = [first_goal - {fixpoint}]
        for _ in range(MAX_WIDENINGS):
            invariant = circuit.any_of([circuit.all_of(goal) for goal in goals])
            earlier = circuit.all_of([fixpoint, -invariant])
            step = [invariant, eventualities[fixpoint](earlier)]
            # Those that were written for a step need inductions of their own.
            inner = eventualities.keys() - {fixpoint, *self._given}
            while (worlds := self._tableau.search(step)) and self._refutes_one_of(worlds, inner):
                pass
            if worlds is None:
                self._tableau.require(fixpoint, -invariant)
                return True
            further = [w.goal - {earlier, fixpoint} for w in worlds if earlier in w.label]
            goals += further
            if not further or len(goals) > MAX_GOALS:
                break
        return False
