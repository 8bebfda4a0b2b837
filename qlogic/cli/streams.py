"""Standard output and error, watched so that a failed write is never missed or mistaken."""

import contextlib
import errno
import io
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

__all__ = ["Undelivered", "WatchedStream", "drop_undelivered", "prepare_streams", "watching"]


class Undelivered(BaseException):
    """The result cannot be written. It is no `OSError`, which would be blamed on a file."""


class WatchedStream:
    """A text stream that remembers its `failure`. If it is `vital`, a failure ends the command."""

    def __init__(self, stream: TextIO | None, name: str, *, vital: bool) -> None:
        self._stream: Any = _Closed() if stream is None else stream
        self._vital = vital
        self.title = name
        self.failure: OSError | None = None

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except OSError as error:
            self._fail(error)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._fail(error)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _fail(self, error: OSError) -> None:
        self.failure = self.failure or error
        if self._vital:
            raise Undelivered from error


class _Closed(io.TextIOBase):
    """Python has None for a stream that the shell closed, and `print` passes over that."""

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError("expected text")  # so click learns that the stream is not binary
        if text:
            raise OSError(errno.EBADF, "it is closed")
        return 0


@contextlib.contextmanager
def watching() -> Iterator[tuple[WatchedStream, WatchedStream]]:
    """Watch stdout and stderr. A result is still worth writing after a note has been lost."""
    originals = sys.stdout, sys.stderr
    out = WatchedStream(sys.stdout, "standard output", vital=True)
    err = WatchedStream(sys.stderr, "standard error", vital=False)
    sys.stdout, sys.stderr = out, err
    try:
        yield out, err
    finally:
        sys.stdout, sys.stderr = originals


def prepare_streams() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # names may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    # A file must not get the number of a closed stream, and with it what libraries print there.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def drop_undelivered() -> None:
    """Or Python would try to write it again as it exits, and end with status 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
