"""What a logic says of one neighborhood, in formulas that fit no neighborhood that it sees apart.

The neighborhood has `counts[i]` members that satisfy `kinds[i]`, and no world satisfies two kinds.
The formulas must also exclude neighborhoods with members of yet other kinds.
"""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from qlogic.logic import (
    FALSE,
    SOME,
    TRUE,
    Box,
    Diamond,
    Family,
    Formula,
    Logic,
    Not,
    Quantifier,
    Relation,
    disjunction,
)
from qlogic.logic.builtin import Builtin
from qlogic.logic.families import Doubling, Graded, Ratio, above, at_least
from qlogic.logic.monotonicity import trend
from qlogic.logic.sums import cells_by_weight, distinct_cells

__all__ = ["Describer", "argument_of"]

# Other quantifiers are asked about every way to put the kinds into their arguments, up to so many.
MAX_CHOICES = 1024

_Chosen = tuple[int, ...]  # for each kind and then for all others, whether an argument takes it
_BASIC, _GRADED, _RATIO = Graded(1), Graded(), Ratio()
_at_least = functools.lru_cache(maxsize=1024)(at_least)


class Describer:
    """`is_exact` says whether the logic has such formulas at all. It does if it has `some`, which
    rules other kinds out; or if it is monotone, so that it is enough to take them all or none.

    It describes a neighborhood of up to `most_kinds` kinds, and none at all if that is -1.
    """

    def __init__(self, logic: Logic) -> None:
        members = [_GRADED] if _GRADED in logic.members else list(logic.members)
        self._families = [m for m in members if isinstance(m, Graded) or m == _RATIO]
        self._others = [m for m in members if m not in self._families and m != SOME]
        if SOME in members or any(isinstance(m, Doubling | Ratio) for m in self._others):
            self._families = self._families or [_BASIC]
        # Types have most conjuncts in common, and it is quicker to look one up than to build it.
        self._at_least_of = functools.cache(_at_least_of)
        self._fewer_than = functools.cache(_fewer_than)
        self._share_of = functools.cache(_share_of)
        self._has_some = bool(self._families)
        self.sees_dead_ends = self._has_some or any(map(_sees_dead_ends, members))
        self.is_exact = _GRADED in members or all(
            isinstance(member, Doubling | Ratio)
            or (isinstance(member, Quantifier) and (self._has_some or _rises(member) is not None))
            for member in self._others
        )
        cells = max((len(_cells(member)) for member in self._others), default=1)
        choices = math.log2(MAX_CHOICES) // math.log2(cells) if cells > 1 else math.inf
        self.most_kinds = choices if self.is_exact else -1

    def describe(
        self, relation: Relation, kinds: Sequence[Formula], counts: Sequence[int]
    ) -> list[Formula]:
        """The conjuncts."""
        if not kinds and self._has_some:
            return [Box(SOME, FALSE, relation=relation)]
        conjuncts: list[Formula] = []
        for family in self._families:
            if isinstance(family, Graded):
                conjuncts += self._by_counts(family.cap, relation, kinds, counts)
            else:
                conjuncts += self._by_shares(relation, kinds, counts)
        for member in self._others:
            conjuncts += self._by_all_choices(member, relation, kinds, counts)
        return list(dict.fromkeys(conjuncts))

    def _by_counts(
        self, cap: int | None, relation: Relation, kinds: Sequence[Formula], counts: Sequence[int]
    ) -> Iterator[Formula]:
        for kind, count in zip(kinds, counts, strict=True):
            yield self._at_least_of(cap if cap and cap < count else count, kind, relation)
        if cap is None or sum(counts) < cap:  # and no more in all
            yield self._fewer_than(sum(counts) + 1, TRUE, relation)
            return
        for kind, count in zip(kinds, counts, strict=True):
            if count < cap:
                yield self._fewer_than(count + 1, kind, relation)
        if TRUE not in kinds:
            yield Box(SOME, disjunction(kinds), relation=relation)

    def _by_shares(
        self, relation: Relation, kinds: Sequence[Formula], counts: Sequence[int]
    ) -> Iterator[Formula]:
        """Each kind has at least its share. The shares add up to 1, so none has more."""
        yield self._at_least_of(1, TRUE, relation)
        total = sum(counts)
        for kind, count in zip(kinds, counts, strict=True):
            yield self._share_of(count, total, kind, relation)

    def _by_all_choices(
        self,
        member: Quantifier | Family,
        relation: Relation,
        kinds: Sequence[Formula],
        counts: Sequence[int],
    ) -> Iterator[Formula]:
        argument = functools.cache(functools.partial(argument_of, kinds))
        for quantifier, chosen, answer in _answers(member, tuple(counts), self._has_some):
            said = Diamond(quantifier, *map(argument, chosen), relation=relation)
            yield said if answer else Not(said)


@functools.lru_cache(maxsize=256)
def _answers(
    member: Quantifier | Family, counts: tuple[int, ...], has_no_others: bool
) -> list[tuple[Quantifier, list[_Chosen], bool]]:
    """The member's answer for each choice of a Venn cell for each kind, and for all others."""
    width = member.width if isinstance(member, Quantifier) else 1
    rising = _rises(member) if isinstance(member, Quantifier) else True
    cells, answers = _cells(member), []
    for choice in itertools.product(cells, repeat=len(counts)):
        sizes = _sizes(counts, choice, width)
        for quantifier in _deciding(member, sizes):
            answer = quantifier.holds(sizes)
            cells_of_others = [0] if has_no_others else cells
            if rising is not None:
                # A choice is implied by one that gives the same answer with less in its favor.
                by_favor = cells if answer == rising else cells[::-1]
                harder = (
                    (*choice[:i], by_favor[by_favor.index(cell) - 1], *choice[i + 1 :])
                    for i, cell in enumerate(choice)
                    if cell != by_favor[0]
                )
                if any(quantifier.holds(_sizes(counts, c, width)) == answer for c in harder):
                    continue
                cells_of_others = by_favor[:1]
            for others in cells_of_others:
                chosen = [tuple(c >> i & 1 for c in (*choice, others)) for i in range(width)]
                answers.append((quantifier, chosen, answer))
    return answers


@functools.lru_cache(maxsize=64)
def _cells(member: Quantifier | Family) -> list[int]:
    """One of each set of Venn cells that it takes alike; for a monotone one, by rising weight."""
    if not isinstance(member, Quantifier):
        return [0, 1]
    if _rises(member) is None:
        return distinct_cells(member.sums)
    return list(cells_by_weight(member.sums[0]).values())


def _sizes(counts: Sequence[int], cells: Sequence[int], width: int) -> list[int]:
    sizes = [0] * 2**width
    for count, cell in zip(counts, cells, strict=True):
        sizes[cell] += count
    return sizes


def _at_least_of(count: int, kind: Formula, relation: Relation) -> Formula:
    return Diamond(_at_least(count), kind, relation=relation)


def _fewer_than(count: int, kind: Formula, relation: Relation) -> Formula:
    return Not(_at_least_of(count, kind, relation))


def _share_of(count: int, total: int, kind: Formula, relation: Relation) -> Formula:
    return Box(_above_the_rest(count, total), kind, relation=relation)


@functools.lru_cache(maxsize=1024)
def _above_the_rest(count: int, total: int) -> Quantifier:
    return above(1 - Fraction(count, total))


def _deciding(member: Quantifier | Family, sizes: Sequence[int]) -> list[Quantifier]:
    """A quantifier itself; or of a family of thresholds, the two on either side of these sizes."""
    if isinstance(member, Quantifier):
        return [member]
    n, k = sum(sizes), sizes[1]
    if isinstance(member, Doubling):
        return [at_least(c) for c in ((1 << k.bit_length()) // 2, 1 << k.bit_length()) if c]
    assert isinstance(member, Ratio) and member.steps is not None
    upper = member.threshold_from(Fraction(k, n))
    return [above(t) for t in (upper - Fraction(1, member.steps), upper) if 0 <= t < 1]


def argument_of(kinds: Sequence[Formula], chosen: Sequence[int]) -> Formula:
    """It takes the kinds that are chosen, and all other worlds if the last item says so."""
    *taken, takes_others = chosen
    listed = [kind for kind, is_taken in zip(kinds, taken, strict=True) if is_taken != takes_others]
    if not takes_others:
        return disjunction(listed)
    return Not(disjunction(listed)) if listed else TRUE


@functools.lru_cache(maxsize=64)
def _rises(member: Quantifier | Family) -> bool | None:
    """If it is known to be monotone or antitone in each argument: whether monotone in the first."""
    if not isinstance(member, Builtin):
        return None
    trends = [trend(member, argument, list) for argument in range(member.width)]
    return None if any(t.rises and t.falls for t in trends) else trends[0].rises


def _sees_dead_ends(member: Quantifier | Family) -> bool:
    """Whether it is known, for some constant arguments, to answer a dead end unlike all others."""
    if not isinstance(member, Quantifier) or _rises(member) is None:
        return False
    cells = range(2**member.width)
    at_a_dead_end = member.holds([0] * len(cells))
    return any(member.holds([int(i == c) for i in cells]) != at_a_dead_end for c in cells)
