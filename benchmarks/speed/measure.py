"""Times one piece of work in a process of its own, so that its peak memory is its own too."""

import gc
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any, NamedTuple

# A job builds its input, untimed, and returns the work to time. The work returns its result.
Job = Callable[..., Callable[[], Any]]

REPEATS = 5
ENOUGH_SECONDS = 12.0


class Measurement(NamedTuple):
    seconds: float
    megabytes: float  # the process's peak, with its input and its libraries
    result: Any


@cache
def measure(job: Job, *arguments: Any) -> Measurement:
    """The least CPU time of up to five runs. The first ones warm up whatever needs it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_measure_here, job, *arguments).result()


def _measure_here(job: Job, *arguments: Any) -> Measurement:
    work, times, result = job(*arguments), [], None
    while len(times) < REPEATS and sum(times) < ENOUGH_SECONDS:
        result = None
        gc.collect()
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return Measurement(min(times), _peak_megabytes(), result)


def _peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
