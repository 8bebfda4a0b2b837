"""What a logic can ask of successor counts, and the questions that tell two vectors apart.

This is exact evaluation, without z3, so it checks every pair that z3 proposes.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import Any, NamedTuple

from qlogic.errors import LimitError
from qlogic.logic import Family, Logic, Quantifier
from qlogic.logic.families import Doubling, Graded, Ratio, above, at_least
from qlogic.progress import checkpoint

__all__ = [
    "Counts",
    "Pair",
    "Question",
    "counts_exactly",
    "is_own_family",
    "placements",
    "plain_placements",
    "separators",
    "share",
]

MAX_PLACEMENTS = 1_000_000
_PLAIN_PLACEMENTS = 2_000

# Entry i counts the successors of color i: those with just the propositions whose bits i has.
Counts = tuple[int, ...]
Pair = tuple[Counts, Counts]


class Question(NamedTuple):
    """A quantifier, applied to sets of colors: color i lies in its Venn cell `placement[i]`."""

    quantifier: Quantifier
    placement: tuple[int, ...]

    @classmethod
    def plain(cls, quantifier: Quantifier) -> "Question":
        """The quantifier applied to p, q, .., on as many colors as it has cells."""
        return cls(quantifier, tuple(range(2**quantifier.width)))

    def cells(self, counts: Sequence[Any]) -> list[Any]:
        sizes: list[Any] = [0] * 2**self.quantifier.width
        for cell, count in zip(self.placement, counts, strict=True):
            sizes[cell] += count
        return sizes

    def answer(self, counts: Counts) -> bool:
        return self.quantifier.holds(self.cells(counts))

    def separates(self, pair: Pair) -> bool:
        return self.answer(pair[0]) != self.answer(pair[1])


def counts_exactly(logic: Logic) -> bool:
    """Whether it has all of `graded`, and so tells any two vectors apart."""
    return Graded() in logic.members


def is_own_family(member: Quantifier | Family) -> bool:
    """Whether it is a family of the user's, which is known only by its representations."""
    return not isinstance(member, Quantifier | Graded | Doubling | Ratio)


def separators(members: Iterable[Quantifier | Family], pair: Pair) -> Iterator[Question]:
    """Questions that tell the pair apart. There is one if these members tell it apart at all.

    Of a built-in family, whose members may be too many to list, they are a few for each set.

    >>> [str(q) for q, _ in separators([Graded()], ((0, 4), (0, 1)))][:3]
    ['atleast(2)', 'atleast(4)', 'atleast(3)']
    """
    for member in members:
        if isinstance(member, Quantifier):
            questions = (Question(member, way) for way in placements(member.width, pair))
            yield from (question for question in questions if question.separates(pair))
        elif isinstance(member, Graded | Doubling | Ratio):
            for way in placements(1, pair):
                yield from (Question(q, way) for q in _thresholds_between(member, way, pair))
        else:  # rounded up, so that few representations are ever listed
            enough = 1 << max(map(sum, pair)).bit_length()
            yield from separators(member.representation(enough), pair)


def plain_placements(width: int, colors: int) -> Iterator[tuple[int, ...]]:
    """Ways to put colors in Venn cells, for arguments such as p, ~q and true."""
    propositions = [[c >> i & 1 for c in range(colors)] for i in range(colors.bit_length() - 1)]
    plain = [*propositions, [1] * colors, [0] * colors]
    plain += [[1 - inside for inside in proposition] for proposition in propositions]
    yield tuple(color % 2**width for color in range(colors))
    for arguments in islice(product(plain, repeat=width), _PLAIN_PLACEMENTS):
        yield tuple(sum(a[c] << i for i, a in enumerate(arguments)) for c in range(colors))


def placements(width: int, vectors: Sequence[Counts]) -> Iterator[tuple[int, ...]]:
    """The plain ways, and then every way to place the colors that these vectors have."""
    yield from plain_placements(width, len(vectors[0]))
    choices = [range(2**width if any(counts) else 1) for counts in zip(*vectors, strict=True)]
    for tried, way in enumerate(product(*choices)):
        if tried == MAX_PLACEMENTS:
            raise LimitError(
                f"a quantifier of width {width} can be applied in more than {MAX_PLACEMENTS:,} ways"
            )
        checkpoint()
        yield way


def share(inside: Sequence[int], counts: Counts) -> Fraction:
    """The share of a set of colors. At a dead end it is 0."""
    return Fraction(_size(inside, counts), sum(counts) or 1)


def _size(inside: Sequence[int], counts: Counts) -> int:
    return sum(count for flag, count in zip(inside, counts, strict=True) if flag)


def _thresholds_between(
    family: Graded | Doubling | Ratio, inside: Sequence[int], pair: Pair
) -> Iterable[Quantifier]:
    """The likeliest members to matter, and one near the middle, so that a search bisects."""
    if isinstance(family, Ratio):
        low, high = sorted(share(inside, counts) for counts in pair)
        if low == high:
            return []
        third = (high - low) / 3
        shares = _simplest(low, high), _simplest(low + third, high - third), low
        thresholds = [t for t in map(family.threshold_from, shares) if t < high]
        return map(above, dict.fromkeys(thresholds[:2]))
    fewer, more = sorted(_size(inside, counts) for counts in pair)
    if isinstance(family, Doubling):
        fewer, more = fewer.bit_length(), more.bit_length()
    else:
        more = min(more, family.cap or more)
    steps = dict.fromkeys([fewer + 1, more, (fewer + more + 1) // 2] if fewer < more else [])
    return [at_least(1 << step - 1 if isinstance(family, Doubling) else step) for step in steps]


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """A fraction of least denominator from low up to, and without, high."""
    middle = (low + high) / 2
    fewest, most = 1, low.denominator
    while fewest < most:
        tried = (fewest + most) // 2
        if low < middle.limit_denominator(tried) < high:
            most = tried
        else:
            fewest = tried + 1
    return Fraction(math.ceil(low * most), most)
