"""Runs the engine in a child process, which can be killed while it grounds."""

import atexit
import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import IO, Any

from qlogic.asp.engine import Engine
from qlogic.errors import LimitError
from qlogic.progress import POLL_SECONDS, checkpoint

__all__ = ["Child", "end_idle_children", "serve", "while_waiting"]

_on_poll: ContextVar[Callable[[], None]] = ContextVar("on_poll", default=lambda: None)


@contextlib.contextmanager
def while_waiting(callback: Callable[[], None]) -> Iterator[None]:
    """Call this many times a second while clingo works, as to keep a progress bar alive."""
    token = _on_poll.set(callback)
    try:
        yield
    finally:
        _on_poll.reset(token)


class Child:
    """An `Engine` in a process of its own. It is no child of multiprocessing's, since the
    workers of joblib and Dask may not have those."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from qlogic.asp.child import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._replies = _read_in_background(self._process.stdout, at_end=lambda: None)

    @classmethod
    def take(cls) -> "Child":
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
_idle: defaultdict[int, list[Child]] = defaultdict(list)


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


def serve() -> None:
    """The child's life. It ends with its parent, even in the middle of grounding."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests = _read_in_background(sys.stdin.buffer, at_end=lambda: os._exit(0))
    engine = Engine()
    for method, arguments in iter(requests.get, None):
        try:
            result = engine.call(method, arguments)
        except Exception as error:
            result = error
        if method != "release":
            _send(sys.stdout.buffer, (result,))
