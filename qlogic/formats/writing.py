"""Writes that are all or nothing."""

import gzip
import io
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from qlogic.errors import FormatError
from qlogic.formats.files import PathLike, as_path, blaming, excerpt, is_gzipped

__all__ = ["atomic_write", "write_text"]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary stream that replaces the file once all is written. A failure changes nothing."""
    path = as_path(path)
    with blaming(path):
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            with path.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):
            raise FormatError("the file is read-only")
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    """Write UTF-8 through `atomic_write`, gzipped if the name ends in .gz."""
    with atomic_write(path) as raw:
        packed = is_gzipped(as_path(path))
        stream = gzip.GzipFile("", "wb", 6, raw, mtime=0) if packed else raw
        with io.TextIOWrapper(stream, encoding="utf-8", newline="") as text:
            try:
                text.writelines(pieces)
            except UnicodeEncodeError as error:
                raise FormatError(f"{excerpt(error.object)} is not valid Unicode") from error
