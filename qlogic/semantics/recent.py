"""A cache of large values."""

from collections import deque
from typing import TypeVar

__all__ = ["Recent"]

K = TypeVar("K")
V = TypeVar("V")


class Recent(dict[K, V]):
    """A dict that forgets its oldest entries once they take more than so many bytes."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._entries: deque[tuple[K, int]] = deque()

    def keep(self, key: K, value: V, size: int) -> None:
        while self._room < 0:
            oldest, freed = self._entries.popleft()
            self.pop(oldest, None)
            self._room += freed
        self[key] = value
        self._entries.append((key, size))
        self._room -= size
