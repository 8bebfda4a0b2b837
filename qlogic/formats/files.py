"""Bytes and text from disk: gzip, and limits on size."""

import gzip
import math
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from qlogic.errors import ArgumentError, FormatError, LimitError, ModelError
from qlogic.progress import checkpoint

__all__ = [
    "MAX_BYTES",
    "MAX_NESTING",
    "TRUTH",
    "PathLike",
    "as_path",
    "blaming",
    "check_implied",
    "check_unpacked",
    "decode",
    "excerpt",
    "is_gzipped",
    "read_bytes",
    "read_text",
    "read_utf8",
    "suffix_of",
    "watched",
]

MAX_BYTES = 2_000_000_000
MAX_NESTING = 100
MAX_IMPLIED = 10_000_000
# Real graph files shrink by a factor of 3 to 30, and bombs by 1,000. Small files may do either.
MAX_RATIO = 200
ANY_RATIO_BYTES = 64_000_000
# These formats shrink that far only if they repeat themselves, and each repeat is slow to read.
ANY_RATIO_MARKUP_BYTES = 2_000_000
_MARKUP = (".json", ".graphml", ".xml", ".gexf", ".gml", ".dot", ".gv", ".net", ".pajek")

TRUTH = {"true": True, "1": True, "false": False, "0": False}

PathLike = str | os.PathLike[str]

T = TypeVar("T")

_BETWEEN_CHECKS = 256
_BLOCK = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise ArgumentError(f"expected the path of a file, not {excerpt(repr(path))}")
    return Path(os.path.expanduser(path))


def suffix_of(path: Path) -> str:
    """The extension that names a file's format.

    >>> suffix_of(Path("vasy.AUT.gz"))
    '.aut'
    """
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn whatever is wrong with a file into an error of ours that starts with its path."""
    try:
        yield
    except (ArgumentError, FormatError, LimitError, ModelError) as error:
        if str(error).startswith((f"{path}: ", f"{path}{os.sep}")):
            raise
        raise type(error)(f"{path}: {error}") from error.__cause__
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise FormatError(f"{path}: cannot be unpacked: {error}") from error
    except OSError as error:
        if error.errno is None:
            raise
        raise FormatError(f"{path}: {error.strerror}") from error
    except RecursionError:
        raise LimitError(f"{path}: nested past the limit of {MAX_NESTING} levels") from None
    except MemoryError:
        raise LimitError(f"{path}: too large for the memory that is free") from None


def check_unpacked(size: int, packed: int, any_ratio: int = ANY_RATIO_BYTES) -> None:
    """Refuse `size` bytes of content that come from `packed` bytes on disk, if past the limits."""
    if size > MAX_BYTES:
        raise LimitError(f"the content is larger than the limit of {MAX_BYTES:,} bytes")
    if size > max(any_ratio, MAX_RATIO * packed):
        raise LimitError(
            f"it unpacks to more than the limit of {MAX_RATIO} times its size. "
            "If you trust it, unpack it first"
        )


def check_implied(count: int) -> None:
    """Refuse a small file that stands for a huge graph, through defaults or other shorthand."""
    if count > MAX_IMPLIED:
        raise LimitError(
            f"it implies more worlds, edges or values than the limit of {MAX_IMPLIED:,} "
            "without spelling them out"
        )


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if its name ends in .gz."""
    with blaming(path), path.open("rb") as raw:
        on_disk = os.fstat(raw.fileno()).st_size
        check_unpacked(on_disk, on_disk)
        stream = gzip.GzipFile(fileobj=raw) if is_gzipped(path) else raw
        any_ratio = ANY_RATIO_MARKUP_BYTES if suffix_of(path) in _MARKUP else ANY_RATIO_BYTES
        blocks, size = [], 0
        while block := stream.read(max(on_disk, _BLOCK) if stream is raw else _BLOCK):
            checkpoint()
            blocks.append(block)
            size += len(block)
            check_unpacked(size, size if stream is raw else raw.tell(), any_ratio)
        return b"".join(blocks)


def read_text(path: Path) -> str:
    with blaming(path):
        return decode(read_bytes(path))


def read_utf8(path: Path) -> bytes:
    """`read_text` as bytes. Most files are that already, and are not copied."""
    data = read_bytes(path)
    unchanged = data.isascii() and b"\r" not in data and b"\0" not in data
    return data if unchanged else decode(data).encode()


def decode(data: bytes) -> str:
    """Bytes as text, without a byte-order mark, and with every kind of line end as a newline."""
    from charset_normalizer import from_bytes

    # Formulas and numbers look like noise to a judge of prose, so every reading is kept, and the
    # first that fits wins. Almost any bytes fit cp1252.
    readings = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    first = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if first is None or "\0" in (text := str(first)):
        raise FormatError(
            "this is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark. "
            "If it is text at all, save the file as UTF-8"
        )
    if first.encoding == "cp1252" and not data.decode(errors="ignore").isascii():
        raise FormatError(
            "this is partly UTF-8 and partly in another encoding, so one name could be read as "
            "two. Look for a garbled letter, and save the file as UTF-8"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def watched(items: Iterable[T]) -> Iterator[T]:
    """The items of a long loop, with a `checkpoint` now and then."""
    rest = iter(items)

    def batches() -> Iterator[list[T]]:
        while batch := list(islice(rest, _BETWEEN_CHECKS)):
            checkpoint()
            yield batch

    return chain.from_iterable(batches())


def excerpt(text: str) -> str:
    """The start of a piece of a file, quoted for a message."""
    text = text.strip()
    return repr(text if len(text) <= 60 else text[:57] + "...")


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"
