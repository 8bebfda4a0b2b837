"""The least equivalent model under any quantifiers, found by clingo.

A class is *essential* to a vector if the logic's answers depend on which cell it is in. Every
equivalent model has the classes that the start reaches by essential steps. It needs no others: a
successor that is not essential only makes up the number, and a copy of any class will do for that.
So what is left to choose is one equivalent vector for each class and relation.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from qlogic import asp
from qlogic.errors import LimitError, option
from qlogic.lab.class_counts import Counts
from qlogic.lab.count_shrinking import Signature, Signatures, Vector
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
    for (first, _), (diagram, places) in zip(spans, wanted, strict=True):
        if present[sources[first]]:
            vector = int(sources[first]), int(relations[first])
            facts += [("vector", vector, diagram)]
            facts += [("essential", vector, i, targets[first + p]) for i, p in enumerate(places)]
            facts += options.facts(diagram, len(places))
    answer = asp.solve(asp.encoding("qlogic.lab", "fewest_copies.lp"), facts)
    if answer is None:
        return counts
    rows = sorted((*vector, target, n) for vector, target, n in answer.get("count", []))
    sources, relations, targets, values = np.array(rows, dtype=np.int64).reshape(-1, 4).T
    offsets = offsets_of(np.bincount(sources, minlength=len(present)))
    return Counts(Edges(offsets, targets, relations, names), values, present)


class _Options:
    """The vectors over so many classes that need at most `spare` worlds beyond one for each."""

    def __init__(self, signatures: Signatures, classes: int, spare: int) -> None:
        self._signatures, self._classes, self._spare = signatures, classes, spare
        self._found: dict[int, dict[Signature | None, set[Vector]]] = {}
        self._room = MAX_COUNTS

    def facts(self, diagram: int, essentials: int) -> Iterator[asp.Fact]:
        """The least vectors with this diagram, the first time that it is asked for."""
        if essentials not in self._found:
            vectors = list(self._vectors(essentials))
            found = self._found[essentials] = {}
            for vector, seen in zip(vectors, self._signatures.of_candidates(vectors), strict=True):
                found.setdefault(seen, set()).add(vector)
        alike = self._found[essentials].pop((diagram, tuple(range(essentials))), set())
        for number, vector in enumerate(sorted(alike)):
            less = ((*vector[:i], n - 1, *vector[i + 1 :]) for i, n in enumerate(vector))
            if not any(tuple(filter(None, smaller)) in alike for smaller in less):
                yield "option", diagram, number
                yield from (("has", diagram, number, i, n) for i, n in enumerate(vector))

    def _vectors(self, essentials: int) -> Iterator[Vector]:
        """The essential counts come first, and the others follow in falling order."""
        stack: list[tuple[Vector, int]] = [((), self._spare)]
        while stack:
            checkpoint()
            vector, spare = stack.pop()
            self._room -= len(vector) + 1
            if self._room < 0:
                raise LimitError(
                    f"the search for the smallest model, among {self._classes:,} classes and "
                    f"{self._spare + 1:,} further copies, is past the limit of {MAX_COUNTS:,} "
                    f"counts to try. Without {option('smallest', in_python='smallest=True')}, "
                    "the model is reduced"
                )
            if len(vector) >= essentials:
                yield vector
            if len(vector) < self._classes:
                most = spare if len(vector) <= essentials else min(spare, vector[-1] - 1)
                stack += [((*vector, 1 + extra), spare - extra) for extra in range(most + 1)]
