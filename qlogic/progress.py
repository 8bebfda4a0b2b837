"""Long runs: a time limit that they obey, and a progress bar that appears only if they last."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from qlogic.errors import ArgumentError, OutOfTimeError

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

__all__ = ["Task", "checkpoint", "seconds_left", "task", "time_limit"]

QUIET_SECONDS = 1.0

_deadline: ContextVar[tuple[float, float]] = ContextVar("deadline", default=(math.inf, math.inf))
_outermost: ContextVar["Task | None"] = ContextVar("outermost", default=None)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Make every `checkpoint` inside raise after this many seconds. An outer limit still binds."""
    if seconds is None:
        seconds = math.inf
    if not isinstance(seconds, int | float) or not seconds >= 0:
        raise ArgumentError(f"timeout must be a number of seconds, not {seconds!r}")
    token = _deadline.set(min(_deadline.get(), (time.monotonic() + seconds, seconds)))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    """The time until the limit in force runs out; infinite if there is none."""
    return _deadline.get()[0] - time.monotonic()


def checkpoint() -> None:
    """Raise `OutOfTimeError` if the time limit has run out. Long loops call this."""
    if seconds_left() <= 0:
        raise OutOfTimeError(f"unknown: the time limit of {_deadline.get()[1]:g} s ran out")


class Task:
    """One long piece of work. Its bar goes to stderr, and only on a terminal or in a notebook."""

    def __init__(self, description: str, total: int | None, visible: bool) -> None:
        self._description, self._total, self._done = description, total, 0
        self._show_at = time.monotonic() + QUIET_SECONDS if visible else math.inf
        self._bar: tuple[Progress, TaskID] | None = None

    def advance(self, steps: int = 1, note: str = "") -> None:
        """Record finished steps. This is a `checkpoint` too."""
        checkpoint()
        self._done += steps
        if self._bar is None and time.monotonic() >= self._show_at:
            self._bar = self._open_bar()
        if self._bar is not None:
            bar, row = self._bar
            bar.update(row, completed=self._done, note=note)

    def close(self) -> None:
        if self._bar is not None:
            self._bar[0].stop()

    def _open_bar(self) -> "tuple[Progress, TaskID]":
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.fields[note]}", markup=False),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        bar.start()
        return bar, bar.add_task(self._description, total=self._total, note="")


@contextmanager
def task(description: str, total: int | None = None) -> Iterator[Task]:
    """Track a piece of work. Of nested tasks, only the outermost is shown."""
    outer = _outermost.get()
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    current = Task(description, total, visible=outer is None and watched)
    token = _outermost.set(outer or current)
    try:
        yield current
    finally:
        _outermost.reset(token)
        current.close()
