"""Workers that are forks of this process, and so start at once, with all that it has loaded."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

__all__ = ["IdleThread", "forked", "forks_allowed", "may_fork"]

T = TypeVar("T")
R = TypeVar("R")

may_fork = ContextVar("may_fork", default=False)

_work: Callable[[Any], Any]  # in a worker


class IdleThread(threading.Thread):
    """A thread that only waits, and so holds no lock that a fork could inherit."""


@contextmanager
def forks_allowed() -> Iterator[None]:
    """Let the jobs inside run in forks, if no other thread could hold a lock meanwhile.

    It is for a command's own process: a user's program may have threads that Python does not know.
    On other systems than Linux, their own libraries do.
    """
    working = sum(not isinstance(thread, IdleThread) for thread in threading.enumerate())
    token = may_fork.set(sys.platform == "linux" and working == 1)
    try:
        yield
    finally:
        may_fork.reset(token)


@contextmanager
def forked(work: Callable[[T], R], workers: int) -> Iterator[Callable[[T], Future[R]]]:
    """A function that gives an item to one of so many forks. They are killed at the end."""
    from concurrent.futures import ProcessPoolExecutor

    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _begin, (work,)) as pool:
        try:
            yield lambda item: pool.submit(_do, item)
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()


def _begin(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    may_fork.set(False)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    IdleThread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(item: object) -> Any:
    return _work(item)
