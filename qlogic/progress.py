"""Long runs: a time limit that they obey, and a progress bar that appears only if they last."""

import importlib
import math
import numbers
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from qlogic.errors import ArgumentError, OutOfTimeError

__all__ = ["Task", "checkpoint", "seconds_left", "task", "time_limit"]

QUIET_SECONDS = 1.0
REFRESH_SECONDS = 0.1

_deadline: ContextVar[tuple[float, float]] = ContextVar("deadline", default=(math.inf, math.inf))
_outermost: ContextVar["Task | None"] = ContextVar("outermost", default=None)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Make every `checkpoint` inside raise after this many seconds. An outer limit still binds."""
    if seconds is None:
        seconds = math.inf
    if not isinstance(seconds, numbers.Real) or not float(seconds) >= 0:
        raise ArgumentError(f"timeout must be a number of seconds, not {seconds!r}")
    token = _deadline.set(min(_deadline.get(), (time.monotonic() + seconds, float(seconds))))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    """The time until the limit in force runs out; infinite if there is none."""
    return _deadline.get()[0] - time.monotonic()


def checkpoint() -> None:
    """Raise `OutOfTimeError` if the time limit has run out. Long loops call this."""
    if (shown := _outermost.get()) is not None:
        shown.refresh()
    if seconds_left() <= 0:
        raise OutOfTimeError(f"unknown: the time limit of {_deadline.get()[1]:g} s ran out")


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
