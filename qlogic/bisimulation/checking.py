"""The definition of a bisimulation, clause by clause, on numbered points."""

from typing import NamedTuple

import numpy as np

from qlogic.bisimulation.assignments import Assignments
from qlogic.bisimulation.contraction import contracted
from qlogic.bisimulation.counts import Disagreement, first_disagreement, is_basic
from qlogic.bisimulation.equality import neighbors_in_class
from qlogic.bisimulation.moves import Move, first_unanswered
from qlogic.bisimulation.neighborhoods import Sets, Worlds
from qlogic.errors import SelfCheckError
from qlogic.frame import looks_only_forward
from qlogic.logic import Logic, Scope
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import checkpoint

__all__ = [
    "Failure",
    "Points",
    "Unlike",
    "confirm_classes",
    "confirm_whole_graphs",
    "first_failure",
    "points_of",
]

Points = Worlds | Assignments


class Unlike(NamedTuple):
    """The pair with this place differs in an atom."""

    place: int


Failure = Unlike | Move | Disagreement


def points_of(graphs: GraphCollection, logic: Logic) -> Points:
    count = logic.modalities.variables
    return Assignments(graphs, count) if count else Worlds(graphs, logic.modalities)


def first_failure(
    points: Points, left: Ints, right: Ints, classes: Ints | None, logic: Logic
) -> Failure | None:
    """Why the first pair that fails does so.

    Given the classes that the pairs generate, quantifiers are asked about unions of those. Without
    them, the clauses are forth and back.
    """
    unlike = points.unlike(left, right).nonzero()[0]
    failure: Failure | None = Unlike(int(unlike[0])) if len(unlike) else None
    count = len(left) if failure is None else failure.place
    for sets in points.neighborhoods([left, right]) if count else ():
        checkpoint()
        found: Failure | None
        if classes is None:
            found = first_unanswered(sets, left, right, count)
        else:
            found = first_disagreement(sets, classes, left[:count], right[:count], logic)
        if found is not None:
            failure, count = found, found.place
    return failure


def confirm_classes(
    graphs: GraphCollection, classes: Ints, logic: Logic, blocks: Ints | None = None
) -> None:
    """Raise `SelfCheckError` unless these classes of points are a bisimulation.

    Under `basic` with forward steps alone, `blocks` may propose worlds to merge beforehand.
    """
    if blocks is not None and is_basic(logic) and looks_only_forward(logic):
        modalities = logic.modalities  # a term may count hidden steps
        model = contracted(graphs.union, blocks, () if modalities.terms else modalities.hidden)
        of_block = np.zeros(int(blocks.max(initial=-1)) + 1, dtype=classes.dtype)
        of_block[blocks] = classes
        if model is None or (of_block[blocks] != classes).any():
            raise _rejection(logic, "worlds were merged that are not bisimilar")
        graphs, classes = GraphCollection(model, offsets_of([len(of_block)])), of_block
    left, right = neighbors_in_class(classes)
    if failure := first_failure(points_of(graphs, logic), left, right, classes, logic):
        pair = f"the points {left[failure.place]} and {right[failure.place]}"
        reason = failure.quantifier if isinstance(failure, Disagreement) else "an atom"
        raise _rejection(logic, f"{reason} tells {pair} of one class apart")


def confirm_whole_graphs(graphs: GraphCollection, classes: Ints, outer: Logic) -> None:
    """Raise `SelfCheckError` if a quantifier tells two graphs apart by these classes of worlds."""
    everything = Sets([Scope.ALL_WORLDS], graphs.offsets, np.arange(len(classes)))
    if found := first_disagreement(everything, classes, np.array([0]), np.array([1]), outer):
        raise _rejection(outer, f"{found.quantifier} tells the whole graphs apart")


def _rejection(logic: Logic, reason: str) -> SelfCheckError:
    return SelfCheckError(f"the checker rejected an equivalence under {logic}: {reason}")
