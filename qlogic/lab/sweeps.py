"""What sweeps share: numbered cases in batches, and an account of a sweep that was cut short."""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import Any, Literal, Protocol

from qlogic.errors import OutOfTimeError
from qlogic.progress import time_limit

__all__ = ["Stop", "UnfinishedSweepError", "batches", "case_random", "sweeping"]

Stop = Literal["interrupted", "out of time"]


class _Account(Protocol):
    stopped: Stop | None


class UnfinishedSweepError(OutOfTimeError):
    """The time limit ran out in a sweep. `report` is the account of what it had covered."""

    report: Any


@contextmanager
def sweeping(report: _Account, timeout: float | None) -> Iterator[None]:
    """Mark the report if the sweep inside is cut short. Ctrl-C ends it, and a time limit raises."""
    try:
        with time_limit(timeout):
            yield
    except KeyboardInterrupt:
        report.stopped = "interrupted"
    except OutOfTimeError as error:
        report.stopped = "out of time"
        unfinished = UnfinishedSweepError(f"{error}\n{report}")
        unfinished.report = report
        raise unfinished from None


def batches(count: int, size: int) -> list[range]:
    """The case numbers below `count`, in runs that do not depend on the number of workers."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def case_random(seed: int, number: int) -> Random:
    """Each case has a generator of its own, so any worker makes the same case."""
    return Random(f"{seed}/{number}")
