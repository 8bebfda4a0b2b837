"""Peeling: from the number of successors with each literal, to types that make up those numbers.

No successor has all literals of a conflict, so each lacks one at least. The lacks beyond that are
the conflict's slack, and a type that lacks more than the slack pays for would leave a rest that
cannot be peeled. The choice is greedy, and may fail where another would not.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

from qlogic.decide.circuit import TRUE
from qlogic.decide.sizes import Literals

__all__ = ["peeled"]

Slacks = Mapping[Literals, int]


def peeled(
    sizes: Mapping[int, int], conflicts: Sequence[Literals], is_possible: Callable[[Literals], bool]
) -> Iterator[tuple[Literals, int]]:
    """Types and their numbers, in which each literal occurs as often as `sizes` says.

    Where the rest cannot be peeled, the type is not possible, and the caller must stop.

    >>> sizes, neither = {1: 10, -1: 0, 2: 6, -2: 4, 3: 6, -3: 4}, frozenset({-2, -3})
    >>> [(sorted(t), n) for t, n in peeled(sizes, [neither], lambda t: not neither <= t)]
    [([1, 2, 3], 2), ([-3, 1, 2], 4), ([-2, 1, 3], 4)]
    """
    left = dict(sizes)
    while left[TRUE]:
        slacks = {c: sum(left[-literal] for literal in c) - left[TRUE] for c in conflicts}
        chosen = _next_type(left, slacks, is_possible)
        size = min(left[literal] for literal in chosen)
        for conflict, slack in slacks.items():
            if 0 < (spent := len(conflict - chosen) - 1) <= slack:
                size = min(size, slack // spent)
        yield chosen, size
        for literal in chosen:
            left[literal] -= size


def _next_type(
    left: Mapping[int, int], slacks: Slacks, is_possible: Callable[[Literals], bool]
) -> Literals:
    """What all the rest must have, and then as many measures as will do, the commonest first."""
    chosen = frozenset(literal for literal, size in left.items() if size == left[TRUE])
    wishes = sorted((x for x in left if x > 0 and 0 < left[x] < left[TRUE]), key=lambda x: -left[x])
    tight = {
        conflict: slack for conflict, slack in slacks.items() if 0 <= slack < len(conflict) - 1
    }
    if (everything := _within(tight, chosen.union(wishes))) and is_possible(everything):
        return everything
    if not is_possible(chosen):
        return chosen
    for wish in wishes:
        if chosen.isdisjoint((wish, -wish)):
            either = chosen | {wish}, chosen | {-wish}
            options = (_within(limits, option) for limits in (tight, {}) for option in either)
            chosen = next(filter(is_possible, filter(None, options)), either[1])
    return chosen


def _within(slacks: Slacks, literals: Literals) -> Literals | None:
    """With the literals that a type must then have to keep within the slacks, if it can."""
    while True:
        more: set[int] = set()
        for conflict, slack in slacks.items():
            lacked = {literal for literal in conflict if -literal in literals}
            if len(lacked) > slack + 1:
                return None
            if len(lacked) == slack + 1:
                more |= conflict - lacked
        if more <= literals:
            return literals
        literals |= more
