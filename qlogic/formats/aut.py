"""Aldebaran's .aut: `des (start, transitions, states)`, then lines `(source, label, target)`."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from qlogic.errors import FormatError, LimitError, listing, option
from qlogic.formats.aut_scan import scan
from qlogic.formats.files import check_implied, excerpt, read_utf8
from qlogic.formats.options import Notify, Options
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints, check_size, pack_edges, pack_labels
from qlogic.progress import checkpoint

__all__ = ["read", "write"]

_PREAMBLE = re.compile(rb"(?:\s++|[#%].*+)*")
_HEADER = re.compile(r"des\s*\(\s*(\d{1,30})\s*,\s*(\d{1,30})\s*,\s*(\d{1,30})\s*\)", re.I | re.A)
_TRANSITION = re.compile(r"\(\s*(\d{1,30})\s*,.*,\s*(\d{1,30})\s*\)", re.A)
_DISTRIBUTION = re.compile(r"\d\s++\d++/\d++\s++\d[\d\s/,]*+\)$")
_QUOTED = re.compile(r'"[^"]*"')
_JOINT = re.compile(r",\s*\d+\s*\)[\s,;]*\(\s*\d+\s*,")
_SHORTEST_LINE = len("(0,,0)\n")
_BYTES_PER_UNIT_OF_WORK = 20
_USUAL_LABELS = 1 << 16


def read(path: Path, options: Options) -> list[KripkeModel]:
    """Labels become relations, and `i` and `tau` are labels like any other."""
    start, states, ends, names = _parse(read_utf8(path))  # the text is freed before packing
    if several := next(filter(_is_multi_action, names), None):
        options.notify(
            f"labels are text, so the order of the parts of {excerpt(several)} counts; mCRL2 takes "
            "a|b and b|a for one action"
        )
    checkpoint()
    edges = pack_edges(states, ends[0], ends[1], ends[2], names)
    labels = pack_labels(np.zeros(states, dtype=np.int32), [frozenset()])
    return [options.apply_to_plain(KripkeModel.from_packed(range(states), labels, edges, start))]


def write(model: KripkeModel, notify: Notify) -> Iterator[str]:
    """States are numbered in the order of the worlds. An unnamed edge has the label ""."""
    _check_fits(model)
    if any(str(world) != str(i) for i, world in enumerate(model.worlds)):
        notify(".aut has no names for worlds, so they are numbered from 0, in order")
    if model.start is None:
        notify(f".aut needs a start, so the first world, {model.worlds[0]!r}, is used")
    start = 0 if model.start is None else model.index(model.start)
    yield f"des ({start},{model.edge_count},{len(model.worlds)})\n"
    labels = [name or "" for name in model.relations]
    for source, target, relation in model.adjacency.rows():
        yield f'({source},"{labels[relation]}",{target})\n'


def _is_multi_action(label: str | None) -> bool:
    """Whether a label has a bar outside all parentheses."""
    before, bar, _ = (label or "").rpartition("|")
    return bool(bar) and before.count("(") == before.count(")")


def _parse(data: bytes) -> tuple[int, int, Ints, list[str | None]]:
    """The start, the number of states, the transitions as `scan` leaves them, and their labels."""
    if not data.endswith(b"\n"):
        data += b"\n"
    preamble = _PREAMBLE.match(data)
    header = preamble.end() if preamble else 0
    start, transitions, states = _header(data, header)
    return start, states, *_transitions(data, header, transitions, states)


def _header(data: bytes, position: int) -> tuple[int, int, int]:
    if not (header := _HEADER.fullmatch(_line(data, position))):
        raise _malformed(data, position, "des (start, transitions, states)")
    start, transitions, states = map(int, header.groups())
    try:
        check_size(states, transitions)
        check_implied(states - 2 * transitions)
    except LimitError as error:
        raise LimitError(_at(data, position, str(error))) from None
    if start >= states:
        raise FormatError(_at(data, position, _no_state(start, states)))
    return start, transitions, states


def _transitions(
    data: bytes, header: int, declared: int, states: int
) -> tuple[Ints, list[str | None]]:
    room = min(declared, len(data) // _SHORTEST_LINE)  # a header may lie
    edges, body = np.empty((3, room), dtype=np.int32), data.index(b"\n", header) + 1
    run = scan.sized(len(data) // _BYTES_PER_UNIT_OF_WORK)
    for capacity in (_USUAL_LABELS, room + 1):  # a table that fits in the cache is much faster
        spans, table = np.empty((capacity, 2), np.int64), np.zeros(2 * capacity, np.int32)
        count, labels, stop = run(data, body, states, edges, spans, table)
        if labels < capacity:
            break
    if stop < len(data):
        raise _fault(data, stop, states, declared if count == declared else None)
    if count < declared:
        problem = f"the header declares {declared:,} transitions, but the file has {count:,}"
        raise FormatError(_at(data, header, problem))
    return edges, [_relation(data, start, end) for start, end in spans[:labels].tolist()]


def _relation(data: bytes, start: int, end: int) -> str | None:
    label = data[start:end].decode().strip()
    if not _QUOTED.fullmatch(label) and _JOINT.search(label):
        raise FormatError(_at(data, start, "there are several transitions on this line"))
    if len(label) >= 2 and label[0] == label[-1] == '"':
        return label[1:-1] or None
    if not label or '"' in (label[0], label[-1]):
        problem = f"the label {excerpt(label)} lacks a quote" if label else "the label is missing"
        raise FormatError(_at(data, start, problem))
    return label


def _fault(data: bytes, position: int, states: int, full_at: int | None) -> FormatError:
    """Why the scan stopped at this line."""
    if transition := _TRANSITION.fullmatch(_line(data, position)):
        if (state := max(map(int, transition.groups()))) >= states:
            return FormatError(_at(data, position, _no_state(state, states)))
        if full_at is not None:
            problem = f"there are more transitions than the {full_at:,} that the header declares"
            return FormatError(_at(data, position, problem))
    return _malformed(data, position, "(source, label, target)")


def _malformed(data: bytes, position: int, expected: str) -> FormatError:
    line = _line(data, position)
    if _DISTRIBUTION.search(line[-1000:]):
        problem = "this is mCRL2's probabilistic extension of .aut, which is no Kripke model"
    else:
        problem = f"expected {expected}, found {excerpt(line) if line else 'nothing'}"
    return FormatError(_at(data, position, problem))


def _no_state(state: int, states: int) -> str:
    return f"there is no state {state}: the header declares {states:,} states, numbered from 0"


def _line(data: bytes, position: int) -> str:
    return data[position : data.find(b"\n", position)].decode().strip(" \t")


def _at(data: bytes, position: int, problem: str) -> str:
    line = data.count(b"\n", 0, min(position, len(data) - 1)) + 1
    return f"line {line}: {problem}"


def _check_fits(model: KripkeModel) -> None:
    if not model.worlds:
        raise FormatError(".aut cannot hold a model without worlds")
    if propositions := model.propositions():
        raise FormatError(
            f".aut cannot hold propositions, and the model has {listing(sorted(propositions))}. "
            "Write .json, .graphml or .dot, or give them up with "
            + option("drop_propositions", in_python="drop_propositions=True")
        )
    for name in model.relations:
        if name and re.search(r'["\n\r\0]', name):
            raise FormatError(f".aut has no escapes, so it cannot hold the relation {name!r}")
