"""A pair that one logic tells apart and another does not: one quantifier of the first at a time.

A built-in family that the second logic does not include is gone through in order. That ends, since
it has more members than the other logic can keep up with, or else only finitely many.
"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import count
from typing import NamedTuple

from qlogic.decide.arithmetic import is_linear
from qlogic.decide.definability.pairs import WholeFamilySearch
from qlogic.decide.definability.questions import Pair, counts_exactly
from qlogic.errors import LimitError, UndecidedError
from qlogic.logic import Family, Logic, Quantifier
from qlogic.logic.families import Doubling, Graded, Ratio, at_least

__all__ = ["Found", "separating_pair"]

# What is spent on making a pair smaller: so many members of a family, and so much of z3's work.
MAX_RIVALS = 30
SHRINKING_EFFORT = 2_000_000
# A family of the user's is known only by its representations, which are tried up to this degree.
MAX_OWN_DEGREE = 64


class Found(NamedTuple):
    """`is_smallest`: no pair has a lower out-degree, or the same and fewer successors."""

    pair: Pair
    is_smallest: bool

    @property
    def size(self) -> tuple[int, int]:
        return sum(self.pair[0]), sum(self.pair[1])


def separating_pair(finer: Logic, coarser: Logic, small_enough: int = 0) -> Found | None:
    """A pair, or None if there is none at any out-degree; otherwise `UndecidedError` is raised.

    The pair is made as small as can be afforded, unless its degree is `small_enough` already.
    """
    for member in (*finer.members, *coarser.members):
        if isinstance(member, Quantifier):
            is_linear(member)  # refuses one that divides by zero
    members = [member for member in finer.members if not _includes(coarser, member)]
    search = cache(partial(WholeFamilySearch, coarser))
    doubts: list[Exception] = []
    for member in members:
        try:
            for _, quantifier in _in_order(member, coarser):
                if pair := search(quantifier.width).find(quantifier):
                    found = Found(pair, is_smallest=False)
                    if found.size[0] <= small_enough:
                        return found
                    return _least(found, members, coarser)
        except (UndecidedError, LimitError) as doubt:
            doubts.append(doubt)
            search.cache_clear()
    if doubts:
        raise UndecidedError(str(doubts[0])) from doubts[0]
    return None


def _least(best: Found, members: list[Quantifier | Family], coarser: Logic) -> Found:
    search = cache(partial(WholeFamilySearch, coarser, effort=SHRINKING_EFFORT))
    is_settled = True
    for member in members:
        try:
            for rivals, (degree, quantifier) in enumerate(_in_order(member, coarser)):
                if degree > best.size[0] or rivals == MAX_RIVALS:
                    is_settled &= degree > best.size[0]
                    break
                own = search(quantifier.width)
                if pair := own.find(quantifier, own.within(best.size[0])):
                    rival = Found(*own.smallest(quantifier, pair))
                    best = min(best, rival, key=lambda found: found.size)
                    is_settled &= rival.is_smallest
        except (UndecidedError, LimitError):
            is_settled = False
    return Found(best.pair, is_settled)


def _includes(logic: Logic, member: Quantifier | Family) -> bool:
    """Whether the logic plainly tells apart all that the member does."""
    if counts_exactly(logic) or member in logic.members:
        return True
    return isinstance(member, Ratio) and any(
        other.steps is None or (member.steps is not None and other.steps % member.steps == 0)
        for other in logic.members
        if isinstance(other, Ratio)
    )


def _in_order(member: Quantifier | Family, coarser: Logic) -> Iterator[tuple[int, Quantifier]]:
    """Its quantifiers, each with an out-degree below which those before it are enough."""
    if isinstance(member, Quantifier):
        yield 0, member
    elif isinstance(member, Graded):
        known = max((m.cap or 0 for m in coarser.members if isinstance(m, Graded)), default=0)
        bounds = range(known + 1, member.cap + 1) if member.cap else count(known + 1)
        yield from ((bound, at_least(bound)) for bound in bounds)
    elif isinstance(member, Doubling):
        yield from ((1 << i, at_least(1 << i)) for i in count())
    else:
        seen: set[Quantifier] = set()
        for degree in count(1) if isinstance(member, Ratio) else range(MAX_OWN_DEGREE + 1):
            yield from ((degree, q) for q in member.representation(degree) if q not in seen)
            seen.update(member.representation(degree))
            if isinstance(member, Ratio) and len(seen) == member.steps:
                return
        raise UndecidedError(f"the family {member} is known only by its representations")
