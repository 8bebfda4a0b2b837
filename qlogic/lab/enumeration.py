"""All small models, up to isomorphism."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations, product
from math import prod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qlogic.decide import FrameClass
from qlogic.errors import LimitError, whole_number
from qlogic.lab.arguments import Names, proposition_names, relation_names
from qlogic.lab.frames import FrameLike, Frames
from qlogic.lab.sketch import Sketch
from qlogic.model import KripkeModel
from qlogic.progress import checkpoint

__all__ = ["all_models", "all_sketches"]

MAX_BITS, MAX_CLOSED_BITS = 30, 52
_CHUNK = 1 << 16


def all_models(
    worlds: int,
    *,
    props: Names = 0,
    relations: Names = 1,
    pointed: bool = False,
    frame: FrameLike = "K",
) -> Iterator[KripkeModel]:
    """One model of each isomorphism class with exactly this many worlds, in a frame class.

    With `pointed`, isomorphisms must fix the start world, so each pointed model comes once.
    A model is a bit for each possible edge and label, and 30 bits are the limit; 52 in a class
    other than K and D.

    >>> [len(list(all_models(n))) for n in (1, 2, 3)]
    [2, 10, 104]
    >>> [len(list(all_models(n, frame="S4"))) for n in (1, 2, 3, 4, 5)]
    [1, 3, 9, 33, 139]
    """
    size = whole_number(worlds, "worlds", least=1)
    frames = Frames(FrameClass.of(frame), relation_names(relations))
    sketches = all_sketches(size, proposition_names(props), frames, pointed)
    return (sketch.model() for sketch in sketches)


def all_sketches(
    size: int, props: Sequence[str], frames: Frames, pointed: bool
) -> Iterator[Sketch]:
    """`all_models`, as sketches."""
    relations, closing = (
        frames.relations,
        frames.kind not in (FrameClass(), FrameClass(serial=True)),
    )
    most = MAX_CLOSED_BITS if closing else MAX_BITS
    if (bits := size * len(props) + size * size * len(relations)) > most:
        raise LimitError(
            f"a model of {size:,} worlds has {bits:,} possible edges and labels, and the limit "
            f"for listing them all is {most}"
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
    codes = _closed_codes(frames, size, moves) if closing else _least_codes(bits, moves)
    sketches = (
        _sketch(size, [fact for bit, fact in enumerate(facts) if code >> bit & 1]) for code in codes
    )
    # No edge follows from seriality, so it cannot be built in. Most of the frames have it anyway.
    return filter(partial(_is_serial, relations), sketches) if frames.kind.serial else sketches


def _least_codes(bits: int, moves: Sequence[Sequence[int]]) -> Iterator[int]:
    """The numbers that none of these permutations of their bits makes smaller."""
    for start in range(0, 1 << bits, _CHUNK):
        checkpoint()
        codes = np.arange(start, min(start + _CHUNK, 1 << bits), dtype=np.int32)
        for move in moves:
            codes = codes[codes <= sum((codes >> old & 1) << new for old, new in enumerate(move))]
        yield from codes.tolist()


def _closed_codes(frames: Frames, size: int, moves: Sequence[Sequence[int]]) -> Iterator[int]:
    """As `_least_codes`, for the models that are closed under the frames' conditions.

    Each is reached from the least one by adding a fact and closing, again and again.
    """
    bits, shape = len(moves[0]), (len(frames.relations), size, size)
    first_edge, one_more = bits - prod(shape), np.eye(bits, dtype=bool)
    weights = 2.0 ** np.array(moves).T  # floats multiply fast, and hold 53 bits exactly

    def unpacked(codes: ArrayLike) -> NDArray[np.bool_]:
        return (np.asarray(codes, dtype=np.int64)[:, None] >> np.arange(bits) & 1).astype(bool)

    def least_closed(models: NDArray[np.bool_]) -> list[int]:
        edges = frames.closure(models[:, first_edge:].reshape(-1, *shape))
        models[:, first_edge:] = edges.reshape(len(models), -1)
        distinct = unpacked(np.unique(models @ weights[:, 0]))
        return sorted(set(map(int, (distinct @ weights).min(axis=1).tolist())))

    found = least_closed(unpacked([0]))
    yield from found
    seen, done = set(found), 0
    while batch := found[done : done + 1 + 16 * _CHUNK // weights.size]:
        checkpoint()
        grown = (unpacked(batch)[:, None] | one_more).reshape(-1, bits)
        yield from (new := [code for code in least_closed(grown) if code not in seen])
        seen.update(new)
        found += new
        done += len(batch)


def _is_serial(relations: Sequence[str | None], sketch: Sketch) -> bool:
    return len({(s, r) for s, _, r in sketch.edges}) == len(sketch.labels) * len(relations)


def _sketch(size: int, facts: Sequence[tuple[str | None, tuple[int, ...]]]) -> Sketch:
    labels = [[str(name) for name, at in facts if at == (world,)] for world in range(size)]
    return Sketch.new(labels, [(at[0], at[1], name) for name, at in facts if len(at) == 2])
