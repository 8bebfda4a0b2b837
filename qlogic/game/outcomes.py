"""Has clingo decide who wins a round of each shape, once in the life of the process."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import chain

from qlogic.errors import LimitError, OutOfTimeError
from qlogic.game import instances
from qlogic.game.rounds import FORCED, SATURATION, solve_round
from qlogic.game.rules import Rules
from qlogic.game.shapes import Shape
from qlogic.game.small_rounds import Offer, forced_verdicts, searched_verdicts
from qlogic.game.values import EITHER, NEITHER, Value
from qlogic.game.venn import check_venn_count
from qlogic.logic import Logic, Quantifier
from qlogic.progress import checkpoint, time_limit

__all__ = ["Outcomes", "outcomes_under", "patience"]

# The bytes that the shapes remembered for one logic may take, and what each takes beside its text.
_MEMORY, _OVERHEAD = 64_000_000, 200

_patience: ContextVar[float | None] = ContextVar("patience", default=None)


@contextmanager
def patience(seconds: float | None) -> Iterator[None]:
    """Within this block, a large round that takes longer is refused with a `LimitError`."""
    token = _patience.set(seconds)
    try:
        yield
    finally:
        _patience.reset(token)


def outcomes_under(logic: Logic, rules: Rules, may_force: bool) -> "Outcomes":
    """Those of earlier games, if the logic's answers cannot have changed."""
    return (_remembered if logic.is_fixed else Outcomes)(logic.plain, rules, may_force)


class Outcomes(dict[bytes, Value]):
    """For the text of a shape, the players who win by attacking in such a round."""

    def __init__(self, logic: Logic, rules: Rules, may_force: bool) -> None:
        self._logic, self._rules, self._may_force = logic, rules, may_force
        self.all_forced = may_force  # whether every round so far has had a forced reply
        self._by_degree: dict[int, list[Offer]] = {}
        self._by_quantifiers: dict[tuple[Quantifier, ...], list[Offer]] = {}
        self._merged: dict[Shape, bool] = {}
        self._bytes = 0

    def __missing__(self, text: bytes) -> Value:
        checkpoint()
        shape = Shape.read(text)
        if not shape.is_equivalence:
            self.all_forced = False
        if self._may_force and shape.is_equivalence:
            # Classes of many sizes would seldom share a ground program with another round.
            by_part = len(set(shape.sizes)) > 2 and self.winning_part(shape)
            outcome = EITHER if by_part or self._wins(shape, None) else NEITHER
        elif self._rules.unfinished == "defender":  # the rules treat both players alike
            outcome = EITHER if self._wins(shape, 1) else NEITHER
        else:
            outcome = sum(attacker for attacker in (1, 2) if self._wins(shape, attacker))
        self._bytes += len(text) + _OVERHEAD
        if self._bytes > _MEMORY:
            self._bytes = 0
            for memory in self, self._merged, self._by_degree, self._by_quantifiers:
                memory.clear()
        self[text] = outcome
        return outcome

    def winning_part(self, shape: Shape) -> list[int]:
        """Some classes of a forced round that the attacker can win by as one; or none."""
        parts = _promising_parts(shape)
        return next((part for part in parts if self._wins_merged(shape.merged(part))), [])

    def _wins_merged(self, shape: Shape) -> bool:
        if (won := self._merged.get(shape)) is None:
            won = self._merged[shape] = self._wins(shape, None)
        return won

    def _wins(self, shape: Shape, attacker: int | None) -> bool:
        """Whether this attacker wins; with None, whether either does when the reply is forced."""
        for offer in self._offers(max(shape.degrees)):
            if attacker is None:
                verdicts = forced_verdicts(shape, offer)
            else:
                verdicts = searched_verdicts(_standardized(shape), offer, self._rules, attacker)
            won = next((won for won in verdicts if won is not False), False)
            if won is None:
                by_part = attacker is None and self.winning_part(shape)
                won = bool(by_part) or self._wins_large(_standardized(shape), offer, attacker)
            if won:
                return True
        return False

    def _wins_large(self, shape: Shape, offer: Offer, attacker: int | None) -> bool:
        instance = instances.Instance([shape], [offer.numbered], shape.pebbles)
        try:
            with time_limit(_patience.get()):
                if attacker is None:
                    files, facts = FORCED, instances.forced_facts(instance)
                else:
                    files = SATURATION
                    facts = instances.round_facts(instance, self._rules, attacker)
                return solve_round(files, facts, shape, offer.width) is not None
        except OutOfTimeError as error:
            if _patience.get() is None:
                raise
            checkpoint()  # the user's own limit comes first
            raise LimitError("a round took longer than it was given") from error

    def _offers(self, degree: int) -> list[Offer]:
        """The quantifiers on offer at this out-degree, the narrowest first."""
        if (offers := self._by_degree.get(degree)) is None:
            found = self._logic.representation(degree)
            widths = sorted({q.width for q in found})
            check_venn_count(degree, max(widths, default=1))
            new = [Offer([(i, q) for i, q in enumerate(found) if q.width == w]) for w in widths]
            offers = self._by_degree[degree] = self._by_quantifiers.setdefault(found, new)
        return offers


_remembered = lru_cache(maxsize=128)(Outcomes)


def _promising_parts(shape: Shape) -> Iterator[list[int]]:
    """Some classes of a forced round, to be tried with these `merged` and the others too.

    That only takes moves from the attacker: forced.lp gives what is left the same counts in
    both rounds. So what he wins there, he wins here. There are many shapes but few such rounds.
    Against the rest stands each class, and then those that lean most to pebble 1.
    """
    sizes = shape.sizes
    if len(sizes) <= 2 or all(n == m for n, m in sizes):  # like pebbles are a poor bet
        return
    alone = ([k] for k in {size: k for k, size in enumerate(sizes)}.values())
    by_share = sorted(range(len(sizes)), key=lambda k: sizes[k][1] / sum(sizes[k]))
    yield from chain(alone, (by_share[:end] for end in range(2, len(sizes) - 1)))


def _standardized(shape: Shape) -> Shape:
    """The same round, with the larger out-degree first; in an equivalence, large classes too."""
    n, m = shape.degrees
    sizes = [shape.sizes] * (n >= m) + [shape.mirrored().sizes] * (n <= m)
    if shape.is_equivalence:
        sizes = [tuple(sorted(each, key=lambda s: (-s[0] - s[1], s))) for each in sizes]
    return Shape(min(sizes), shape.values)
