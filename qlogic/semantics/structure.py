"""All that the model checker needs to know of what it evaluates a formula on."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from qlogic.logic import And, Formula, Iff, Implies, Not, Or, Relation
from qlogic.model.arrays import Ints

__all__ = ["CONNECTIVES", "Mask", "Structure"]

Mask = NDArray[np.bool_]

# Each works on arrays of truth values, or of words that hold one in each bit.
CONNECTIVES: dict[type[Formula], Callable[..., Any]] = {
    Not: lambda a: ~a,
    And: lambda a, b: a & b,
    Or: lambda a, b: a | b,
    Implies: lambda a, b: ~a | b,
    Iff: lambda a, b: ~(a ^ b),
}


class Structure(Protocol):
    """Numbered points, the atoms true at each, and each one's neighborhood along a relation.

    The checker looks neither into an atom nor into a relation: a term or a variable is only the
    name of some neighborhoods. Only the connectives and the modalities have a meaning here.
    """

    @property
    def size(self) -> int:
        """The number of points."""

    @property
    def edge_count(self) -> int:
        """About how many members the neighborhoods have in all."""

    def atom_at(self, atom: Formula, point: int) -> bool: ...

    def atom_everywhere(self, atom: Formula) -> Mask: ...

    def neighborhood(self, point: int, relation: Relation) -> Sequence[int]: ...

    def neighborhoods(self, relation: Relation) -> tuple[Ints, Ints, Ints | None]:
        """(offsets, members, of), where set i is `members[offsets[i]:offsets[i + 1]]`.

        `of` gives each point's set, or is None if point i has set i.
        """
