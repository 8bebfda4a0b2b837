"""The hot loop of the .aut reader: one pass over the bytes that builds no objects."""

from qlogic.jit import Kernel, inline
from qlogic.model.arrays import Ints

__all__ = ["scan"]

NEWLINE, SPACE, TAB, HASH, PERCENT, OPEN, CLOSE, COMMA, ZERO, NINE = b"\n \t#%(),09"
TOO_LARGE = 1 << 40


@Kernel
def scan(
    data: bytes, line: int, states: int, edges: Ints, spans: Ints, table: Ints
) -> tuple[int, int, int]:
    """Read lines `(source, label, target)`, from the position `line` on. Data ends in a newline.

    Transition e becomes `edges[:, e]`: its source, its target and its label's number. The text
    of label i lies between the positions `spans[i]`. `table` is a zeroed hash table for them.

    Returns the numbers of transitions and of labels, and where reading stopped: at the end, or at
    a line that is malformed, names a state that does not exist, or finds `edges` or `spans` full.
    """
    count = labels = 0
    while line < len(data):
        first = _skip(data, line, 1)
        end = first
        while data[end] != NEWLINE:
            end += 1
        if first < end and data[first] != HASH and data[first] != PERCENT:
            # A label may hold any punctuation, so the states are read from both ends inward.
            last = _skip(data, end - 1, -1)
            full = count == edges.shape[1] or labels == len(spans)
            if full or data[first] != OPEN or data[last] != CLOSE:
                break
            source, left = _state(data, first, 1)
            target, right = _state(data, last, -1)
            if left >= right or source >= states or target >= states:
                break
            label = _label(data, left + 1, right, spans, table, labels)
            labels = max(labels, label + 1)
            edges[0, count], edges[1, count], edges[2, count] = source, target, label
            count += 1
        line = end + 1
    return count, labels, line


@inline
def _skip(data: bytes, position: int, step: int) -> int:
    while data[position] == SPACE or data[position] == TAB:
        position += step
    return position


@inline
def _state(data: bytes, bracket: int, step: int) -> tuple[int, int]:
    """The number between a bracket and the nearest comma, and where that comma is."""
    start = position = _skip(data, bracket + step, step)
    value, place = 0, 1
    while ZERO <= data[position] <= NINE and place < TOO_LARGE:
        digit = data[position] - ZERO
        value = value * 10 + digit if step > 0 else value + digit * place
        place *= 10
        position += step
    comma = _skip(data, position, step)
    return (value if position != start and data[comma] == COMMA else TOO_LARGE), comma


@inline
def _label(data: bytes, start: int, end: int, spans: Ints, table: Ints, fresh: int) -> int:
    """The number of the label at this span. If it has not been seen, that is `fresh`."""
    code = 0
    for position in range(start, end):
        code = ((code ^ data[position]) * 16777619) & 0xFFFFFFFF
    slot = (code * len(table)) >> 32
    while table[slot]:
        known = int(table[slot]) - 1
        if _same(data, start, end, int(spans[known, 0]), int(spans[known, 1])):
            return known
        slot = (slot + 1) % len(table)
    table[slot], spans[fresh, 0], spans[fresh, 1] = fresh + 1, start, end
    return fresh


@inline
def _same(data: bytes, start: int, end: int, other: int, other_end: int) -> bool:
    if end - start != other_end - other:
        return False
    while start < end and data[start] == data[other]:
        start += 1
        other += 1
    return start == end
