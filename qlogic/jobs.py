"""Independent jobs, run through joblib on this machine or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

import joblib

from qlogic.errors import ArgumentError, MissingExtraError
from qlogic.progress import task

__all__ = ["run_jobs"]

T = TypeVar("T")
R = TypeVar("R")


def run_jobs(
    function: Callable[[T], R],
    items: Sequence[T],
    description: str,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[R]:
    """Yield `function(item)` for each item, in order, under a progress bar.

    `jobs` is the number of processes, or -1 for one per core. `scheduler` is the address of a
    Dask scheduler to use instead.
    """
    if jobs == 0:
        raise ArgumentError("jobs must be a number of processes, or -1 for one per core")
    with ExitStack() as stack:
        if scheduler is not None:
            try:
                from distributed import Client
            except ImportError as error:
                raise MissingExtraError.naming("cluster", "a Dask scheduler") from error
            try:
                client = stack.enter_context(Client(scheduler, timeout=10))
            except (OSError, ValueError) as error:
                raise ArgumentError(f"no Dask scheduler answers at {scheduler}") from error
            stack.enter_context(joblib.parallel_config(backend="dask", client=client))
            jobs = -1
        progress = stack.enter_context(task(description, len(items)))
        parallel = joblib.Parallel(n_jobs=jobs, return_as="generator")
        for result in parallel(joblib.delayed(function)(item) for item in items):
            yield result
            progress.advance()
