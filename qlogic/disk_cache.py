"""Keeps on disk what is slow to build from the package's own source."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

__all__ = ["CacheFile", "digest"]


class CacheFile:
    """What is built from a `source` file, under a `stamp` that names all that it depends on.

    A file that fails its checksum is damaged or out of date, and counts as missing. If no folder
    can be written to, nothing is kept.
    """

    def __init__(self, source: str, name: str, stamp: object) -> None:
        self._paths = [folder / name for folder in _folders(Path(source).parent)]
        self._stamp = repr(stamp).encode()

    def load(self) -> bytes | None:
        for path in self._paths:
            with contextlib.suppress(OSError):
                checksum, _, content = path.read_bytes().partition(b"\n")
                if checksum == self._checksum(content):
                    return content
        return None

    def save(self, content: bytes) -> None:
        def write(path: Path) -> None:
            draft = path.with_suffix(f".{os.urandom(8).hex()}.part")
            try:
                draft.write_bytes(self._checksum(content) + b"\n" + content)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

        self._where_possible(write)

    def ask_for(self) -> bool:
        """Leave an empty file as a sign that the content was wanted. Was it wanted before?"""
        wanted = list(filter(os.path.exists, self._paths))
        return self._where_possible(Path.touch) in wanted

    def _where_possible(self, write: Callable[[Path], None]) -> Path | None:
        """The first place where writing succeeds. On Windows only trying can tell."""
        for path in self._paths:
            with contextlib.suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                write(path)
                return path
        return None

    def _checksum(self, content: bytes) -> bytes:
        return digest(self._stamp + content).encode()


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _folders(source: Path) -> list[Path]:
    """The places that numba's users know: the one they name or `__pycache__`, then their own."""
    own = f"qlogic-{digest(os.fsencode(source))[:16]}"  # installations may share a folder
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    users = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    first = Path(chosen, own) if chosen else source / "__pycache__"
    return [first, Path(users, "numba", own)] if os.path.isabs(users) else [first]
