"""Independent jobs, run in processes on this machine, or on a Dask cluster."""

import math
import multiprocessing
import numbers
import time
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeVar

from qlogic.errors import ArgumentError, MissingExtraError, OutOfTimeError, QLogicError
from qlogic.forks import forked, may_fork
from qlogic.progress import carrying_limit, checkpoint, seconds_left, task, time_limit

__all__ = ["processes", "run_jobs"]

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10.0
_POLL_SECONDS = 0.2
_QUEUED_PER_THREAD, _QUEUED_PER_FORK = 3, 100


def run_jobs(
    function: Callable[[T], R],
    items: Sequence[T],
    description: str,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Generator[R, None, None]:
    """Yield `function(item)` for each item, in order, under a progress bar.

    `jobs` is the number of processes, or -1 for one per core. `scheduler` is the address of a
    Dask scheduler to use instead. The time limit in force binds the workers too. A job's error is
    raised in its turn, after all earlier results. An error, Ctrl-C or closing the generator cancels
    the jobs that have not started.
    """
    jobs = processes(jobs)
    if scheduler is not None:
        results = _on_cluster(function, items, scheduler)
    elif jobs == 1:
        results = (function(item) for item in items)
    elif may_fork.get():
        results = _in_forks(function, items, jobs)
    else:
        results = _in_processes(function, items, jobs)
    with task(description, len(items)) as progress, closing(results):
        try:
            checkpoint()
            for result in results:
                yield result
                progress.advance()
        except (OutOfTimeError, multiprocessing.TimeoutError):
            checkpoint()  # names the caller's limit, and not the part of it that a worker got
            raise
        except BrokenExecutor as error:
            raise QLogicError(f"a worker process was lost: {error}") from error


def processes(jobs: int) -> int:
    """How many processes `jobs` stands for: -1 is one per core, -2 one fewer, and so on."""
    if isinstance(jobs, bool) or not isinstance(jobs, numbers.Integral) or jobs == 0:
        raise ArgumentError(f"jobs must be a number of processes, or -1 for one per core: {jobs!r}")
    if jobs > 0:
        return jobs
    import joblib

    return max(1, int(joblib.cpu_count()) + 1 + jobs)


def _limited(function: Callable[[T], R], item: T, seconds: float) -> R:
    try:
        with time_limit(max(seconds, 0)):
            return function(item)
    except QLogicError as error:
        error.__cause__ = error.__context__ = None  # Dask would pickle them, and some cannot be
        raise


def _attempt(function: Callable[[T], R], item: T, deadline: float) -> tuple[R] | Exception:
    """An error is returned, since joblib would raise it ahead of earlier jobs' results."""
    try:
        return (_limited(function, item, deadline - time.time()),)
    except Exception as error:
        if not isinstance(error, QLogicError):
            error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        return error


def _in_processes(
    function: Callable[[T], R], items: Sequence[T], jobs: int
) -> Generator[R, None, None]:
    import joblib

    # A time of day, since a job may wait in a queue, and processes share no other clock.
    deadline = time.time() + seconds_left()
    calls = (joblib.delayed(_attempt)(function, item, deadline) for item in items)
    parallel = joblib.Parallel(n_jobs=jobs, return_as="generator")
    results = parallel(calls)
    try:
        for _ in items:
            parallel.timeout = None if deadline == math.inf else max(seconds_left(), 0)
            if isinstance(outcome := next(results), Exception):
                raise outcome
            yield outcome[0]
        next(results, None)
    finally:
        with warnings.catch_warnings(action="ignore"):  # that results go unused is intended
            results.close()


def _in_forks(
    function: Callable[[T], R], items: Sequence[T], jobs: int
) -> Generator[R, None, None]:
    work = carrying_limit(lambda index: function(items[index]))
    with forked(work, max(1, min(jobs, len(items)))) as submit:
        yield from map(_awaited, _ahead(map(submit, range(len(items))), _QUEUED_PER_FORK * jobs))


def _on_cluster(
    function: Callable[[T], R], items: Sequence[T], scheduler: str
) -> Generator[R, None, None]:
    """Through Dask's own client: joblib's back end waits forever on a job whose worker died."""
    with _connect(scheduler) as client:
        threads = sum(client.nthreads().values())
        [shared] = client.scatter([partial(function)], hash=False)  # its data travels once
        calls = (partial(_limited, item=item, seconds=seconds_left()) for item in items)
        futures = (client.submit(call, shared, pure=False) for call in calls)
        for future in _ahead(futures, _QUEUED_PER_THREAD * threads):
            yield _result(future, scheduler)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise MissingExtraError.naming("cluster", "a Dask scheduler") from error
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise ArgumentError(f"a scheduler is an address such as tcp://host:8786, not {scheduler!r}")

    def patience() -> float:
        return max(min(CONNECT_SECONDS, seconds_left()), _POLL_SECONDS)

    try:
        client = Client(scheduler, timeout=patience(), set_as_default=False)
    except (OSError, ValueError) as error:
        checkpoint()
        raise ArgumentError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    try:
        client.wait_for_workers(1, timeout=patience())
    except TimeoutError as error:
        client.close()
        checkpoint()
        raise ArgumentError(f"the Dask scheduler at {scheduler} has no workers") from error
    return client


def _result(future: Any, scheduler: str) -> Any:
    from distributed import KilledWorker

    try:
        return _awaited(future)
    except (CancelledError, KilledWorker) as error:
        raise QLogicError(f"the Dask cluster at {scheduler} lost a job: {error}") from error


def _ahead(futures: Iterable[T], queued: int) -> Iterator[T]:
    """Each in turn, once so many later ones have been submitted to keep the workers busy."""
    running: deque[T] = deque()
    for future in futures:
        running.append(future)
        if len(running) > queued:
            yield running.popleft()
    yield from running


def _awaited(future: Any) -> Any:
    """Wait in short steps, so that the time limit and Ctrl-C are noticed."""
    while not future.done():
        checkpoint()
        with suppress(TimeoutError):
            future.exception(timeout=_POLL_SECONDS)
    return future.result()
