"""The least equivalent model under any quantifiers, found by clingo.

A class is *essential* to a vector if the logic's answers depend on which cell it is in. Every
equivalent model has the classes that the start reaches by essential steps. It needs no others: a
successor that is not essential only makes up the number, and a copy of any class will do for that.
So what is left to choose is one equivalent vector for each class and relation.
"""

from collections.abc import Iterator
from itertools import pairwise
from operator import le

import numpy as np

from qlogic import asp
from qlogic.errors import LimitError, option
from qlogic.lab.class_counts import Counts
from qlogic.lab.count_shrinking import Signatures, Vector
from qlogic.logic import Logic
from qlogic.model.arrays import Edges, offsets_of
from qlogic.progress import checkpoint

__all__ = ["with_fewest_copies"]

MAX_COUNTS = 2_000_000  # in all the vectors that are tried


def with_fewest_copies(counts: Counts, root: int | None, logic: Logic, max_degree: int) -> Counts:
    """Equivalent counts that need the fewest worlds."""
    worlds, (_, targets, relations, names) = int(counts.copies().sum()), counts.edges
    signatures = Signatures(logic, max(max_degree, worlds - 1))
    spans = list(pairwise(counts.vectors().tolist()))
    wanted = signatures.of([tuple(counts.values[a:b].tolist()) for a, b in spans])
    is_essential = np.zeros(len(targets), dtype=np.int64)
    for (first, _), (_, places) in zip(spans, wanted, strict=True):
        is_essential[[first + place for place in places]] = 1
    present = counts.with_values(is_essential).from_root(root).present
    classes = np.flatnonzero(present).tolist()
    if (spare := worlds - 1 - len(classes)) < 0:
        return counts

    facts: list[asp.Fact] = [("spare", spare), *(("class", c) for c in classes)]
    sources, options = counts.edges.sources(), _Options(signatures, len(classes), spare)
    values, kinds = counts.values.tolist(), dict[tuple[Vector, Vector], int]()
    for (first, last), (_, places) in zip(spans, wanted, strict=True):
        if not present[sources[first]]:
            continue
        entries = sorted((first + place for place in places), key=lambda entry: -values[entry])
        idle = sorted(values[entry] for entry in range(first, last) if not is_essential[entry])
        kind = tuple(values[entry] for entry in entries), tuple(idle)
        if kind not in kinds:
            kinds[kind] = len(kinds)
            for number, choice in enumerate(options.equivalent_to(*kind)):
                facts += [("option", kinds[kind], number)]
                facts += [("has", kinds[kind], number, i, n) for i, n in enumerate(choice)]
        vector = int(sources[first]), int(relations[first])
        facts += [("vector", vector, kinds[kind])]
        facts += [("essential", vector, i, targets[entry]) for i, entry in enumerate(entries)]
    answer = asp.solve(
        asp.encoding("qlogic.lab", "fewest_copies.lp"), facts, ["--opt-strategy=usc"]
    )
    if answer is None:
        return counts
    rows = sorted((*vector, target, n) for vector, target, n in answer.get("count", []))
    sources, relations, targets, chosen = np.array(rows, dtype=np.int64).reshape(-1, 4).T
    offsets = offsets_of(np.bincount(sources, minlength=len(present)))
    return Counts(Edges(offsets, targets, relations, names), chosen, present)


class _Options:
    """The vectors over so many classes that need at most `spare` worlds beyond one for each.

    Equivalent vectors stay so when classes are merged. So a vector is found by splitting one count
    after another off its sum, and each step must be equivalent to that step of the given one.
    """

    def __init__(self, signatures: Signatures, classes: int, spare: int) -> None:
        self._signatures, self._classes, self._spare = signatures, classes, spare
        self._room = MAX_COUNTS

    def equivalent_to(self, essential: Vector, idle: Vector) -> list[Vector]:
        """The least vectors like this one. Counts that are not essential follow, falling."""
        given = essential + idle
        # With no more than one of each class, no vector is less.
        if not idle and max(essential) == 1:
            return [essential]
        found: list[Vector] = []
        steps: list[tuple[Vector, int]] = [((), n) for n in range(self._classes + self._spare + 1)]
        for done in range(self._classes + 1):
            split = min(done, len(essential))
            [wanted] = self._signatures.of([(*given[:split], sum(given[split:]))])
            seen = self._signatures.of_candidates([(*counts, rest) for counts, rest in steps])
            alike = [step for step, own in zip(steps, seen, strict=True) if own == wanted]
            found += [counts for counts, rest in alike if not rest and split == len(essential)]
            if not (steps := [s for step in alike for s in self._splits(*step, len(essential))]):
                break
        least: list[Vector] = []
        for vector in sorted(found, key=sum):
            checkpoint()
            if not any(len(v) <= len(vector) and all(map(le, v, vector)) for v in least):
                least.append(vector)
        return least

    def _splits(self, counts: Vector, rest: int, essentials: int) -> Iterator[tuple[Vector, int]]:
        """The ways to split one more count off the rest."""
        checkpoint()
        most = min(rest, counts[-1]) if len(counts) > essentials else rest
        for count in range(1, most + 1):
            if sum(longer := (*counts, count)) - len(longer) > self._spare:
                return
            self._room -= len(longer)
            if self._room < 0:
                raise LimitError(
                    f"the search for the smallest model, among {self._classes:,} classes and "
                    f"{self._spare + 1:,} further copies, is past the limit of {MAX_COUNTS:,} "
                    f"counts to try. Without {option('smallest', in_python='smallest=True')}, "
                    "the model is reduced"
                )
            yield longer, rest - count
