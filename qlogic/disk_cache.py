"""Keeps on disk what is slow to build from the package's own source."""

import contextlib
import hashlib
import os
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
        if (path := self._writable()) is None:
            return
        draft = path.with_suffix(f".{os.urandom(8).hex()}.part")
        with contextlib.suppress(OSError):
            try:
                draft.write_bytes(self._checksum(content) + b"\n" + content)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def ask_for(self) -> bool:
        """Leave an empty file as a sign that the content was wanted. Was it wanted before?"""
        if (path := self._writable()) is None:
            return False
        was_wanted = os.path.exists(path)
        with contextlib.suppress(OSError):
            path.touch()
        return was_wanted

    def _writable(self) -> Path | None:
        for path in self._paths:
            with contextlib.suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                if os.access(path.parent, os.W_OK):
                    return path
        return None

    def _checksum(self, content: bytes) -> bytes:
        return digest(self._stamp + content).encode()


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _folders(source: Path) -> list[Path]:
    """The places that numba's users know: the one they name, or beside the source, or their own."""
    own = f"qlogic-{digest(os.fsencode(source))[:16]}"  # installations may share a folder
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, own)]
    users = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folders = source / "__pycache__", Path(users, "numba", own)
    return [folder for folder in folders if folder.is_absolute()]
