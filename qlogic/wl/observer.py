"""What a logic can observe about one Venn diagram of successors.

The built-in infinite families have closed forms here, so their representations, which can hold
millions of quantifiers, are never listed.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from math import ceil
from typing import Any, TypeVar

import numpy as np

from qlogic.logic import SOME, Family, Logic, Quantifier
from qlogic.logic.builtin import times
from qlogic.logic.families import Doubling, Graded, Ratio, above, at_least
from qlogic.logic.sums import Sum, cell_sums, independent
from qlogic.logic.venn import Cells
from qlogic.model.arrays import MAX_WORLDS, Ints
from qlogic.progress import checkpoint

__all__ = ["Observer"]

Q = TypeVar("Q", bound=Hashable)
A = TypeVar("A")
_Counting = Graded | Doubling | Ratio


class Observer:
    """A logic's view of Venn diagrams."""

    def __init__(self, members: Sequence[Quantifier | _Counting], is_shared: bool = False) -> None:
        # Simplest first, which is the order in which formulas try them.
        self._members = sorted(members, key=lambda member: (_width(member), member != SOME))
        self.widths = sorted({_width(member) for member in members} or {1})
        self._is_shared, self._kept = is_shared, defaultdict[Hashable, list[Any]](list)
        self.diagrams: Any = None  # those that a `Signer` begins with. They are never changed
        self.separator = lru_cache(maxsize=2**10)(self._separator)

    @classmethod
    def of(cls, logic: Logic, max_degree: int) -> "Observer":
        """For diagrams with at most so many elements.

        Calls get the same one for the same quantifiers, and so share all that it remembers.
        Not so for a user's function, which may answer differently in a later call.
        """
        if logic.is_fixed:
            return _shared(logic.members, True)
        members: list[Quantifier | _Counting] = []
        for member in logic.members:
            if isinstance(member, Family) and not isinstance(member, _Counting):
                members += member.representation(max_degree)
            else:
                members.append(member)
        return cls(members)

    def recalled(
        self, questions: Sequence[Q], answers: Callable[[list[Q]], Iterable[A]]
    ) -> list[A]:
        """The `answers` to small questions about the logic, which is asked only the new ones.

        There are countless such questions, so shared observers forget the oldest.
        """
        places = {q: _recent(self, q) if self._is_shared else self._kept[q] for q in questions}
        if new := [question for question, place in places.items() if not place]:
            for question, answer in zip(new, answers(new), strict=True):
                places[question].append(answer)
        return [places[question][0] for question in questions]

    @cached_property
    def sums(self) -> tuple[Sum, ...]:
        """Weighted sums of the cells at the greatest width which, with n, determine all answers."""
        width, distinct = self.widths[-1], list(dict.fromkeys(map(_sums, self._members)))
        if len(distinct) == 1:
            return distinct[0]
        return independent((s * (2**width // len(s)) for sums in distinct for s in sums), width)

    def parts(self) -> list["Observer"]:
        """An observer for each group of quantifiers that depend on the same sums."""
        groups: dict[tuple[Sum, ...], list[Quantifier | _Counting]] = {}
        for member in self._members:
            groups.setdefault(_sums(member), []).append(member)
        return list(map(Observer, groups.values())) or [self]

    def finer(self) -> "Observer":
        """One that sees each comparison in a condition by itself, and so at least as much."""
        parts = (m.comparisons if isinstance(m, Quantifier) else [m] for m in self._members)
        return Observer([part for some in parts for part in some])

    def observe(self, table: Ints) -> Ints:
        """For each row of Venn cells, a row that is equal exactly when all answers are."""
        narrowed = {w: table.reshape(len(table), -1, 2**w).sum(axis=1) for w in self.widths[:-1]}
        narrowed[self.widths[-1]] = table
        columns, bits = [], np.zeros(len(table), dtype=np.int64)
        for i, member in enumerate(self._members):
            checkpoint()
            if isinstance(member, Quantifier):
                bits = bits << 1 | member.holds_for_each(narrowed[member.width])
            else:
                columns.append(_closed_form(member, narrowed[1].sum(axis=1), narrowed[1][:, 1]))
            if i % 62 == 61:
                columns.append(bits)
                bits = np.zeros_like(bits)
        return np.column_stack([*columns, bits])

    def observe_two_cells(self, sizes: dict[int, Ints]) -> Ints:
        """`observe`, given the sizes of two cells in each diagram. The other cells are empty."""
        table = np.zeros((len(next(iter(sizes.values()))), 2 ** self.widths[-1]), dtype=np.int64)
        for cell, column in sizes.items():
            table[:, cell] = column
        return self.observe(table)

    def _separator(self, first: Cells, second: Cells) -> Quantifier | None:
        """The simplest quantifier, of these diagrams' width, that answers them differently."""
        found = []
        for member in self._members:
            if 2 ** _width(member) != len(first):
                continue
            if not isinstance(member, Quantifier):
                found.append(_threshold_between(member, first, second))
            elif member.holds(first) != member.holds(second):
                found.append(member)
                break
        return min(filter(None, found), key=lambda q: (q != SOME, len(q.text)), default=None)


_shared = lru_cache(maxsize=128)(Observer)


@lru_cache(maxsize=2**12)
def _recent(observer: Observer, question: Hashable) -> list[Any]:
    """A place for the answer. It starts empty."""
    return []


def _width(member: Quantifier | Family) -> int:
    return member.width if isinstance(member, Quantifier) else 1


def _sums(member: Quantifier | Family) -> tuple[Sum, ...]:
    return member.sums if isinstance(member, Quantifier) else cell_sums(1)


def _closed_form(family: _Counting, n: Ints, k: Ints) -> Ints:
    observed: Ints
    n = np.maximum(n, 1)  # a dead end has the share 0
    if isinstance(family, Graded):
        observed = np.minimum(k, min(family.cap or MAX_WORLDS, MAX_WORLDS))
    elif isinstance(family, Doubling):
        observed = np.frexp(k)[1]  # the bit length
    elif family.steps is None or family.steps > MAX_WORLDS**2:
        divisor = np.gcd(k, n)
        observed = (k // divisor) << 32 | n // divisor
    else:
        observed = -(times(-k, family.steps) // n)  # how many thresholds k/n exceeds
    return observed.astype(np.int64)


def _threshold_between(family: _Counting, first: Cells, second: Cells) -> Quantifier | None:
    if isinstance(family, Ratio):
        low, high = sorted(Fraction(cells[1], sum(cells) or 1) for cells in (first, second))
        if family.threshold_from(low) >= high:
            return None
        shares = (Fraction(ceil(low * d), d) for d in range(1, low.denominator + 1))
        return above(next(t for t in map(family.threshold_from, shares) if t < high))
    fewer, more = sorted((first[1], second[1]))
    if isinstance(family, Doubling):
        bound = 1 << fewer.bit_length()
    else:
        bound, more = fewer + 1, min(more, family.cap or more)
    return at_least(bound) if bound <= more else None
