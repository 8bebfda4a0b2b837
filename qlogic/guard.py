"""Keeps a command from writing over a file that it reads, or twice to one file.

Reads are seen through Python's audit hook on `open`, so no reader has to announce them. Writes are
seen in `atomic_write`. Outside `guarding`, as for Python's users, nothing is refused.
"""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NoReturn

from qlogic.errors import ArgumentError, FormatError, QLogicError

__all__ = ["count_as_read", "deliver", "drafting", "guarding"]


class _Guard:
    def __init__(self, on_draft: Callable[[Path], None]) -> None:
        self.on_draft = on_draft
        self.read: set[str] = set()
        self.announced: list[Path] = []  # the known outputs that exist already
        self.written: list[Path] = []
        self.waiting: dict[Path, Path] = {}  # finished drafts, and the old files that they replace
        self.refusal: QLogicError | None = None

    def see_read(self, source: str) -> None:
        self.read.add(source)
        for output in (*self.announced, *self.waiting.values()):
            self.check_apart(output, [source])

    def check_apart(self, output: Path, sources: Iterable[str]) -> None:
        if os.path.isfile(output) and any(_same_file(output, source) for source in sources):
            self.refuse(f"{output} is an input, and writing would destroy it; name another file")

    def claim(self, output: Path, others: list[Path]) -> None:
        self.check_apart(output, self.read.copy())
        place = os.path.realpath(output)
        if any(os.path.realpath(other) == place or _same_file(output, other) for other in others):
            self.refuse(f"{output} would be written twice; give each output a file of its own")
        others.append(output)

    def refuse(self, reason: str) -> NoReturn:
        self.refusal = ArgumentError(reason)
        raise self.refusal


_guard: _Guard | None = None  # the process's, since any thread may read


@contextlib.contextmanager
def guarding(outputs: Iterable[Path], on_draft: Callable[[Path], None]) -> Iterator[None]:
    """Guard a command. The outputs that it is known to have are refused as early as can be.

    Files that exist are replaced only at the end, when all that the command reads is known.
    `on_draft` is told of each temporary file, which a killed process would leave behind.
    """
    global _guard
    _install_hook()
    guard = _Guard(on_draft)
    for output in outputs:
        if not _is_stream(output):
            _check_folder(output)
            _check_writable(output)
            guard.claim(output, guard.announced)
    guard.announced = [output for output in guard.announced if output.exists()]
    outer, _guard = _guard, guard
    try:
        yield
    finally:
        try:
            deliver()  # raises a refusal again, in case a reader has caught it
        finally:
            _guard = outer
            for draft in guard.waiting:
                draft.unlink(missing_ok=True)


def count_as_read(paths: Iterable[Path]) -> None:
    """Guard files that belong to an input, even if the command never opens them."""
    if _guard is not None:
        for path in paths:
            _guard.see_read(str(path))


def deliver() -> None:
    """Put the files that the command has written in place. It has no more to read."""
    if _guard is None:
        return
    if _guard.refusal is not None:
        raise _guard.refusal
    for draft, path in list(_guard.waiting.items()):
        try:
            draft.replace(os.path.realpath(path))
        except OSError as error:
            raise FormatError(f"{path}: {error.strerror}") from error
        del _guard.waiting[draft]


@contextlib.contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Where to write what is to become this file. It takes the file's place if the block ends well.

    For a device or a pipe, which must not be replaced, that is the path itself.
    """
    if _is_stream(path):
        yield path
        return
    _check_writable(path)
    guard, target = _guard, Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(16).hex()}.part")
    if guard is not None:
        guard.claim(path, guard.written)
        guard.on_draft(draft)
    try:
        yield draft
        if guard is not None and target.exists():
            guard.waiting[draft] = path
        else:
            draft.replace(target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _check_folder(path: Path) -> None:
    folder = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        raise FormatError(f"{path}: there is no folder {folder} that can be written to")


def _check_writable(path: Path) -> None:
    if os.path.isdir(path):
        raise FormatError(f"{path}: this is a folder; name a file to write")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise FormatError(f"{path}: the file is read-only")


def _is_stream(path: Path) -> bool:
    """/dev/stdout is one even where the shell has pointed it at a file."""
    is_descriptor = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return is_descriptor or (os.path.exists(path) and not (path.is_file() or path.is_dir()))


def _same_file(first: Path, second: Path | str) -> bool:
    try:
        return os.path.samefile(first, second)
    except (OSError, ValueError):
        return False


@functools.cache  # a hook cannot be removed
def _install_hook() -> None:
    sys.addaudithook(_hook)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and _guard is not None:
        source, _, flags = arguments
        if not isinstance(source, int) and not flags & (os.O_WRONLY | os.O_TRUNC):
            _guard.see_read(os.fsdecode(source))
