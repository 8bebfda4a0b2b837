"""All small models, up to isomorphism."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

import numpy as np

from qlogic.errors import LimitError, whole_number
from qlogic.lab.arguments import Names, proposition_names, relation_names
from qlogic.lab.sketch import Sketch
from qlogic.model import KripkeModel
from qlogic.progress import checkpoint

__all__ = ["all_models", "all_sketches"]

MAX_BITS = 30
_CHUNK = 1 << 16


def all_models(
    worlds: int, *, props: Names = 0, relations: Names = 1, pointed: bool = False
) -> Iterator[KripkeModel]:
    """One model of each isomorphism class with exactly this many worlds.

    With `pointed`, isomorphisms must fix the start world, so each pointed model comes once.
    A model is a bit for each possible edge and label, and 30 bits are the limit.

    >>> [len(list(all_models(n))) for n in (1, 2, 3)]
    [2, 10, 104]
    """
    size = whole_number(worlds, "worlds", least=1)
    sketches = all_sketches(size, proposition_names(props), relation_names(relations), pointed)
    return (sketch.model() for sketch in sketches)


def all_sketches(
    size: int, props: Sequence[str], relations: Sequence[str | None], pointed: bool
) -> Iterator[Sketch]:
    """`all_models`, as sketches."""
    if (bits := size * len(props) + size * size * len(relations)) > MAX_BITS:
        raise LimitError(
            f"a model of {size:,} worlds has {bits:,} possible edges and labels, and the limit "
            f"for listing them all is {MAX_BITS}"
        )
    facts: list[tuple[str | None, tuple[int, ...]]] = [
        *product(props, product(range(size), repeat=1)),
        *product(relations, product(range(size), repeat=2)),
    ]
    place = {fact: bit for bit, fact in enumerate(facts)}
    moves = [
        [place[name, tuple(image[w] for w in worlds)] for name, worlds in facts]
        for image in permutations(range(size))
        if image[0] == 0 or not pointed
    ]
    return (
        _sketch(size, [fact for bit, fact in enumerate(facts) if code >> bit & 1])
        for code in _least_codes(bits, moves)
    )


def _least_codes(bits: int, moves: Sequence[Sequence[int]]) -> Iterator[int]:
    """The numbers that none of these permutations of their bits makes smaller."""
    for start in range(0, 1 << bits, _CHUNK):
        checkpoint()
        codes = np.arange(start, min(start + _CHUNK, 1 << bits), dtype=np.int32)
        for move in moves:
            codes = codes[codes <= sum((codes >> old & 1) << new for old, new in enumerate(move))]
        yield from codes.tolist()


def _sketch(size: int, facts: Sequence[tuple[str | None, tuple[int, ...]]]) -> Sketch:
    labels = [[str(name) for name, at in facts if at == (world,)] for world in range(size)]
    return Sketch.new(labels, [(at[0], at[1], name) for name, at in facts if len(at) == 2])
