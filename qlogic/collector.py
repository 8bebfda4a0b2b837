"""Pausing Python's garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

__all__ = ["collector_paused"]


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes millions of objects without cycles, which Python would scan in vain."""
    if was_enabled := gc.isenabled():  # or else it is for another thread to resume, at any moment
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
