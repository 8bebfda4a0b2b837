"""The text of DOT: its parsing, which `dot_server` has Graphviz do, and its escapes."""

import atexit
import html
import marshal
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from qlogic.errors import FormatError, LimitError
from qlogic.formats.files import MAX_NESTING
from qlogic.progress import checkpoint, seconds_left

__all__ = ["Attributes", "Parsed", "drawn", "parse_dot", "plain", "quote", "quote_label"]

# What Graphviz may spend on a file: a fixed allowance, and more for each byte.
MEMORY, MEMORY_PER_BYTE = 500_000_000, 300
SECONDS, BYTES_PER_SECOND = 30, 20_000

Attributes = dict[str, str]

_SMALL_FILE = 100_000
_LONGEST_STRING = 2000  # Graphviz refuses 16,384 bytes, but joins shorter strings
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX]\w{1,6}|\w{1,9});")


class Parsed(NamedTuple):
    """A graph as Graphviz holds it. Of nodes and edges, only a node's label can be empty."""

    name: str
    directed: bool
    settings: Attributes
    nodes: list[tuple[str, Attributes]]
    edges: list[tuple[str, str, Attributes]]
    clusters: list[tuple[str, list[str]]]


def parse_dot(text: bytes) -> list[Parsed]:
    """The graphs in UTF-8 text, with their escapes still in."""
    memory, seconds = MEMORY + MEMORY_PER_BYTE * len(text), SECONDS + len(text) // BYTES_PER_SECOND
    server, reusable = _idle.pop(os.getpid(), None) or _Server(), False
    try:
        graphs, complaint = server.ask(text, memory, min(seconds, seconds_left()), MAX_NESTING)
        # Starting takes longer than a small file does, and a large one leaves memory behind.
        reusable = graphs is not None and len(text) < _SMALL_FILE
    finally:
        if not reusable or _idle.setdefault(os.getpid(), server) is not server:
            server.close()
    checkpoint()
    if graphs is None or complaint:
        raise _fault(complaint, f"{memory // 10**6:,} MB and {seconds:,} s")
    return [Parsed(*fields) for fields in graphs]


def plain(text: str) -> str:
    """The text that a name, or a value that is not drawn, stands for."""
    return text.replace("\\\\", "\\")


def drawn(label: str, names: Mapping[str, str]) -> str:
    r"""The text that Graphviz draws for a label. `names` has what \N, \T and the like stand for.

    >>> drawn(r"\T &rarr; b\l", {"T": "a"}), drawn(r"p\nq\\n", {})
    ('a → b', 'p\nq\\n')
    """

    def meaning(escape: re.Match[str]) -> str:
        if escape[1] in "nlr":  # it ends a line, so the last one starts no other
            return "\n" if escape.end() < len(escape.string) else ""
        return plain(names.get(escape[1], escape[1]))

    if "&" in label:
        label = _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\\", "\\\\"), label)
    return re.sub(r"\\(.)", meaning, label) if "\\" in label else label


def quote_label(text: str) -> str:
    """Text as a label that Graphviz draws as it is."""
    return quote(_ENTITY.sub(lambda entity: "&amp;" + entity[0][1:], text))


def quote(text: str) -> str:
    """Text as a name or a value that reads back the same."""
    if re.search("[\r\0]", text):
        raise FormatError(f"DOT cannot hold the control character in {text!r}; write .json")
    pieces = [text[i : i + _LONGEST_STRING] for i in range(0, len(text) or 1, _LONGEST_STRING)]
    return " + ".join('"' + p.replace("\\", "\\\\").replace('"', '\\"') + '"' for p in pieces)


class _Server:
    def __init__(self) -> None:
        self._complaints = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-S", "-W", "ignore", Path(__file__).with_name("dot_server.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )

    def ask(self, *request: Any) -> tuple[Any, str]:
        """The reply, or None if the server ended, and what it wrote to stderr."""
        requests, replies, reply = self._process.stdin, self._process.stdout, None
        assert requests and replies
        with suppress(EOFError, BrokenPipeError):
            marshal.dump(request, requests)
            requests.flush()
            reply = marshal.loads(marshal.load(replies))
        self._complaints.seek(0)
        complaint = self._complaints.read().decode(errors="replace").strip()
        self._complaints.seek(0)
        self._complaints.truncate()
        return reply, complaint

    def close(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError), self._complaints, self._process:
            pass


_idle: dict[int, _Server] = {}  # by process, since a fork must not share its parent's


@atexit.register
def _close_idle() -> None:
    if server := _idle.pop(os.getpid(), None):
        server.close()


def _fault(complaint: str, limits: str) -> FormatError | LimitError:
    if complaint.endswith("nested too deeply"):
        return LimitError(f"subgraphs are nested past the limit of {MAX_NESTING} levels")
    if complaint.startswith("Error: memory exhausted"):
        return LimitError("a chain of edges is too long for Graphviz; split it into statements")
    if said := re.match(r"(?:Error|Warning): (.*?) in line (\d+)(?: of input)?(.*)", complaint):
        problem = said[1] + said[3] if said[3] else "the file ends before the graph's closing }"
        shown = "".join(filter(str.isprintable, problem[:200]))
        return FormatError(f"line {said[2]}: this is not valid DOT: {shown}")
    if not complaint or re.search("memory|alloc|^timeout", complaint, re.I):
        return LimitError(
            "it implies a graph that is too large: Graphviz cannot build it within the limit for "
            f"a file of this size, {limits}"
        )
    return FormatError(f"Graphviz failed on it: {complaint[-200:]!r}")
