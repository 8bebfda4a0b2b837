"""Drives clingo: an encoding and facts go in, and answer sets come out as plain Python values.

clingo cannot be stopped while it grounds, so it runs in a child process, which is killed when the
time limit runs out or the user interrupts. A child that finishes is kept for the next call.

>>> solve("1 { pick(X) : item(X) } 1. :- pick(1). #show pick/1.", [("item", 1), ("item", 2)])
{'pick': [(2,)]}
"""

import atexit
import contextlib
import functools
import operator
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from importlib import resources
from typing import IO, TYPE_CHECKING, Any, Self

from qlogic.errors import LimitError, SelfCheckError
from qlogic.progress import checkpoint

if TYPE_CHECKING:
    import clingo

__all__ = [
    "AnswerSet",
    "Fact",
    "Solver",
    "encoding",
    "end_idle_children",
    "solve",
    "while_waiting",
    "write_facts",
]

# A predicate and its arguments, such as ("edge", 1, 2). An argument is an integer, the name of a
# constant, a tuple of arguments or a clingo symbol. Users' text never is: number it first.
Fact = tuple[Any, ...]
# The sorted argument tuples of each shown predicate. One without atoms gives an empty list.
AnswerSet = dict[str, list[tuple[Any, ...]]]

POLL_SECONDS = 0.05

_on_poll: ContextVar[Callable[[], None]] = ContextVar("on_poll", default=lambda: None)


@contextlib.contextmanager
def while_waiting(callback: Callable[[], None]) -> Iterator[None]:
    """Call this many times a second while clingo works, as to keep a progress bar alive."""
    token = _on_poll.set(callback)
    try:
        yield
    finally:
        _on_poll.reset(token)


@functools.cache
def encoding(package: str, *names: str) -> str:
    """The text of a package's .lp files, one after the other."""
    folder = resources.files(package)
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def write_facts(facts: Iterable[Fact]) -> str:
    """Facts as clingo reads them, one to a line.

    >>> print(write_facts([("edge", 1, (2, "left")), ("done",)]))
    edge(1,(2,left)).
    done.
    """
    lines = []
    for fact in facts:
        lines.append(f"{_atom(fact)}.")
        if len(lines) % 8192 == 0:
            checkpoint()
    return "\n".join(lines)


def solve(
    program: str, facts: Iterable[Fact] = (), options: Sequence[str] = (), *, brief: bool = False
) -> AnswerSet | None:
    """One answer set, an optimal one if the program minimizes; None if there is none."""
    with Solver(program, facts, options, brief=brief) as solver:
        return solver.solve()


class Solver:
    """A program whose base part is ground, to be solved and extended any number of times.

    `options` are clingo's, such as "--const=n=3". With `brief`, the caller vouches that all the
    work takes a fraction of a second: it is then done in this process, and cannot be stopped.

    >>> program = "#program step(n). #external ask(n). big(n) :- n > 1. :- ask(n), not big(n)."
    >>> with Solver(program) as solver:
    ...     for n in (1, 2):
    ...         solver.ground("step", n)
    ...         solver.assign(("ask", n), True)
    ...         print(n, solver.solve() is not None)
    ...         solver.assign(("ask", n), None)
    1 False
    2 True
    """

    def __init__(
        self,
        program: str,
        facts: Iterable[Fact] = (),
        options: Sequence[str] = (),
        *,
        brief: bool = False,
    ) -> None:
        text = f"{write_facts(facts)}\n{program}"
        self._engine: _Engine | _Child = _Engine() if brief else _Child.take()
        self._ask("start", text, list(options))

    def add(self, facts: Iterable[Fact]) -> None:
        """Add facts, which the parts that are ground from now on can use."""
        self._ask("add", write_facts(facts))

    def ground(self, part: str, *parameters: Any) -> None:
        """Ground a `#program` part."""
        self._ask("ground", _atom((part, *parameters)))

    def assign(self, external: Fact, value: bool | None) -> None:
        """Set an `#external` atom, or with None make it false for good."""
        self._ask("assign", _atom(external), value)

    def solve(self) -> AnswerSet | None:
        """One answer set, an optimal one if the program minimizes; None if there is none."""
        found: list[AnswerSet] = self._ask("solve", -1)
        return found[-1] if found else None

    def solve_all(self, most: int = 0) -> list[AnswerSet]:
        """Every answer set, or the first `most`."""
        found: list[AnswerSet] = self._ask("solve", most)
        return found

    def ground_rules(self) -> int:
        """The size of the ground program that was last solved."""
        return int(self._ask("ground_rules"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.release()

    def _ask(self, method: str, *arguments: Any) -> Any:
        try:
            checkpoint()
            return self._engine.call(method, arguments)
        except BaseException:
            self._engine.abort()
            raise


def _atom(fact: Fact) -> str:
    return f"{_term(fact[0])}({','.join(map(_term, fact[1:]))})" if fact[1:] else _term(fact[0])


def _term(value: Any) -> str:
    if type(value) is not int:
        if isinstance(value, str):
            if not (value.isascii() and value.isidentifier() and value[0].islower()):
                raise SelfCheckError(f"{value!r} cannot name a constant in clingo")
            return value
        if isinstance(value, tuple):
            return f"({','.join(map(_term, value))}{',' if len(value) == 1 else ''})"
        if type(value).__module__ == "clingo.symbol":
            return str(value)
        value = int(operator.index(value))
    if not -(2**31) <= value < 2**31:
        raise LimitError(f"{value:,} is past clingo's limit of 32 bits for an integer")
    return str(value)


class _Engine:
    """clingo itself, in whichever process this is."""

    _control: "clingo.Control"

    def __init__(self) -> None:
        self._messages: list[str] = []

    def call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        try:
            return getattr(self, method)(*arguments)
        except RuntimeError as error:
            cause = " ".join([str(error), *self._messages])
            raise SelfCheckError(f"clingo failed: {cause}") from error

    def start(self, text: str, options: list[str]) -> None:
        import clingo

        messages = self._messages = []
        self._control = clingo.Control(
            ["--warn=none", *options], lambda _, message: messages.append(message)
        )
        self._added = 0
        self._control.add("base", [], text)
        self._control.ground([("base", [])])

    def add(self, text: str) -> None:
        self._added += 1
        self._control.add(f"facts_{self._added}", [], text)
        self._control.ground([(f"facts_{self._added}", [])])

    def ground(self, part: str) -> None:
        import clingo

        symbol = clingo.parse_term(part)
        self._control.ground([(symbol.name, symbol.arguments)])

    def assign(self, external: str, value: bool | None) -> None:
        import clingo

        if value is None:
            self._control.release_external(clingo.parse_term(external))
        else:
            self._control.assign_external(clingo.parse_term(external), value)

    def solve(self, most: int) -> list[AnswerSet]:
        configuration: Any = self._control.configuration
        configuration.solve.models = str(most)
        with self._control.solve(yield_=True) as models:
            found = [model.symbols(shown=True) for model in models]
        return [_answer_set(symbols) for symbols in (found[-1:] if most < 0 else found)]

    def ground_rules(self) -> float:
        return float(self._control.statistics["problem"]["lp"]["rules"])

    def release(self) -> None:
        vars(self).pop("_control", None)

    abort = release


class _AnswerSet(defaultdict[str, list[tuple[Any, ...]]]):
    __repr__ = dict.__repr__


def _answer_set(symbols: "Iterable[clingo.Symbol]") -> AnswerSet:
    atoms = _AnswerSet(list)
    for symbol in sorted(symbols):
        name, arguments = _read_atom(symbol)
        atoms[name].append(arguments)
    return atoms


@functools.lru_cache(maxsize=2**16)
def _read_atom(symbol: "clingo.Symbol") -> tuple[str, tuple[Any, ...]]:
    return symbol.name, tuple(map(_read_term, symbol.arguments))


def _read_term(symbol: "clingo.Symbol") -> Any:
    """An integer, a name, a tuple, or for f(x, y) the tuple ("f", x, y)."""
    kind = symbol.type.name
    if kind != "Function":
        return symbol.number if kind == "Number" else str(symbol)
    name, arguments = _read_atom(symbol)
    if not name:
        return arguments
    return (name, *arguments) if arguments else name


class _Child:
    """An `_Engine` in a process of its own. It is no child of multiprocessing's, since the
    workers of joblib and Dask may not have those."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from qlogic.asp import _serve; _serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._replies = _read_in_background(self._process.stdout, at_end=lambda: None)

    @classmethod
    def take(cls) -> "_Child":
        with contextlib.suppress(IndexError):
            while True:
                child = _idle[os.getpid()].pop()
                if child._process.poll() is None:
                    return child
                child.abort()
        return cls()

    def call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        with contextlib.suppress(OSError):  # a child that has died is reported below
            _send(self._requests, (method, arguments))
        while True:
            try:
                reply = self._replies.get(timeout=POLL_SECONDS)
            except queue.Empty:
                checkpoint()
                _on_poll.get()()
                continue
            if reply is None:
                status = self._process.wait()
                raise LimitError(f"clingo ended with status {status}; it may be out of memory")
            if isinstance(reply[0], Exception):
                raise reply[0]
            return reply[0]

    def release(self) -> None:
        if self._process.poll() is None:
            _send(self._requests, ("release", ()))
            _idle[os.getpid()].append(self)

    def abort(self) -> None:
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            self._requests.close()


# By the id of their parent, so that a forked process does not talk to another's children.
_idle: defaultdict[int, list[_Child]] = defaultdict(list)


@atexit.register
def end_idle_children() -> None:
    """End the child processes that are kept for later calls."""
    for child in _idle.pop(os.getpid(), []):
        child.abort()


def _send(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream)
    stream.flush()


def _read_in_background(stream: IO[bytes], at_end: Callable[[], None]) -> "queue.SimpleQueue[Any]":
    """A queue that fills with the stream's messages, and with None when it ends."""
    messages: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def read() -> None:
        with stream, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(stream))
        messages.put(None)
        at_end()

    threading.Thread(target=read, daemon=True).start()
    return messages


def _serve() -> None:
    """The child's life. It ends with its parent, even in the middle of grounding."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests = _read_in_background(sys.stdin.buffer, at_end=lambda: os._exit(0))
    engine = _Engine()
    for method, arguments in iter(requests.get, None):
        try:
            result = engine.call(method, arguments)
        except Exception as error:
            result = error
        if method != "release":
            _send(sys.stdout.buffer, (result,))
