"""nauty's graph6, sparse6 and digraph6: a graph on each line, six bits to a character.

The three may be mixed, since a line's first character tells which it is.
"""

import re
from pathlib import Path

import numpy as np

from qlogic.errors import FormatError, LimitError
from qlogic.formats.files import check_implied, read_text, watched
from qlogic.formats.options import Options
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import Ints, check_size, offsets_of

__all__ = ["read"]

_HEADER = re.compile(r">>(?:graph|sparse|digraph)6<<")
_ILLEGAL = re.compile(r"[^?-~]")
_BIAS = ord("?")


def read(path: Path, options: Options) -> GraphCollection:
    sizes: list[int] = []
    pairs = [np.zeros((2, 0), dtype=np.int64)]
    worlds = edges = 0
    for number, line in enumerate(watched(read_text(path).split("\n")), 1):
        line = _HEADER.sub("", line, count=1).strip()
        if not line or line.startswith("#"):
            continue
        try:
            size, ends = _decode(line)
            check_size(worlds + size, edges := edges + ends.shape[1])
        except (FormatError, LimitError) as error:
            raise type(error)(f"line {number}: {error}") from None
        sizes.append(size)
        pairs.append(ends + worlds)
        worlds += size
    check_implied(worlds - 2 * edges - len(sizes))
    sources, targets = np.concatenate(pairs, axis=1)
    union = options.apply_to_plain(KripkeModel.from_arrays(worlds, sources, targets))
    return GraphCollection(union, offsets_of(sizes))


def _decode(line: str) -> tuple[int, Ints]:
    """A graph's size, and its sources above its targets."""
    if line[0] == ";":
        raise FormatError("incremental sparse6 is not read; expand it with nauty's copyg -s")
    if line[0] == "+":
        raise FormatError("an early digraph6, which starts with '+' and not '&', is not read")
    body = line[1:] if line[0] in "&:" else line
    if illegal := _ILLEGAL.search(body):
        raise FormatError(f"{illegal[0]!r} cannot occur in graph6, which runs from '?' to '~'")
    size, body = _size(body)
    check_size(size)
    if line[0] == "&":
        return size, np.array(np.divmod(_ones(body, size * size, size), max(size, 1)))
    ends = _sparse_edges(body, size) if line[0] == ":" else _triangle_edges(body, size)
    return size, np.concatenate([ends, ends[::-1]], axis=1)


def _size(body: str) -> tuple[int, str]:
    """The number of nodes that starts a line, and the rest of the line."""
    start, end = (2, 8) if body.startswith("~~") else (1, 4) if body.startswith("~") else (0, 1)
    if len(body) < end:
        raise FormatError("the line ends before its number of nodes does")
    digits = reversed(body[start:end])
    return sum((ord(digit) - _BIAS) << 6 * place for place, digit in enumerate(digits)), body[end:]


def _bits(body: str) -> Ints:
    values = np.frombuffer(body.encode(), dtype=np.uint8) - np.uint8(_BIAS)
    return np.unpackbits(values[:, None], axis=1)[:, 2:].ravel().view(np.int8)


def _ones(body: str, length: int, size: int) -> Ints:
    """Where the 1s are in a vector of `length` bits, padded with 0s to whole characters."""
    if len(body) != (needed := -(-length // 6)):
        raise FormatError(
            f"the edges of {size:,} nodes take {needed:,} characters, but there are {len(body):,}"
        )
    bits = _bits(body)
    if bits[length:].any():
        raise FormatError(f"the last character holds an edge that {size:,} nodes cannot have")
    check_size(size, int(np.count_nonzero(bits)))
    return np.flatnonzero(bits)


def _triangle_edges(body: str, size: int) -> Ints:
    """graph6 lists the upper triangle of the adjacency matrix, column by column."""
    ones = _ones(body, size * (size - 1) // 2, size)
    column_starts = offsets_of(np.arange(size))
    columns = np.searchsorted(column_starts, ones, side="right") - 1
    return np.array([ones - column_starts[columns], columns])


def _sparse_edges(body: str, size: int) -> Ints:
    """sparse6 lists pairs (b, x). A current node v goes up by b. Then, if x > v, it jumps to x;
    otherwise x and v are adjacent.
    """
    width = max(size - 1, 0).bit_length() + 1
    bits = _bits(body)
    items = bits[: len(bits) - len(bits) % width].reshape(-1, width)
    steps = np.cumsum(items[:, 0], dtype=np.int64)
    nodes = items[:, 1:] @ (1 << np.arange(width - 1)[::-1])
    jumped = np.maximum.accumulate(np.append(0, nodes - steps))
    current = steps + jumped[:-1]
    outside = np.maximum(nodes, current) >= size
    if outside.any() and len(bits) - int(outside.argmax()) * width >= 6:  # more than padding
        raise FormatError(f"an edge names a node that a graph of {size:,} nodes does not have")
    return np.array([nodes, current])[:, (nodes <= current) & ~outside]
