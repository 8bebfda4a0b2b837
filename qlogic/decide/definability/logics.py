"""A pair that one logic tells apart and another does not: one quantifier of the first at a time.

A built-in family that the second logic does not include is gone through in order. That soon ends,
as the other logic cannot keep up with many of its members.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import count
from typing import NamedTuple

from qlogic.decide.arithmetic import is_linear
from qlogic.decide.definability.pairs import WholeFamilySearch, lessons
from qlogic.decide.definability.questions import Pair, Question, counts_exactly, is_own_family
from qlogic.decide.definability.rays import RaySearch
from qlogic.errors import LimitError, UndecidedError
from qlogic.logic import Family, Logic, Quantifier
from qlogic.logic.families import Doubling, Graded, Ratio, at_least

__all__ = ["Found", "separating_pair"]

MAX_MEMBERS = 100  # against a family of the user's, which may keep up forever
MAX_RIVALS = 30  # the members of a family that may give a smaller pair than the first
BRIEF_EFFORT = 1_500_000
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
    doubts: list[Exception] = []
    for member in members:
        try:
            for tried, (_, quantifier) in enumerate(_in_order(member, coarser)):
                if tried == MAX_MEMBERS and any(map(is_own_family, coarser.members)):
                    raise LimitError(f"only the first {tried} members of {member} were tried")
                if pair := _pair(quantifier, coarser):
                    found = Found(pair, is_smallest=False)
                    if found.size[0] <= small_enough:
                        return found
                    return _least(found, members, coarser)
        except (UndecidedError, LimitError) as doubt:
            doubts.append(doubt)
    if doubts:
        raise UndecidedError(str(doubts[0])) from doubts[0]
    return None


def _pair(quantifier: Quantifier, logic: Logic) -> Pair | None:
    steps = {member.steps for member in logic.members if isinstance(member, Ratio)}
    if steps and None not in steps and RaySearch.can_take(quantifier, logic):
        with suppress(UndecidedError):
            return WholeFamilySearch(logic, quantifier.width, BRIEF_EFFORT).find(quantifier)
        with suppress(UndecidedError):
            if pair := _pair_on_rays(quantifier, logic):
                return pair
    return WholeFamilySearch(logic, quantifier.width).find(quantifier)


def _pair_on_rays(quantifier: Quantifier, logic: Logic) -> Pair | None:
    """Small counts meet all the thresholds of a family such as ratio(1000), and rays only a few."""
    if rays := RaySearch(quantifier, logic, parallel=True).find():
        for pair in (rays.at(3**i // 2**i) for i in range(200)):
            if Question.plain(quantifier).separates(pair) and not lessons(logic.members, pair):
                return pair if sum(pair[0]) >= sum(pair[1]) else (pair[1], pair[0])
    return None


def _least(best: Found, members: list[Quantifier | Family], coarser: Logic) -> Found:
    search = cache(partial(WholeFamilySearch, coarser, effort=BRIEF_EFFORT))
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
