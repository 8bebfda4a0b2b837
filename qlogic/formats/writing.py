"""Writes that are all or nothing."""

import gzip
import io
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from qlogic.errors import FormatError
from qlogic.formats.files import PathLike, as_path, blaming, excerpt, is_gzipped
from qlogic.guard import drafting
from qlogic.progress import checkpoint

__all__ = ["atomic_write", "write_text"]

_BINARY = getattr(os, "O_BINARY", 0)  # on Windows
_BUFFER_BYTES = 1 << 18
_GZIP_LEVEL = 4  # gzip's own 6 takes up to three times as long, for a few percent


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary stream that replaces the file once all is written. A failure changes nothing."""
    path = as_path(path)
    with blaming(path), drafting(path) as draft:
        # Not truncated: a draft is new, and a file behind /dev/stdout must keep what it has.
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | _BINARY, 0o666)
        with open(descriptor, "wb", _BUFFER_BYTES) as stream:
            if stream.seekable():
                stream.seek(0, os.SEEK_END)
            if draft != path and path.is_file():
                shutil.copymode(path, draft)
            yield stream
        checkpoint()


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    """Write UTF-8 through `atomic_write`, gzipped if the name ends in .gz."""
    with atomic_write(path) as raw:
        packed = is_gzipped(as_path(path))
        stream = gzip.GzipFile("", "wb", _GZIP_LEVEL, raw, mtime=0) if packed else raw
        with io.TextIOWrapper(stream, encoding="utf-8", newline="") as text:
            try:
                text.writelines(pieces)
            except UnicodeEncodeError as error:
                raise FormatError(f"{excerpt(error.object)} is not valid Unicode") from error
