"""The numbered cases on which `find_counterexample` tries a claim."""

from functools import lru_cache
from itertools import islice, pairwise, product
from math import isqrt
from typing import Literal, NamedTuple

from qlogic.errors import LimitError
from qlogic.lab.enumeration import all_sketches
from qlogic.lab.frames import Frames
from qlogic.lab.hard_pairs import hard_sketches
from qlogic.lab.random_models import random_sketch, tree_sketch
from qlogic.lab.shrinking import Sketches
from qlogic.lab.sketch import Sketch
from qlogic.lab.sweeps import case_random
from qlogic.logic import Logic

__all__ = ["CaseSpace", "Over"]

# A size is searched in full if it has at most so many cases, and so many worlds.
EXHAUSTIVE_CASES, EXHAUSTIVE_WORLDS = 6_000, 6
# So many of the smallest models are inflated, to at most so many worlds.
INFLATED_MODELS, INFLATED_WORLDS = 40, 12

_PLAIN = Logic("graded")

Over = Literal["pairs", "models", "frames"]


class CaseSpace(NamedTuple):
    """First all the small cases, then inflated ones, each smallest first; and then random ones."""

    over: Over
    props: tuple[str, ...]
    frames: Frames
    max_worlds: int
    seed: int

    @property
    def small(self) -> list[Sketches]:
        return _listed_cases(self)[0]

    @property
    def inflated(self) -> list[Sketches]:
        return _listed_cases(self)[1]

    def case(self, number: int) -> Sketches:
        for listed in _listed_cases(self):
            if number < len(listed):
                return listed[number]
            number -= len(listed)
        return tuple(map(self.frames.closed, self._random_case(number)))

    def _random_case(self, number: int) -> Sketches:
        rng, frames = case_random(self.seed, number), self.frames
        degree = rng.randint(min(2, self.max_worlds), self.max_worlds)
        if self.over == "pairs" and rng.random() < 0.8:
            return hard_sketches(rng, self.max_worlds, degree, self.props, frames.relations, _PLAIN)
        makers = rng.choices([random_sketch, tree_sketch], [3, 1], k=1 + (self.over == "pairs"))
        sizes = [max(rng.choices(range(1, self.max_worlds + 1), k=2)) for _ in makers]
        return tuple(
            make(size, rng, degree, self.props, frames)
            for make, size in zip(makers, sizes, strict=True)
        )


@lru_cache(maxsize=4)
def _listed_cases(space: CaseSpace) -> tuple[list[Sketches], list[Sketches]]:
    sketches = _small_sketches(space)
    cases = product(sketches, repeat=1 + (space.over == "pairs"))
    small = sorted(cases, key=lambda case: sorted((len(s.labels) for s in case), reverse=True))
    return small, _inflated_cases(space, sketches) if sketches else []


def _small_sketches(space: CaseSpace) -> list[Sketch]:
    pairs = space.over == "pairs"
    most = isqrt(EXHAUSTIVE_CASES) if pairs else EXHAUSTIVE_CASES
    sketches: list[Sketch] = []
    before = last = 1
    for size in range(1, min(space.max_worlds, EXHAUSTIVE_WORLDS) + 1):
        if last * last > most * before:  # too many, even if their number grows no faster
            break
        try:
            found = list(islice(all_sketches(size, space.props, space.frames, pairs), most + 1))
        except LimitError:
            break
        if len(found) > most:
            break
        sketches += found
        before, last = last, len(found)
    return sketches


def _inflated_cases(space: CaseSpace, sketches: list[Sketch]) -> list[Sketches]:
    """Small models with one world multiplied, as into the leaves of a star or into a cluster.

    A claim about counting can take many worlds that are all alike, which chance seldom gives. The
    two models of a pair differ by one copy.
    """
    pairs, exhausted = space.over == "pairs", len(sketches[-1].labels)
    bases = [s for s in sketches if not pairs or len(s.distances()) == len(s.labels)]
    cases: list[Sketches] = []
    for base in sorted(bases, key=lambda sketch: sketch.size)[:INFLATED_MODELS]:
        most = min(space.max_worlds, INFLATED_WORLDS) - len(base.labels) + 1
        for world in base.worlds:
            for fewer, more in pairwise(base.inflated(world, c) for c in range(1, most + 1)):
                if len(more.labels) > exhausted:
                    cases += [(more, fewer), (fewer, more)] if pairs else [(more,)]
    return sorted(dict.fromkeys(cases), key=lambda case: sum(sum(s.size) for s in case))
