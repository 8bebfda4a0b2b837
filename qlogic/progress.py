"""Long runs: a time limit that they obey, and a progress bar that appears only if they last."""

import contextvars
import functools
import importlib
import math
import numbers
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple, ParamSpec, TypeVar

from qlogic.errors import ArgumentError, OutOfTimeError

__all__ = [
    "Task",
    "carrying_limit",
    "checkpoint",
    "command_limit",
    "lift_command_limit",
    "out_of_time",
    "seconds_left",
    "task",
    "time_limit",
    "within_limit",
]

QUIET_SECONDS = 1.0
REFRESH_SECONDS = 0.1
POLL_SECONDS = 0.05
# How long a command that has heard that its time is up may take to report what it has.
WINDING_UP_SECONDS = 3.0

P = ParamSpec("P")
R = TypeVar("R")


class _Limit(NamedTuple):
    deadline: float = math.inf
    seconds: float = math.inf

    @classmethod
    def from_now(cls, seconds: float | None) -> "_Limit":
        if seconds is None:
            return cls()
        if not isinstance(seconds, numbers.Real) or not float(seconds) >= 0:
            raise ArgumentError(f"timeout must be a number of seconds, not {seconds!r}")
        return cls(time.monotonic() + seconds, float(seconds))


@dataclass
class _Command:
    """The limit of a whole command. It is the process's, so that it binds in every thread."""

    limit: _Limit
    on_extension: Callable[[float], None] = lambda seconds: None
    thread: threading.Thread | None = None
    winding_up: bool = False  # a checkpoint has raised for this limit


_command = _Command(_Limit())
_block: ContextVar[_Limit | None] = ContextVar("block", default=None)
_outermost: ContextVar["Task | None"] = ContextVar("outermost", default=None)


def _in_force() -> _Limit:
    if (limit := _block.get()) is not None:
        return limit
    if _command.winding_up and _command.thread is threading.current_thread():
        return _Limit()
    return _command.limit


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Make every `checkpoint` inside raise after this many seconds. An outer limit still binds."""
    token = _block.set(min(_block.get() or _command.limit, _Limit.from_now(seconds)))
    try:
        yield
    finally:
        _block.reset(token)


@contextmanager
def command_limit(seconds: float | None, on_extension: Callable[[float], None]) -> Iterator[None]:
    """A time limit for all threads.

    A command may catch the `OutOfTimeError`, and report what it has: from then on, its own thread
    is stopped only inside `time_limit` blocks. `on_extension` is told how many more seconds it
    should get.
    """
    global _command
    outer = _command
    _command = _Command(_Limit.from_now(seconds), on_extension, threading.current_thread())
    try:
        yield
    finally:
        _command = outer


def lift_command_limit() -> None:
    """End the limit of the command, as when it begins a dialogue."""
    _command.limit = _Limit()
    _command.on_extension(math.inf)


def seconds_left() -> float:
    """The time until the limit in force runs out; infinite if there is none."""
    return _in_force().deadline - time.monotonic()


def out_of_time(seconds: float) -> OutOfTimeError:
    return OutOfTimeError(f"unknown: the time limit of {seconds:g} s ran out")


def checkpoint() -> None:
    """Raise `OutOfTimeError` if the time limit has run out. Long loops call this."""
    if (shown := _outermost.get()) is not None:
        shown.refresh()
    if (limit := _in_force()).deadline <= time.monotonic():
        if limit == _command.limit and not _command.winding_up:
            _command.winding_up = True
            _command.on_extension(WINDING_UP_SECONDS)
        raise out_of_time(limit.seconds)


def carrying_limit(function: Callable[P, R]) -> Callable[P, R]:
    """The function, bound by this thread's time limit in whichever threads it is called.

    Give a thread pool this: `pool.map(carrying_limit(grow), seeds)`.
    """
    context = contextvars.copy_context()
    context.run(_block.set, _block.get() or _command.limit)
    context.run(_outermost.set, Task("", None, visible=False))  # the caller's thread draws the bar

    @functools.wraps(function)
    def carried(*args: P.args, **kwargs: P.kwargs) -> R:
        return context.copy().run(function, *args, **kwargs)

    return carried


def within_limit(work: Callable[[], R]) -> R:
    """The result of work that has no checkpoints. If time runs out, it is left to finish unseen."""
    if seconds_left() == math.inf:
        return work()
    from concurrent.futures import ThreadPoolExecutor, wait

    checkpoint()
    pool = ThreadPoolExecutor(max_workers=1)
    result = pool.submit(work)
    pool.shutdown(wait=False)
    while not wait([result], POLL_SECONDS).done:
        checkpoint()
    return result.result()


class Task:
    """One long piece of work. Its progress shows only on a terminal's stderr or in a notebook."""

    def __init__(self, description: str, total: int | None, visible: bool) -> None:
        self._description, self._total, self._done, self._note = description, total, 0, ""
        self._show_at = time.monotonic() + QUIET_SECONDS if visible else math.inf
        self._bar: _TerminalBar | _NotebookLine | None = None

    def advance(self, steps: int = 1, note: str = "") -> None:
        """Record finished steps. This is a `checkpoint` too."""
        self._done, self._note = self._done + steps, note
        checkpoint()

    def refresh(self) -> None:
        if time.monotonic() >= self._show_at:
            self._show_at = time.monotonic() + REFRESH_SECONDS
            if self._bar is None:
                kind = _NotebookLine if _in_notebook() else _TerminalBar
                self._bar = kind(self._description, self._total)
            self._bar.update(self._done, self._note)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class _TerminalBar:
    def __init__(self, description: str, total: int | None) -> None:
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.fields[note]}", markup=False),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._row = self._bar.add_task(description, total=total, note="")
        self._bar.start()

    def update(self, done: int, note: str) -> None:
        self._bar.update(self._row, completed=done, note=note)

    def close(self) -> None:
        self._bar.stop()


class _NotebookLine:
    """A line of text that is emptied at the end. A widget would stay in the saved notebook."""

    def __init__(self, description: str, total: int | None) -> None:
        self._description, self._total = description, total
        self._handle = importlib.import_module("IPython.display").DisplayHandle()
        self._handle.display({"text/plain": description}, raw=True)

    def update(self, done: int, note: str) -> None:
        share = f" {done / self._total:.0%}" if self._total else ""
        self._handle.update({"text/plain": f"{self._description}{share} {note}"}, raw=True)

    def close(self) -> None:
        self._handle.update({"text/plain": ""}, raw=True)


def _in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


@contextmanager
def task(description: str, total: int | None = None) -> Iterator[Task]:
    """Track a piece of work. Of nested tasks, only the outermost is shown."""
    outer = _outermost.get()
    watched = _in_notebook() or (sys.stderr is not None and sys.stderr.isatty())
    current = Task(description, total, visible=outer is None and watched)
    token = _outermost.set(outer or current)
    try:
        yield current
    finally:
        _outermost.reset(token)
        current.close()
