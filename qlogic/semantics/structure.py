"""All that the model checker needs to know of what it evaluates a formula on."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from qlogic.logic import And, Formula, Iff, Implies, Not, Or, Relation
from qlogic.model.arrays import Ints

__all__ = ["CONNECTIVES", "Bits", "Mask", "Structure", "pack", "unpack", "values_at"]

Mask = NDArray[np.bool_]
# Eight truth values in each byte, from its lowest bit. Those past the last point mean nothing.
Bits = NDArray[np.uint8]

FEW_BYTES = 4_000  # So many are unpacked as soon as one bit is picked out.

# Each works on arrays of truth values, or of words that hold one in each bit.
CONNECTIVES: dict[type[Formula], Callable[..., Any]] = {
    Not: lambda a: ~a,
    And: lambda a, b: a & b,
    Or: lambda a, b: a | b,
    Implies: lambda a, b: ~a | b,
    Iff: lambda a, b: ~(a ^ b),
}


def pack(mask: Mask) -> Bits:
    return np.packbits(mask, None, "little")


def unpack(bits: Bits, size: int | None = None) -> Mask:
    return np.unpackbits(bits, None, size, "little").view(bool)


def values_at(bits: Bits, points: Sequence[int]) -> Mask:
    """`unpack(bits)[points]`, in time for those alone."""
    if len(bits) < len(points) + FEW_BYTES:
        return unpack(bits).take(points)
    places = np.asarray(points, dtype=np.intp)
    return (bits.take(places >> 3) >> (places & 7) & 1).astype(bool)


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
