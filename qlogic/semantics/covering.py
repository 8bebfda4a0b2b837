"""Builds a formula that covers examples, greedily, from formulas that tell two worlds apart.

Each function is a computation for `qlogic.recursion.drive`. It yields a pair of worlds, and is
sent a formula that is true at the first and false at the second.
"""

import itertools
from collections.abc import Callable, Generator, Sequence
from typing import Protocol, TypeVar

from qlogic.logic import Formula, Not, conjunction, disjunction

__all__ = ["Asking", "Covering"]

T = TypeVar("T")
Asking = Generator[tuple[int, int], Formula, T]


class _Checker(Protocol):
    def values(self, formula: Formula, worlds: Sequence[int], /) -> list[bool]: ...


class Covering:
    """`depth_apart` gives the least depth of a formula that tells two worlds apart."""

    def __init__(self, checker: _Checker, depth_apart: Callable[[int, int], float]) -> None:
        self._checker, self._depth_apart = checker, depth_apart

    def separating(self, positives: Sequence[int], negatives: Sequence[int]) -> Asking[Formula]:
        """A formula that is true at all positives and false at all negatives."""
        if len(positives) > len(negatives):
            return Not((yield from self.separating(negatives, positives)))
        disjuncts, uncovered = [], positives
        while uncovered:
            disjuncts.append(conjunction((yield from self.conjuncts(uncovered[0], negatives))))
            uncovered = self._where(disjuncts[-1], uncovered[1:], False)
        return disjunction(self._needed(disjuncts, positives, True))

    def conjuncts(self, world: int, rivals: Sequence[int]) -> Asking[list[Formula]]:
        """Formulas that are true at a world and together exclude all rivals. Each is needed."""
        # A formula against the closest rival often excludes the more distant ones too.
        conjuncts, left = [], sorted(rivals, key=lambda rival: -self._depth_apart(world, rival))
        while left:
            conjuncts.append((yield world, left[0]))
            left = self._where(conjuncts[-1], left[1:], True)
        return self._needed(conjuncts, rivals, False)[::-1]

    def _where(self, formula: Formula, worlds: Sequence[int], value: bool) -> list[int]:
        values = self._checker.values(formula, worlds) if worlds else []
        return [world for world, found in zip(worlds, values, strict=True) if found == value]

    def _needed(self, formulas: list[Formula], worlds: Sequence[int], value: bool) -> list[Formula]:
        """Drop formulas for as long as each world keeps one that has this value there."""
        if len(formulas) < 2:
            return formulas
        served = {f: self._where(f, worlds, value) for f in formulas}
        servers = dict.fromkeys(worlds, 0)
        for world in itertools.chain.from_iterable(served.values()):
            servers[world] += 1
        for formula in sorted(served, key=lambda f: -f.size):
            if all(servers[world] > 1 for world in served[formula]):
                for world in served.pop(formula):
                    servers[world] -= 1
        return list(served)
