"""What sweeps share: numbered cases in batches, and an account of a sweep that was cut short."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from random import Random
from typing import Any, Literal, Protocol, TypeVar

from qlogic.errors import LimitError, OutOfTimeError, whole_number
from qlogic.jobs import processes, run_jobs
from qlogic.progress import checkpoint, time_limit

__all__ = ["Stop", "UnfinishedSweepError", "case_random", "run_cases", "sweeping", "worlds_bound"]

# Checking and shrinking a case take time and memory that are quadratic in its size, or worse.
MAX_WORLDS = 500
# With so many batches for each worker, they all finish at about the same time.
_BATCHES_EACH = 25

R = TypeVar("R")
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


def run_cases(
    work: Callable[[int], R],
    count: int,
    description: str,
    *,
    batch: int,
    jobs: int,
    scheduler: str | None,
    is_last: Callable[[R], bool] | None = None,
) -> Generator[R, None, None]:
    """The outcomes of the cases numbered below `count`, in order.

    Workers get up to `batch` cases at a time, and leave out those after an outcome that `is_last`.
    A stop loses the batches under way. So the first cases go singly, as all do in this process.
    """
    singly = 0
    if scheduler is None:
        jobs = processes(jobs)
        singly = count if jobs == 1 else min(count, _BATCHES_EACH * jobs)
        batch = min(batch, 1 + count // (_BATCHES_EACH * jobs))
    job = partial(_run_batch, work, is_last, singly, starts := range(singly, count, batch))
    turns = range(singly + len(starts))
    with closing(run_jobs(job, turns, description, jobs=jobs, scheduler=scheduler)) as batches:
        for outcomes in batches:
            yield from outcomes


def _run_batch(
    work: Callable[[int], R],
    is_last: Callable[[R], bool] | None,
    singly: int,
    starts: range,
    turn: int,
) -> list[R]:
    start, size = (turn, 1) if turn < singly else (starts[turn - singly], starts.step)
    outcomes = []
    for number in range(start, min(start + size, starts.stop)):
        checkpoint()
        outcomes.append(work(number))
        if is_last and is_last(outcomes[-1]):
            break
    return outcomes


def worlds_bound(max_worlds: int) -> int:
    """The argument, if a sweep can take it."""
    if (bound := whole_number(max_worlds, "max_worlds", least=1)) > MAX_WORLDS:
        raise LimitError(f"max_worlds is {bound:,}, and a sweep's limit is {MAX_WORLDS} a model")
    return bound


def case_random(seed: int, number: int) -> Random:
    """Each case has a generator of its own, so any worker makes the same case."""
    return Random(f"{seed}/{number}")
