"""Counting: finds a multiset of successors that meets a world's demands, or shows there is none.

A successor matters only by its type: which of the measures, the literals that are counted, it has.
There are exponentially many types, so they are listed only when few are possible. Otherwise the
arithmetic works on regions, which are partial types. Within one it knows only how many successors
have each measure, and that none has all literals of a known conflict. That is a relaxation, so if
it has no solution then there is none. A solution is peeled into types, and where that fails,
conflicts are added or the region is split. At worst, the regions end up as the types.
"""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from qlogic.decide.circuit import TRUE, UNREAD, Circuit, Count
from qlogic.decide.labels import Labeler
from qlogic.decide.peeling import peeled
from qlogic.decide.sizes import Arithmetic, Literals, Problem, Unsolved
from qlogic.logic import SOME
from qlogic.progress import checkpoint

__all__ = ["Censuses", "Impossible"]

# How many types count as few: at first, and after each of the first refinements.
FEW_TYPES = (32, 64, 128, 256, 512, 1024)


class Impossible(NamedTuple):
    """A world with its `own` literals cannot meet these demands if its successors have the `given`.

    That is proved, unless there is a doubt.
    """

    demands: list[int]
    own: Literals
    given: Collection[int]
    doubt: str | None


class Censuses:
    """Answers each world's demands, and keeps what was found out for when they come up again."""

    def __init__(self, circuit: Circuit, labeler: Labeler) -> None:
        self._circuit, self._labeler, self._arithmetic = circuit, labeler, Arithmetic()
        self._known: dict[tuple[Literals, Literals], _Census] = {}

    def solve(
        self, demands: list[int], own: Literals, given: Literals
    ) -> dict[Literals, int] | Impossible:
        """How many successors to take of each type. Each has the `given` literals, and a label.

        A world that counts itself is taken to have its `own` literals.
        """
        if (key := (frozenset(demands), given)) not in self._known:
            counts, diamonds = self._circuit.counts, self._circuit.diamonds
            asked = {
                demand: counts.get(demand) or Count(SOME, True, (TRUE, diamonds[demand]))
                for demand in sorted(demands)
            }
            self._known[key] = _Census(asked, given, self._labeler)
        answer = self._known[key].solve(self._arithmetic, sorted(own, key=abs))
        if isinstance(answer, Impossible) and answer.given and len(answer.demands) < len(demands):
            # Asked alone, the demands at fault blame fewer literals, for a stronger lemma.
            alone = self.solve(answer.demands, answer.own, given)
            if isinstance(alone, Impossible) and not alone.doubt:
                return alone
        return answer


class _Census:
    def __init__(self, demands: dict[int, Count], given: Literals, labeler: Labeler) -> None:
        self._demands, self._given, self._labeler = demands, given, labeler
        self._measures = sorted(
            {TRUE, *(abs(x) for c in demands.values() for x in c.overlaps)} - {UNREAD}
        )
        self._blamed: set[int] = set()  # the given literals on which some conflict rests
        self._conflicts: list[Literals] = []
        self._regions = [frozenset([TRUE])]
        self._limits = list(FEW_TYPES)

    def solve(self, arithmetic: Arithmetic, own: list[int]) -> dict[Literals, int] | Impossible:
        demands, counts = list(self._demands), list(self._demands.values())
        while True:
            if self._limits:
                self._list_types(self._limits.pop(0))
            self._regions = [region for region in self._regions if self._conflict(region) is None]
            problem = Problem(self._measures, counts, own, self._regions, self._conflicts)
            if isinstance(sizes := arithmetic.solve(problem), Unsolved):
                return Impossible(
                    [demands[place] for place in sizes.counts],
                    frozenset(own[place] for place in sizes.own),
                    self._given if sizes.doubt else self._blamed,
                    sizes.doubt,
                )
            types = Counter[Literals]()
            done = [self._peel(*pair, types) for pair in zip(problem.regions, sizes, strict=True)]
            if all(done):
                return types

    def _list_types(self, limit: int) -> None:
        """Make the possible types the regions, unless there are more than so many."""
        types, blamed = [frozenset([TRUE])], set(self._blamed)
        for measure in self._measures[1:]:
            longer = (known | {literal} for known in types for literal in (measure, -measure))
            types = [literals for literals in longer if self._conflict(literals) is None]
            if len(types) > limit:
                self._blamed = blamed
                return
        self._regions, self._limits = types, []

    def _peel(self, region: Literals, sizes: dict[int, int], types: Counter[Literals]) -> bool:
        """Add types in which each literal occurs as often as `sizes` says, or else refine."""
        met: list[Literals] = []

        def is_possible(literals: Literals) -> bool:
            if (conflict := self._conflict(literals)) is not None:
                met.append(conflict)
            return conflict is None

        for chosen, size in peeled(sizes, self._conflicts, is_possible):
            if not is_possible(chosen):
                break
            types[chosen] += size
        else:
            return True
        self._refine(region, met[-1])
        # The arithmetic costs far more than a conflict, so it is told of all that are at hand.
        while met[-1]:
            chosen -= {max(met[-1], key=abs)}
            if is_possible(chosen):
                break
        self._conflicts = list(dict.fromkeys([*self._conflicts, *met]))
        return False

    def _refine(self, region: Literals, conflict: Literals) -> None:
        undecided = conflict - region
        if undecided and conflict not in self._conflicts:
            self._conflicts.append(conflict)
        else:
            halves = [region | {x} for x in (min(undecided), -min(undecided))] if undecided else []
            self._regions = [other for other in self._regions if other != region] + halves

    def _conflict(self, literals: Collection[int]) -> Literals | None:
        """Some of these literals, which no successor has together; or None if one may have all."""
        checkpoint()
        if (core := self._labeler.conflict(self._given.union(literals))) is None:
            return None
        self._blamed.update(self._given.intersection(core))
        return frozenset(core) - self._given
