"""Says where in a frame something is, for a message."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from qlogic.frame import Frame
from qlogic.logic import Relation, relation_text
from qlogic.model.arrays import Ints

__all__ = ["place_of", "place_with_counts"]

SEARCHED_POINTS = 10_000


def place_of(frame: Frame, point: int, relation: Relation) -> str:
    """A point's neighborhood, as the subject of "has 300 successors"."""
    if frame.graphs is None:
        return "a world of the training data"
    if frame.variables:
        return f"an assignment, by giving {relation_text(relation)} a value,"
    world = frame.graphs.union.worlds[frame.worlds_at(point)[""]]
    is_stored = relation is None or isinstance(relation, str)
    return f"the world {world!r}" + ("" if is_stored else f", along @{relation_text(relation)},")


def place_with_counts(frame: Frame, colors: Ints, counts: Sequence[int]) -> str:
    """A neighborhood that has these numbers of members of its colors."""
    total, wanted = sum(counts), sorted(counts)
    shared = np.flatnonzero(frame.shared.members.lengths() == total)
    numbers, first_owner = np.unique(frame.shared.of, return_index=True)
    owners = first_owner[np.isin(numbers, shared)] // max(frame.shared.of.shape[1], 1)
    suspects = [*np.flatnonzero(frame.own.lengths() >= total).tolist(), *owners.tolist()]
    for point in suspects[:SEARCHED_POINTS]:
        for relation, members in frame.neighborhoods_at(point).items():
            if sorted(Counter(colors[members].tolist()).values()) == wanted:
                return place_of(frame, point, relation)
    return "a world"
