"""Looks for a set of colors on which two large neighborhoods get different answers.

Under `majority` this is a subset sum: the set must hold more than half of one neighborhood, and
not of the other. A decision diagram would list every sum. This search takes the colors from the
largest down, and drops a partial set once the rest can no longer change either answer. If too
many are left, it goes on with a sample. Sums are dense, so a small sample usually finds a set.
"""

from typing import NamedTuple

import numpy as np

from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint
from qlogic.wl.observer import Observer

__all__ = ["CutSearch", "Outcome"]

MAX_STATES = 10_000_000  # over all levels of one attempt
SAMPLES = (16, 1024, 65_536)  # the states kept on a level, in one attempt after another


class Outcome(NamedTuple):
    """The colors of a telling set. Without one, whether it is certain that there is none."""

    chosen: list[int] | None
    exhaustive: bool = False


class CutSearch:
    """Over two rows of counts, where a set goes in the Venn cell `inside` and the rest `outside`.

    A state is a pair of sums: the size of a partial set in each neighborhood.
    """

    def __init__(self, observer: Observer, counts: Ints, inside: int, outside: int) -> None:
        self._totals = counts.sum(axis=1)
        # For each neighborhood and each size of the set: the answers, and a number that grows
        # whenever they change.
        self._answers, self._stretch = [], []
        for n in self._totals:
            sizes = np.arange(n + 1)
            answers = observer.observe_two_cells({inside: sizes, outside: n - sizes})
            self._answers.append(answers)
            self._stretch.append(np.append(0, (answers[1:] != answers[:-1]).any(axis=1).cumsum()))
        bundles = [(counts[:, colors].sum(axis=1), colors) for colors in _bundles(counts)]
        self._bundles = sorted(bundles, key=lambda bundle: -bundle[0].sum())

    def run(self) -> Outcome:
        outcome = Outcome(None)
        for sample in SAMPLES:
            if sample * len(self._bundles) <= MAX_STATES:
                outcome = self._attempt(sample)
                if outcome.chosen is not None or outcome.exhaustive:
                    break
        return outcome

    def _attempt(self, sample: int) -> Outcome:
        generator, exhaustive = np.random.default_rng(0), True
        states, rest = np.zeros((2, 1), dtype=np.int64), self._totals
        # For each level and state: twice the place of the state before, plus 1 if it took a bundle.
        trail: list[Ints] = []
        for sizes, _ in self._bundles:
            checkpoint()
            states, rest = states.repeat(2, axis=1), rest - sizes
            states[:, 1::2] += sizes[:, None]
            differ = (self._answers[0][states[0]] != self._answers[1][states[1]]).any(axis=1)
            if differ.any():
                return Outcome(self._colors(trail, int(differ.argmax())))
            kept = np.unique(states[0] << 32 | states[1], return_index=True)[1]
            kept = kept[self._may_change(states[:, kept], rest)]
            if not len(kept):
                break
            if len(kept) > sample:
                kept, exhaustive = generator.choice(kept, sample, replace=False), False
            trail.append(kept)
            states = states[:, kept]
        return Outcome(None, exhaustive)

    def _may_change(self, states: Ints, rest: Ints) -> Ints:
        """For each state, whether adding some of the rest could change an answer."""
        ours, theirs = (
            stretch[sums] != stretch[sums + more]
            for stretch, sums, more in zip(self._stretch, states, rest, strict=True)
        )
        either: Ints = ours | theirs
        return either

    def _colors(self, trail: list[Ints], step: int) -> list[int]:
        """The colors that were taken on the way to a state of the level after the trail."""
        chosen: list[int] = []
        for level in range(len(trail), -1, -1):
            if step % 2:
                chosen += self._bundles[level][1].tolist()
            step = trail[level - 1].item(step // 2) if level else 0
        return chosen


def _bundles(counts: Ints) -> list[Ints]:
    """Colors with the same counts go in bundles of 1, 2, 4, .., which make up any number."""
    keys = counts[0] << 32 | counts[1]
    order = np.argsort(keys, kind="stable")
    bundles: list[Ints] = []
    for alike in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        bundles += np.split(alike, [2**i - 1 for i in range(1, len(alike).bit_length())])
    return bundles
